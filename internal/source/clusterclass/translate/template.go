package translate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

const simplerTemplateFix = "Give each key and each {{ if }}, {{ range }} and {{ end }} a line of its own, " +
	"or set that field in an operation of its own, and convert again."

const jsonFunction = `(?:to|mustTo)(?:Raw|Pretty)?Json`

var toJSON = regexp.MustCompile(`^(?:` + jsonFunction + ` (\S+|\(.*\))|(.+?) *\| *` + jsonFunction + `)$`)

// encoded returns the expression that a template writes as JSON, if that is all that it does.
func encoded(template string) string {
	if match := toJSON.FindStringSubmatch(expr.Only(template)); match != nil {
		return match[1] + match[2]
	}
	return ""
}

func sortedKeys(o capi.Object) []string { return slices.Sorted(maps.Keys(o)) }

// fromTemplate converts the text of a valueFrom.template.
func (m *translation) fromTemplate(c *opChange, text string) {
	old := c.Target()
	step := stepAt(m.Migration, old)
	c.value, c.content = &value{template: text}, unknownContent()
	changesForm := step.Change().ChangesValue()
	switch form := m.destinationAt(c.path).form(); {
	case c.isArgument:
		premise := m.conditions.premiseOf(c.Definition.Patch)
		c.value.template = m.conditions.newTrace(premise).asString(text, premise)
		c.content = known(c.value)
		return
	case step.Change().IsArgumentList && encoded(text) != "":
		m.fromMap(c, encoded(text))
		return
	case !changesForm && len(step.Below()) == 0 && form != crd.Struct && form != crd.List:
		c.content.values = []possibleValue{{logic.True, c.value}}
		return
	}
	s, err := readScript(text)
	if err == nil {
		err = m.convertScript(c, s, step)
	}
	// A template that cannot be rewritten may stay as it is, if it names no field that changes.
	isMentioned := func(r *rules.Rule) bool { return strings.Contains(text, r.From.Last()) }
	if err != nil && (changesForm || slices.ContainsFunc(step.Below(), isMentioned)) {
		m.refuse(c.Operation, simplerTemplateFix, "the template for %s cannot be rewritten: %s",
			short(old), placeholder.Restore(err.Error()))
	}
}

// convertScript runs the rules on a template that can be read as YAML before it has run.
func (m *translation) convertScript(c *opChange, s *script, step *rules.Step) error {
	document, err := s.prepare(step)
	if err != nil {
		return err
	}
	listed, err := m.listArguments(c, s, document.Root, step)
	if err == nil {
		document, err = s.parse()
	}
	if err != nil {
		return err
	}
	if listed.mayRepeat {
		m.warnOfClash(c.Operation, "an argument")
	}
	if listed.mayBeUnsorted {
		m.warnOfOrder(c)
	}
	for _, f := range changedFields(document.Root, step) {
		if f.leavesParent() && s.depthAt(f.key.Line) > 0 && !f.keepsItsLines() {
			return fmt.Errorf("%s moves or goes, and stands inside an {{ if }} or a {{ range }}", f.key.Value)
		}
	}
	// Two kinds of empty field must stay. A key above nothing but actions may get its value from them. A
	// field in a branch may override an earlier one, which [translation.guard] deals with.
	keep := func(key, n *yaml.Node) bool {
		return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 && s.hasControl() || s.depthAt(key.Line) > 0
	}
	migration := m.Migration.Only(func(r *rules.Rule) bool { return !listed.done[r] })
	computed := func(step *rules.Step, _, n *yaml.Node) bool { return m.convertComputed(c.Operation, step, n) }
	object := m.rewriteAt(c, document.Root, migration, rewrite.Options{Keep: keep, Defer: computed})
	movedOut := c.readMovedOut(object, scriptScalar)
	if nodeAt(object, c.path) == nil {
		c.value, c.content = nil, nil
		return nil
	}
	m.quoteStrings(m.conditions.follow(s, m.conditions.premiseOf(c.Definition.Patch)), c.path, document.Root)
	when := func(n *yaml.Node) *logic.Formula {
		if s.depthAt(n.Line) > 0 {
			return nil
		}
		return logic.True
	}
	content := m.describe(c.path, document.Root, nodeReader{scriptScalar, when})
	if listed.statements != "" && s.hasControl() {
		content = unknownContent()
		content.values = []possibleValue{{logic.True, &value{statements: listed.statements}}}
	}
	printed, err := printScript(document, movedOut)
	if err != nil {
		return err
	}
	if _, err := gotemplate.Parse(printed); err != nil {
		return errors.New("an {{ if }} or a {{ range }} begins or ends inside a field")
	}
	c.value, c.content = &value{template: printed}, content
	return nil
}

