package halfmigrated

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// PointerAdvice says what to write for a JSON pointer that has an old path.
func PointerAdvice(target rules.Target) string {
	if target.Path == nil {
		return "Take it out. " + target.Rule.Why
	}
	i := slices.IndexFunc(target.Path, func(step string) bool { return strings.HasPrefix(step, "[name=") })
	if i >= 0 {
		return "/" + strings.Join(target.Path[:i], "/") + " is a list now, whose items have a name."
	}
	advice := "Use /" + strings.Join(target.Path, "/") + "."
	if target.Rule != nil && target.Rule.Change.ChangesValue() {
		advice += " " + target.Rule.Change.HandEdit
	}
	return advice
}

// operation examines one step of a JSON patch on an object at the new version. It returns the path, or nil if
// that is an old one.
func (e *examination) operation(op *yaml.Node, migration *rules.Migration) fieldpath.Path {
	var path fieldpath.Path
	for _, name := range []string{"from", "path"} {
		pointer := yamledit.Get(op, name)
		if pointer == nil {
			continue
		}
		// Whether the new path has a parent to add to depends on the object.
		path = fieldpath.ParsePointer(pointer.Value)
		if target := migration.Correct(path); target.Rule != nil {
			e.refuse(pointer, PointerAdvice(target), "a %s %s has no %s", migration.To, migration.Kind, pointer.Value)
			return nil
		}
	}
	if value := yamledit.Get(op, "value"); value != nil && path != nil {
		e.value(value, op.Content[yamledit.Index(op, "value")], migration, path)
	}
	return path
}

// value examines what is written to a path. A field that belongs outside of it cannot be fixed.
func (e *examination) value(value, at *yaml.Node, migration *rules.Migration, path fieldpath.Path) {
	root := nestAt(path, value, at)
	e.fields(root, migration)
	for _, step := range path {
		if !fieldpath.IsItem(step) && (len(root.Content) != 2 || root.Content[0].Value != step) {
			e.needsPerson = true
			return
		}
		root = root.Content[len(root.Content)-1]
	}
}

// nestAt is [yamledit.Nest] with the new keys at another node's place, for findings about them.
func nestAt(path fieldpath.Path, value, at *yaml.Node) *yaml.Node {
	root := yamledit.Nest(path, value)
	for n := root; n != value; n = n.Content[len(n.Content)-1] {
		if yamledit.IsMapping(n) {
			n.Content[0].Line, n.Content[0].Column = at.Line, at.Column
		}
	}
	return root
}
