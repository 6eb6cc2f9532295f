package source

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// decision is how a node is converted.
type decision struct {
	at field
	// renderTimeRun is set on the first of some siblings that one helper converts at render time, and counts them.
	renderTimeRun int
	// descend is set for an entry whose children are converted one by one. Otherwise they only move with it.
	descend bool
	// guard is the condition of a new if around the entry.
	guard string
	// assumed is a pipeline that is taken not to be empty.
	assumed string
	// forceRenderTime is set once the proof has failed with the entry in place. It is kept between tries.
	forceRenderTime bool
}

// presence says what is certain of some nodes' output. It matters since the new version may refuse a
// mapping that is empty or holds only nulls. Siblings together have the greatest presence among them.
type presence int

const (
	absent presence = iota
	// optional is a real value or nothing.
	optional
	// nullable may be a key with a null value.
	nullable
	alwaysPresent
)

// effect is what some sibling nodes write.
type effect struct {
	nodes    []*node
	presence presence
	targets  []target
	// owned are the fields that the nodes write whole, so that no sibling can move a field into them.
	owned []target
	// renderTime says that a helper has to convert the nodes, and needsParent that it must get their parent too.
	renderTime, needsParent bool
}

func (e *effect) add(other effect) {
	e.nodes = slices.Concat(e.nodes, other.nodes)
	e.targets = append(e.targets, other.targets...)
	e.owned = append(e.owned, other.owned...)
	e.presence = max(e.presence, other.presence)
	e.needsParent = e.needsParent || other.needsParent
}

func isMisnested(nodes []*node) bool {
	inner := content(nodes)
	return slices.ContainsFunc(nodes, func(n *node) bool {
		return n.misnested || n.hasContent() && n.level != inner[0].level
	})
}

// planChildren decides on the entries or items of a field.
func planChildren(nodes []*node, at field) effect {
	switch {
	case isMisnested(nodes):
		return effect{needsParent: true, targets: at.possibleTargets()}
	case at.change().IsArgumentList:
		return planArguments(nodes, at)
	case at.isList():
		return planItems(nodes, at)
	}
	for _, n := range nodes {
		if n.kind == entry {
			at.siblings = append(slices.Clip(at.siblings), n.key)
		}
	}
	parts := make([]effect, len(nodes))
	for i, n := range nodes {
		parts[i] = planNode(n, at)
		parts[i].nodes = []*node{n}
	}
	var all effect
	for _, part := range mergeConflicts(parts, at) {
		if part.renderTime {
			part.nodes[0].renderTimeRun = len(part.nodes)
			part.needsParent = part.needsParent || part.nodes[0].sharesLine && part.nodes[0].action == nil
		}
		all.add(part)
	}
	return all
}

// mergeConflicts joins the siblings that would each write the same new key, and all between them, into one
// part for a helper to convert.
func mergeConflicts(parts []effect, at field) []effect {
	for i := range parts {
		if parts[i].renderTime || parts[i].nodes[0].kind == block {
			parts[i].own(at)
		}
	}
	for {
		i, j := firstConflict(parts, at)
		if i == j {
			return parts
		}
		joined := effect{renderTime: true}
		for _, part := range parts[i : j+1] {
			joined.add(part)
		}
		joined.own(at)
		parts = slices.Replace(parts, i, j+1, joined)
	}
}

// own is for a block or a helper's output, which no other line can add to.
func (e *effect) own(at field) {
	tops, allInside := at.topFields(e.targets)
	e.owned, e.needsParent = tops, e.needsParent || !allInside
	if e.renderTime && e.presence != alwaysPresent {
		e.presence = optional
	}
}

func firstConflict(parts []effect, at field) (first, second int) {
	for i, a := range parts {
		if len(a.owned) == 0 && !slices.ContainsFunc(a.targets, func(t target) bool { return t.moved }) {
			continue
		}
		tops, _ := at.topFields(a.targets)
		for j, b := range parts {
			first, second = min(i, j), max(i, j)
			// Fields that are brought together must not be moved past an assignment.
			if i != j && (overlap(a.owned, b.targets) || overlap(tops, b.targets) && assigns(parts[first:second+1])) {
				return first, second
			}
		}
	}
	return 0, 0
}

func assigns(parts []effect) bool {
	isStatement := func(n *node) bool { return n.kind == statement }
	return slices.ContainsFunc(parts, func(e effect) bool { return anyNode(e.nodes, isStatement) })
}

