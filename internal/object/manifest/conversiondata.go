package manifest

import (
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

// conversionAnnotations are how a dump at an old version carries what only the new version can hold.
var conversionAnnotations = []string{capi.ConversionData, "conversion." + capi.CoreGroup + "/cluster-name-label-set"}

// conversionData is the object as it converts without those annotations, and with them.
type conversionData struct {
	without, with capi.Object
}

func readConversionData(o Object) *conversionData {
	migration := o.Migration
	annotations := yamledit.Get(o.Node, "metadata", "annotations")
	isPresent := func(name string) bool { return yamledit.Index(annotations, name) >= 0 }
	if migration.Converter == nil || !slices.ContainsFunc(conversionAnnotations, isPresent) {
		return nil
	}
	// Whatever fails here fails the proof too, which reports it.
	old, err := verify.Samples(o.Node, migration.OldShape())[0].Render(o.Node)
	if err != nil {
		return nil
	}
	with, err := migration.Converter.Up(old.Clone())
	if err != nil {
		return nil
	}
	for _, name := range conversionAnnotations {
		delete(old.Child("metadata", "annotations"), name)
	}
	without, err := migration.Converter.Up(old)
	if err != nil {
		return nil
	}
	return &conversionData{without, with}
}

// restore writes what the annotations held into the converted object, and takes them out.
func (s *conversionData) restore(root *yaml.Node) {
	if s == nil {
		return
	}
	applyDifference(root, s.without, s.with)
	metadata := yamledit.Get(root, "metadata")
	annotations := yamledit.Get(metadata, "annotations")
	for _, name := range conversionAnnotations {
		if i := yamledit.Index(annotations, name); i >= 0 && s.with.At("metadata", "annotations", name) == nil {
			yamledit.Remove(annotations, i)
		}
	}
	if annotations != nil && len(annotations.Content) == 0 {
		yamledit.Remove(metadata, yamledit.Index(metadata, "annotations"))
	}
}

// applyDifference makes the changes between two decoded objects in the nodes of the first.
func applyDifference(n *yaml.Node, before, after map[string]any) {
	for key := range before {
		if i := yamledit.Index(n, key); i >= 0 && after[key] == nil && before[key] != nil {
			yamledit.Remove(n, i)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if after[key] == nil || reflect.DeepEqual(before[key], after[key]) {
			continue
		}
		if child := yamledit.Get(n, key); child != nil {
			applyValue(child, before[key], after[key])
		} else {
			n.Content = append(n.Content, yamledit.String(key), yamledit.Encode(after[key]))
		}
	}
}

func applyValue(n *yaml.Node, before, after any) {
	was, _ := before.(map[string]any)
	if fields, ok := after.(map[string]any); ok && yamledit.IsMapping(n) {
		applyDifference(n, was, fields)
		return
	}
	wasItems, _ := before.([]any)
	items, _ := after.([]any)
	if len(items) == 0 || len(items) != len(wasItems) || len(items) != len(yamledit.Items(n)) {
		yamledit.Become(n, yamledit.Encode(after))
		return
	}
	for i, item := range n.Content {
		if !reflect.DeepEqual(wasItems[i], items[i]) {
			applyValue(item, wasItems[i], items[i])
		}
	}
}
