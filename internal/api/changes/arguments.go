package changes

import (
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Arguments turns a map of strings into a list of name and value, sorted by name.
var Arguments = &Change{
	Name:      "arguments",
	Form:      listForm,
	Outcome:   "a list of name and value",
	HandEdit:  "Write each argument as `- name: KEY` and `value: VALUE`, sorted by name.",
	Node:      toArguments,
	IsOld:     isMap,
	MakesList: true,
	Chart:     &Chart{Statements: argumentStatements},

	IsArgumentList: true,
}

const argumentStatements = mustBeMap + `
{{- $items := list }}
{{- range $name, $entry := $value }}{{ if not (kindIs "invalid" $entry) }}
  {{- $items = append $items (dict "name" $name "value" (kindIs "string" $entry | ternary $entry (toJson $entry))) }}
{{- end }}{{ end }}
{{- $value = $items }}`

// ValueKey is the field that holds an argument's value.
const ValueKey = "value"

func toArguments(e *Edit) {
	if yamledit.IsMapping(e.Value) && !e.Partial {
		dropNullArguments(e)
	}
	toList(e, func(e *Edit, item, value *yaml.Node) {
		// In a merge patch, null deletes the argument.
		if !e.Partial || !yamledit.IsNull(value) {
			makeString(e, value, "the argument "+nameOf(item).Value)
		}
		item.Content = append(item.Content, yamledit.String(ValueKey), value)
	})
}

// dropNullArguments does what the API server did before any webhook saw them.
func dropNullArguments(e *Edit) {
	arguments := e.Value
	for i := len(arguments.Content) - 2; i >= 0; i -= 2 {
		key, value := arguments.Content[i], arguments.Content[i+1]
		if !yamledit.IsNull(value) || isRepeated(arguments, key) || e.Keep(key, value) {
			continue
		}
		const fix = `Nothing, unless you meant to pass it. Then add it with the value "", and expect Machines to roll.`
		e.Warn(catalog.FieldRemoved, key, fix,
			"the argument %s in %s has no value, so it was never passed, and was dropped", key.Value, e.From)
		yamledit.Remove(arguments, i)
	}
}

func isRepeated(mapping, key *yaml.Node) bool {
	for other := range yamledit.Entries(mapping) {
		if other != key && other.Value == key.Value {
			return true
		}
	}
	return false
}
