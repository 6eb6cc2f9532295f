package halfmigrated

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// formAdvice says what a value must be, and how to get there.
var formAdvice = map[*changes.Change]struct{ form, fix string }{
	changes.Seconds:   {"a whole number of seconds", "Write the number alone, as in 300 for 5m."},
	changes.Group:     {"a group without a version", "Leave the version out."},
	changes.Arguments: {"a list, and not a map", "Write each argument as `- name: KEY` and `value: VALUE`, sorted by name."},
	changes.NamedList: {"a list, and not a map", "Make each key an item's `name`."},
}

// form finds, and may mend, a value in its v1beta1 form.
func (w *walk) form(key, value *yaml.Node, written, meant fieldpath.Path, misplaced *rules.Rule) {
	rule := w.migration.FormAt(meant)
	if rule == nil {
		return
	}
	if rule.Change == changes.Arguments {
		w.arguments(value, written)
	}
	if !hasOldForm(value, rule.Change, misplaced != nil && key.Value == rule.From.Last()) {
		return
	}
	if advice := formAdvice[rule.Change]; misplaced == nil {
		w.fault(key, advice.fix, "%s must be %s", written, advice.form)
		w.touch(key)
	}
	if w.edit {
		// The value is rewritten alone, under its new name: an apiVersion would be taken for the object's own.
		name := fieldpath.Path{meant.Last()}
		w.rewrite(wrap(name, value, key), w.migration.With(&rules.Rule{From: name, To: name, Change: rule.Change}))
	}
}

func hasOldForm(value *yaml.Node, change *changes.Change, hasOldName bool) bool {
	switch {
	case change.MakesList:
		return yamledit.IsMapping(value) && yamledit.Get(value, "$patch") == nil
	case value.Kind != yaml.ScalarNode || yamledit.IsNull(value):
		return false
	case change == changes.Group:
		return strings.Contains(value.Value, "/") || hasOldName && placeholder.In(value.Value)
	case hasOldName:
		return true
	}
	// A variable shows its form by its default, or by a unit behind it.
	text := placeholder.Replace(value.Value, func(token string) string { return placeholder.Evaluate(token, "1", true) })
	_, _, err := changes.ParseSeconds(strings.Trim(text, `"'`))
	return err == nil && strings.Trim(text, `"'`) != "0"
}

// arguments finds the slips in a list that was made from a map by hand.
func (w *walk) arguments(list *yaml.Node, written fieldpath.Path) {
	for _, item := range yamledit.Items(list) {
		if !yamledit.IsMapping(item) {
			continue
		}
		if len(item.Content) == 2 && !slices.Contains([]string{changes.NameKey, changes.ValueKey}, item.Content[0].Value) && !skim.IsExpression(item.Content[0].Value) {
			name := item.Content[0]
			w.fault(name, formAdvice[changes.Arguments].fix, "an item of %s must have a name and a value", written)
			item.Content = []*yaml.Node{name, yamledit.String(name.Value), yamledit.String(changes.ValueKey), item.Content[1]}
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
