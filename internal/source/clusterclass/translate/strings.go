package translate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
)

// quoteStrings makes strings of the arguments, and the items of lists of strings, below a node.
func (m *translation) quoteStrings(t *trace, path fieldpath.Path, n *yaml.Node) {
	for key, content := range yamledit.Entries(n) {
		m.quoteStrings(t, path.Child(key.Value), content)
	}
	itemPath := path.Child(fieldpath.Item)
	for _, v := range yamledit.Items(n) {
		if m.isArguments(path) {
			v = yamledit.Get(v, changes.ValueKey)
		} else if m.destinationAt(itemPath).form() != crd.String {
			m.quoteStrings(t, itemPath, v)
			continue
		}
		switch {
		case v == nil || !yamledit.IsBare(v):
		case isExpression(v):
			text := placeholder.Restore(v.Value)
			if repaired := t.asString(text, t.whenAt(v)); repaired != text {
				v.Value = placeholder.Token(repaired)
			}
		case !yamledit.IsString(v.Value) && m.isArguments(path):
			v.Tag, v.Style = "!!str", yaml.DoubleQuotedStyle
		}
	}
}

// asString repairs the template of a scalar that must be a string, if its variables' types or defaults
// make it something else. It never puts quotes around a string variable, whose value may bring its
// own. The tag !!str leaves every string as YAML reads it.
func (t *trace) asString(template string, when *logic.Formula) string {
	text := strings.TrimSpace(template)
	literal, isNumber, isMistyped := text, false, false
	for _, a := range slices.Backward(expr.Actions(text)) {
		literal = literal[:a.Start] + literal[a.End:]
		if a.Role != gotemplate.Output {
			continue
		}
		f := t.factsOf(a.Body)
		isNumber = isNumber || slices.Contains([]string{booleanType, integerType, numberType}, f.kind())
		switch fallback, ok := f.schema["default"].(string); {
		case !ok, !expr.IsField(a.Body), placeholder.In(fallback):
		case fallback == "":
			isMistyped = isMistyped || literal == "" && !when.Implies(t.knownFilled(a.Body, true))
		default:
			isMistyped = isMistyped || isOtherScalar(fallback)
		}
	}
	rest := strings.Trim(literal, "+-._0123456789")
	switch {
	case isNumber && expr.Only(text) != "":
		return "{{ " + expr.Only(text) + " | quote }}"
	case slices.Contains([]string{"true", "false", "truefalse", "falsetrue"}, rest),
		rest == "" && (isNumber || isMistyped || strings.ContainsAny(literal, "0123456789")):
		return "!!str " + untrimmed(text)
	}
	return template
}

// isOtherScalar reports whether YAML reads a text as a number or a boolean.
func isOtherScalar(text string) bool {
	_, isString := yamledit.Scalar(yamledit.Plain(text)).(string)
	return !isString
}
