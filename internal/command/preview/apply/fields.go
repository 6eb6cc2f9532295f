package apply

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
)

// entry is an item of managedFields.
type entry struct {
	metav1.ManagedFieldsEntry
	fields capi.Object
}

func (e entry) isApply() bool { return e.Operation == metav1.ManagedFieldsOperationApply }

// isByHand reports whether an entry may have taken its fields from the applier.
func (e entry) isByHand() bool {
	return strings.HasPrefix(e.Manager, kubectl) || e.Manager == "before-first-apply"
}

func (e entry) isKubectlEdit() bool {
	return strings.HasPrefix(e.Manager, kubectl) && e.Subresource == "" && e.fields["f:spec"] != nil
}

// entriesOf returns the latest first.
func entriesOf(live capi.Object) []entry {
	var entries []entry
	items := live.Children("metadata", "managedFields")
	for i, e := range server.Meta(live).GetManagedFields() {
		entries = append(entries, entry{e, items[i].Child("fieldsV1")})
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		if a.Time == nil || b.Time == nil {
			return 0
		}
		return b.Time.Compare(a.Time.Time)
	})
	return entries
}

// fieldSets are the fieldsV1 of some entries, all at the same place in an object.
type fieldSets []capi.Object

func fieldsOf(entries []entry, keep func(entry) bool) (sets fieldSets) {
	for _, e := range entries {
		if keep(e) {
			sets = append(sets, e.fields)
		}
	}
	return sets
}

func (sets fieldSets) child(name string) (children fieldSets) {
	for _, set := range sets {
		if child := set.Child("f:" + name); child != nil {
			children = append(children, child)
		}
	}
	return children
}

// hasLeaf reports whether a set ends here: at a scalar, or at a mapping that is atomic or was empty.
func (sets fieldSets) hasLeaf() bool {
	return slices.ContainsFunc(sets, func(set capi.Object) bool { return len(set) == 0 })
}

// owned returns the part of a mapping that is in any of the sets. As in a merge patch, a list is one value.
func owned(mapping map[string]any, sets fieldSets) map[string]any {
	part := map[string]any{}
	for name, value := range mapping {
		children := sets.child(name)
		if len(children) == 0 {
			continue
		}
		part[name] = value
		if fields, isMapping := value.(map[string]any); isMapping {
			part[name] = owned(fields, children)
		}
	}
	return part
}

// notOwned returns the part of a mapping that is in none of the sets.
func notOwned(mapping map[string]any, sets fieldSets) map[string]any {
	part := maps.Clone(mapping)
	for name, value := range mapping {
		children := sets.child(name)
		if len(children) == 0 {
			continue
		}
		delete(part, name)
		fields, _ := value.(map[string]any)
		if rest := notOwned(fields, children); len(rest) > 0 && !children.hasLeaf() {
			part[name] = rest
		}
	}
	return part
}

// without removes from a mapping the fields of a part of it, and the mappings that this empties.
func without(mapping, part map[string]any) map[string]any {
	rest := maps.Clone(mapping)
	for name, value := range part {
		fields, _ := mapping[name].(map[string]any)
		partFields, _ := value.(map[string]any)
		delete(rest, name)
		if remaining := without(fields, partFields); len(remaining) > 0 {
			rest[name] = remaining
		}
	}
	return rest
}