func planNode(n *node, at field) effect {
	n.decision = decision{at: at, forceRenderTime: n.forceRenderTime}
	switch {
	case n.kind == blankOrComment:
		return effect{}
	case n.kind == statement:
		return effect{presence: optional}
	case n.kind == block:
		return planBlock(n, at)
	case n.kind == entry && !placeholder.In(n.key):
		return planEntry(n, at)
	case n.kind != entry && n.kind != printedLines:
		return effect{needsParent: true, targets: at.possibleTargets()}
	case !at.convertsInside() || len(at.from) == 0 && slices.Contains(at.siblings, "spec"):
		return effect{presence: alwaysPresent}
	}
	// The action or the computed key may give any field.
	e := effect{renderTime: true, targets: at.possibleTargets(), needsParent: len(at.defaults()) > 0}
	e.presence = n.printedPresence()
	return e
}

// printedPresence takes a named template to print something. A value may be empty.
func (n *node) printedPresence() presence {
	if n.encodedValue() != "" {
		return optional
	}
	return alwaysPresent
}

func planBlock(n *node, at field) effect {
	var e effect
	// With a final else, one branch always runs.
	always := len(n.branches) > 1 && n.branches[len(n.branches)-1].opener.control[0].Body == ""
	for _, b := range n.branches {
		inner := planChildren(b.nodes, at.inside(b.opener))
		if inner.presence == alwaysPresent {
			inner.presence = optional
		} else {
			always = false
		}
		if slices.ContainsFunc(at.defaults(), func(key string) bool { return child(b.nodes, key) != nil }) {
			inner.needsParent = true // Whether the default is needed depends on the branch.
		}
		e.add(inner)
	}
	e.presence = max(e.presence, optional)
	if always {
		e.presence = alwaysPresent
	}
	return e
}

func planItems(nodes []*node, at field) effect {
	var all effect
	for _, n := range nodes {
		n.decision = decision{at: at}
		e := effect{presence: alwaysPresent}
		switch {
		case n.kind == blankOrComment:
			continue
		case n.kind == statement:
			e.presence = optional
		case n.kind == block:
			e = planBlock(n, at)
		case n.action != nil && at.convertsInside():
			n.renderTimeRun, e.presence = 1, n.printedPresence()
		case n.kind != item, n.value != "" && (isComputed(n.value) || isDynamic(n)):
			e.needsParent = true
		case n.value == "":
			n.descend, n.at = true, at.next(fieldpath.Item)
			n.at.column = n.indent()
			e.needsParent = planChildren(n.children, n.at).needsParent
		}
		all.add(effect{presence: e.presence, needsParent: e.needsParent})
	}
	return all
}

// planArguments converts a map of scalars in place if the order of its names is the same whichever branches run.
func planArguments(nodes []*node, at field) effect {
	var all effect
	var spans [][]string
	for _, n := range nodes {
		n.decision = decision{at: at}
		switch {
		case n.kind == blankOrComment:
			continue
		case n.kind == block && n.first.control[0].Keyword != "range" && len(n.first.actions) == 1:
			all.add(planBlock(n, at))
		case n.kind == entry && !placeholder.In(n.key) && !isDynamic(n):
			all.presence = alwaysPresent
			guardArgument(n, at)
		default:
			all.needsParent = true
		}
		if names := namesIn(n); len(names) > 0 {
			spans = append(spans, names)
		}
	}
	slices.SortFunc(spans, slices.Compare)
	for i := 1; i < len(spans); i++ {
		if slices.Max(spans[i-1]) >= spans[i][0] && anyNode(nodes, (*node).isBlock) {
			all.needsParent = true // A block's names would have to be sorted in between others.
		}
	}
	return all
}

// guardArgument drops an argument that is null, as the API server did while it was in a map.
func guardArgument(n *node, at field) {
	switch value := bareReference(n, at); {
	case value == "", isQuoted(n.value) && strings.Contains(value, ".Values."):
		// A quoted value is null only if it is missing, and the chart's defaults would show that.
	case at.patched:
		n.assumed = value
	case isQuoted(n.value):
		n.guard = value + " | quote"
	default:
		n.guard = value
	}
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

// isComputed reports whether a value holds an action, and is no flow collection.
func isComputed(value string) bool {
	return placeholder.In(value) && !strings.ContainsAny(value[:1], "{[")
}

// isDynamic reports whether a node is more than YAML with actions inside its scalars.
func isDynamic(n *node) bool {
	return n.contains(func(n *node) bool {
		return n.kind == statement || n.kind == printedLines || n.kind == block || n.misnested ||
			n.kind == blankOrComment && len(n.first.actions) > 0 || n.first.callsIndent()
	})
}
