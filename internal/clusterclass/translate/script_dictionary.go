package translate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

// Where actions give the names, only a dictionary keeps what the map did: the last of two equal
// names wins, and the result is sorted.

const (
	newDictionary = "{{- $args := dict }}\n"
	copyMap       = "{{- $args = "
)

func hasVariableNames(arguments *yaml.Node) bool {
	for key := range yamledit.Entries(arguments) {
		if strings.Contains(placeholder.Restore(key.Value), "{{") {
			return true
		}
	}
	return false
}

func repeatsName(arguments *yaml.Node) bool {
	for key := range yamledit.Entries(arguments) {
		if arguments.Content[yamledit.Index(arguments, key.Value)] != key {
			return true
		}
	}
	return false
}

var rangeOverMap = regexp.MustCompile(`^\{\{-? *range +(\$\w+) *, *\$\w+ *:=`)

// copiesOneMap holds for a map whose only entry takes its name from the keys of another.
func (s *script) copiesOneMap(found argumentMap) bool {
	key := found.node.Content[0]
	if len(found.node.Content) != 2 || key.Line < 2 || s.depthAt(key.Line)-s.depthAt(found.first) > 2 {
		return false
	}
	match := rangeOverMap.FindStringSubmatch(strings.TrimSpace(placeholder.Restore(s.lines[key.Line-2].text)))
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
	return (&value{template: placeholder.Restore(quoted(n))}).expression()
}

// statements returns a map's lines with each entry as an action that sets it in $args, or "".
func (s *script) statements(found argumentMap, end int) string {
	if slices.ContainsFunc(s.lines, func(l line) bool { return strings.Contains(placeholder.Restore(l.text), "$args") && !l.isDictionary }) {
		return ""
	}
	lines := slices.Clone(s.lines[found.first:end])
	for key, content := range yamledit.Entries(found.node) {
		l := &lines[key.Line-1-found.first]
		name, hasName := operand(key)
		argument, hasArgument := operand(content)
		if !hasName || !hasArgument || l.lead > l.indent() || l.branches {
			return ""
		}
		indent := l.text[:l.lead]
		l.text, l.control = indent+placeholder.Token("{{- $_ := set $args "+name+" "+argument+" }}"), true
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
	return placeholder.Token(strings.TrimSuffix(pad(newDictionary)+statements+pad(rangeText("$args")), "\n"))
}
