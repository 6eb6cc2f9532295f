package translate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// argumentMap is a block mapping of arguments, whose lines begin at first.
type argumentMap struct {
	node  *yaml.Node
	rule  *rules.Rule
	first int
}

func findArgumentMaps(n *yaml.Node, step *rules.Step, first int) []argumentMap {
	if step == nil || !yamledit.IsMapping(n) || n.Style&yaml.FlowStyle != 0 {
		return nil
	}
	if step.Change().IsArgumentList {
		return []argumentMap{{n, step.Rule, first}}
	}
	var found []argumentMap
	for key, content := range yamledit.Entries(n) {
		found = append(found, findArgumentMaps(content, step.Next(key.Value), key.Line)...)
	}
	return found
}

// listResult is what [translation.listArguments] did.
type listResult struct {
	// done holds the rules that were carried out.
	done map[*rules.Rule]bool
	// statements would fill $args with the arguments of a script that is one map.
	statements string
	// mayRepeat is set if a list may come to have a name twice, and mayBeUnsorted if its order may change.
	mayRepeat, mayBeUnsorted bool
}

// listArguments turns argument maps into lists line by line, where sorting their nodes would part
// the entries from their control structures.
func (m *translation) listArguments(c *opChange, s *script, root *yaml.Node, step *rules.Step) (listResult, error) {
	result := listResult{done: map[*rules.Rule]bool{}}
	hasActions := slices.ContainsFunc(s.lines, func(l line) bool { return l.control || l.lead > l.indent() })
	t := m.conditions.follow(s, m.conditions.premiseOf(c.Definition.Patch))
	d := s.freeDictionary()
	for _, found := range slices.Backward(findArgumentMaps(root, step, 0)) {
		if !hasActions && !hasVariableNames(found.node) {
			continue
		}
		end := s.endOf(found)
		statements := t.statements(s, found, end, d)
		if found.node == root && d == args {
			result.statements = statements
		}
		var sorted block
		for _, b := range sortBlocks(s.toBlocks(found, end)) {
			sorted.lines = append(sorted.lines, b.lines...)
			sorted.keys = append(sorted.keys, b.keys...)
		}
		repeats, unsorted := t.checkNames(sorted.keys)
		isOpen := hasVariableNames(found.node) && !s.copiesOneMap(found)
		if (isOpen || repeats || unsorted) && statements != "" {
			sorted.lines = []line{{text: d.around(statements, found.node.Column-1), isDictionary: true}}
		} else {
			result.mayRepeat = result.mayRepeat || repeats || isOpen && len(found.node.Content) > 2
			result.mayBeUnsorted = result.mayBeUnsorted || unsorted
		}
		s.lines = slices.Replace(s.lines, found.first, end, sorted.lines...)
		result.done[found.rule] = true
	}
	return result, s.reread()
}

// checkNames reports whether two fixed names can be written together that are equal, or out of order.
func (t *trace) checkNames(keys []*yaml.Node) (repeats, unsorted bool) {
	keys = slices.DeleteFunc(slices.Clone(keys), isExpression)
	for i, key := range keys {
		at := t.lines[key.Line-1]
		repeats = repeats || at.inRange
		for _, earlier := range keys[:i] {
			if earlier.Value >= key.Value && t.lines[earlier.Line-1].when.Overlaps(at.when) {
				repeats, unsorted = repeats || earlier.Value == key.Value, unsorted || earlier.Value > key.Value
			}
		}
	}
	return repeats, unsorted
}

// endOf finds the line after a map's last value, and after the ends of the structures opened in it.
func (s *script) endOf(found argumentMap) int {
	lastKey := found.node.Content[len(found.node.Content)-2]
	end, outer := lastKey.Line, 0
	for i := end; i < len(s.lines) && (!s.lines[i].isContent() || s.lines[i].indent() >= lastKey.Column); i++ {
		if s.lines[i].isContent() {
			end = i + 1
		}
	}
	if found.first > 0 {
		outer = s.lines[found.first-1].after
	}
	for end < len(s.lines) && s.lines[end-1].after > outer && !s.lines[end].isContent() {
		end++
	}
	return end
}

// block is one argument with the comments above it, or a control line, or a whole control structure.
type block struct {
	lines []line
	// name is the first argument's. It is empty where nothing may be sorted past the block.
	name string
	keys []*yaml.Node
}

