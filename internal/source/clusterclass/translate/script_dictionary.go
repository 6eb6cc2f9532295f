package translate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Where actions give the names, or a branch sets a name again or out of order, only a dictionary keeps
// what the map did: the last of two equal names wins, and the result is sorted. The dictionary holds
// each value as the YAML that the patch wrote for it, so that it is parsed as before.

// dictionary is the template variable that holds one.
type dictionary string

// args is the usual dictionary, and the only one whose statements a later patch can repeat.
const args dictionary = "$args"

// freeDictionary returns one whose name the script does not use.
func (s *script) freeDictionary() dictionary {
	d := args
	usesName := func(l line) bool { return strings.Contains(l.source(), string(d)) && !l.isDictionary }
	for i := 2; slices.ContainsFunc(s.lines, usesName); i++ {
		d = args + dictionary(strconv.Itoa(i))
	}
	return d
}

func (d dictionary) declare() string { return "{{- " + string(d) + " := dict }}\n" }

func (d dictionary) set(name, text string) string {
	return "{{- $_ := set " + string(d) + " " + name + " " + text + " }}"
}

func (d dictionary) list() string {
	return "{{- range $name, $value := " + string(d) + " }}\n" +
		"- name: {{ $name | quote }}\n  value: {{ $value }}\n{{- end }}\n"
}

// copyEntries returns the statements that put a map's entries into the dictionary.
func copyEntries(expression string) string {
	return "{{- range $name, $value := " + expression + " }}\n" + args.set("$name", "(quote $value)") + "\n{{- end }}\n"
}

// yamlOperand writes an argument's value as an operand that gives its YAML, if it has such a form.
func (t *trace) yamlOperand(v *value, at position) (string, bool) {
	switch {
	case v.variable != "":
		return "(quote " + expr.Operand(lookup(v.variable)) + ")", true
	case v.node != nil && needsNoQuotes(v.node):
		return strconv.Quote(v.node.Value), true
	case v.node != nil:
		return "(quote " + strconv.Quote(v.node.Value) + ")", true
	}
	text := strings.TrimSpace(v.template)
	if body := expr.Only(text); body != "" {
		return expr.Operand(body), true
	}
	format, operands, done := "", "", 0
	for _, a := range expr.Actions(text) {
		trimsText := a.TrimLeft && a.Start > 0 || a.TrimRight && a.End < len(text)
		if a.Role != gotemplate.Output || a.Keyword != "" || trimsText {
			return "", false
		}
		format += strings.ReplaceAll(text[done:a.Start], "%", "%%") + "%v"
		operands, done = operands+" "+t.printedOperand(a.Body, at), a.End
	}
	if strings.Contains(text, "\n") || strings.Contains(text[done:], "{{") {
		return "", false
	}
	if operands == "" {
		return goString(text), true
	}
	return "(printf " + goString(format+strings.ReplaceAll(text[done:], "%", "%%")) + operands + ")", true
}

// printedOperand writes an action's expression as an operand that printf prints as the action did.
// Where there is no value, an action prints "<no value>" and printf prints "<nil>".
func (t *trace) printedOperand(expression string, at position) string {
	operand := expr.Operand(expression)
	if !t.mayBeNil(expr.Substitute(expression, at.resolve), at.when) {
		return operand
	}
	return `(ternary "<no value>" ` + operand + ` (kindIs "invalid" ` + operand + `))`
}

func needsNoQuotes(n *yaml.Node) bool {
	if strings.Contains(placeholder.Restore(n.Value), "${") {
		return yamledit.IsBare(n) // Whoever sets the variable may rely on how it is written.
	}
	return word.MatchString(n.Value) && yamledit.IsString(n.Value)
}

var word = regexp.MustCompile(`^[\w/][\w./=,-]*$`)

func goString(text string) string {
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func hasVariableNames(arguments *yaml.Node) bool {
	for key := range yamledit.Entries(arguments) {
		if strings.Contains(placeholder.Restore(key.Value), "{{") {
			return true
		}
	}
	return false
}

var rangeOverMap = regexp.MustCompile(`^\{\{-? *range +(\$\w+) *, *\$\w+ *:=`)

// copiesOneMap reports whether a map is nothing but a range over the entries of another.
func (s *script) copiesOneMap(found argumentMap) bool {
	key := found.node.Content[0]
	if len(found.node.Content) != 2 || key.Line < 2 || s.depthAt(key.Line)-s.depthAt(found.first) > 2 {
		return false
	}
	match := rangeOverMap.FindStringSubmatch(s.lines[key.Line-2].source())
	name, _ := operand(key)
	return match != nil && match[1] == name
}

func operand(n *yaml.Node) (string, bool) {
	if n.Kind != yaml.ScalarNode || yamledit.IsNull(n) {
		return "", false
	}
	if !strings.Contains(placeholder.Restore(n.Value), "{{") {
		return strconv.Quote(placeholder.Restore(n.Value)), true
	}
	return scalarOperand(placeholder.Restore(quoted(n)))
}

// argumentOperand takes the value of an entry in a script.
func (t *trace) argumentOperand(n *yaml.Node) (string, bool) {
	if n.Kind != yaml.ScalarNode || yamledit.IsNull(n) {
		return "", false
	}
	text, at := placeholder.Restore(n.Value), t.lines[n.Line-1].position
	if !strings.Contains(text, "{{") {
		return t.yamlOperand(literal(&yaml.Node{Kind: yaml.ScalarNode, Style: n.Style, Value: text}), at)
	}
	return t.yamlOperand(&value{template: t.asString(placeholder.Restore(quoted(n)), at.when)}, at)
}

// statements returns a map's lines with each entry as an action that sets it in a dictionary, or "".
func (t *trace) statements(s *script, found argumentMap, end int, d dictionary) string {
	lines := slices.Clone(s.lines[found.first:end])
	for key, content := range yamledit.Entries(found.node) {
		l := &lines[key.Line-1-found.first]
		name, hasName := operand(key)
		argument, hasArgument := t.argumentOperand(content)
		if !hasName || !hasArgument || l.lead > l.indent() || l.branches {
			return ""
		}
		indent := l.text[:l.lead]
		l.text, l.control = indent+placeholder.Token(d.set(name, argument)), true
		if content.LineComment != "" {
			l.text = indent + content.LineComment + "\n" + l.text
		}
	}
	var b strings.Builder
	for _, l := range lines {
		if l.isContent() {
			return "" // A value goes on over several lines.
		}
		b.WriteString(placeholder.Restore(l.text) + "\n")
	}
	return b.String()
}

// around returns the masked text that replaces a map's lines.
func (d dictionary) around(statements string, indent int) string {
	pad := func(text string) string {
		var b strings.Builder
		for l := range strings.Lines(text) {
			b.WriteString(strings.Repeat(" ", indent) + l)
		}
		return b.String()
	}
	return placeholder.Token(strings.TrimSuffix(pad(d.declare())+statements+pad(d.list()), "\n"))
}
