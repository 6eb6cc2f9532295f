package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// argumentPaths returns where an object of either version can have arguments. They keep their paths.
func argumentPaths(o capi.Object) []rules.Path {
	var paths []rules.Path
	if table := rules.ForKind(o.Group(), o.Kind()); table != nil {
		for _, rule := range table.Rules {
			if rule.Change == rules.Arguments {
				paths = append(paths, rule.To)
			}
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

// orderedLike gives an object's arguments the order of those lists of another that are not sorted.
// New ones come last.
func orderedLike(o, model capi.Object) capi.Object {
	if o == nil || unsorted(model) == nil {
		return o
	}
	o = o.Clone()
	for _, path := range argumentPaths(o) {
		if order := listAt(model, path); !slices.IsSortedFunc(order, byName) {
			rank := func(item any) uint { return uint(indexOf(order, argumentName(item))) }
			slices.SortStableFunc(listAt(o, path), func(a, b any) int { return cmp.Compare(rank(a), rank(b)) })
		}
	}
	return o
}

func namesAt(o capi.Object, path rules.Path) string {
	var names []string
	for _, item := range listAt(o, path) {
		names = append(names, placeholder.Restore(argumentName(item)))
	}
	return strings.Join(names, ", ")
}
