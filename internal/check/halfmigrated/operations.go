package halfmigrated

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// PointerAdvice says what to write for a JSON pointer that needs mending.
func PointerAdvice(target rules.Target) string {
	if target.Path == nil {
		return "Take it out. " + target.Rule.Why
	}
	if i := slices.IndexFunc(target.Path, func(step string) bool { return strings.HasPrefix(step, "[name=") }); i >= 0 {
		return "/" + strings.Join(target.Path[:i], "/") + " is a list now, whose items have a name."
	}
	return "Use /" + strings.Join(target.Path, "/") + "."
}

// operation examines one step of a JSON patch on a v1beta2 object. It returns the path, or nil if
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
			e.refuse(pointer, PointerAdvice(target), "a v1beta2 %s has no %s", migration.Kind, pointer.Value)
			return nil
		}
	}
	if value := yamledit.Get(op, "value"); value != nil && path != nil {
		e.value(value, op.Content[yamledit.Index(op, "value")], migration, path)
	}
	return path
}

// value examines what is written to a path. A field that belongs outside of it cannot be mended.
func (e *examination) value(value, at *yaml.Node, migration *rules.Migration, path fieldpath.Path) {
	root := wrap(path, value, at)
	e.fields(root, migration)
	for _, step := range path {
		if !fieldpath.IsItem(step) && (len(root.Content) != 2 || root.Content[0].Value != step) {
			e.stuck = true
			return
		}
		root = root.Content[len(root.Content)-1]
	}
}

// wrap puts a value at a path of an otherwise empty object, whose keys are at another node's place.
func wrap(path fieldpath.Path, value, at *yaml.Node) *yaml.Node {
	for _, step := range slices.Backward(path) {
		if fieldpath.IsItem(step) {
			value = yamledit.Sequence(value)
			continue
		}
		key := yamledit.String(step)
		key.Line, key.Column = at.Line, at.Column
		value = yamledit.Mapping(key, value)
	}
	return value
}
