package rewrite

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Skeleton returns an object that holds nothing but one node at a path, so that [Object] can
// convert a part by itself.
func Skeleton(path fieldpath.Path, n *yaml.Node) *yaml.Node {
	for _, step := range slices.Backward(path) {
		if step == fieldpath.Item {
			n = yamledit.Sequence(n)
		} else {
			n = yamledit.Mapping(yamledit.String(step), n)
		}
	}
	return n
}
