package kustomize

import (
	"maps"
	"reflect"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// argumentPaths returns where an object of either version can have arguments. They keep their paths.
func argumentPaths(o capi.Object) []fieldpath.Path {
	return providers.Builtin().ForKind(o.Group(), o.Kind()).ArgumentPaths()
}

func isAmong(path fieldpath.Path, paths []fieldpath.Path) bool {
	return slices.ContainsFunc(paths, func(other fieldpath.Path) bool { return slices.Equal(path, other) })
}

func indexOf(list []any, name string) int {
	return slices.IndexFunc(list, func(item any) bool { return changes.ItemName(item) == name })
}

// unsorted returns the first argument list that is out of order, or nil.
func unsorted(o capi.Object) fieldpath.Path {
	for _, path := range argumentPaths(o) {
		if !slices.IsSortedFunc(o.List(path), changes.ByName) {
			return path
		}
	}
	return nil
}

func withSortedArguments(o capi.Object) capi.Object {
	if unsorted(o) == nil {
		return o
	}
	o = o.Clone()
	for _, path := range argumentPaths(o) {
		slices.SortStableFunc(o.List(path), changes.ByName)
	}
	return o
}

// withList returns an object with another list at a path, and without parents that are left empty.
func withList(o capi.Object, path fieldpath.Path, list []any) capi.Object {
	o = maps.Clone(o)
	if o == nil {
		o = capi.Object{}
	}
	var value any = list
	size := len(list)
	if len(path) > 1 {
		fields := withList(o.Child(path[0]), path[1:], list)
		value, size = map[string]any(fields), len(fields)
	}
	if o[path[0]] = value; size == 0 {
		delete(o, path[0])
	}
	return o
}

// drifted returns next, which follows from ideal, with the arguments that would follow from actual.
func drifted(next, ideal, actual capi.Object) capi.Object {
	for _, path := range argumentPaths(next) {
		from, to, list := ideal.List(path), next.List(path), slices.Clone(actual.List(path))
		if len(to) == 0 && len(from) > 0 || reflect.DeepEqual(from, list) {
			continue
		}
		isSorted := slices.IsSortedFunc(list, changes.ByName)
		list = slices.DeleteFunc(list, func(item any) bool {
			return indexOf(from, changes.ItemName(item)) >= 0 && indexOf(to, changes.ItemName(item)) < 0
		})
		for _, item := range to {
			switch i := indexOf(list, changes.ItemName(item)); {
			case slices.ContainsFunc(from, func(other any) bool { return reflect.DeepEqual(item, other) }):
			case i >= 0:
				list[i] = item
			default:
				list = append(list, item)
			}
		}
		if isSorted {
			slices.SortStableFunc(list, changes.ByName)
		}
		next = withList(next, path, list)
	}
	return next
}
