package explain

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

// exampleDepth is how far a sample goes into a struct.
const exampleDepth = 2

// example makes up an object with one old field, and converts it as `convert` would. Both texts
// are empty where that shows nothing.
func example(migration *rules.Migration, path fieldpath.Path) (before, after string) {
	shape := migration.OldShape().At(path)
	if shape == nil {
		return "", ""
	}
	root := yamledit.Nest(path, sample(migration, path, shape, exampleDepth))
	root.Content = slices.Insert(root.Content, 0, yamledit.String("kind"), yamledit.String(migration.Kind))
	before = show(root)
	result := rewrite.Object(root, migration, rewrite.Options{Partial: true})
	after = show(root)
	if result.Stuck() || after == "" || after == before {
		return "", ""
	}
	return before, after
}

// sample returns a value for a field. Unlike [verify.SampleValue], it fills structs and lists, so that
// the example shows what happens inside them.
func sample(migration *rules.Migration, path fieldpath.Path, shape *crd.Shape, depth int) *yaml.Node {
	inside := func(key string, depth int) *yaml.Node {
		return sample(migration, path.Child(key), shape.Field(key), depth)
	}
	switch shape.Form {
	case crd.Struct:
		n := yamledit.Mapping()
		for _, key := range slices.Sorted(maps.Keys(shape.Fields)) {
			target := migration.Map(path.Child(key))
			if depth > 0 && (target.Path != nil || migration.Map(path).Path == nil) {
				if value := inside(key, depth-1); value.Kind == yaml.ScalarNode || len(value.Content) > 0 {
					n.Content = append(n.Content, yamledit.String(key), value)
				}
			}
		}
		return n
	case crd.List:
		if item := inside(fieldpath.Item, depth); item.Kind == yaml.ScalarNode || len(item.Content) > 0 {
			return yamledit.Sequence(item)
		}
		return yamledit.Sequence()
	case crd.Map:
		// Two keys out of order show any sorting.
		return yamledit.Mapping(yamledit.String("zone"), inside("zone", depth),
			yamledit.String("other"), inside("other", depth))
	}
	seed := verify.Seed{Text: "example", Number: "1"}
	if shape.Form == crd.Duration {
		seed.Number = "5"
	}
	if path.Last() == "apiVersion" {
		seed.Text = "example.com/v1"
	}
	// The way through Scalar gives each value its type, and a time its quotes.
	return yamledit.Encode(yamledit.Scalar(yamledit.Plain(verify.SampleValue(path.Last(), shape, seed))))
}

// show returns "" for nodes that cannot be printed, which leaves the example out.
func show(root *yaml.Node) string {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	if encoder.Encode(root) != nil {
		return ""
	}
	return strings.TrimSuffix(b.String(), "\n")
}
