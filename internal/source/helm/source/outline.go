package source

import (
	"math"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

type nodeKind int

const (
	blankOrComment nodeKind = iota
	// statement is any other line that prints nothing, such as an assignment.
	statement
	// entry is a key of a mapping, and item a dash of a list.
	entry
	item
	// scalarLine continues a scalar.
	scalarLine
	// printedLines is an action that prints whole lines, such as {{ toYaml .x | nindent 2 }}.
	printedLines
	// block is an if, with, range or define.
	block
	separator
)

// node is a part of a template's outline, which tells how its lines nest. What they hold is left
// to the YAML parser.
type node struct {
	kind nodeKind
	// level is twice the indentation. A dash has one more, since it may be in its key's column.
	level int
	// first and last are the lines that the node covers, with its children.
	first, last *line
	children    []*node
	branches    []branch
	// misnested is set where actions and YAML do not nest in one another.
	misnested bool

	// key has no quotes. value is masked, and has no comment. The entry's colon ends at valueAt.
	key, value string
	valueAt    int
	// sharesLine is set for an entry behind a dash, and for printed lines behind a key.
	sharesLine bool

	// action and pipeline are set for printed lines of the form {{ PIPELINE | nindent N }}.
	action   *gotemplate.Action
	pipeline string
	// levelGuessed is set for printed lines that may belong to a parent, and levelUnknown for those
	// that may belong anywhere.
	levelGuessed, levelUnknown bool

	decision
}

// branch is the body behind an if, with, range, define or else.
type branch struct {
	opener *line
	nodes  []*node
}

// encodedValue returns X for a node that prints {{ toYaml X | nindent N }}, and else "".
func (n *node) encodedValue() string { return captured(toYAMLCall, n.pipeline) }

func (n *node) isBlock() bool { return n.kind == block }

func (n *node) indent() int { return n.level / 2 }

func (n *node) hasContent() bool { return n.kind > statement }

func content(nodes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !n.hasContent() })
}

// anyNode reports whether a test holds for one of some nodes, or for anything in them.
func anyNode(nodes []*node, test func(*node) bool) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.contains(test) })
}

func (n *node) contains(test func(*node) bool) bool {
	return test(n) || anyNode(n.children, test) || anyNode(n.inBranches(), test)
}

// inBranches returns the outermost nodes of all of a block's branches.
func (n *node) inBranches() (nodes []*node) {
	for _, b := range n.branches {
		nodes = append(nodes, b.nodes...)
	}
	return nodes
}

// outlineReader groups lines into blocks. [nest] then groups them by indentation.
type outlineReader struct {
	lines []*line
	named Named
	// open holds the levels of the lines that later ones can lie under, and last the latest such line.
	open []int
	last *node
	// scalar is the entry or item whose block scalar is being read.
	scalar *node
	// openQuoted is the one whose quoted scalar is still open. Its further lines may have any indentation.
	openQuoted *node
}

// list reads up to a line that divides or closes the enclosing block.
func (o *outlineReader) list() []*node {
	var nodes []*node
	for len(o.lines) > 0 {
		l := o.lines[0]
		switch {
		case len(l.control) == 0:
			o.lines = o.lines[1:]
			nodes = append(nodes, o.line(l)...)
		case l.control[0].Role == gotemplate.Open:
			nodes = append(nodes, o.block())
		default:
			return nodes
		}
	}
	return nodes
}

func (o *outlineReader) block() *node {
	n := &node{kind: statement, first: o.lines[0], level: math.MaxInt}
	for depth := 0; len(o.lines) > 0; {
		n.last, o.lines = o.lines[0], o.lines[1:]
		control := n.last.control
		for _, a := range control {
			depth += depthChange(a)
			n.misnested = n.misnested || a.Role != control[0].Role
		}
		closesPart := depth > 0 && control[len(control)-1].Role == gotemplate.End
		n.misnested = n.misnested || closesPart || n.last.joinsNext
		if n.last.hasContent() {
			n.kind, n.misnested, n.level = block, true, min(n.level, 2*n.last.indent)
		}
		if depth < 0 {
			// The line closes an enclosing block too, which reads it again.
			rest := *n.last
			rest.control = rest.control[len(rest.control)+depth:]
			o.lines, n.misnested = slices.Insert(slices.Clone(o.lines), 0, &rest), true
		}
		if depth <= 0 {
			break
		}
		n.branches = append(n.branches, branch{n.last, o.list()})
	}
	for _, inner := range content(n.inBranches()) {
		n.kind, n.level = block, min(n.level, inner.level)
	}
	for _, b := range n.branches {
		if inner := content(b.nodes); len(inner) > 0 && inner[0].level != n.level {
			n.misnested = true
		}
	}
	if n.kind == statement {
		n.level = 0
		for _, inner := range n.inBranches() {
			n.level = max(n.level, inner.level)
		}
	}
	return n
}

