package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// planArguments converts a map of scalars in place if the order of its names is the same whatever the values
// are. That holds for names that are written out, and for a range over one map, which goes in the order of its keys.
func planArguments(nodes []*node, at field) effect {
	var all effect
	owners, isShared := ownersOfNames(nodes)
	for _, n := range nodes {
		n.decision = decision{at: at}
		switch {
		case n.kind == blankOrComment:
		case n.kind == block && len(n.first.actions) == 1 && (!n.isRange() || rangesOverNames(n)):
			n.pieces = piecesOf(n, owners)
			for _, piece := range n.pieces {
				all.add(planBlock(piece, at))
			}
		case n.kind == entry:
			all.add(planArgument(n, at))
		default:
			all.needsParent = true
		}
	}
	isComputed := func(o owner) bool { return placeholder.In(o.name) }
	if len(content(nodes)) > 1 && (isShared || slices.ContainsFunc(owners, isComputed)) {
		all.needsParent = true
	}
	return all
}

func (n *node) isRange() bool { return n.kind == block && n.first.control[0].Keyword == "range" }

// rangesOverNames reports whether a range writes one argument in each turn, named by the key of its map.
func rangesOverNames(n *node) bool {
	inner, variables := content(n.inBranches()), n.first.control[0].Pipe.Decl
	for len(inner) == 1 && inner[0].kind == block && !inner[0].isRange() {
		inner = content(inner[0].inBranches())
	}
	return len(variables) == 2 && len(n.branches) == 1 && len(inner) == 1 && placeholder.Is(inner[0].key) &&
		pipelineOf(inner[0].key) == variables[0].Ident[0]
}

// planArgument guards an argument that may be null. The API server dropped that while it was in a map.
func planArgument(n *node, at field) effect {
	condition := ""
	switch action, lines := valueAction(n), printedValue(n); {
	case anyGuessed(n.children), n.value == "" && lines == nil && isDynamic(n):
		return effect{needsParent: true}
	case lines != nil:
		condition = lines.pipeline + " | trim"
	case action == nil && placeholder.Only(n.value) && len(n.children) == 0:
		return effect{needsParent: true}
	case action == nil, !placeholder.Is(n.value), !mayPrintNothing(action.Pipe.Cmds, false):
	case at.isTested(pipelineOf(n.value)):
	case isQuoted(n.value):
		condition = pipelineOf(n.value) + " | quote"
	default:
		value := action.Body
		if encoded := cmp.Or(captured(toJSONCall, value), captured(toYAMLCall, value)); encoded != "" {
			value = encoded + " | quote"
		}
		condition = value
	}
	switch {
	case condition == "":
	case at.patched:
		n.assumed = strings.TrimSuffix(strings.TrimSuffix(condition, " | quote"), " | trim")
	default:
		n.guard = condition
		return effect{presence: optional, when: []string{condition}, hasGuards: true}
	}
	return effect{presence: alwaysPresent}
}

// owner is the entry or block that writes an argument.
type owner struct {
	name string
	node *node
}

// ownersOfNames returns the arguments in their new order, and whether a block shares a name with a sibling.
func ownersOfNames(nodes []*node) (owners []owner, isShared bool) {
	for _, n := range nodes {
		for _, name := range slices.Compact(namesIn(n)) {
			owners = append(owners, owner{name, n})
		}
	}
	slices.SortStableFunc(owners, func(a, b owner) int { return strings.Compare(a.name, b.name) })
	for i := 1; i < len(owners); i++ {
		a, b := owners[i-1], owners[i]
		isShared = isShared || a.name == b.name && (a.node.isBlock() || b.node.isBlock())
	}
	return owners, isShared
}

// piecesOf repeats a block for each run of its names that no sibling's name is sorted into.
func piecesOf(n *node, owners []owner) (pieces []*node) {
	var run []string
	for _, o := range append(slices.Clip(owners), owner{}) {
		if o.node == n {
			run = append(run, o.name)
		} else if len(run) > 0 {
			pieces, run = append(pieces, withOnly(n, run)), nil
		}
	}
	if len(pieces) <= 1 {
		return []*node{n}
	}
	return pieces
}

// withOnly copies a block with some of its arguments. A comment goes with the next one, or else with the last.
func withOnly(n *node, names []string) *node {
	if n.kind != block {
		return n
	}
	isWanted := func(n *node) bool {
		return len(namesIn(n)) == 0 ||
			slices.ContainsFunc(namesIn(n), func(name string) bool { return slices.Contains(names, name) })
	}
	piece := *n
	piece.branches = nil
	for _, b := range n.branches {
		var kept []*node
		for i, inner := range b.nodes {
			subject := inner
			if rest, all := content(b.nodes[i:]), content(b.nodes); len(rest) > 0 {
				subject = rest[0]
			} else if len(all) > 0 {
				subject = all[len(all)-1]
			}
			if isWanted(subject) {
				kept = append(kept, withOnly(inner, names))
			}
		}
		piece.branches = append(piece.branches, branch{b.opener, kept})
	}
	for len(piece.branches) > 1 && len(piece.branches[len(piece.branches)-1].nodes) == 0 {
		piece.branches = piece.branches[:len(piece.branches)-1]
	}
	return &piece
}

// namesIn returns the sorted keys of an entry, or of those in a block.
func namesIn(n *node) []string {
	if n.kind == entry {
		return []string{n.key}
	}
	var names []string
	for _, inner := range n.inBranches() {
		names = append(names, namesIn(inner)...)
	}
	slices.Sort(names)
	return names
}

// argumentMap returns X for an entry whose arguments are the map X as YAML or JSON, or "".
func argumentMap(n *node) string {
	if lines := printedValue(n); lines != nil && !lines.levelGuessed && !yamlComment.MatchString(lines.first.masked) {
		return lines.encodedValue()
	}
	return inlineValue(n)
}

// argumentRange returns the masked lines that write an entry's map as a list, behind its key.
func (c *converter) argumentRange(n *node) string {
	pad := strings.Repeat(" ", n.indent()+c.file.layout.ListStep())
	text := strings.TrimRight(yamlComment.FindString(n.first.masked), "\r\n") + c.file.newline
	for _, line := range []string{
		placeholder.Token("{{- range $name, $value := " + n.ranged + " }}"),
		placeholder.Token("{{- if $value | quote }}"),
		"- name: " + placeholder.Token("{{ $name | quote }}"),
		"  value: " + placeholder.Token("{{ $value | quote }}"),
		placeholder.Token("{{- end }}"),
		placeholder.Token("{{- end }}"),
	} {
		text += pad + line + c.file.newline
	}
	return text
}
