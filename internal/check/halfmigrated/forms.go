package halfmigrated

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// form finds, and may fix, a value in its old form.
func (w *walk) form(key, value *yaml.Node, written, meant fieldpath.Path, misplaced *rules.Rule) {
	rule := w.migration.FormAt(meant)
	if rule == nil || yamledit.IsNull(value) {
		return
	}
	change := rule.Change
	if change.IsArgumentList {
		w.arguments(value, written, change)
	}
	// Where the form does not tell, the name does.
	isOld := misplaced != nil && key.Value == rule.From.Last()
	if change.IsOld != nil {
		isOld = change.IsOld(value, isOld)
	}
	if !isOld {
		return
	}
	if misplaced == nil {
		w.fault(key, change.HandEdit, "%s must be %s", written, change.Form)
		w.refuseIfPatched(key)
	}
	if w.edit {
		// The value is rewritten alone, under its new name: an apiVersion would be taken for the object's own.
		name := fieldpath.Path{meant.Last()}
		w.rewrite(nestAt(name, value, key), w.migration.With(&rules.Rule{From: name, To: name, Change: change}))
	}
}

// arguments finds the mistakes in a list that was made from a map by hand.
func (w *walk) arguments(list *yaml.Node, written fieldpath.Path, change *changes.Change) {
	for _, item := range yamledit.Items(list) {
		if !yamledit.IsMapping(item) {
			continue
		}
		if len(item.Content) == 2 && isArgumentName(item.Content[0].Value) {
			name := item.Content[0]
			w.fault(name, change.HandEdit, "an item of %s must have a name and a value", written)
			item.Content = slices.Insert(item.Content, 1,
				yamledit.String(name.Value), yamledit.String(changes.ValueKey))
			name.Value = changes.NameKey
		}
		value := yamledit.Get(item, changes.ValueKey)
		if value == nil || !yamledit.IsBare(value) || yamledit.IsNull(value) || yamledit.IsString(value.Value) {
			continue
		}
		w.fault(value, "Put it in quotes.", "a value in %s must be a string", written)
		value.Tag, value.Style = "!!str", yaml.DoubleQuotedStyle
	}
}

func isArgumentName(key string) bool {
	return key != changes.NameKey && key != changes.ValueKey && !skim.IsExpression(key)
}
