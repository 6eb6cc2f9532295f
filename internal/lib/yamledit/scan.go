package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// scanner walks the parsed tree and its text side by side, to learn which bytes belong to each node.
// The parser has already accepted the text, so the scanner only has to keep in step.
type scanner struct {
	*Document
	pos     int
	indents indentCounts
	// outOfStep is set once text and tree disagree.
	outOfStep bool
	// spare is allocated in bulk, and handed out one origin at a time.
	spare []origin
}

// scan records the origin of every node, and reports whether it could.
func (d *Document) scan() bool {
	count := prepare(d.Root)
	d.origins = make(map[*yaml.Node]*origin, count)
	s := &scanner{Document: d, spare: make([]origin, count)}
	s.skipOpening()
	d.rootStart = s.pos
	s.value(d.Root, -1)
	d.rootEnd = s.pos
	s.skip()
	if s.outOfStep || s.pos < len(d.source) && !isMarker(d.source[s.pos:], "...") {
		return false
	}
	for n, o := range d.origins {
		o.was = *n
		o.was.Content = slices.Clone(n.Content)
	}
	d.layout = s.indents.applyTo(d.layout)
	return true
}

// prepare clears the comments that the parser attached, and counts the nodes.
func prepare(n *yaml.Node) int {
	n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	count := 1
	for _, child := range n.Content {
		count += prepare(child)
	}
	return count
}

// expect notes whether the text is as the tree says, and reports whether it has been so far.
func (s *scanner) expect(agrees bool) bool {
	s.outOfStep = s.outOfStep || !agrees
	return !s.outOfStep
}

// skipOpening moves past directives and the "---" marker, if there is one.
func (s *scanner) skipOpening() {
	offset := 0
	for line := range strings.Lines(s.source) {
		if isMarker(line, "---") {
			s.pos = offset + len("---")
			return
		}
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' && line[0] != '%' {
			return
		}
		offset += len(line)
	}
}

func (s *scanner) newOrigin(n *yaml.Node, base int) *origin {
	o := &s.spare[len(s.origins)]
	o.base, o.gap, o.start, o.body, o.end = base, s.pos, s.pos, s.pos, s.pos
	s.origins[n] = o
	return o
}

// value scans what follows a ":" or "-" in block context, to the end of its last line.
func (s *scanner) value(n *yaml.Node, base int) {
	if !isBlock(n) {
		o := s.inline(n, base, false)
		if !isBlockScalar(n) {
			n.LineComment = s.finishLine()
		}
		o.lineEnd = s.pos
		return
	}
	o := s.newOrigin(n, base)
	s.properties(n, o)
	o.ownLines = s.pos == 0 || s.atLineEnd()
	if o.ownLines && s.pos > 0 {
		n.LineComment = s.finishLine()
	}
	o.lineEnd = s.pos
	if n.Kind == yaml.MappingNode {
		s.mapping(n, o)
	} else {
		s.sequence(n, o)
	}
	o.foot = s.pos
	if base >= 0 {
		n.FootComment = s.footLines(max(o.inner, base+1), o.inner)
	}
	o.end = s.pos
}

func (s *scanner) mapping(n *yaml.Node, o *origin) {
	for key, value := range Entries(n) {
		e, head := s.openEntry(o, key == n.Content[0], value)
		explicit := s.indicator('?')
		if !s.expect(!isBlock(key) && !isBlockScalar(key) && !isAbsent(key)) {
			return
		}
		s.inline(key, e.indent, false).entry = e
		key.HeadComment = head
		afterKey, known := s.pos, len(s.comments)
		s.skip()
		if !s.indicator(':') {
			// Only a key after "?" may lack its ":".
			s.expect(explicit)
			s.pos, s.comments = afterKey, s.comments[:known]
		}
		s.value(value, e.indent)
		e.end = s.pos
		if s.outOfStep {
			return
		}
		if inner := s.origins[value]; inner.ownLines && isBlock(value) {
			if value.Kind == yaml.MappingNode {
				s.indents.step.add(inner.inner - e.indent)
			} else {
				s.indents.listStep.add(inner.inner - e.indent)
			}
		}
	}
}

func (s *scanner) sequence(n *yaml.Node, o *origin) {
	for i, item := range n.Content {
		e, head := s.openEntry(o, i == 0, item)
		if !s.expect(s.indicator('-')) {
			return
		}
		s.value(item, e.indent)
		e.end = s.pos
		inner := s.origins[item]
		inner.entry, item.HeadComment = e, head
		if isBlock(item) && !inner.ownLines {
			s.indents.dashWidth.add(inner.inner - e.indent)
		}
	}
}

// openEntry moves to the next key or dash of a collection, and returns the lines above it.
func (s *scanner) openEntry(collection *origin, first bool, value *yaml.Node) (*entry, string) {
	e := &entry{lead: s.pos, value: value}
	s.skip()
	e.start, e.indent = s.pos, s.column()
	if first {
		collection.inner = e.indent
	}
	lineStart := max(e.lead, e.start-e.indent)
	return e, outdent(s.source[e.lead:lineStart], e.indent)
}

// footLines takes the comments that follow at or beyond a column.
func (s *scanner) footLines(column, indent int) string {
	start, end := s.pos, s.pos
	for line := range strings.Lines(s.source[start:]) {
		end += len(line)
		content := strings.TrimSpace(line)
		if content == "" {
			continue
		}
		if content[0] != '#' || indentOf(line) < column {
			break
		}
		s.comments = append(s.comments, content)
		s.pos = end
	}
	return outdent(s.source[start:s.pos], indent)
}

// outdent turns source lines into a comment field.
func outdent(lines string, indent int) string {
	if lines == "" {
		return ""
	}
	var b strings.Builder
	for line := range strings.Lines(lines) {
		b.WriteString(strings.TrimRight(line[min(indent, indentOf(line)):], " \t\r\n"))
		b.WriteByte('\n')
	}
	return b.String()
}

func (s *scanner) peek() byte {
	if s.pos < len(s.source) {
		return s.source[s.pos]
	}
	return 0
}

func (s *scanner) column() int { return s.pos - strings.LastIndexByte(s.source[:s.pos], '\n') - 1 }

// startsLine reports whether only blanks precede the cursor on its line.
func (s *scanner) startsLine() bool {
	before := strings.TrimRight(s.source[:s.pos], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

func (s *scanner) restOfLine() string {
	rest := s.source[s.pos:]
	return rest[:strings.IndexByte(rest, '\n')+1]
}

func (s *scanner) atLineEnd() bool {
	rest := strings.TrimLeft(s.source[s.pos:], " \t\r")
	return rest == "" || rest[0] == '\n' || rest[0] == '#'
}

// finishLine moves past the end of the line, and returns the comment there.
func (s *scanner) finishLine() string {
	s.expect(s.atLineEnd())
	rest := s.restOfLine()
	s.pos += len(rest)
	comment := strings.TrimSpace(rest)
	if comment != "" {
		s.comments = append(s.comments, comment)
	}
	return comment
}

// skip moves past blanks, line breaks and comments.
func (s *scanner) skip() {
	for {
		switch c := s.peek(); {
		case isSpace(c):
			s.pos++
		case c == '#':
			s.finishLine()
		default:
			return
		}
	}
}

// indicator moves past a "-", "?" or ":" that a blank follows.
func (s *scanner) indicator(c byte) bool {
	found := s.peek() == c && isSpace(s.source[s.pos+1])
	if found {
		s.pos++
	}
	return found
}
