package source

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// decision is how a node is converted.
type decision struct {
	at place
	// run is set on the first of some siblings that are late together, and counts them.
	run int
	// opened is set for an entry whose children are converted. Any other's only move with it.
	opened bool
	// guard is a pipeline without whose value the entry must not be written.
	guard string
	// assumed is a pipeline that is taken not to be empty.
	assumed string
	// forced makes an entry late. It alone outlives a plan.
	forced bool
}

// presence says what is sure of a part's output. v1beta2 refuses a mapping that holds only nulls.
type presence int

const (
	gone presence = iota
	optional
	nullable
	solid
)

// effect is what some sibling nodes write.
type effect struct {
	nodes    []*node
	presence presence
	targets  []target
	// owned are the fields that it writes whole, so that nothing can be moved into them.
	owned []target
	late  bool
	// failed says that the nodes can only be converted with their parent.
	failed bool
}

func (e *effect) add(other effect) {
	e.nodes, e.targets, e.owned = slices.Concat(e.nodes, other.nodes), append(e.targets, other.targets...), append(e.owned, other.owned...)
	e.presence, e.failed = max(e.presence, other.presence), e.failed || other.failed
}

func isIrregular(nodes []*node) bool {
	inner := content(nodes)
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.irregular || n.hasContent() && n.level != inner[0].level })
}

// planChildren decides on the entries or items at a place.
func planChildren(nodes []*node, at place) effect {
	switch {
	case isIrregular(nodes):
		return effect{failed: true, targets: at.anyTarget()}
	case at.chart().ScalarEntries:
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
	for _, part := range separate(parts, at) {
		if part.late {
			part.nodes[0].run = len(part.nodes)
			part.failed = part.failed || part.nodes[0].sharesLine && part.nodes[0].action == nil
		}
		all.add(part)
	}
	return all
}

// separate makes late, and as one, the parts that cannot write their fields each by itself.
func separate(parts []effect, at place) []effect {
	for i := range parts {
		if parts[i].late || parts[i].nodes[0].kind == block {
			parts[i].own(at)
		}
	}
	for {
		i, j := firstClash(parts, at)
		if i == j {
			return parts
		}
		joined := effect{late: true}
		for _, part := range parts[i : j+1] {
			joined.add(part)
		}
		joined.own(at)
		parts = slices.Replace(parts, i, j+1, joined)
	}
}

func (e *effect) own(at place) {
	tops, closed := at.tops(e.targets)
	e.owned, e.failed = tops, e.failed || !closed
	if e.late && e.presence != solid {
		e.presence = optional
	}
}

func firstClash(parts []effect, at place) (first, second int) {
	for i, a := range parts {
		if len(a.owned) == 0 && !slices.ContainsFunc(a.targets, func(t target) bool { return t.moved }) {
			continue
		}
		tops, _ := at.tops(a.targets)
		for j, b := range parts {
			first, second = min(i, j), max(i, j)
			// Fields that are brought together must not pass an assignment on their way.
			if i != j && (overlap(a.owned, b.targets) || overlap(tops, b.targets) && assigns(parts[first:second+1])) {
				return first, second
			}
		}
	}
	return 0, 0
}

func assigns(parts []effect) bool {
	return slices.ContainsFunc(parts, func(e effect) bool { return anyNode(e.nodes, func(n *node) bool { return n.kind == statement }) })
}

func planNode(n *node, at place) effect {
	n.decision = decision{at: at, forced: n.forced}
	switch {
	case n.kind == filler:
		return effect{}
	case n.kind == statement:
		return effect{presence: optional}
	case n.kind == block:
		return planBlock(n, at)
	case n.kind == entry && !placeholder.In(n.key):
		return planEntry(n, at)
	case n.kind != entry && n.kind != splice:
		return effect{failed: true, targets: at.anyTarget()}
	case !at.convertsInside() || len(at.from) == 0 && slices.Contains(at.siblings, "spec"):
		return effect{presence: solid}
	}
	// A named template is taken to print something. Values may be empty.
	e := effect{late: true, targets: at.anyTarget(), presence: solid, failed: len(at.defaults()) > 0}
	if unwrap(encoded, n.pipeline) != "" {
		e.presence = optional
	}
	return e
}

func planBlock(n *node, at place) effect {
	var e effect
	always := len(n.arms) > 1 && n.arms[len(n.arms)-1].opener.control[0].Body == ""
	for _, a := range n.arms {
		inner := planChildren(a.nodes, at.inside(a.opener))
		if always = always && inner.presence == solid; inner.presence == solid {
			inner.presence = optional
		}
		inner.failed = inner.failed || slices.ContainsFunc(at.defaults(), func(key string) bool { return child(a.nodes, key) != nil })
		e.add(inner)
	}
	if e.presence = max(e.presence, optional); always {
		e.presence = solid
	}
	return e
}

func planItems(nodes []*node, at place) effect {
	var all effect
	for _, n := range nodes {
		n.decision = decision{at: at}
		e := effect{presence: solid}
		switch {
		case n.kind == filler:
			continue
		case n.kind == statement:
			e.presence = optional
		case n.kind == block:
			e = planBlock(n, at)
		case n.action != nil && at.convertsInside():
			if n.run = 1; unwrap(encoded, n.pipeline) != "" {
				e.presence = optional
			}
		case n.kind != item, n.value != "" && (isComputed(n.value) || isDynamic(n)):
			e.failed = true
		case n.value == "":
			n.opened, n.at = true, at.next(fieldpath.Item)
			n.at.column = n.indent()
			e.failed = planChildren(n.children, n.at).failed
		}
		all.presence, all.failed = max(all.presence, e.presence), all.failed || e.failed
	}
	return all
}

// planArguments keeps arguments in the source if their order is the same whichever branches run.
func planArguments(nodes []*node, at place) effect {
	var all effect
	var spans [][]string
	for _, n := range nodes {
		n.decision = decision{at: at}
		switch {
		case n.kind == filler:
			continue
		case n.kind == block && n.first.control[0].Keyword != "range" && len(n.first.actions) == 1:
			all.add(planBlock(n, at))
		case n.kind == entry && !placeholder.In(n.key) && !isDynamic(n):
			all.presence = solid
			guardArgument(n, at)
		default:
			all.failed = true
		}
		if names := namesIn(n); len(names) > 0 {
			spans = append(spans, names)
		}
	}
	slices.SortFunc(spans, slices.Compare)
	for i := 1; i < len(spans); i++ {
		all.failed = all.failed || slices.Max(spans[i-1]) >= spans[i][0] && anyNode(nodes, func(n *node) bool { return n.kind == block })
	}
	return all
}

// guardArgument drops an argument that is null, as the API server did while it was in a map.
func guardArgument(n *node, at place) {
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
	for _, a := range n.arms {
		for _, inner := range a.nodes {
			names = append(names, namesIn(inner)...)
		}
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
	return anyNode([]*node{n}, func(n *node) bool {
		return n.kind == statement || n.kind == splice || n.kind == block || n.irregular ||
			n.kind == filler && len(n.first.actions) > 0 || n.first.callsIndent()
	})
}
