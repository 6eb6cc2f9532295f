package source

import (
	"regexp"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// Assumption is a value that a conversion takes not to be empty.
type Assumption struct {
	Line     int
	Pipeline string
}

var (
	// reference is a pipeline that only reads a field, and so gives no default.
	reference = regexp.MustCompile(`^(?:\$\w*)?(?:\.\w+)+$`)
	builtIn   = regexp.MustCompile(`\.(?:Release|Chart|Capabilities|Template)\.`)
)

// bareReference returns the field of the values that is all of an entry's value, unless a branch
// has tested it. Without that field the entry is null.
func bareReference(n *node, at place) string {
	pipeline := inlineValue(n)
	switch inner := content(n.children); {
	case len(inner) == 1 && n.value == "":
		pipeline = unwrap(encoded, inner[0].pipeline)
	case pipeline == "" && len(inner) == 0 && placeholder.Is(n.value):
		pipeline = pipelineOf(n.value)
	}
	if !reference.MatchString(pipeline) || builtIn.MatchString(pipeline) || slices.Contains(at.holds, pipeline) {
		return ""
	}
	return pipeline
}

// assumptions finds the values that planned nodes need, so that no list or mapping comes out empty
// where v1beta2 refuses that. filled holds v1beta2 paths that are written whenever the nodes are.
func assumptions(nodes []*node, at place, filled []fieldpath.Path) []Assumption {
	filled = slices.Concat(filled, filledBy(nodes, at))
	var found []Assumption
	for _, n := range inPlace(nodes) {
		for _, a := range n.arms {
			found = append(found, assumptions(a.nodes, at.inside(a.opener), filled)...)
		}
		needed := n.assumed
		if pipeline := nullWithout(n, at); pipeline != "" && isAloneInMapping(n.at, filled) {
			needed = pipeline
		}
		if needed != "" {
			found = append(found, Assumption{n.first.number, needed})
		}
		if n.opened {
			found = append(found, assumptions(n.children, n.at, filled)...)
		}
	}
	return found
}

// inPlace returns the nodes that are not late.
func inPlace(nodes []*node) (kept []*node) {
	for i := 0; i < len(nodes); i += max(nodes[i].run, 1) {
		if nodes[i].run == 0 {
			kept = append(kept, nodes[i])
		}
	}
	return kept
}

// nullWithout returns a value without which an entry is null, as v1beta1 allows, or "".
func nullWithout(n *node, parent place) string {
	switch {
	case n.kind != entry, n.at.to == nil, n.guard != "", parent.requires(n.key), parent.chart().ScalarEntries:
		return ""
	case n.at.chart().PipeKeepsEmpty && len(n.at.to) > len(parent.to)+1:
		return "" // Its new parent is guarded.
	case n.at.chart().ScalarEntries && n.opened:
		if inner := content(n.children); len(inner) == 1 && inner[0].guard != "" {
			return bareReference(inner[0], n.at)
		}
		return ""
	}
	return bareReference(n, parent)
}

// filledBy returns the v1beta2 paths that some nodes write outside any branch or list.
func filledBy(nodes []*node, at place) (paths []fieldpath.Path) {
	for _, n := range nodes {
		switch {
		case n.run > 0, n.kind == splice:
			paths = append(paths, at.to.Child(n.key))
		case n.kind != entry, len(n.at.to) == 0, n.guard != "":
		case nullWithout(n, at) != "":
			paths = append(paths, n.at.to[:len(n.at.to)-1])
		case n.opened && !n.at.chart().ScalarEntries:
			paths = append(append(paths, n.at.to), filledBy(n.children, n.at)...)
		default:
			paths = append(paths, n.at.to)
		}
	}
	return paths
}

// isAloneInMapping reports whether a field's v1beta2 mapping must hold some field, and may hold no other.
func isAloneInMapping(field place, filled []fieldpath.Path) bool {
	mapping := field.to[:len(field.to)-1]
	limits := limitsOf(field.migration.NewShape().At(mapping))
	return limits.MinProperties != nil && len(limits.Required) == 0 &&
		!slices.ContainsFunc(filled, func(path fieldpath.Path) bool { return len(path) > len(mapping) && path.HasPrefix(mapping) })
}
