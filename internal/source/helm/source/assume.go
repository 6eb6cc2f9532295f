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
func bareReference(n *node, at field) string {
	pipeline := inlineValue(n)
	switch inner := content(n.children); {
	case len(inner) == 1 && n.value == "":
		pipeline = inner[0].encodedValue()
	case pipeline == "" && len(inner) == 0 && placeholder.Is(n.value):
		pipeline = pipelineOf(n.value)
	}
	if !reference.MatchString(pipeline) || builtIn.MatchString(pipeline) || at.isTested(pipeline) {
		return ""
	}
	return pipeline
}

// assumptions finds the values that planned nodes need, so that no list or mapping comes out empty
// where the new version refuses that. filled holds new paths that are written whenever the nodes are.
func assumptions(nodes []*node, at field, filled []fieldpath.Path) []Assumption {
	filled = slices.Concat(filled, filledBy(nodes, at))
	var found []Assumption
	for _, n := range inPlace(nodes) {
		for _, b := range n.branches {
			found = append(found, assumptions(b.nodes, at.inside(b.opener), filled)...)
		}
		if n.guard != "" {
			continue // Nothing in it is written while it would be empty.
		}
		needed := n.assumed
		if pipeline := nullWithout(n, at); pipeline != "" && mayLeaveMappingEmpty(n.at, filled) {
			needed = pipeline
		}
		if needed != "" {
			found = append(found, Assumption{n.first.number, needed})
		}
		if n.descend {
			found = append(found, assumptions(n.children, n.at, filled)...)
		}
	}
	return found
}

// inPlace returns the nodes that are not converted at render time.
func inPlace(nodes []*node) (kept []*node) {
	for i := 0; i < len(nodes); i += max(nodes[i].renderTimeRun, 1) {
		if nodes[i].renderTimeRun == 0 {
			kept = append(kept, nodes[i])
		}
	}
	return kept
}

// nullWithout returns a value without which an entry is null, as the old version allows, or "".
func nullWithout(n *node, parent field) string {
	switch {
	case n.kind != entry, n.at.to == nil, n.guard != "", parent.requires(n.key), parent.change().IsArgumentList:
		return ""
	case n.at.chart().PipeKeepsEmpty && len(n.at.to) > len(parent.to)+1:
		return "" // Its new parent is guarded.
	case n.at.change().IsArgumentList:
		return ""
	}
	return bareReference(n, parent)
}

// filledBy returns the new paths that some nodes write outside any branch or list.
func filledBy(nodes []*node, at field) (paths []fieldpath.Path) {
	for _, n := range nodes {
		switch {
		case n.renderTimeRun > 0, n.kind == printedLines:
			paths = append(paths, at.to.Child(n.key))
		case n.kind != entry, len(n.at.to) == 0, n.guard != "":
		case nullWithout(n, at) != "":
			paths = append(paths, n.at.to[:len(n.at.to)-1])
		case n.descend && !n.at.change().IsArgumentList:
			paths = append(append(paths, n.at.to), filledBy(n.children, n.at)...)
		default:
			paths = append(paths, n.at.to)
		}
	}
	return paths
}

// mayLeaveMappingEmpty reports whether a field's new mapping must hold some field, and may hold no other.
func mayLeaveMappingEmpty(at field, filled []fieldpath.Path) bool {
	mapping := at.to[:len(at.to)-1]
	limits := at.migration.NewShape().At(mapping).Limits()
	isInside := func(path fieldpath.Path) bool { return len(path) > len(mapping) && path.HasPrefix(mapping) }
	return limits.MinProperties != nil && len(limits.Required) == 0 && !slices.ContainsFunc(filled, isInside)
}
