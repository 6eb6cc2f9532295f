package changes

import (
	"strconv"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Negate turns true into false and false into true, for a field whose new name says the opposite.
var Negate = &Change{
	Name:     "negate",
	Form:     "the opposite",
	OldType:  "boolean",
	Outcome:  "the opposite",
	HandEdit: "Write true for false, and false for true.",
	Node:     negate,
	Chart: &Chart{Statements: `{{- if not (kindIs "bool" $value) }}` +
		`{{ fail (printf "%s must be true or false" $key) }}{{ end }}
{{- $value = not $value }}`},

	// To Go's `not`, the string "false" is true.
	OperandType:   "boolean",
	ClassTemplate: func(_, operand string) string { return "{{ not " + operand + " }}" },
}

func negate(e *Edit) {
	value, isBoolean := yamledit.Scalar(e.Value).(bool)
	switch {
	case placeholder.In(e.Value.Value):
		fix := "Write true or false, and convert again. Then give " + e.To.Last() +
			" a new variable with the opposite meaning."
		e.Refuse(catalog.VariableValue, e.Value, fix, "%s is %s, and %s needs the opposite", e.From, e.Value.Value, e.To)
	case !isBoolean:
		e.Refuse(catalog.InvalidValue, e.Value, "Write true or false, without quotes.", "%s is not a boolean", e.From)
	default:
		yamledit.Become(e.Value, yamledit.Plain(strconv.FormatBool(!value)))
	}
}
