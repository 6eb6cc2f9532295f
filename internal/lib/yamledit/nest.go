package yamledit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// Nest returns new mappings and lists that hold nothing but one node, at a path. A step that stands
// for a list's items, such as [] or an index, gives a list of one.
func Nest(path fieldpath.Path, n *yaml.Node) *yaml.Node {
	for _, step := range slices.Backward(path) {
		if fieldpath.IsItem(step) {
			n = Sequence(n)
		} else {
			n = Mapping(String(step), n)
		}
	}
	return n
}
