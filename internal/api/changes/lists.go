package changes

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// NamedList turns a map of objects into a list of them, each with a name, sorted by it.
var NamedList = &Change{
	Name:      "namedlist",
	Form:      listForm,
	Outcome:   "a list of named items",
	HandEdit:  "Make each key an item's `name`.",
	Node:      func(e *Edit) { toList(e, addFields) },
	IsOld:     isMap,
	MakesList: true,
	Chart:     &Chart{Statements: listStatements},
}

// NamedValues turns a map of any values into a list of name and value, sorted by name.
var NamedValues = &Change{
	Name:      "namedvalues",
	Form:      listForm,
	Outcome:   "a list of name and value",
	HandEdit:  "Write each entry as `- name: KEY` and `value: VALUE`, sorted by name.",
	Node:      func(e *Edit) { toList(e, addValue) },
	IsOld:     isMap,
	MakesList: true,
	Chart: &Chart{Statements: `{{- $items := list }}
{{- range $name, $entry := $value }}{{ $items = append $items (dict "name" $name "value" $entry) }}{{ end }}
{{- $value = $items }}`},
}

func addValue(_ *Edit, item, value *yaml.Node) {
	item.Content = append(item.Content, yamledit.String(ValueKey), value)
}

const listForm = "a list, and not a map"

const mustBeMap = `{{- if not (kindIs "map" $value) }}` +
	`{{ fail (printf "cannot convert to NEWVERSION: %s must be a map" $key) }}{{ end }}`

// listStatements count on a range over a map going in the order of its keys.
const listStatements = mustBeMap + `
{{- $items := list }}
{{- range $name, $entry := $value }}{{ $items = append $items (set (default dict $entry) "name" $name) }}{{ end }}
{{- $value = $items }}`

// NameKey is the field that holds the key of what was a map's entry.
const NameKey = "name"

// ItemName returns the name of a decoded item, or "".
func ItemName(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields[NameKey].(string)
	return name
}

// ByName is the order of decoded items that a conversion gives.
func ByName(a, b any) int { return strings.Compare(ItemName(a), ItemName(b)) }

// isMap is false for a merge patch's directive, which may stand in the place of a list.
func isMap(value *yaml.Node, _ bool) bool {
	return yamledit.IsMapping(value) && yamledit.Get(value, "$patch") == nil
}

// toList turns a map into a list that is sorted by name. complete adds an entry's value to its item.
func toList(e *Edit, complete func(e *Edit, item, value *yaml.Node)) {
	if placeholder.In(e.Value.Value) {
		e.Refuse(catalog.VariableValue, e.Value, "Write the entries out, with variables for their values only.",
			"%s is a variable that holds a map, and %s needs a list", e.From, e.NewVersion)
		return
	}
	if !yamledit.IsMapping(e.Value) {
		e.Refuse(catalog.InvalidValue, e.Value, "Write it as a map, and convert again.", "%s must be a map in %s",
			e.From, e.OldVersion)
		return
	}
	var items []*yaml.Node
	for key, value := range yamledit.Entries(e.Value) {
		name := yamledit.Copy(key)
		makeString(e, name, "a name in "+e.From.String())
		item := yamledit.Mapping(yamledit.String(NameKey), name)
		item.HeadComment, item.Line, item.Column = key.HeadComment, key.Line, key.Column
		complete(e, item, value)
		items = append(items, item)
	}
	slices.SortStableFunc(items, func(a, b *yaml.Node) int { return strings.Compare(nameOf(a).Value, nameOf(b).Value) })
	checkOrder(e, items)
	if len(items) > 0 {
		items[0].HeadComment = strings.TrimLeft(items[0].HeadComment, "\n")
	}
	list := yamledit.Sequence(items...)
	list.Style = e.Value.Style & yaml.FlowStyle
	yamledit.Become(e.Value, list)
}

func nameOf(item *yaml.Node) *yaml.Node { return item.Content[1] }

func addFields(e *Edit, item, value *yaml.Node) {
	name := nameOf(item)
	if !yamledit.IsMapping(value) && (!yamledit.IsNull(value) || e.Partial) {
		e.Refuse(catalog.InvalidValue, value, "Write it out as a mapping.", "%s in %s is not a mapping", name.Value,
			e.From)
		return
	}
	item.Content = append(item.Content, value.Content...)
	name.LineComment, item.FootComment = value.LineComment, value.FootComment
}

// makeString quotes a scalar that would otherwise be, or be substituted to, something else.
func makeString(e *Edit, n *yaml.Node, what string) {
	switch {
	case n.Kind != yaml.ScalarNode:
		e.Refuse(catalog.InvalidValue, n, "Write it as a string.", "%s is not a string", what)
	case yamledit.IsNull(n):
		e.Refuse(catalog.InvalidValue, n, `Write "" for an empty value, or take the line out.`, "%s has no value", what)
	case placeholder.In(n.Value):
		if yamledit.IsBare(n) {
			quoteDefault(e, n, what)
		}
	case fmt.Sprint(yamledit.Scalar(n)) != n.Value:
		e.Refuse(catalog.InvalidValue, n, "Put the value that you mean in quotes.",
			"%s is written %s, which YAML reads as %v", what, n.Value, yamledit.Scalar(n))
	case n.ShortTag() != "!!str" || yamledit.IsBare(n) && !yamledit.IsString(n.Value):
		n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
	}
}

// quoteDefault quotes a bare value only if its variables' defaults do not give a string. Any other
// stays bare: whoever sets it to a number has been giving it quotes of their own.
func quoteDefault(e *Edit, n *yaml.Node, what string) {
	switch text := withDefaults(n.Value, "set"); {
	case yamledit.IsNull(yamledit.Plain(text)):
		// The API server drops such an entry from a map, and a list item cannot vanish in that way.
		e.Refuse(catalog.VariableValue, n,
			"Give the variable a default that the program accepts, or take the line out.",
			"%s is left out while %s gives nothing, and %s cannot leave it out", what, n.Value, e.NewVersion)
	case !yamledit.IsString(text):
		e.Warn(catalog.VariableValue, n, "If you set the variable with quotes of its own, take them off.",
			"%s now has quotes round %s, whose default is no string", what, n.Value)
		n.Style = yaml.DoubleQuotedStyle
	}
}

// checkOrder refuses names that repeat, or whose order depends on a variable.
func checkOrder(e *Edit, sorted []*yaml.Node) {
	for i := 1; i < len(sorted); i++ {
		before, name := nameOf(sorted[i-1]), nameOf(sorted[i])
		switch {
		case before.Value == name.Value:
			e.Refuse(catalog.DuplicateArgument, name, "Keep the one that you mean. kubectl uses the last.",
				"%s sets %s twice", e.From, name.Value)
		case maySortEitherWay(before.Value, name.Value) || maySortEitherWay(name.Value, before.Value):
			if !e.Defer() {
				e.Refuse(catalog.VariableValue, name, "Write the names out, with variables for the values only.",
					"the order of %s and %s in %s depends on a variable, and another order than %s's rolls Machines",
					before.Value, name.Value, e.From, e.OldVersion)
			}
			return
		}
	}
}

// maySortEitherWay reports whether a name's variable can put it on either side of another name.
func maySortEitherWay(name, other string) bool {
	return placeholder.In(name) && strings.HasPrefix(other, placeholder.Prefix(name))
}