// line returns the nodes of a line that neither opens nor closes a block.
func (o *outlineReader) line(l *line) []*node {
	n := &node{first: l, last: l, level: 2 * l.indent, misnested: l.joinsNext}
	rest := strings.TrimSpace(l.masked)
	switch {
	case l.isSeparator(), (l.indent == 0 || l.trimsLeft()) && o.named.opensDocument(l):
		n.kind, o.open, o.last, o.scalar, o.openQuoted = separator, nil, nil, nil, nil
		return []*node{n}
	case o.openQuoted != nil && l.literal != "":
		n.kind, n.level = scalarLine, max(n.level, o.openQuoted.level+2)
		if !openQuote.MatchString(o.openQuoted.value[:1] + rest) {
			o.openQuoted = nil
		}
		return []*node{n}
	case !l.hasContent():
		isCode := func(a *gotemplate.Action) bool { return a.Role != gotemplate.Comment }
		if l.opensWithAction() && (l.joinsNext || slices.ContainsFunc(l.actions, isCode)) {
			n.kind = statement
		}
		if !l.isComment() {
			n.level = 0
		}
		return []*node{n}
	case o.scalar != nil && n.level > o.scalar.level && !l.trimsLeft() && !l.callsIndent():
		n.kind = scalarLine
		return o.track(n)
	case l.opensWithAction() && (l.trimsLeft() || !keyPrefix.MatchString(rest)):
		o.readPrinted(n)
		return o.track(n)
	}
	dash := dashPrefix.FindString(rest)
	if dash == "" {
		return o.track(readEntry(n, l.indent)...)
	}
	n.kind, n.level = item, n.level+1
	rest = rest[len(dash):]
	if !keyPrefix.MatchString(rest) {
		n.value = strings.TrimSpace(yamlComment.ReplaceAllString(rest, ""))
		return o.track(n)
	}
	inner := &node{first: l, last: l, level: 2 * (l.indent + len(dash)), sharesLine: true, misnested: l.joinsNext}
	return o.track(append([]*node{n}, readEntry(inner, l.indent+len(dash))...)...)
}

// track updates what the reader knows of the lines above.
func (o *outlineReader) track(nodes ...*node) []*node {
	for _, n := range nodes {
		o.open = append(slices.DeleteFunc(o.open, func(level int) bool { return level >= n.level }), n.level)
		o.last = n
		if blockHeader.MatchString(n.value) {
			o.scalar = n
		} else if o.scalar != nil && n.level <= o.scalar.level {
			o.scalar = nil
		}
		_, afterValue, _ := strings.Cut(n.first.masked[n.valueAt:], n.value)
		if n.value != "" && openQuote.MatchString(n.value+afterValue) {
			o.openQuoted = n
		}
	}
	return nodes
}

// readEntry also returns the printed lines of an action behind the key, if there is one.
func readEntry(n *node, column int) []*node {
	l := n.first
	match := keyPrefix.FindStringSubmatch(l.masked[column:])
	if match == nil {
		n.kind = scalarLine
		return []*node{n}
	}
	n.kind, n.key = entry, strings.Trim(match[1], `"'`)
	n.valueAt = column + len(strings.TrimRight(match[0], " \t\r\n"))
	n.value = strings.TrimSpace(yamlComment.ReplaceAllString(l.masked[n.valueAt:], ""))
	width, ownLine, ok := indentGiven(placeholder.Restore(n.value))
	if !ok || !ownLine || !placeholder.Is(n.value) {
		return []*node{n}
	}
	inner := &node{kind: printedLines, first: l, last: l, level: max(2*width, n.level+1), sharesLine: true}
	inner.readPipeline()
	n.value = ""
	return []*node{n, inner}
}

func (n *node) readPipeline() {
	if actions := n.first.actions; len(actions) == 1 && actions[0].Keyword == "" && !n.first.joinsNext {
		if match := indentedPipeline.FindStringSubmatch(actions[0].Body); match != nil {
			n.action, n.pipeline = actions[0], match[1]
		}
	}
}

// readPrinted works out where the lines that an action prints belong. A named template may indent
// them further than the action says.
func (o *outlineReader) readPrinted(n *node) {
	l := n.first
	n.kind = printedLines
	width, ownLine, given := indentGiven(placeholder.Restore(l.masked))
	switch {
	case given && (ownLine || l.trimsLeft() || l.indent == 0):
		n.level = 2 * width
		if l.literal == "" {
			n.readPipeline()
		}
		if width == 0 && n.encodedValue() == "" && o.last != nil && o.last.level > 0 {
			n.levelUnknown, n.level, n.action, n.pipeline = true, o.last.level, nil, ""
		}
	case l.trimsLeft() || l.indent == 0:
		n.levelUnknown, n.level = true, 0
		if o.last != nil {
			n.level = o.last.level
		}
	}
	if o.last != nil {
		o.guessLevel(n)
	}
}

func (o *outlineReader) guessLevel(n *node) {
	last := o.last
	followsEmptyKey := last.kind == entry && last.value == ""
	fitsNoParent := !n.levelUnknown && n.level > o.open[0] && !slices.Contains(o.open, n.level)
	switch {
	case followsEmptyKey && (n.level == last.level || n.level < last.level && n.encodedValue() == ""):
		n.level, n.levelGuessed = last.level+1, true // The key's value.
	case last.levelGuessed && n.level < last.level && fitsNoParent:
		n.level, n.levelGuessed = last.level, true // More of the same value.
	case slices.Contains(o.open, n.level+1):
		n.level, n.levelGuessed = n.level+1, true // More items of an open list.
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
		takesComments := n.kind == entry || n.kind == item
		for n.hasContent() && end < len(flat) && flat[end].level > n.level &&
			(takesComments || nextContentIsDeeper(flat[end:], n.level)) {
			end++
		}
		if end > 1 {
			n.children, n.last = nestLevels(flat[1:end]), flat[end-1].last
			n.misnested = n.misnested || n.kind == block || n.kind == printedLines
		}
		for i := range n.branches {
			n.branches[i].nodes = nest(n.branches[i].nodes)
		}
		nodes, flat = append(nodes, n), flat[end:]
	}
	return nodes
}

func nextContentIsDeeper(flat []*node, level int) bool {
	i := slices.IndexFunc(flat, (*node).hasContent)
	return i >= 0 && flat[i].level > level
}
