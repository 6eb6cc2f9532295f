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
	// unwrapped is set for an if whose condition has become the guard around its parent.
	unwrapped bool
	// into is the new mapping that a block or a guarded entry moves into, because a sibling writes there too.
	into fieldpath.Path
	// ranged is the map that an entry's arguments are written from, with a range.
	ranged string
	// pieces are the copies of a block of arguments that are sorted in between its siblings.
	pieces []*node
	remedies
}

// remedies are set once the proof has failed without them, and are kept between tries.
type remedies struct{ forceGuard, forceRenderTime bool }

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
	// when holds conditions, one of which is true whenever the nodes write a value. With isVague, some are missing.
	when    []string
	isVague bool
	// needsGuard is set for a value that must be left out while it is empty, and hasGuards where a new if does that.
	needsGuard, hasGuards bool
}

// condition returns the pipeline that is true when the nodes write a value, or "" if that is not known.
func (e *effect) condition() string {
	if e.isVague || len(e.when) == 0 {
		return ""
	}
	return anyOf(e.when)
}

func (e *effect) add(other effect) {
	e.nodes = slices.Concat(e.nodes, other.nodes)
	e.targets = append(e.targets, other.targets...)
	e.owned = append(e.owned, other.owned...)
	e.presence = max(e.presence, other.presence)
	e.needsParent = e.needsParent || other.needsParent
	e.when, e.hasGuards = slices.Concat(e.when, other.when), e.hasGuards || other.hasGuards
	e.isVague = e.isVague || other.presence != absent && other.condition() == ""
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
		around := at
		around.specFollows = at.specFollows || len(at.from) == 0 && anyNode(nodes[i+1:], isSpec)
		parts[i] = planNode(n, around)
		at.followsField = at.followsField || n.hasContent()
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

func isSpec(n *node) bool { return isRootKey(n, "spec") }

// mergeConflicts deals with siblings that would each write the same new key. Blocks move below that key if they
// can. Otherwise the siblings, and all between them, become one part for a helper to convert.
func mergeConflicts(parts []effect, at field) []effect {
	for i := range parts {
		if parts[i].renderTime || parts[i].nodes[0].kind == block || parts[i].nodes[0].guard != "" {
			parts[i].own(at)
		}
	}
	for {
		i, j := firstConflict(parts, at)
		if i == j {
			return parts
		}
		if parts[i].moveBelow(at) || parts[j].moveBelow(at) {
			continue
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
		e.presence, e.isVague = optional, true
	}
}

// moveBelow has a block or a guarded entry written inside the new mapping that all its fields go to. It reports
// whether that is possible, and new.
func (e *effect) moveBelow(at field) bool {
	n := e.nodes[0]
	isKnown := e.presence == alwaysPresent || e.condition() != ""
	if e.renderTime || e.needsParent || n.into != nil || n.kind != block && n.guard == "" || !isKnown {
		return false
	}
	var into fieldpath.Path
	var owned []target
	for _, inner := range n.entries() {
		to := inner.at.to
		isInPlace := inner == n || inner.kind == entry && inner.renderTimeRun == 0 && inner.guard == ""
		if !isInPlace || len(to) <= len(at.to)+1 || into != nil && !slices.Equal(into, to[:len(to)-1]) {
			return false
		}
		into, owned = to[:len(to)-1], append(owned, target{to, true})
	}
	for _, t := range e.targets {
		if !overlap(owned, []target{t}) {
			return false
		}
	}
	n.into, e.owned = into, owned
	return into != nil
}

// entries returns a block's outermost nodes, or else the node itself.
func (n *node) entries() []*node {
	if n.kind == block {
		return n.inBranches()
	}
	return []*node{n}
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
	n.decision = decision{at: at, remedies: n.remedies}
	switch {
	case n.kind == blankOrComment:
		return effect{}
	case n.kind == statement:
		return effect{presence: optional}
	case n.kind == block:
		e := planBlock(n, at)
		// Two turns of a range must not each write the same new parent.
		e.renderTime = n.isRange() && slices.ContainsFunc(e.targets, func(t target) bool {
			return t.moved && len(t.path) > len(at.to)+1
		})
		return e
	case n.kind == entry && !placeholder.In(n.key):
		return planEntry(n, at)
	case n.kind != entry && n.kind != printedLines:
		return effect{needsParent: true, targets: at.possibleTargets()}
	case !at.convertsInside() || len(at.from) == 0 && at.specFollows:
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
	isFilled := true
	for _, b := range n.branches {
		inner := planChildren(b.nodes, at.inside(b.opener))
		// A map of nothing but null arguments is not worth a helper. The API server refuses the result.
		isFilled = inner.presence == alwaysPresent || n.isRange() && at.change().IsArgumentList
		if inner.presence == alwaysPresent {
			inner.presence = optional
		} else {
			always = false
		}
		if slices.ContainsFunc(b.nodes, func(n *node) bool { return n.kind == entry && at.replacesDefault(n.key) }) {
			inner.needsParent = true // Whether the default is needed depends on the branch.
		}
		e.add(inner)
	}
	e.presence, e.when, e.isVague, e.hasGuards = max(e.presence, optional), nil, false, false
	if isFilled && n.condition() != "" {
		e.when = []string{n.condition()}
	}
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
		all.add(effect{presence: e.presence, needsParent: e.needsParent, when: e.when})
		at.followsField = true
	}
	return all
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
