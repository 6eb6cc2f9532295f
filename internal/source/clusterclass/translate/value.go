package translate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// value is what an operation writes. It has one of node, variable and template.
type value struct {
	node               *yaml.Node
	variable, template string
	// statements stands in their place for a whole argument list: actions that put its entries into $args.
	statements string
	// fromTemplate marks what the patched template itself holds.
	fromTemplate bool
}

func (v *value) equal(other *value) bool {
	if v == nil || other == nil {
		return v == other
	}
	if v.node != nil && other.node != nil {
		return yamledit.Equal(v.node, other.node)
	}
	return v.node == other.node && v.variable == other.variable && v.template == other.template &&
		v.statements == other.statements
}

func (v *value) copy() *value {
	twin := *v
	if v.node != nil {
		twin.node = yamledit.Copy(v.node)
	}
	return &twin
}

func lookup(variable string) string { return expr.Lookup(fieldpath.Parse(variable)) }

// quoted writes a scalar as it stood in YAML.
func quoted(n *yaml.Node) string {
	switch {
	case yamledit.IsBare(n) && n.Value != "" && !strings.Contains(n.Value, "\n"):
		return n.Value
	case n.Style == yaml.SingleQuotedStyle && !strings.Contains(n.Value, "\n"):
		return "'" + strings.ReplaceAll(n.Value, "'", "''") + "'"
	}
	return strconv.Quote(n.Value)
}

// scalarText writes an argument's value for the inside of a template, after "value: ".
func (v *value) scalarText() string {
	switch {
	case v.variable != "":
		return "{{ " + lookup(v.variable) + " | quote }}"
	case v.node != nil && strings.Contains(placeholder.Restore(v.node.Value), "{{"):
		return "{{ " + strconv.Quote(v.node.Value) + " | quote }}" // cloud-init's braces are not Go's.
	case v.node != nil:
		return quoted(v.node)
	}
	text := untrimmed(v.template)
	if strings.Contains(text, "\n") && strings.Contains(text, "{{") {
		return strings.ReplaceAll(text, "\n", "\n    ")
	}
	return strings.ReplaceAll(text, "\n", "\n  ")
}

// untrimmed takes off the trim markers at either end, which would eat white space that YAML needs.
func untrimmed(template string) string {
	text := strings.TrimSpace(template)
	if rest, ok := strings.CutPrefix(text, "{{- "); ok {
		text = "{{ " + rest
	}
	if rest, ok := strings.CutSuffix(text, " -}}"); ok {
		text = rest + " }}"
	}
	return text
}

// scalarOperand writes the scalar that a template gives as an operand, if it has such a form.
func scalarOperand(template string) (string, bool) {
	text := strings.TrimSpace(template)
	masked := text
	for _, a := range slices.Backward(expr.Actions(text)) {
		if a.Role == gotemplate.Output {
			masked = masked[:a.Start] + placeholder.Token(text[a.Start:a.End]) + masked[a.End:]
		}
	}
	if strings.Contains(masked, "\n") || strings.Contains(masked, "{{") {
		return "", false
	}
	n, err := yamledit.Read(masked)
	if err != nil || n == nil || n.Kind != yaml.ScalarNode {
		return "", false
	}
	var operands []string
	format := placeholder.Replace(strings.ReplaceAll(n.Value, "%", "%%"), func(token string) string {
		source := placeholder.Restore(token)
		if body := cmp.Or(encoded(source), expr.Only(source)); body != "" {
			operands = append(operands, expr.Operand(quoting.ReplaceAllString(body, "")))
			return "%v"
		}
		return token
	})
	switch {
	case len(operands) == 0:
		return strconv.Quote(n.Value), true
	case format == "%v":
		return operands[0], true
	}
	endsInQuote := quoting.MatchString(strings.TrimRight(text, " -}"))
	return "(printf " + strconv.Quote(format) + " " + strings.Join(operands, " ") + ")", !endsInQuote
}

var quoting = regexp.MustCompile(` *\| *s?quote$|^s?quote +`)

// item makes a list item of an argument.
func item(name string, v *value) *value {
	if v.node != nil {
		return literal(yamledit.Mapping(
			yamledit.String(changes.NameKey), yamledit.String(name), yamledit.String(changes.ValueKey), v.node))
	}
	return &value{template: itemText("", name, v)}
}

func itemText(dash, name string, v *value) string {
	if !yamledit.IsString(name) || strings.ContainsAny(name, ":#{[&*!|>'\"%@ ") {
		name = strconv.Quote(name)
	}
	pad := "\n" + strings.Repeat(" ", len(dash))
	text := strings.ReplaceAll(v.scalarText(), "\n", pad)
	return dash + changes.NameKey + ": " + name + pad + changes.ValueKey + ": " + text + "\n"
}

// rangeText writes the items for a map that an expression gives.
func rangeText(expression string) string {
	return "{{- range $name, $value := " + expression + " }}\n" +
		"- name: {{ $name | quote }}\n  value: {{ $value | quote }}\n{{- end }}\n"
}

// withDefaults fills the rules' defaults into the parents that were made up for a node at a path.
func (m *translation) withDefaults(path fieldpath.Path, n *yaml.Node) *yaml.Node {
	for _, rule := range m.Migration.Rules {
		if rule.Change != changes.Default || len(rule.To) <= len(path) || !rule.To.HasPrefix(path) {
			continue
		}
		parent, key := nodeAt(n, rule.To[len(path):len(rule.To)-1]), rule.To.Last()
		if yamledit.IsMapping(parent) && yamledit.Get(parent, key) == nil {
			parent.Content = slices.Insert(parent.Content, 0, yamledit.String(key), rule.DefaultNode())
		}
	}
	return n
}

// isArguments reports whether a new path is that of an argument list.
func (m *translation) isArguments(path fieldpath.Path) bool {
	general := path.General()
	return slices.ContainsFunc(m.Migration.Rules, func(r *rules.Rule) bool {
		return r.Change.IsArgumentList && slices.Equal(r.To, general)
	})
}
