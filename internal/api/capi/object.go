package capi

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-migrate/capi-migrate/report"
)

// Object is a Kubernetes object of any kind, decoded from JSON with whole numbers as int64.
type Object map[string]any

// At returns the value below the given keys, or nil.
func (o Object) At(keys ...string) any {
	var value any = map[string]any(o)
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

// Lookup is like [Object.At], but also takes list indexes, and tells a null from an absent field.
func (o Object) Lookup(steps []string) (value any, found bool) {
	value = map[string]any(o)
	for _, step := range steps {
		if items, isList := value.([]any); isList {
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(items) {
				return nil, false
			}
			value = items[i]
			continue
		}
		fields, _ := value.(map[string]any)
		value, found = fields[step]
		if !found {
			return nil, false
		}
	}
	return value, true
}

// List returns the list that [Object.Lookup] finds, or nil.
func (o Object) List(steps []string) []any {
	value, _ := o.Lookup(steps)
	list, _ := value.([]any)
	return list
}

// Text returns the string below the given keys, or "".
func (o Object) Text(keys ...string) string {
	text, _ := o.At(keys...).(string)
	return text
}

// Child returns the mapping below the given keys, or nil.
func (o Object) Child(keys ...string) Object {
	fields, _ := o.At(keys...).(map[string]any)
	return fields
}

// Children returns the mappings in the list below the given keys.
func (o Object) Children(keys ...string) []Object {
	items, _ := o.At(keys...).([]any)
	var children []Object
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok {
			children = append(children, fields)
		}
	}
	return children
}

// APIVersion returns the object's apiVersion.
func (o Object) APIVersion() string { return o.Text("apiVersion") }

// Group returns the group in the object's apiVersion, which is empty for Kubernetes' core kinds.
func (o Object) Group() string {
	if group, _, ok := strings.Cut(o.APIVersion(), "/"); ok {
		return group
	}
	return ""
}

// Kind returns the object's kind.
func (o Object) Kind() string { return o.Text("kind") }

// Name returns the object's name.
func (o Object) Name() string { return o.Text("metadata", "name") }

// Namespace returns the object's namespace.
func (o Object) Namespace() string { return o.Text("metadata", "namespace") }

// Type returns the object's type, or nil. See [Lookup].
func (o Object) Type() *Type { return Lookup(o.APIVersion(), o.Kind()) }

// Identity names the object for a finding.
func (o Object) Identity() report.Object {
	return report.Object{APIVersion: o.APIVersion(), Kind: o.Kind(), Namespace: o.Namespace(), Name: o.Name()}
}

// Clone returns a deep copy.
func (o Object) Clone() Object { return runtime.DeepCopyJSON(o) }
