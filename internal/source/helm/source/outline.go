package source

import (
	"math"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

type kind int

const (
	// filler is a blank line or a comment, and statement anything else that prints nothing.
	filler kind = iota
	statement
	entry
	item
	// text is a line of a scalar.
	text
	// splice is an action that prints whole lines.
	splice
	// block is an if, with, range or define.
	block
	separator
)

// node is a part of a template's outline, which tells how its lines nest. What they hold is left
// to the YAML parser.
type node struct {
	kind kind
	// level is twice the indentation, and one more for a dash, which may stand at its key's.
	level int
	// first and last are the lines that the node covers, with its children.
	first, last *line
	children    []*node
	arms        []arm
	// irregular is set where actions and YAML do not nest in one another.
	irregular bool

	// key has no quotes. value is masked, and has no comment. The entry's colon ends at valueAt.
	key, value string
	valueAt    int
	// sharesLine is set for an entry behind a dash, and for a splice behind a key.
	sharesLine bool

	// A splice that only prints a pipeline at some width has that action and pipeline.
	action   *gotemplate.Action
	pipeline string
	// guessed is set for a splice that may belong to a parent, and adrift for one that may be anywhere.
	guessed, adrift bool

	decision
}

// arm is one branch of a block.
type arm struct {
	opener *line
	nodes  []*node
}

func (n *node) indent() int { return n.level / 2 }

func (n *node) hasContent() bool { return n.kind > statement }

func content(nodes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !n.hasContent() })
}

// anyNode reports whether a test holds for one of some nodes, or for anything in them.
func anyNode(nodes []*node, test func(*node) bool) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool {
		return test(n) || anyNode(n.children, test) || slices.ContainsFunc(n.arms, func(a arm) bool { return anyNode(a.nodes, test) })
	})
}

// outliner groups lines into blocks. [nest] then goes by indentation.
type outliner struct {
	lines []*line
	// open holds the levels of the lines that later ones can lie under, and last the latest such line.
	open []int
	last *node
	// scalar is the entry or item whose block scalar is being read.
	scalar *node
	// quoted is the one whose quoted scalar is still open. Its further lines may have any indentation.
	quoted *node
}

// list reads up to a line that divides or closes the enclosing block.
func (o *outliner) list() []*node {
	var nodes []*node
	for len(o.lines) > 0 {
		l := o.lines[0]
		switch {
		case len(l.control) == 0:
			o.lines = o.lines[1:]
			nodes = append(nodes, o.plain(l)...)
		case l.control[0].Role == gotemplate.Open:
			nodes = append(nodes, o.block())
		default:
			return nodes
		}
	}
	return nodes
}

func (o *outliner) block() *node {
	n := &node{kind: statement, first: o.lines[0], level: math.MaxInt}
	for depth := 0; len(o.lines) > 0; {
		n.last, o.lines = o.lines[0], o.lines[1:]
		for i, a := range n.last.control {
			depth += depthChange(a)
			n.irregular = n.irregular || a.Role != n.last.control[0].Role || a.Role == gotemplate.End && depth > 0 && i == len(n.last.control)-1
		}
		if n.irregular = n.irregular || n.last.joins; n.last.hasContent() {
			n.kind, n.irregular, n.level = block, true, min(n.level, 2*n.last.indent)
		}
		if depth < 0 {
			// The line closes an enclosing block too, which reads it again.
			rest := *n.last
			rest.control = rest.control[len(rest.control)+depth:]
			o.lines, n.irregular = slices.Insert(slices.Clone(o.lines), 0, &rest), true
		}
		if depth <= 0 {
			break
		}
		n.arms = append(n.arms, arm{n.last, o.list()})
	}
	for _, a := range n.arms {
		for _, inner := range content(a.nodes) {
			n.kind, n.level = block, min(n.level, inner.level)
		}
	}
	for _, a := range n.arms {
		if inner := content(a.nodes); len(inner) > 0 && inner[0].level != n.level {
			n.irregular = true
		}
	}
	if n.kind == statement {
		n.level = 0
		anyNode([]*node{n}, func(inner *node) bool { n.level = max(n.level, inner.level); return false })
	}
	return n
}

func (o *outliner) plain(l *line) []*node {
	n := &node{first: l, last: l, level: 2 * l.indent, irregular: l.joins}
	rest := strings.TrimSpace(l.masked)
	switch {
	case l.isSeparator():
		n.kind, o.open, o.last, o.scalar, o.quoted = separator, nil, nil, nil, nil
		return []*node{n}
	case o.quoted != nil && l.literal != "":
		n.kind, n.level = text, max(n.level, o.quoted.level+2)
		if !openQuote.MatchString(o.quoted.value[:1] + rest) {
			o.quoted = nil
		}
		return []*node{n}
	case !l.hasContent():
		if l.opensWithAction() && (l.joins || slices.ContainsFunc(l.actions, func(a *gotemplate.Action) bool { return a.Role != gotemplate.Comment })) {
			n.kind = statement
		}
		if !l.isComment() {
			n.level = 0
		}
		return []*node{n}
	case o.scalar != nil && n.level > o.scalar.level && !l.trimsLeft() && !l.callsIndent():
		n.kind = text
		return o.note(n)
	case l.opensWithAction() && (l.trimsLeft() || !keyed.MatchString(rest)):
		o.readSplice(n)
		return o.note(n)
	}
	dash := dashed.FindString(rest)
	if dash == "" {
		return o.note(readEntry(n, l.indent)...)
	}
	n.kind, n.level = item, n.level+1
	if rest = rest[len(dash):]; !keyed.MatchString(rest) {
		n.value = strings.TrimSpace(remark.ReplaceAllString(rest, ""))
		return o.note(n)
	}
	inner := &node{first: l, last: l, level: 2 * (l.indent + len(dash)), sharesLine: true, irregular: l.joins}
	return o.note(append([]*node{n}, readEntry(inner, l.indent+len(dash))...)...)
}

