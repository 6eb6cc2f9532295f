package halfmigrated

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// walk goes through an object with two paths: where a node is written, and where the new version has it.
type walk struct {
	*examination
	migration *rules.Migration
	root      *yaml.Node
	// moves are the rules that put this object's fields in their places.
	moves []*rules.Rule
	// emptied holds the mappings that lost an entry.
	emptied map[*yaml.Node]bool
}

// fields finds, and may fix, the fields that have an old name, place or form.
func (e *examination) fields(root *yaml.Node, migration *rules.Migration) {
	w := &walk{examination: e, migration: migration, root: root, emptied: map[*yaml.Node]bool{}}
	w.visit(root, migration.NewShape(), fieldpath.Path{}, fieldpath.Path{})
	if e.edit && !e.needsPerson && len(w.moves) > 0 {
		e.rewrite(root, migration.With(w.moves...))
	}
}

func (w *walk) visit(n *yaml.Node, shape *crd.Shape, written, meant fieldpath.Path) {
	if shape != nil && shape.Form != crd.Struct && shape.Form != crd.List {
		return
	}
	for i, item := range yamledit.Items(n) {
		w.visit(item, shape.Field(fieldpath.Item), written.Child(fieldpath.Item), meant.Child(strconv.Itoa(i)))
	}
	if !yamledit.IsMapping(n) || shape != nil && shape.Form != crd.Struct {
		return
	}
	for key, value := range yamledit.Entries(yamledit.Mapping(slices.Clone(n.Content)...)) {
		if key.Value == "$patch" {
			w.edit, w.whole, w.needsPerson = false, false, true
		}
		if !skim.IsExpression(key.Value) {
			w.entry(n, key, value, shape, written.Child(key.Value), meant)
		}
	}
	// The new version refuses the empty mapping that a removed field may leave.
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		value, field := n.Content[i+1], shape.Field(n.Content[i].Value)
		if w.emptied[value] && len(value.Content) == 0 && field != nil && field.OmitsEmpty {
			w.remove(n, n.Content[i])
		}
	}
}

func (w *walk) entry(parent, key, value *yaml.Node, shape *crd.Shape, written, meantParent fieldpath.Path) {
	field, meant := shape.Field(key.Value), meantParent.Child(key.Value)
	if field != nil && field.Form == crd.Opaque {
		return
	}
	var misplaced *rules.Rule
	if field == nil {
		target := w.migration.Misplaced(meantParent, key.Value)
		misplaced, meant = target.Rule, target.Path
		field = w.migration.NewShape().At(meant)
	} else if wrap := w.migration.WrapAt(meant); wrap != nil && w.isUnwrapped(value) {
		misplaced, meant = wrap, meant.Child(wrap.To[len(wrap.From):]...)
	}
	switch {
	case misplaced != nil && meant == nil:
		w.fault(key, "Take it out. "+misplaced.Why, "%s has no %s", w.migration.To, written)
		w.refuseIfPatched(key)
		w.remove(parent, key)
		return
	case misplaced != nil && slices.Equal(meant, meantParent):
		w.fault(key, "Move its fields up.", "the fields of %s belong directly in %s", written, meant.General())
		w.refuseIfPatched(key)
	case misplaced != nil:
		fix := strings.TrimSpace("Move it there. " + misplaced.Change.HandEdit)
		w.fault(key, fix, "%s belongs at %s", written, meant.General())
		w.refuseIfPatched(key)
	case field == nil && shape != nil:
		if !w.inTemplate && len(written) > 1 {
			w.note(key, "Check its spelling and indentation, or take it out.",
				"neither version has the field %s", written)
		}
		return
	}
	w.form(key, value, written, meant, misplaced)
	if misplaced != nil {
		w.move(parent, key, value, written, meant, misplaced)
	}
	w.visit(value, field, written, meant)
}

// isUnwrapped reports whether a value is a scalar for certain. What a template's action prints may be a mapping.
func (w *walk) isUnwrapped(value *yaml.Node) bool {
	return value.Kind == yaml.ScalarNode && !yamledit.IsNull(value) && (!w.inTemplate || !skim.IsExpression(value.Value))
}

// refuseIfPatched refuses to edit a field that an overlay may point to.
func (w *walk) refuseIfPatched(key *yaml.Node) {
	if w.patched[key.Value] {
		w.needsPerson = true
		w.faults[len(w.faults)-1].Fix += " Change the overlays that name it at the same time."
	}
}

func (w *walk) remove(parent, key *yaml.Node) {
	if w.edit {
		yamledit.Remove(parent, slices.Index(parent.Content, key))
		w.emptied[parent] = true
	}
}

func (w *walk) move(parent, key, value *yaml.Node, written, meant fieldpath.Path, rule *rules.Rule) {
	if there := yamledit.At(w.root, meant); there != nil && yamledit.Equal(there, value) {
		w.remove(parent, key)
		return
	}
	if slices.ContainsFunc(w.moves, func(r *rules.Rule) bool { return slices.Equal(r.From, written) }) {
		return
	}
	move := &rules.Rule{Change: changes.Move, From: written, To: meant.General()}
	if rule.Also != nil && key.Value == rule.From.Last() && yamledit.At(w.root, rule.Also) == nil {
		move.Also = rule.Also
	}
	w.moves = append(w.moves, move)
}
