package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// quoteArguments reads an argument of 4 or true as its author meant it.
func quoteArguments(m *rules.Migration, old capi.Object) {
	for _, path := range argumentPaths(m) {
		arguments := old.Child(path...)
		for name, value := range arguments {
			switch value.(type) {
			case bool, int64, float64:
				arguments[name] = fmt.Sprint(value)
			}
		}
	}
}

// sortArguments reports each list that is not in the webhook's order, and puts it into that order.
func sortArguments(m *rules.Migration, converted capi.Object, rule *catalog.Rule) (problems []Problem) {
	for _, path := range argumentPaths(m) {
		items := converted.List(path)
		if slices.IsSortedFunc(items, changes.ByName) {
			continue
		}
		names := make([]string, len(items))
		for i, item := range items {
			names[i] = changes.ItemName(item)
		}
		finding := rule.Findingf("%s is no longer sorted (%s)", path, strings.Join(names, ", "))
		problems = append(problems, Problem{Finding: finding, Path: path})
		slices.SortStableFunc(items, changes.ByName)
	}
	return problems
}

// argumentPathsBySchema caches [argumentPaths] by the old schema.
var argumentPathsBySchema sync.Map

// argumentPaths finds the maps of strings that become lists. It asks the schemas, and not the rules.
func argumentPaths(m *rules.Migration) (paths []fieldpath.Path) {
	if known, ok := argumentPathsBySchema.Load(m.OldSchema); ok {
		return known.([]fieldpath.Path)
	}
	var walk func(path fieldpath.Path, old, current *crd.Shape)
	walk = func(path fieldpath.Path, old, current *crd.Shape) {
		if current == nil {
			return
		}
		if old.Form == crd.Map && old.Elem.Form == crd.String && current.Form == crd.List {
			paths = append(paths, path)
		}
		for _, name := range slices.Sorted(maps.Keys(old.Fields)) {
			walk(path.Child(name), old.Fields[name], current.Fields[name])
		}
	}
	walk(nil, m.OldShape(), m.NewShape())
	argumentPathsBySchema.Store(m.OldSchema, paths)
	return paths
}
