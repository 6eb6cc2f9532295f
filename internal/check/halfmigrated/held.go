package halfmigrated

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
)

// held is an object at the new version inside a resource of another kind, such as Crossplane's Object.
type held struct {
	holder    *yaml.Node
	at        fieldpath.Path
	migration *rules.Migration
}

func (t *overlays) heldIn(resources []*files.File) (all []held) {
	for _, f := range resources {
		if _, isRead := t.held[f]; !isRead && t.Converter.Mentions(f.Text) {
			t.held[f] = findHeld(t.Plan.Migrations, f)
		}
		all = append(all, t.held[f]...)
	}
	return all
}

func findHeld(migrations *rules.Set, f *files.File) (all []held) {
	var visit func(holder, n *yaml.Node, at fieldpath.Path)
	visit = func(holder, n *yaml.Node, at fieldpath.Path) {
		if m := migrations.ForCurrent(yamledit.Text(n, "apiVersion"), yamledit.Text(n, "kind")); m != nil {
			if n != holder && yamledit.Get(n, "name") == nil { // A reference has a name.
				all = append(all, held{holder, at, m})
			}
			return
		}
		for key, value := range yamledit.Entries(n) {
			visit(holder, value, at.Child(key.Value))
		}
		for i, item := range yamledit.Items(n) {
			visit(holder, item, at.Child(strconv.Itoa(i)))
		}
	}
	for _, d := range f.Documents() {
		visit(d.Root, d.Root, nil)
	}
	return all
}

// heldBy returns the objects in the resources that a selector picks.
func (c overlayCheck) heldBy(s *tree.Selector) []held {
	return slices.DeleteFunc(slices.Clone(c.held), func(h held) bool {
		return s == nil || !s.Kind.Matches(yamledit.Text(h.holder, "kind")) ||
			!s.Name.Matches(yamledit.Text(h.holder, "metadata", "name"))
	})
}

// patch examines a patch of the holder.
func (h held) patch(e *examination, patch *yaml.Node) {
	h.written(e, patch, nil)
	for _, op := range yamledit.Items(patch) {
		for _, name := range []string{"from", "path"} {
			pointer := yamledit.Get(op, name)
			if pointer == nil {
				continue
			}
			path := fieldpath.ParsePointer(pointer.Value)
			value := yamledit.Get(op, "value")
			switch {
			case h.refuses(e, pointer, path, PointerAdvice) || name != "path" || value == nil:
			case h.at.HasPrefix(path):
				h.written(e, value, path)
			case path.HasPrefix(h.at):
				e.value(value, pointer, h.migration, path[len(h.at):])
			}
		}
	}
}

// written examines a value for the object, or for one of its parents. One with a version is an object of its own.
func (h held) written(e *examination, value *yaml.Node, at fieldpath.Path) {
	if part := yamledit.Get(value, h.at[len(at):]...); part != nil && yamledit.Get(part, "apiVersion") == nil {
		e.fields(part, h.migration)
	}
}

// replacement examines a path that a replacement has into the holder.
func (h held) replacement(e *examination, field *tree.Path) {
	h.refuses(e, field.Node, utils.SmarterPathSplitter(field.Masked(), "."), replacementAdvice)
}

func replacementAdvice(target rules.Target) string {
	if target.Path == nil {
		return PointerAdvice(target)
	}
	return "Use " + strings.Join(target.Path, ".") + "."
}

// refuses reports a path from the holder that is an old one in the object.
func (h held) refuses(e *examination, n *yaml.Node, path fieldpath.Path, advise func(rules.Target) string) bool {
	if !path.HasPrefix(h.at) {
		return false
	}
	inside := path[len(h.at):]
	target := h.migration.Correct(inside)
	if target.Rule == nil {
		return false
	}
	if target.Path != nil {
		target.Path = h.at.Child(target.Path...)
	}
	e.refuse(n, advise(target), "the %s %s at %s has no %s", h.migration.To, h.migration.Kind, h.at, inside)
	return true
}
