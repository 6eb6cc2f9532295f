package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type printer struct {
	*Document
	out strings.Builder
	// changed holds the parsed nodes that cannot be copied from the source.
	changed map[*yaml.Node]bool
	// rewriteLast makes a block scalar that ended the source count as changed.
	rewriteLast bool
}

func (d *Document) print(rewriteLast bool) string {
	p := &printer{Document: d, changed: map[*yaml.Node]bool{}, rewriteLast: rewriteLast}
	if !p.markChanges(d.Root) {
		return d.source
	}
	p.out.Grow(len(d.source) + len(d.source)/4)
	p.out.WriteString(d.source[:d.rootStart])
	p.value(d.Root, -1, false, true)
	p.out.WriteString(d.source[d.rootEnd:])
	return p.out.String()
}

// markChanges reports whether a node or anything in it differs from its source.
// The node's own HeadComment lies outside its text.
func (p *printer) markChanges(n *yaml.Node) bool {
	o := p.origins[n]
	changed := o == nil || !sameOwnText(n, &o.was) || !slices.Equal(n.Content, o.was.Content) ||
		p.rewriteLast && isBlockScalar(n) && o.end == len(p.source)
	for _, child := range n.Content {
		changed = p.markChanges(child) || changed || child.HeadComment != p.origins[child].was.HeadComment
	}
	if changed && o != nil {
		p.changed[n] = true
	}
	return changed
}

// sameValue compares two nodes without their children.
func sameValue(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Style == b.Style && a.Tag == b.Tag && a.Value == b.Value
}

// sameOwnText compares all that a node prints, but for its children and the comments above it.
func sameOwnText(a, b *yaml.Node) bool {
	return sameValue(a, b) && a.Anchor == b.Anchor &&
		a.LineComment == b.LineComment && a.FootComment == b.FootComment
}

func (p *printer) isUnchanged(n *yaml.Node) bool { return p.origins[n] != nil && !p.changed[n] }

// value prints what follows a ":" or "-", to the end of its last line. base is the indentation of its
// key or dash, or -1 for the root. sameOwner is set if it was parsed with that same key or dash.
func (p *printer) value(n *yaml.Node, base int, isItem, sameOwner bool) {
	o := p.origins[n]
	if o != nil && o.inFlow {
		o = nil
	}
	if p.printsAsBlock(n) {
		p.blockValue(n, o, base, isItem, sameOwner)
		return
	}
	wasInline := o != nil && !isBlock(&o.was)
	switch {
	case isAbsent(n) && !isItem && base >= 0:
	case wasInline && o.gap < o.start && (sameOwner || strings.Contains(p.source[o.gap:o.start], "\n")):
		p.shifted(p.source[o.gap:o.start], base-o.base)
	case !isAbsent(n) && p.out.Len() > 0:
		p.out.WriteByte(' ')
	}
	if p.inline(n, base, flowStyle{}) {
		return
	}
	keepsComment := wasInline && !isBlockScalar(&o.was) && n.LineComment == o.was.LineComment
	if keepsComment && (n.LineComment == "" || isSpace(p.source[o.end])) {
		p.out.WriteString(p.source[o.end:o.lineEnd])
		return
	}
	p.endLine(n.LineComment)
}

// printsAsBlock also holds for a {} or [] that has been filled.
func (p *printer) printsAsBlock(n *yaml.Node) bool {
	if len(n.Content) == 0 {
		return false
	}
	o := p.origins[n]
	return isBlock(n) || o != nil && !o.inFlow && len(o.was.Content) == 0 && n != p.Root
}

func (p *printer) blockValue(n *yaml.Node, o *origin, base int, isItem, sameOwner bool) {
	wasBlock := o != nil && isBlock(&o.was)
	indent := p.indentUnder(n, o, base, isItem)
	compact := p.isCompact(n, isItem)
	sameOpening := wasBlock && n.Kind == o.was.Kind && n.Anchor == o.was.Anchor && n.LineComment == o.was.LineComment
	switch {
	case compact:
		p.pad(indent - base - 1)
	case sameOpening && o.ownLines && (sameOwner || o.base >= 0):
		p.shifted(p.source[o.gap:o.lineEnd], base-o.base)
	case p.out.Len() > 0:
		if properties := propertiesOf(n); properties != "" {
			p.out.WriteString(" " + properties)
		}
		p.endLine(n.LineComment)
	}
	width := entryWidth(n)
	for i := 0; i < len(n.Content); i += width {
		p.entry(n.Content[i], n.Content[i+width-1], indent, compact && i == 0)
	}
	if wasBlock && n.FootComment == o.was.FootComment {
		p.shiftedLines(p.source[o.foot:o.end], indent-o.inner)
	} else {
		p.commentLines(n.FootComment, indent)
	}
}

