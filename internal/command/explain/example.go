package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
)

// exampleDepth is how far a sample goes into a struct.
const exampleDepth = 2

// example makes up an object with one old field, and converts it as `convert` would. Both texts
// are empty where that shows nothing.
func example(migration *rules.Migration, path fieldpath.Path) (before, after string) {
	t := capi.Lookup(migration.OldAPIVersion(), migration.Kind)
	if t.Shape().At(path) == nil {
		return "", ""
	}
	root := yamledit.Nest(path, sample(migration, path, t.Shape().At(path), exampleDepth))
	root.Content = slices.Insert(root.Content, 0, yamledit.String("kind"), yamledit.String(migration.Kind))
	before = show(root)
	if rewrite.Object(root, migration, rewrite.Options{Partial: true}).Stuck() || show(root) == before {
		return "", ""
	}
	return before, show(root)
}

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
		return yamledit.Mapping(yamledit.String("zone"), inside("zone", depth), yamledit.String("other"), inside("other", depth))
	case crd.Integer, crd.IntOrString:
		return yamledit.Plain("1")
	case crd.Boolean:
		return yamledit.Plain("true")
	case crd.Duration:
		return yamledit.String("5m")
	case crd.Time:
		return yamledit.String("2027-04-01T00:00:00Z")
	}
	switch {
	case path.Last() == "apiVersion":
		return yamledit.String("example.com/v1")
	case shape.Schema != nil && shape.Schema.ValueValidation != nil && len(shape.Schema.ValueValidation.Enum) > 0:
		return yamledit.String(fmt.Sprint(shape.Schema.ValueValidation.Enum[0].Object))
	}
	return yamledit.String("example")
}

func show(root *yaml.Node) string {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		panic("explain: a made-up object cannot be printed: " + err.Error()) // A test makes every example.
	}
	return strings.TrimSuffix(b.String(), "\n")
}
