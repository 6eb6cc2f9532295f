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

const (
	newDictionary  = "{{- $args := dict }}\n"
	listDictionary = "{{- range $name, $value := $args }}\n" +
		"- name: {{ $name | quote }}\n  value: {{ $value }}\n{{- end }}\n"
)

func setEntry(name, text string) string { return "{{- $_ := set $args " + name + " " + text + " }}" }

// copyEntries returns the statements that put a map's entries into the dictionary.
func copyEntries(expression string) string {
	return "{{- range $name, $value := " + expression + " }}\n" + setEntry("$name", "(quote $value)") + "\n{{- end }}\n"
}

// yamlOperand writes an argument's value as an operand that gives its YAML, if it has such a form.
func (v *value) yamlOperand() (string, bool) {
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
		operands, done = operands+" "+expr.Operand(a.Body), a.End
	}
	if strings.Contains(text, "\n") || strings.Contains(text[done:], "{{") {
		return "", false
	}
	if operands == "" {
		return goString(text), true
	}
	return "(printf " + goString(format+strings.ReplaceAll(text[done:], "%", "%%")) + operands + ")", true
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
	text := placeholder.Restore(n.Value)
	if !strings.Contains(text, "{{") {
		return literal(&yaml.Node{Kind: yaml.ScalarNode, Style: n.Style, Value: text}).yamlOperand()
	}
	return (&value{template: t.asString(placeholder.Restore(quoted(n)), t.whenAt(n))}).yamlOperand()
}

// statements returns a map's lines with each entry as an action that sets it in $args, or "".
func (t *trace) statements(s *script, found argumentMap, end int) string {
	usesArgs := func(l line) bool { return strings.Contains(l.source(), "$args") && !l.isDictionary }
	if slices.ContainsFunc(s.lines, usesArgs) {
		return ""
	}
	lines := slices.Clone(s.lines[found.first:end])
	for key, content := range yamledit.Entries(found.node) {
		l := &lines[key.Line-1-found.first]
		name, hasName := operand(key)
		argument, hasArgument := t.argumentOperand(content)
		if !hasName || !hasArgument || l.lead > l.indent() || l.branches {
			return ""
		}
		indent := l.text[:l.lead]
		l.text, l.control = indent+placeholder.Token(setEntry(name, argument)), true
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

// dictionary returns the masked text that replaces a map's lines.
func dictionary(statements string, indent int) string {
	pad := func(text string) string {
		var b strings.Builder
		for l := range strings.Lines(text) {
			b.WriteString(strings.Repeat(" ", indent) + l)
		}
		return b.String()
	}
	return placeholder.Token(strings.TrimSuffix(pad(newDictionary)+statements+pad(listDictionary), "\n"))
}
