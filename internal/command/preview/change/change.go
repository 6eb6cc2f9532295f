// Package change lists the fields in which two forms of an object differ, without the secrets in them.
package change

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// Change is one field that differs. Its values are safe to print.
type Change struct {
	Path fieldpath.Path `json:"-"`
	// Old and New are nil where the field is absent. For items without names that enter or leave a
	// list they are lists, and the path ends with the index of the first.
	Old any `json:"old,omitempty"`
	New any `json:"new,omitempty"`
	// Reordered is set for a list that keeps its items.
	Reordered bool `json:"reordered,omitempty"`
}

// Between compares the labels, annotations and content of two objects.
func Between(before, after capi.Object) []Change {
	return compare(nil, comparedPart(before), comparedPart(after), false)
}

// comparedPart leaves out what the server and the appliers keep for themselves.
func comparedPart(o capi.Object) map[string]any {
	part := maps.Clone(o)
	delete(part, "status")
	metadata := map[string]any{}
	for _, name := range []string{"labels", "annotations"} {
		entries := map[string]any{}
		maps.Copy(entries, o.Child("metadata", name))
		delete(entries, corev1.LastAppliedConfigAnnotation)
		delete(entries, capi.ConversionData)
		metadata[name] = entries
	}
	part["metadata"] = metadata
	return part
}

func compare(path fieldpath.Path, before, after any, isSecret bool) []Change {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	oldFields, wasMapping := before.(map[string]any)
	newFields, isMapping := after.(map[string]any)
	// A mapping that comes or goes is told by its fields, unless it has none.
	if wasMapping && isMapping || before == nil && len(newFields) > 0 || after == nil && len(oldFields) > 0 {
		names := slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(newFields))
		slices.Sort(names)
		var changes []Change
		for _, name := range slices.Compact(names) {
			hidden := isSecret || holdsSecret(oldFields, name) || holdsSecret(newFields, name)
			changes = append(changes, compare(path.Child(name), oldFields[name], newFields[name], hidden)...)
		}
		return changes
	}
	oldItems, wasList := before.([]any)
	newItems, isList := after.([]any)
	if wasList && isList {
		return compareLists(path, oldItems, newItems, isSecret)
	}
	return []Change{{Path: path, Old: hide(before, isSecret), New: hide(after, isSecret)}}
}

func compareLists(path fieldpath.Path, before, after []any, isSecret bool) []Change {
	if isPermutation(before, after) {
		return []Change{{Path: path, Old: names(before, isSecret), New: names(after, isSecret), Reordered: true}}
	}
	if changes, ok := compareByName(path, before, after, isSecret); ok {
		return changes
	}
	// Items are hidden in their lists, where one may be the value of a flag in the one before.
	oldShown, newShown := hideItems(before, isSecret), hideItems(after, isSecret)
	start, oldEnd, newEnd := 0, len(before), len(after)
	for start < min(oldEnd, newEnd) && reflect.DeepEqual(before[start], after[start]) {
		start++
	}
	for start < min(oldEnd, newEnd) && reflect.DeepEqual(before[oldEnd-1], after[newEnd-1]) {
		oldEnd, newEnd = oldEnd-1, newEnd-1
	}
	if oldEnd != newEnd {
		c := Change{Path: path.Child(strconv.Itoa(start))}
		if start < oldEnd {
			c.Old = oldShown[start:oldEnd]
		}
		if start < newEnd {
			c.New = newShown[start:newEnd]
		}
		return []Change{c}
	}
	var changes []Change
	for i := start; i < oldEnd; i++ {
		hidden := isSecret || followsSecretFlag(before, i) || followsSecretFlag(after, i)
		changes = append(changes, compare(path.Child(strconv.Itoa(i)), before[i], after[i], hidden)...)
	}
	return changes
}

// compareByName pairs the items of lists that have distinct names, if those in both keep their order.
func compareByName(path fieldpath.Path, before, after []any, isSecret bool) (changes []Change, ok bool) {
	oldNames, newNames := distinctNames(before), distinctNames(after)
	if oldNames == nil || newNames == nil {
		return nil, false
	}
	for i, name := range oldNames {
		if !slices.Contains(newNames, name) {
			changes = append(changes, Change{Path: path.Child(strconv.Itoa(i)), Old: hide(before[i], isSecret)})
		}
	}
	last := -1
	for i, name := range newNames {
		item, old := path.Child(strconv.Itoa(i)), slices.Index(oldNames, name)
		switch {
		case old < 0:
			changes = append(changes, Change{Path: item, New: hide(after[i], isSecret)})
		case old < last:
			return nil, false
		default:
			changes, last = append(changes, compare(item, before[old], after[i], isSecret)...), old
		}
	}
	return changes, true
}

func distinctNames(items []any) (names []string) {
	for _, item := range items {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		if name == "" || slices.Contains(names, name) {
			return nil
		}
		names = append(names, name)
	}
	return names
}

func isPermutation(a, b []any) bool {
	if len(a) != len(b) {
		return false
	}
	rest := slices.Clone(b)
	for _, item := range a {
		i := slices.IndexFunc(rest, func(other any) bool { return reflect.DeepEqual(item, other) })
		if i < 0 {
			return false
		}
		rest = slices.Delete(rest, i, i+1)
	}
	return true
}

// names shortens each item that has a name to that name.
func names(items []any, isSecret bool) []any {
	shown := hideItems(items, isSecret)
	for i, item := range shown {
		if fields, _ := item.(map[string]any); fields["name"] != nil {
			shown[i] = fields["name"]
		}
	}
	return shown
}
