package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	simpleDepth     = 40
	simpleKeyLength = 200
	nodesPerBlock   = 32
)

// simpleReader reads the YAML that most manifests are written in, several times faster than the
// library: ASCII block collections, bare keys, and scalars of one line without escapes. It gives
// up on anything else. What is printed is always read back by the library, so that a fault here
// cannot reach a file.
type simpleReader struct {
	// line is what is unread of the current line. It begins at column, which is -1 after the last line.
	line, rest     string
	number, column int
	spare          []yaml.Node
	// open holds the children of the collections that are being read.
	open []*yaml.Node
}

// readSimple returns the library's tree without its comments, or nil.
func readSimple(text string) *yaml.Node {
	for i := range len(text) {
		if c := text[i]; c > '~' || c < ' ' && c != '\n' {
			return nil
		}
	}
	r := &simpleReader{rest: text, open: make([]*yaml.Node, 0, nodesPerBlock)}
	if r.nextLine(); r.column == 0 && r.line == "---" {
		r.nextLine()
	}
	if root := r.collection(0); r.column < 0 {
		return root
	}
	return nil
}

func (r *simpleReader) nextLine() {
	for r.rest != "" {
		r.line, r.rest, _ = strings.Cut(r.rest, "\n")
		r.number, r.column = r.number+1, 0
		if r.advance(0); !r.atLineEnd() {
			return
		}
	}
	r.line, r.column = "", -1
}

// advance moves past some bytes, and the blanks after them.
func (r *simpleReader) advance(count int) {
	count += indentOf(r.line[count:])
	r.line, r.column = r.line[count:], r.column+count
}

func (r *simpleReader) atLineEnd() bool { return r.line == "" || r.line[0] == '#' }

func (r *simpleReader) atDash() bool { return strings.HasPrefix(r.line, "- ") }

// keyLength is 0 unless the line goes on with a key and its colon.
func (r *simpleReader) keyLength() int {
	for i := range min(len(r.line), simpleKeyLength) {
		switch c := r.line[i]; {
		case c == ':' && (i+1 == len(r.line) || r.line[i+1] == ' '):
			return i
		case !isWordByte(c) && (i == 0 || c != '.' && c != '/' && c != '-'):
			return 0
		}
	}
	return 0
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'
}

func (r *simpleReader) node(kind yaml.Kind, tag string, style yaml.Style, value string) *yaml.Node {
	if len(r.spare) == 0 {
		r.spare = make([]yaml.Node, nodesPerBlock)
	}
	n := &r.spare[0]
	r.spare = r.spare[1:]
	n.Kind, n.Tag, n.Style, n.Value, n.Line, n.Column = kind, tag, style, value, r.number, r.column+1
	if tag == "" {
		n.Tag = n.ShortTag()
	}
	return n
}

func (r *simpleReader) collection(depth int) *yaml.Node {
	n, entry := r.node(yaml.MappingNode, mapTag, 0, ""), r.field
	isList, indent, first := r.atDash(), r.column, len(r.open)
	if isList {
		n.Kind, n.Tag, entry = yaml.SequenceNode, seqTag, r.item
	}
	for r.column == indent && r.atDash() == isList {
		if depth > simpleDepth || !entry(depth+1) {
			return nil
		}
	}
	n.Content = append(make([]*yaml.Node, 0, len(r.open)-first), r.open[first:]...)
	if r.open = r.open[:first]; r.column > indent {
		return nil
	}
	return n
}

func (r *simpleReader) push(n *yaml.Node) bool {
	r.open = append(r.open, n)
	return n != nil
}

func (r *simpleReader) field(depth int) bool {
	indent, length := r.column, r.keyLength()
	if length == 0 {
		return false
	}
	r.push(r.node(yaml.ScalarNode, "", 0, r.line[:length]))
	if r.advance(length + 1); !r.atLineEnd() {
		return r.push(r.scalar())
	}
	r.nextLine()
	return (r.column > indent || r.column == indent && r.atDash()) && r.push(r.collection(depth))
}

func (r *simpleReader) item(depth int) bool {
	if r.advance(1); r.keyLength() > 0 {
		return r.push(r.collection(depth))
	}
	return !r.atLineEnd() && r.push(r.scalar())
}

// scalar reads the rest of the line, which may also be an empty collection.
func (r *simpleReader) scalar() *yaml.Node {
	var n *yaml.Node
	var length int
	switch c := r.line[0]; {
	case strings.HasPrefix(r.line, "{}"):
		n, length = r.node(yaml.MappingNode, mapTag, yaml.FlowStyle, ""), len("{}")
	case strings.HasPrefix(r.line, "[]"):
		n, length = r.node(yaml.SequenceNode, seqTag, yaml.FlowStyle, ""), len("[]")
	case c == '"' || c == '\'':
		value, _, closed := strings.Cut(r.line[1:], r.line[:1])
		if !closed || strings.Contains(value, `\`) {
			return nil
		}
		n, length = r.node(yaml.ScalarNode, strTag, yaml.DoubleQuotedStyle, value), len(value)+len(`""`)
		if c == '\'' {
			n.Style = yaml.SingleQuotedStyle
		}
	case isWordByte(c) || c == '/' || c == '$':
		value, _, _ := strings.Cut(r.line, " #")
		if value = strings.TrimRight(value, " "); strings.Contains(value, ": ") || strings.HasSuffix(value, ":") {
			return nil
		}
		n, length = r.node(yaml.ScalarNode, "", 0, value), len(value)
	default:
		return nil
	}
	if r.advance(length); !r.atLineEnd() {
		return nil
	}
	r.nextLine()
	return n
}