// isCompact reports whether a block collection begins on the line of its dash.
func (p *printer) isCompact(n *yaml.Node, isItem bool) bool {
	o := p.origins[n]
	return isItem && propertiesOf(n) == "" && n.LineComment == "" && (o == nil || o.entry == nil || !o.ownLines)
}

// indentUnder returns the indentation of a block collection's entries, which is as it was where possible.
func (p *printer) indentUnder(n *yaml.Node, o *origin, base int, isItem bool) int {
	sameKind := o != nil && isBlock(&o.was) && o.was.Kind == n.Kind
	samePlace := sameKind && isItem == (o.entry != nil) && (base < 0) == (o.base < 0)
	switch {
	case samePlace:
		return base + o.inner - o.base
	case base < 0:
		return 0
	case isItem:
		return base + p.layout.itemStep()
	case n.Kind == yaml.SequenceNode:
		return base + p.layout.listStep
	}
	return base + p.layout.mappingStep()
}

// entry prints a key and its value, or a list item, for which owner and value are the same node.
// afterDash is set for the first entry of a compact collection, whose line has been begun.
func (p *printer) entry(owner, value *yaml.Node, indent int, afterDash bool) {
	isItem := owner == value
	var e *entry
	if o := p.origins[owner]; o != nil && o.entry != nil && (o.entry.value == owner) == isItem {
		e = o.entry
	}
	if !afterDash {
		p.headComment(owner, e, indent)
		// Comments above an entry that shares the line of a dash go above that dash.
		for first := value; isItem && p.printsAsBlock(first) && p.isCompact(first, true); first = first.Content[0] {
			p.commentLines(first.Content[0].HeadComment, indent)
			if first.Kind != yaml.SequenceNode {
				break
			}
		}
		p.pad(indent)
	}
	sameOwner := e != nil && e.value == value
	switch {
	case sameOwner && p.isUnchanged(owner) && p.isUnchanged(value):
		p.shifted(p.source[e.start:e.end], indent-e.indent)
		return
	case isItem:
		p.out.WriteByte('-')
	case e != nil && p.isUnchanged(owner):
		p.shifted(p.source[e.start:p.origins[e.value].gap], indent-e.indent)
	default:
		p.inline(owner, indent, flowStyle{isKey: true})
		p.out.WriteByte(':')
	}
	p.value(value, indent, isItem, sameOwner)
}

func (p *printer) headComment(owner *yaml.Node, e *entry, indent int) {
	sameComment := e != nil && owner.HeadComment != "" && owner.HeadComment == p.origins[owner].was.HeadComment
	if sameComment && (e.indent > 0 || indent == 0) {
		p.shiftedLines(p.source[e.lead:e.start-e.indent], indent-e.indent)
		return
	}
	p.commentLines(owner.HeadComment, indent)
}

func (p *printer) commentLines(comment string, indent int) {
	for line := range strings.Lines(comment) {
		line = strings.TrimRight(line, "\n")
		if line != "" {
			p.pad(indent)
		}
		p.out.WriteString(line)
		p.endLine("")
	}
}

func (p *printer) endLine(comment string) {
	if comment != "" {
		p.out.WriteString(" " + comment)
	}
	p.out.WriteString(p.layout.newline())
}

func (p *printer) pad(width int) {
	for range width {
		p.out.WriteByte(' ')
	}
}

// shifted copies source text that begins within a line, moving its later lines sideways.
func (p *printer) shifted(text string, by int) {
	firstEnd := strings.IndexByte(text, '\n') + 1
	if firstEnd == 0 {
		firstEnd = len(text)
	}
	p.out.WriteString(text[:firstEnd])
	p.shiftedLines(text[firstEnd:], by)
}

// shiftedLines leaves empty lines, and comments in the first column, where they are.
func (p *printer) shiftedLines(text string, by int) {
	if by == 0 {
		p.out.WriteString(text)
		return
	}
	for line := range strings.Lines(text) {
		if by < 0 {
			line = line[min(-by, indentOf(line)):]
		} else if c := line[0]; c != '\n' && c != '\r' && c != '#' {
			p.pad(by)
		}
		p.out.WriteString(line)
	}
}