var entryLine = regexp.MustCompile(`^ *(.*?) *:((?: .*)?)$`)

func (s *script) toBlocks(found argumentMap, end int) []block {
	keys := map[int]*yaml.Node{}
	for key := range yamledit.Entries(found.node) {
		keys[key.Line-1] = key
	}
	var blocks []block
	var pending []line
	for i := found.first; i < end; i++ {
		l, key := s.lines[i], keys[i]
		entry := entryLine.FindStringSubmatch(l.text[l.lead:])
		switch {
		case key != nil && entry != nil:
			b := block{lines: slices.Concat(pending, s.toItem(i, entry[1], entry[2])), keys: []*yaml.Node{key}}
			if !isExpression(key) && !l.trims && l.depth == l.after {
				b.name = key.Value
			}
			blocks = append(blocks, b)
			pending = nil
		case l.control:
			blocks = append(blocks, block{lines: append(pending, l)})
			pending = nil
		case len(blocks) > 0 && l.indent() >= found.node.Column:
			l.text, l.lead = "  "+l.text, l.lead+2
			last := &blocks[len(blocks)-1]
			last.lines = slices.Concat(last.lines, pending, []line{l})
			pending = nil
		default:
			pending = append(pending, l)
		}
	}
	if len(pending) > 0 {
		blocks = append(blocks, block{lines: pending})
	}
	return blocks
}

func (s *script) toItem(i int, name, rest string) []line {
	first, second := s.lines[i], s.lines[i]
	indent := first.indent()
	if above := s.lines[max(0, i-1)]; above.control && above.trims && !strings.HasPrefix(above.source(), "{{-") {
		indent = above.indent() // The line's own indentation is trimmed away.
	}
	if source, trims := strings.CutSuffix(placeholder.Restore(name), " -}}"); trims && placeholder.Is(name) {
		name = placeholder.Token(source + " }}")
	}
	opener := first.text[:first.lead]
	if first.lead > first.indent() {
		opener += "\n" + strings.Repeat(" ", indent) // The item needs a line of its own to be read as one.
	}
	first.text, first.after, first.trims = opener+"- "+changes.NameKey+": "+name, first.depth, false
	second.text, second.lead = strings.Repeat(" ", indent+2)+changes.ValueKey+":"+rest, indent+2
	return []line{first, second}
}

// sortBlocks sorts the arguments within each branch, and each structure by its first argument.
func sortBlocks(blocks []block) []block {
	var folded []block
	for i := 0; i < len(blocks); i++ {
		opener := blocks[i].lines[len(blocks[i].lines)-1]
		isEnd := func(b block) bool { return b.lines[len(b.lines)-1].after < opener.after }
		length := slices.IndexFunc(blocks[i:], isEnd)
		if !opener.control || !opener.branches || !opensOne(opener) || length < 0 {
			folded = append(folded, blocks[i])
			continue
		}
		whole := block{lines: blocks[i].lines}
		for _, inner := range sortBlocks(blocks[i+1 : i+length]) {
			whole.lines = slices.Concat(whole.lines, inner.lines)
			whole.name = cmp.Or(whole.name, inner.name)
			whole.keys = append(whole.keys, inner.keys...)
		}
		whole.keys = append(whole.keys, blocks[i+length].keys...)
		whole.lines = slices.Concat(whole.lines, blocks[i+length].lines)
		if !isMovable(whole.lines) {
			whole.name = ""
		}
		folded = append(folded, whole)
		i += length
	}
	for rest := folded; len(rest) > 0; {
		length := slices.IndexFunc(rest, func(b block) bool { return b.name == "" })
		if length < 0 {
			length = len(rest)
		}
		slices.SortStableFunc(rest[:length], func(a, b block) int { return strings.Compare(a.name, b.name) })
		rest = rest[min(length+1, len(rest)):]
	}
	return folded
}

var opening = regexp.MustCompile(`^\{\{-? *(?:if|with|range)\b`)

func opensOne(l line) bool {
	return len(placeholder.Tokens(l.text)) == 1 && opening.MatchString(l.source())
}

// isMovable holds for a structure that neither assigns a variable nor trims what follows it.
func isMovable(lines []line) bool {
	last := lines[len(lines)-1]
	isStatement := func(l line) bool { return l.control && !l.branches }
	return last.control && !last.trims && !slices.ContainsFunc(lines, isStatement)
}
