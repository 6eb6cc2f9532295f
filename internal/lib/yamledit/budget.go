package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// AliasBudget applies the alias limits to several documents together, without expanding any.
type AliasBudget struct{ spent expandedSize }

type expandedSize struct{ nodes, bytes int }

// add stops just past the limits, so that no sum overflows.
func (s *expandedSize) add(other expandedSize) {
	s.nodes = min(s.nodes+other.nodes, MaxAliasNodes+1)
	s.bytes = min(s.bytes+other.bytes, maxAliasBytes+1)
}

// Spend counts what a document's aliases stand for. It returns an [ErrLimit] if that exceeds what
// is left. Text that is not YAML costs nothing.
func (b *AliasBudget) Spend(document string) error {
	var root yaml.Node
	mayHaveAliases := strings.Contains(document, "&") && strings.Contains(document, "*")
	if !mayHaveAliases || yaml.Unmarshal([]byte(document), &root) != nil {
		return nil //nolint:nilerr // Whoever parses the text reports that.
	}
	spent := b.spent
	measure(&root, map[*yaml.Node]expandedSize{}, &spent)
	if spent.nodes > MaxAliasNodes || spent.bytes > maxAliasBytes {
		return errAliases
	}
	b.spent = spent
	return nil
}

// measure returns a node's size with its aliases expanded, and adds the size of each alias to aliased.
func measure(n *yaml.Node, anchors map[*yaml.Node]expandedSize, aliased *expandedSize) expandedSize {
	if n.Kind == yaml.AliasNode {
		size, isClosed := anchors[n.Alias]
		if !isClosed {
			size.nodes = MaxAliasNodes + 1 // The alias is inside its own anchor.
		}
		aliased.add(size)
		return size
	}
	size := expandedSize{1, len(n.Value)}
	for _, child := range n.Content {
		size.add(measure(child, anchors, aliased))
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size
}
