// Package values reads, patches and converts decoded objects as kustomize sees them. No function
// changes the object that it is given.
package values

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Decode reads a node as kustomize does, to which "yes" is a string.
func Decode(n *yaml.Node) any {
	value, _ := yamledit.DecodeWith(n, func(n *yaml.Node) any {
		if n.ShortTag() == "!!str" {
			return n.Value
		}
		return yamledit.Scalar(n)
	})
	return value
}

// DecodeObject returns nil for a node that is not a mapping.
func DecodeObject(n *yaml.Node) capi.Object {
	fields, _ := Decode(n).(map[string]any)
	return fields
}

// Encode makes nodes for other code to read, so every string has quotes and every node its tag.
func Encode(fields map[string]any) *yaml.Node {
	root := yamledit.Encode(fields)
	yamledit.Walk(root, func(n *yaml.Node) {
		n.Tag = n.ShortTag()
		if n.Tag == "!!str" {
			n.Style = yaml.DoubleQuotedStyle
		}
	})
	return root
}

// FromJSON returns nil for a text that is no object.
func FromJSON(text string) capi.Object {
	var fields map[string]any
	if kubejson.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}

// ToYAML prints an object as kustomize does.
func ToYAML(o capi.Object) string {
	text, _ := yamlv2.Marshal(o) // It holds only JSON's types.
	return string(text)
}

// SplitAPIVersion returns no group for an apiVersion such as v1.
func SplitAPIVersion(apiVersion string) (group, version string) {
	if group, version, ok := strings.Cut(apiVersion, "/"); ok {
		return group, version
	}
	return "", apiVersion
}

// HeaderFields are not converted, and kustomize treats them in ways of its own.
var HeaderFields = []string{"apiVersion", "kind", "metadata"}

// Body is an object without its header.
func Body(o capi.Object) map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, o)
	for _, name := range HeaderFields {
		delete(fields, name)
	}
	return fields
}

// SameBody compares two objects without their headers. Nil, a deleted object, equals only nil.
func SameBody(a, b capi.Object) bool {
	return (a == nil) == (b == nil) && reflect.DeepEqual(Body(a), Body(b))
}

// WithMetadata returns an object with other metadata.
func WithMetadata(o capi.Object, change func(metadata capi.Object)) capi.Object {
	metadata := capi.Object{}
	maps.Copy(metadata, o.Child("metadata"))
	change(metadata)
	o = maps.Clone(o)
	o["metadata"] = map[string]any(metadata)
	return o
}

// InNamespace returns an object with another namespace.
func InNamespace(o capi.Object, namespace string) capi.Object {
	return WithMetadata(o, func(metadata capi.Object) { metadata["namespace"] = namespace })
}

// WithList returns an object with another list at a path, and without parents that are left empty.
func WithList(o capi.Object, path fieldpath.Path, list []any) capi.Object {
	result := capi.Object{}
	maps.Copy(result, o)
	key, size := path[0], len(list)
	result[key] = list
	if len(path) > 1 {
		fields := WithList(o.Child(key), path[1:], list)
		result[key], size = map[string]any(fields), len(fields)
	}
	if size == 0 {
		delete(result, key)
	}
	return result
}

// IndexOf returns where a list has the item with a name, or -1.
func IndexOf(list []any, name string) int {
	return slices.IndexFunc(list, func(item any) bool { return changes.ItemName(item) == name })
}

// HasPath reports whether a path is among some.
func HasPath(paths []fieldpath.Path, path fieldpath.Path) bool {
	return slices.ContainsFunc(paths, func(other fieldpath.Path) bool { return slices.Equal(path, other) })
}

// Distinct keeps the first of each item.
func Distinct[T comparable](items []T) (kept []T) {
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}

// Filter returns the items that pass a test.
func Filter[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}