func (o *outliner) note(nodes ...*node) []*node {
	for _, n := range nodes {
		o.open = append(slices.DeleteFunc(o.open, func(level int) bool { return level >= n.level }), n.level)
		if o.last = n; blockHeader.MatchString(n.value) {
			o.scalar = n
		} else if o.scalar != nil && n.level <= o.scalar.level {
			o.scalar = nil
		}
		if at := strings.Index(n.first.masked[n.valueAt:], n.value); n.value != "" && openQuote.MatchString(n.first.masked[n.valueAt+at:]) {
			o.quoted = n
		}
	}
	return nodes
}

// readEntry also returns the splice that stands behind the key, if one does.
func readEntry(n *node, column int) []*node {
	l := n.first
	match := keyed.FindStringSubmatch(l.masked[column:])
	if match == nil {
		n.kind = text
		return []*node{n}
	}
	n.kind, n.key = entry, strings.Trim(match[1], `"'`)
	n.valueAt = column + len(strings.TrimRight(match[0], " \t\r\n"))
	n.value = strings.TrimSpace(remark.ReplaceAllString(l.masked[n.valueAt:], ""))
	width, ownLine, ok := indentGiven(placeholder.Restore(n.value))
	if !ok || !ownLine || !placeholder.Is(n.value) {
		return []*node{n}
	}
	inner := &node{kind: splice, first: l, last: l, level: max(2*width, n.level+1), sharesLine: true}
	inner.readPipeline()
	n.value = ""
	return []*node{n, inner}
}

func (n *node) readPipeline() {
	if actions := n.first.actions; len(actions) == 1 && actions[0].Keyword == "" && !n.first.joins {
		if match := indented.FindStringSubmatch(actions[0].Body); match != nil {
			n.action, n.pipeline = actions[0], match[1]
		}
	}
}

// readSplice works out where the lines that an action prints belong. A named template may indent
// them further than the action says.
func (o *outliner) readSplice(n *node) {
	l := n.first
	n.kind = splice
	width, ownLine, given := indentGiven(placeholder.Restore(l.masked))
	switch {
	case given && (ownLine || l.trimsLeft() || l.indent == 0):
		if n.level = 2 * width; l.literal == "" {
			n.readPipeline()
		}
	case l.trimsLeft() || l.indent == 0:
		n.adrift, n.level = true, 0
		if o.last != nil {
			n.level = o.last.level
		}
	}
	switch last := o.last; {
	case last == nil:
	case last.kind == entry && last.value == "" && n.level <= last.level && (unwrap(encoded, n.pipeline) == "" || n.level == last.level):
		n.level, n.guessed = last.level+1, true
	case last.kind == splice && last.guessed && n.level < last.level && !n.adrift && n.level > o.open[0] && !slices.Contains(o.open, n.level):
		n.level, n.guessed = last.level, true
	case slices.Contains(o.open, n.level+1):
		n.level, n.guessed = n.level+1, true
	}
}

// nest puts each node under the one that it is indented below. A node without content goes with
// the next, unless it is a comment that is indented further.
func nest(flat []*node) []*node {
	next := 0
	if inner := content(flat); len(inner) > 0 {
		next = inner[0].level
	}
	for _, n := range slices.Backward(flat) {
		if !n.hasContent() && n.level <= next+1 {
			n.level = next
		}
		next = n.level
	}
	return nestLevels(flat)
}

func nestLevels(flat []*node) []*node {
	var nodes []*node
	for len(flat) > 0 {
		n, end := flat[0], 1
		for end < len(flat) && flat[end].level > n.level && (n.kind == entry || n.kind == item || anyContentAbove(flat[end:], n.level)) && n.hasContent() {
			end++
		}
		if end > 1 {
			n.children, n.last = nestLevels(flat[1:end]), flat[end-1].last
			n.irregular = n.irregular || n.kind == block || n.kind == splice
		}
		for i := range n.arms {
			n.arms[i].nodes = nest(n.arms[i].nodes)
		}
		nodes, flat = append(nodes, n), flat[end:]
	}
	return nodes
}

// anyContentAbove reports whether the next node with content lies deeper than a level.
func anyContentAbove(flat []*node, level int) bool {
	i := slices.IndexFunc(flat, (*node).hasContent)
	return i >= 0 && flat[i].level > level
}
