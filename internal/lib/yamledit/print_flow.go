package yamledit

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// flowStyle is the style of the flow collection that a node is printed in, which new
// collections inside it follow.
type flowStyle struct {
	inFlow, isKey bool
	// json quotes every new string.
	json bool
	// ownLines puts each entry on a line, step further in than its collection.
	ownLines bool
	step     int
	// blank is what the file indents with, a space or a tab.
	blank string
	// tight has no blank after ":" and ",", and padded has one inside each bracket.
	tight, padded bool
}

// inline prints a scalar, an alias or a flow collection, and reports whether that ended the line.
func (p *printer) inline(n *yaml.Node, base int, style flowStyle) (endedLine bool) {
	o := p.origins[n]
	if p.isUnchanged(n) && canCopy(n, o, style) {
		p.shifted(p.source[o.start:o.end], base-o.base)
		return isBlockScalar(n)
	}
	if properties := propertiesOf(n); properties != "" {
		p.out.WriteString(properties + " ")
	}
	switch n.Kind {
	case yaml.AliasNode:
		p.out.WriteString("*" + n.Value)
	case yaml.ScalarNode:
		return p.scalar(n, o, base, style)
	default:
		p.flow(n, o, base, style)
	}
	return false
}

// canCopy reports whether a node's source text means the same in the place where it is printed.
func canCopy(n *yaml.Node, o *origin, style flowStyle) bool {
	switch {
	case isBlock(n), isBlockScalar(n) && style.isKey:
		return false
	case o.inFlow && !style.inFlow:
		return n.Kind != yaml.MappingNode
	case o.inFlow || !style.inFlow:
		return true
	}
	return !isBlockScalar(n) && (n.Style != 0 || n.Kind != yaml.ScalarNode || n.Value != "" && isPlain(n.Value, true))
}

func (p *printer) flow(n *yaml.Node, o *origin, base int, style flowStyle) {
	style.inFlow, style.isKey = true, false
	wasFlow := o != nil && o.was.Style&yaml.FlowStyle != 0 && len(o.was.Content) > 0
	if wasFlow {
		style = p.styleOf(o, style)
		if p.sameEntries(n, o) {
			p.flowInPlace(n, o, base, style)
			return
		}
	}
	open, closing := brackets(n)
	p.out.WriteByte(open)
	switch {
	case len(n.Content) > 0 && style.ownLines || hasInnerComments(n):
		p.flowOnLines(n, base, style, wasFlow && hasTrailingComma(p.source[o.body:o.end]))
	case len(n.Content) > 0:
		p.flowOnOneLine(n, base, style)
	}
	p.out.WriteByte(closing)
}

func (p *printer) styleOf(o *origin, style flowStyle) flowStyle {
	first := p.origins[o.was.Content[0]]
	style.ownLines, style.padded = o.ownLines, p.source[o.body+1] == ' '
	if o.ownLines && o.inner > max(o.base, 0) {
		style.step, style.blank = o.inner-max(o.base, 0), p.source[first.start-1:first.start]
	}
	if o.was.Kind == yaml.MappingNode {
		style.json = first.was.Style&yaml.DoubleQuotedStyle != 0
		style.tight = style.json && p.origins[o.was.Content[1]].start == first.end+1
	}
	return style
}

// sameEntries reports whether the text between a flow collection's children can stay.
func (p *printer) sameEntries(n *yaml.Node, o *origin) bool {
	return n.Kind == o.was.Kind && n.FootComment == o.was.FootComment && slices.Equal(n.Content, o.was.Content) &&
		strings.IndexByte("{[", p.source[o.body]) >= 0 &&
		!slices.ContainsFunc(n.Content, func(child *yaml.Node) bool {
			was := &p.origins[child].was
			return child.HeadComment != was.HeadComment || child.LineComment != was.LineComment ||
				isAbsent(was) && !isAbsent(child)
		})
}

func (p *printer) flowInPlace(n *yaml.Node, o *origin, base int, style flowStyle) {
	by, from := base-o.base, o.body
	for _, child := range n.Content {
		at := p.origins[child]
		p.shifted(p.source[from:at.start], by)
		p.inline(child, at.base+by, style)
		from = at.end
	}
	p.shifted(p.source[from:o.end], by)
}

func (p *printer) flowOnOneLine(n *yaml.Node, base int, style flowStyle) {
	padding, comma := "", ", "
	if style.padded {
		padding = " "
	}
	if style.tight {
		comma = ","
	}
	p.out.WriteString(padding)
	for i := 0; i < len(n.Content); i += entryWidth(n) {
		if i > 0 {
			p.out.WriteString(comma)
		}
		p.flowEntry(n, i, base, style)
	}
	p.out.WriteString(padding)
}

func (p *printer) flowOnLines(n *yaml.Node, base int, style flowStyle, trailingComma bool) {
	base = max(base, 0)
	indent, width, blank := base+cmp.Or(style.step, p.layout.mappingStep()), entryWidth(n), cmp.Or(style.blank, " ")
	p.endLine("")
	for i := 0; i < len(n.Content); i += width {
		p.commentLines(n.Content[i].HeadComment, indent)
		p.out.WriteString(strings.Repeat(blank, indent))
		p.flowEntry(n, i, indent, style)
		if trailingComma || i+width < len(n.Content) {
			p.out.WriteByte(',')
		}
		p.endLine(n.Content[i+width-1].LineComment)
	}
	p.commentLines(n.FootComment, indent)
	p.out.WriteString(strings.Repeat(blank, base))
}

func (p *printer) flowEntry(n *yaml.Node, i, base int, style flowStyle) {
	if n.Kind == yaml.MappingNode {
		p.inline(n.Content[i], base, style)
		p.out.WriteByte(':')
		if !style.tight {
			p.out.WriteByte(' ')
		}
		i++
	}
	value := n.Content[i]
	if o := p.origins[value]; style.blank == "\t" && o != nil && o.base != base {
		p.reindentWithTabs(value, base, style)
		return
	}
	p.inline(value, base, style)
}

// reindentWithTabs prints a moved value in JSON that is indented with tabs.
func (p *printer) reindentWithTabs(n *yaml.Node, base int, style flowStyle) {
	p.changed[n] = true
	o := p.origins[n]
	if len(n.Content) == 0 || !o.ownLines {
		p.inline(n, base, style)
		return
	}
	p.flow(n, nil, base, style)
}

func hasInnerComments(n *yaml.Node) bool {
	return n.FootComment != "" || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool {
		return strings.Contains(child.HeadComment, "#") || child.LineComment != ""
	})
}

func hasTrailingComma(collection string) bool {
	return strings.HasSuffix(strings.TrimSpace(collection[:len(collection)-1]), ",")
}
