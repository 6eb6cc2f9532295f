package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// inline scans a scalar, an alias or a flow collection.
func (s *scanner) inline(n *yaml.Node, base int, inFlow bool) *origin {
	o := s.newOrigin(n, base)
	o.inFlow = inFlow
	if s.outOfStep || isAbsent(n) {
		return o
	}
	s.skip()
	o.start = s.pos
	s.properties(n, o)
	if n.Kind != yaml.ScalarNode || n.Value != "" || n.Style&^yaml.TaggedStyle != 0 {
		s.skip()
	}
	o.body = s.pos
	switch {
	case n.Kind == yaml.AliasNode:
		s.plain("*" + n.Value)
	case n.Kind != yaml.ScalarNode:
		s.flow(n, o)
	case isBlockScalar(n):
		s.blockScalar(n, o)
	case n.Style&yaml.DoubleQuotedStyle != 0:
		s.quoted('"')
	case n.Style&yaml.SingleQuotedStyle != 0:
		s.quoted('\'')
	default:
		s.plain(n.Value)
	}
	o.end = s.pos
	return o
}

// properties moves past a node's anchor and tag.
func (s *scanner) properties(n *yaml.Node, o *origin) {
	anchor, tag := n.Anchor != "", n.Style&yaml.TaggedStyle != 0
	for anchor || tag {
		s.skip()
		switch c := s.peek(); {
		case c == '&' && anchor:
			anchor = false
			s.plain("&" + n.Anchor)
		case c == '!' && tag:
			tag = false
			for !isSpace(s.peek()) {
				s.pos++
			}
		default:
			s.outOfStep = true
			return
		}
		o.body = s.pos
	}
}

// plain moves past text that equals the value but for folded blanks.
func (s *scanner) plain(value string) {
	if strings.HasPrefix(s.source[s.pos:], value) {
		s.pos += len(value)
		return
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r < 128 && isSpace(byte(r)) }) {
		for isSpace(s.peek()) {
			s.pos++
		}
		if !s.expect(strings.HasPrefix(s.source[s.pos:], word)) {
			return
		}
		s.pos += len(word)
	}
}

func (s *scanner) quoted(quote byte) {
	if s.peek() == quote {
		for i := s.pos + 1; i < len(s.source)-1; i++ {
			switch c := s.source[i]; {
			case c == '\\' && quote == '"', c == '\'' && quote == c && s.source[i+1] == c:
				i++
			case c == quote:
				s.pos = i + 1
				return
			}
		}
	}
	s.outOfStep = true
}

func (s *scanner) blockScalar(n *yaml.Node, o *origin) {
	if c := s.peek(); c != '|' && c != '>' {
		s.outOfStep = true
		return
	}
	keepsBlanks := false
	for s.pos++; strings.IndexByte("+-123456789", s.peek()) >= 0; s.pos++ {
		if c := s.peek(); c == '+' {
			keepsBlanks = true
		} else if c != '-' {
			o.inner = max(o.base, 0) + int(c-'0')
		}
	}
	n.LineComment = s.finishLine()
	end := s.pos
	for line := range strings.Lines(s.source[s.pos:]) {
		end += len(line)
		indent := indentOf(line)
		blank := strings.TrimRight(line[indent:], "\r\n") == ""
		if !blank && o.inner == 0 {
			o.inner = max(indent, o.base+1, 1)
		}
		if !blank && indent < o.inner {
			return
		}
		if !blank || keepsBlanks || o.inner > 0 && indent > o.inner {
			s.pos = end
		}
	}
}

// flowScan gives each comment in a flow collection to the value before it on its line, or else
// to the entry that follows.
type flowScan struct {
	*scanner
	last    *yaml.Node
	pending string
}

func (s *scanner) flow(n *yaml.Node, o *origin) {
	open, closing := brackets(n)
	// A list may hold a single pair without braces.
	bare := s.peek() != open
	if !s.expect(!bare || o.inFlow && len(n.Content) == 2) {
		return
	}
	if !bare {
		s.pos++
	}
	f := &flowScan{scanner: s}
	base, width := o.base, entryWidth(n)
	for i := 0; i < len(n.Content) && !s.outOfStep; i += width {
		f.skipComma()
		if s.startsLine() {
			base = s.column()
			if i == 0 {
				o.ownLines, o.inner = true, base
			}
		}
		n.Content[i].HeadComment = f.pending
		f.pending, f.last = "", nil
		if width == 2 {
			s.indicator('?')
			s.inline(n.Content[i], base, true)
			f.skipToValue(n.Content[i+1])
		}
		f.last = n.Content[i+width-1]
		s.inline(f.last, base, true)
	}
	if !bare {
		f.skipComma()
		n.FootComment = f.pending
		if s.expect(s.peek() == closing) {
			s.pos++
		}
	}
}

// skipToValue moves from a key to its value.
func (f *flowScan) skipToValue(value *yaml.Node) {
	f.skipBlanks()
	if f.peek() == ':' {
		f.pos++
	}
	if !isAbsent(value) {
		f.skipBlanks()
	}
}

func (f *flowScan) skipComma() {
	f.skipBlanks()
	if f.peek() == ',' {
		f.pos++
		f.skipBlanks()
	}
}

func (f *flowScan) skipBlanks() {
	for {
		switch c := f.peek(); {
		case isSpace(c):
			f.pos++
		case c != '#':
			return
		case f.last != nil && f.last.LineComment == "" && !f.startsLine():
			f.last.LineComment = f.finishLine()
		default:
			f.pending += f.finishLine() + "\n"
		}
	}
}

func brackets(n *yaml.Node) (open, closing byte) {
	if n.Kind == yaml.MappingNode {
		return '{', '}'
	}
	return '[', ']'
}

// entryWidth is how many of a collection's children make one entry.
func entryWidth(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}
