package changes

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// Group cuts an apiVersion down to its group.
var Group = &Change{
	Name:     "group",
	Form:     "a group without a version",
	OldType:  "string",
	HandEdit: "Leave the version out.",
	Node:     toGroup,
	ClassTemplate: func(_, operand string) string {
		return `{{ splitList "/" ` + operand + ` | first }}`
	},
	IsOld: func(value *yaml.Node, hasOldName bool) bool {
		return strings.Contains(value.Value, "/") || hasOldName && placeholder.In(value.Value)
	},
	Chart: &Chart{
		Statements:   `{{- $value = splitList "/" $value | first }}`,
		Pipe:         `splitList "/" | first`,
		NodeSuffices: func(scalar string) bool { return strings.Contains(scalar, "/") },
	},
}

func toGroup(e *Edit) {
	text := e.Value.Value
	switch group, _, hasVersion := strings.Cut(text, "/"); {
	case hasVersion:
		e.Value.Value = group
	case placeholder.In(text):
		const fix = "Write the group out, as in `apiVersion: infrastructure.cluster.x-k8s.io/${VERSION}`, and convert again."
		e.Refuse(catalog.VariableValue, e.Value, fix, "%s is %s, and %s needs its group alone", e.From, text, e.To.Last())
	case text != "":
		e.Refuse(catalog.InvalidValue, e.Value, "Write it as group/version.", "%s names no group", e.From)
	}
}
