package kustomize

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// argumentPaths returns where an object of either version can have arguments. They keep their paths.
func argumentPaths(o capi.Object) []rules.Path {
	return argumentPathsOf(rules.ForKind(o.Group(), o.Kind()))
}

func argumentPathsOf(table *rules.Table) (paths []rules.Path) {
	if table == nil {
		return nil
	}
	for _, rule := range table.Rules {
		if rule.Change == rules.Arguments {
			paths = append(paths, rule.To)
		}
	}
	return paths
}

func isAmong(path rules.Path, paths []rules.Path) bool {
	return slices.ContainsFunc(paths, func(other rules.Path) bool { return slices.Equal(path, other) })
}

func listAt(o capi.Object, path rules.Path) []any {
	value, _ := lookup(o, path)
	list, _ := value.([]any)
	return list
}

func argumentName(item any) string {
	fields, _ := item.(map[string]any)
	return capi.Object(fields).Text(rewrite.NameKey)
}

func indexOf(list []any, name string) int {
	return slices.IndexFunc(list, func(item any) bool { return argumentName(item) == name })
}

func byName(a, b any) int { return strings.Compare(argumentName(a), argumentName(b)) }

// unsorted returns the first argument list that is out of order, or nil.
func unsorted(o capi.Object) rules.Path {
	for _, path := range argumentPaths(o) {
		if !slices.IsSortedFunc(listAt(o, path), byName) {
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
		slices.SortStableFunc(listAt(o, path), byName)
	}
	return o
}

// withList returns an object with another list at a path, and without parents that are left empty.
func withList(o capi.Object, path rules.Path, list []any) capi.Object {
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
		from, to, list := listAt(ideal, path), listAt(next, path), slices.Clone(listAt(actual, path))
		if len(to) == 0 && len(from) > 0 || reflect.DeepEqual(from, list) {
			continue
		}
		isSorted := slices.IsSortedFunc(list, byName)
		list = slices.DeleteFunc(list, func(item any) bool {
			return indexOf(from, argumentName(item)) >= 0 && indexOf(to, argumentName(item)) < 0
		})
		for _, item := range to {
			switch i := indexOf(list, argumentName(item)); {
			case slices.ContainsFunc(from, func(other any) bool { return reflect.DeepEqual(item, other) }):
			case i >= 0:
				list[i] = item
			default:
				list = append(list, item)
			}
		}
		if isSorted {
			slices.SortStableFunc(list, byName)
		}
		next = withList(next, path, list)
	}
	return next
}

func namesAt(o capi.Object, path rules.Path) string {
	var names []string
	for _, item := range listAt(o, path) {
		names = append(names, placeholder.Restore(argumentName(item)))
	}
	return strings.Join(names, ", ")
}
