package halfmigrated

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
)

// formAdvice says what a value must be, and how to get there.
var formAdvice = map[rules.Change]struct{ form, fix string }{
	rules.Seconds:   {"a whole number of seconds", "Write the number alone, as in 300 for 5m."},
	rules.Group:     {"a group without a version", "Leave the version out."},
	rules.Arguments: {"a list, and not a map", "Write each argument as `- name: KEY` and `value: VALUE`, sorted by name."},
	rules.NamedList: {"a list, and not a map", "Make each key an item's `name`."},
}

// form finds, and may mend, a value in its v1beta1 form.
func (w *walk) form(key, value *yaml.Node, written, meant rules.Path, misplaced *rules.Rule) {
	rule := w.table.FormAt(meant)
	if rule == nil {
		return
	}
	if rule.Change == rules.Arguments {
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
		name := rules.Path{meant.Last()}
		w.rewrite(wrap(name, value, key), w.table.With(&rules.Rule{From: name, To: name, Change: rule.Change}))
	}
}

func hasOldForm(value *yaml.Node, change rules.Change, hasOldName bool) bool {
	switch {
	case change.MakesList():
		return yamledit.IsMapping(value) && yamledit.Get(value, "$patch") == nil
	case value.Kind != yaml.ScalarNode || yamledit.IsNull(value):
		return false
	case change == rules.Group:
		return strings.Contains(value.Value, "/") || hasOldName && placeholder.In(value.Value)
	case hasOldName:
		return true
	}
	// A variable shows its form by its default, or by a unit behind it.
	text := placeholder.Replace(value.Value, func(token string) string { return placeholder.Evaluate(token, "1", true) })
	_, _, err := rewrite.ParseSeconds(strings.Trim(text, `"'`))
	return err == nil && strings.Trim(text, `"'`) != "0"
}

// arguments finds the slips in a list that was made from a map by hand.
func (w *walk) arguments(list *yaml.Node, written rules.Path) {
	for _, item := range yamledit.Items(list) {
		if !yamledit.IsMapping(item) {
			continue
		}
		if len(item.Content) == 2 && !slices.Contains([]string{rewrite.NameKey, rewrite.ValueKey}, item.Content[0].Value) && !skim.IsExpression(item.Content[0].Value) {
			name := item.Content[0]
			w.fault(name, formAdvice[rules.Arguments].fix, "an item of %s must have a name and a value", written)
			item.Content = []*yaml.Node{name, yamledit.String(name.Value), yamledit.String(rewrite.ValueKey), item.Content[1]}
			name.Value = rewrite.NameKey
		}
		value := yamledit.Get(item, rewrite.ValueKey)
		if value == nil || !yamledit.IsBare(value) || yamledit.IsNull(value) || yamledit.IsString(value.Value) {
			continue
		}
		w.fault(value, "Put it in quotes.", "a value in %s must be a string", written)
		value.Tag, value.Style = "!!str", yaml.DoubleQuotedStyle
	}
}
