package object

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// printer writes a view's nodes as HCL. It leaves the indentation to [hclwrite.Format].
type printer struct {
	*Object
	// values holds the source of each value by its fingerprint, and keys that of each key by its text.
	values, keys map[string]string
	// These follow the object's first field.
	quotesKeys             bool
	assign, comma, newline string
}

func newPrinter(o *Object, original *yaml.Node) *printer {
	first := o.root.entries[0]
	p := &printer{Object: o, values: map[string]string{}, keys: map[string]string{}, assign: " = ", newline: "\n"}
	p.quotesKeys = strings.HasPrefix(o.source(first.key.at), `"`)
	if strings.Contains(o.file[first.key.at.End.Byte:first.value.at.Start.Byte], ":") {
		p.assign = " : "
	}
	if !o.root.isInline() && strings.HasPrefix(o.gap(o.root, 1), ",") {
		p.comma = ","
	}
	if strings.Contains(o.file, "\r\n") {
		p.newline = "\r\n"
	}
	p.remember(o.root, original)
	return p
}

func (p *printer) remember(n *node, parsed *yaml.Node) {
	if n.isStandIn {
		return
	}
	p.values[fingerprint(parsed)] = p.source(n.at)
	for i, e := range n.entries {
		if e.key == nil {
			p.remember(e.value, parsed.Content[i])
			continue
		}
		p.keys[parsed.Content[2*i].Value] = p.source(e.key.at)
		p.remember(e.value, parsed.Content[2*i+1])
	}
}

// fingerprint is the same for two nodes that have the same values and layout inside them.
func fingerprint(n *yaml.Node) string {
	var b strings.Builder
	yamledit.Walk(n, func(inner *yaml.Node) {
		fmt.Fprintf(&b, "%d %d %d %q %q", inner.Kind, inner.Style, len(inner.Content), inner.Value, inner.FootComment)
		if inner != n {
			fmt.Fprintf(&b, "%q", inner.HeadComment)
		}
		if inner != n || isBlock(n) {
			fmt.Fprintf(&b, "%q", inner.LineComment)
		}
	})
	return b.String()
}

func isBlock(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

func (p *printer) value(n *yaml.Node) string {
	if source, isUnchanged := p.values[fingerprint(n)]; isUnchanged {
		return source
	}
	switch {
	case n.Kind == yaml.ScalarNode:
		return p.scalar(n)
	case !isBlock(n):
		return p.oneLine(n)
	case n.Kind == yaml.MappingNode:
		return p.block("{", n, p.comma, "}")
	}
	for line := range strings.Lines(n.Content[0].HeadComment) {
		if number, isFramed := strings.CutPrefix(strings.TrimSpace(line), framed); isFramed {
			i, _ := strconv.Atoi(number) // It was written as one.
			return p.frames[i-1].opening + p.joined(n) + p.frames[i-1].closing
		}
	}
	return p.block("[", n, ",", "]")
}

// entry is a list's item, or a key and its value.
func (p *printer) entry(nodes []*yaml.Node) string {
	if len(nodes) == 1 {
		return p.value(nodes[0])
	}
	key, isKnown := p.keys[nodes[0].Value]
	switch {
	case isKnown:
	case !p.quotesKeys && hclsyntax.ValidIdentifier(nodes[0].Value):
		key = nodes[0].Value
	default:
		key = p.quoted(nodes[0].Value)
	}
	return key + p.assign + p.value(nodes[1])
}

func entriesOf(n *yaml.Node) [][]*yaml.Node {
	if n.Kind == yaml.MappingNode {
		return slices.Collect(slices.Chunk(n.Content, 2))
	}
	return slices.Collect(slices.Chunk(n.Content, 1))
}

func (p *printer) joined(n *yaml.Node) string {
	var entries []string
	for _, nodes := range entriesOf(n) {
		entries = append(entries, p.entry(nodes))
	}
	return strings.Join(entries, ", ")
}

func (p *printer) oneLine(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.SequenceNode:
		return "[" + p.joined(n) + "]"
	case len(n.Content) == 0:
		return "{}"
	}
	return "{ " + p.joined(n) + " }"
}

func (p *printer) block(opening string, n *yaml.Node, comma, closing string) string {
	lines := []string{opening}
	if n.LineComment != "" {
		lines[0] += " " + p.comment(n.LineComment)
	}
	for _, nodes := range entriesOf(n) {
		lines = p.addComments(lines, nodes[0].HeadComment)
		text, last := p.entry(nodes), nodes[len(nodes)-1]
		if value := argumentValue(last); value != nil && len(nodes) == 1 && !strings.Contains(p.value(value), "\n") {
			text, last = p.oneLine(last), value
		}
		switch {
		case !strings.HasPrefix(p.value(last), "<<"):
			text += comma
		case len(nodes) == 1:
			text += p.newline + comma // Nothing may follow a heredoc on its line.
		}
		if last.LineComment != "" && !isBlock(last) {
			text += " " + p.comment(last.LineComment)
		}
		lines = append(lines, text)
	}
	return strings.Join(append(p.addComments(lines, n.FootComment), closing), p.newline)
}

// argumentValue returns the value of a new item in a list of arguments, which takes one line as its entry did.
func argumentValue(item *yaml.Node) *yaml.Node {
	isArgument := yamledit.IsMapping(item) && len(item.Content) == 4 && item.Content[0].Value == changes.NameKey &&
		item.Content[2].Value == changes.ValueKey && item.Content[2].Style == 0 &&
		item.Content[3].Kind == yaml.ScalarNode
	if !isArgument {
		return nil
	}
	return item.Content[3]
}

func (p *printer) addComments(lines []string, comments string) []string {
	for line := range strings.Lines(comments) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, framed):
		case strings.HasPrefix(line, lineEnd):
			lines[len(lines)-1] += " " + strings.TrimPrefix(line, lineEnd)
		default:
			lines = append(lines, p.comment(line))
		}
	}
	return lines
}

// comment is one of the source, or a field that was dropped and stays as a comment beside its own.
func (p *printer) comment(text string) string {
	text = strings.TrimSpace(text)
	if own, isOwn := strings.CutPrefix(text, ownLine); isOwn {
		return own
	}
	text = strings.Replace(p.expressions.Restore(text), ownLine, "", 1)
	return strings.Join(strings.Fields(text), " ")
}

func (p *printer) scalar(n *yaml.Node) string {
	if expression, isVariable := p.expressions[n.Value]; isVariable {
		return strings.ReplaceAll(expression[len("${"):len(expression)-len("}")], "\n", p.newline)
	}
	switch value := yamledit.Scalar(n).(type) {
	case string:
		return p.quoted(value)
	case nil:
		return "null"
	default:
		return fmt.Sprint(value)
	}
}

func (p *printer) quoted(text string) string {
	escape := func(literal string) string {
		quoted := hclwrite.TokensForValue(cty.StringVal(literal)).Bytes()
		return string(quoted[1 : len(quoted)-1])
	}
	return `"` + p.expressions.Replace(text, escape, strings.Clone) + `"`
}