// scriptScalar returns a masked scalar as a value that can stand in another operation.
func scriptScalar(n *yaml.Node) *value {
	text := placeholder.Restore(n.Value)
	actions := expr.Actions(text)
	for _, a := range actions {
		if expr.HasVariable(a.Body) {
			return nil
		}
	}
	switch {
	case len(actions) > 0:
		return &value{template: placeholder.Restore(quoted(n))}
	case strings.Contains(text, "{{"):
		return nil
	}
	twin := yamledit.Copy(n)
	twin.Value = text
	return literal(twin)
}

// convertComputed makes a template convert, as it runs, a value that one of its actions gives. It
// reports whether the value was dealt with, which includes refusing it.
func (m *translation) convertComputed(op *patching.Operation, step *rules.Step, n *yaml.Node) bool {
	change := step.Change()
	if n.Kind != yaml.ScalarNode {
		// An action gives a key. If that decides the order of arguments, the verification reports it.
		return change.IsArgumentList
	}
	text := placeholder.Restore(n.Value)
	source, operand := encoded(text), valueOperand(text)
	converted := ""
	switch {
	case !change.ChangesValue():
		return expr.IsField(source) && !holdsOldFields(step, m.class.Schema(fieldpath.Parse(source)))
	case expr.Actions(text) == nil:
		return false // It holds a ${VARIABLE}, as a plain file may.
	case change.IsArgumentList && source != "":
		converted = "[{{ range $name, $value := " + source + " }}" +
			"{name: {{ $name | quote }}, value: {{ $value | quote }} }, {{ end }}]"
	case change.ClassTemplate != nil && operand != "" && m.hasType(operand, change.OperandType):
		converted = change.ClassTemplate(text, operand)
	case change.MakesList:
		return false // The change itself refuses a map whose entries are not written out.
	}
	if converted == "" {
		finding := catalog.ClassPatchLeft.Findingf("in patch %s, %s is computed by %s, and %s must be %s",
			op.Definition.Patch.Name, step.Path.Last(), text, short(step.To), change.Form)
		finding.Fix = "Write the value out, and convert again. " + patching.ByHand + " " + change.HandEdit
		m.report(op.Path, finding)
		return true
	}
	yamledit.Become(n, yamledit.Plain(placeholder.Token(converted)))
	return true
}

// hasType reports whether an operand is sure to have a type. Any operand has the type "".
func (m *translation) hasType(operand, want string) bool {
	call, _, _ := strings.Cut(operand, " ")
	isTest := slices.Contains([]string{"(not", "(eq", "(ne", "(lt", "(le", "(gt", "(ge", "(empty", "(hasKey"}, call)
	if isTest && !strings.Contains(operand, "|") {
		return want == "" || want == "boolean"
	}
	return want == "" || expr.IsField(operand) && m.class.Schema(fieldpath.Parse(operand)).Text("type") == want
}

// valueOperand returns an operand that gives what a scalar's actions compute, or "" if there is none.
func valueOperand(scalar string) string {
	if body := cmp.Or(encoded(scalar), strings.TrimSuffix(expr.Only(scalar), " | quote")); body != "" {
		return expr.Operand(body)
	}
	operand, ok := scalarOperand(scalar)
	if !ok || strings.HasPrefix(operand, `"`) {
		return ""
	}
	return operand
}
