package translate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
)

// destination is a field of the new version that a value is written to.
type destination struct {
	path fieldpath.Path
	// shape is nil for an unknown field.
	shape *crd.Shape
	step  *rules.Step
	// required is about the field's place in a struct.
	required bool
	// mustOmit is set where the old version took an empty value for none, and the new one stores or refuses it.
	mustOmit bool
}

func (m *translation) destinationAt(path fieldpath.Path) destination {
	d := destination{shape: m.Migration.NewShape(), step: m.Migration.Current()}
	for _, key := range path {
		d = d.child(key)
	}
	return d
}

func (d destination) form() crd.Form {
	if d.shape == nil {
		return crd.Opaque
	}
	return d.shape.Form
}

func (d destination) child(key string) destination {
	if d.form() == crd.List {
		key = fieldpath.Item
	}
	child := destination{path: d.path.Child(key), shape: d.shape.Field(key), step: d.step.Next(key)}
	if d.form() != crd.Struct || child.shape == nil {
		return child
	}
	child.required = slices.Contains(d.shape.Limits().Required, key)
	omitsZero := child.step.Change() == changes.OmitZero
	minItems := child.shape.Limits().MinItems
	child.mustOmit = !child.required && (child.shape.OmitsEmpty || omitsZero || minItems != nil && *minItems > 0)
	return child
}

// keepsEmptyStruct holds for a field that both versions store as {}.
func (d destination) keepsEmptyStruct() bool {
	return !d.mustOmit && d.form() == crd.Struct && d.path.Last() != fieldpath.Item
}

// holdsOmissions reports whether some field below must be omitted when it is empty.
func (d destination) holdsOmissions() bool {
	if d.form() == crd.List {
		return d.child(fieldpath.Item).holdsOmissions()
	}
	if d.form() != crd.Struct {
		return false
	}
	for key := range d.shape.Fields {
		if child := d.child(key); child.mustOmit || child.holdsOmissions() {
			return true
		}
	}
	return false
}

// emptyText is how YAML writes the empty value of each form.
var emptyText = map[crd.Form]string{
	crd.List: "[]", crd.Map: "{}", crd.Struct: "{}", crd.Boolean: "false", crd.Integer: "0",
}

// presence says when a value is not null (written), and when it is not empty either (filled). The topology
// controller cannot apply a null at either version. So a guard only matters for a value that is written
// and not filled.
type presence struct{ written, filled *logic.Formula }

var nothing = presence{logic.False, logic.False}

func (t *trace) join(a, b presence) presence {
	return presence{t.either(a.written, b.written), t.either(a.filled, b.filled)}
}

// presenceOf takes the pieces of a scalar or of a flow collection.
func (t *trace) presenceOf(pieces []piece, form crd.Form, style yaml.Style) presence {
	all := nothing
	for _, p := range pieces {
		one := presence{p.when, logic.False}
		switch {
		case p.expression != "":
			one = t.presenceOfOutput(p, form, style)
		case hasContent(p.text, form, style):
			one.filled = p.when
		}
		all = t.join(all, one)
	}
	return all
}

const blockStyles = yaml.LiteralStyle | yaml.FoldedStyle

// hasContent reports whether literal text is more than a part of an empty value.
func hasContent(text string, form crd.Form, style yaml.Style) bool {
	switch {
	case style&blockStyles != 0:
		return strings.TrimSpace(text) != ""
	case style&yaml.DoubleQuotedStyle != 0:
		return strings.Trim(text, `"`) != ""
	case style&yaml.SingleQuotedStyle != 0:
		return strings.Trim(text, "'") != ""
	case form == crd.String:
		return !slices.Contains([]string{"", "null", "~"}, strings.Trim(text, ` "'`))
	case form == crd.Boolean:
		word := strings.ToLower(strings.TrimSpace(text))
		return !slices.Contains([]string{"", "null", "~", "false", "no", "off", "n"}, word)
	}
	return !slices.Contains([]string{"", "null", "~", emptyText[form]}, strings.Trim(text, " []{},"))
}

// output is an expression that is printed, without the functions that only encode it.
type output struct {
	source         string
	isJSON, quoted bool
}

func readOutput(expression string) output {
	o := output{source: expression}
	for {
		function, arguments := expr.Call(o.source)
		switch function {
		case "toJson", "toRawJson", "toPrettyJson", "mustToJson", "mustToRawJson", "mustToPrettyJson":
			o.isJSON = true
		case "quote", "squote":
			o.quoted = true
		case "indent", "nindent":
		default:
			return o
		}
		if len(arguments) == 0 {
			return o
		}
		o.source = arguments[len(arguments)-1]
	}
}

func (o output) isRaw() bool { return !o.isJSON && !o.quoted }

func (t *trace) presenceOfOutput(p piece, form crd.Form, style yaml.Style) presence {
	o, isInString := readOutput(p.expression), style&^yaml.FlowStyle != 0
	f := t.factsOf(o.source)
	if test := printedTest(o, f, form); test != "" {
		return presence{p.when, p.when.And(t.test(test))}
	}
	test, filled := valueTest(o, f, form, isInString), p.when
	if test != "" && !p.when.Implies(t.knownFilled(o.source, o.isRaw() || !f.mayBeUnset)) {
		filled = filled.And(t.truth(test))
	}
	if form == crd.String && o.isRaw() && !isInString {
		return presence{filled, filled} // Nothing after a key is null.
	}
	return presence{p.when, filled}
}

// printedTest returns a test for an output that YAML may read as empty though its value is not, or "".
func printedTest(o output, f facts, form crd.Form) string {
	operand := expr.Operand(o.source)
	switch function, _ := expr.Call(o.source); {
	case form == crd.String, !o.isRaw(), function == "join":
	case function == "unixEpoch":
		return "ne " + operand + ` "0"`
	case f.kind() == stringType:
		return "not (has (trim " + operand + `) (list "" "` + emptyText[form] + `"))`
	case f.kind() == arrayType && f.element().kind() == stringType && !f.element().neverEmpty:
		return `join "" ` + operand // Go prints [""] as [].
	}
	return ""
}

// valueTest returns a test that holds when an output is not empty, or "" if it never is.
func valueTest(o output, f facts, form crd.Form, isInString bool) string {
	switch {
	case f.neverEmpty, o.quoted && (form == crd.List || o.isJSON), isInString && !o.isRaw():
		return ""
	case form != crd.String:
	case f.kind() != "" && f.kind() != stringType:
		return ""
	case f.kind() == "" && (isInString || o.quoted):
		return "toString " + expr.Operand(o.source) // 0 and false are not empty as text.
	case f.mayBeUnset && o.isRaw():
		return isNotBlank(o.source) // A variable that is not set prints as "<no value>".
	}
	return o.source
}

// knownFilled returns the "or" of the tests seen so far that show an expression not to be empty.
func (t *trace) knownFilled(expression string, unsetCounts bool) *logic.Formula {
	operand := expr.Operand(expression)
	tests := []string{expression, "len " + operand, "gt (len " + operand + ") 0", "ne (len " + operand + ") 0"}
	if unsetCounts {
		tests = append(tests, isNotBlank(expression))
	}
	shows := logic.False
	for i, a := range t.atoms {
		constant, compares := strings.CutPrefix(a.expression, "eq "+operand+` "`)
		if slices.Contains(tests, a.expression) || compares && !strings.Contains(`"`+constant, `""`) {
			shows = shows.Or(logic.Atom(i))
		}
	}
	return shows
}
