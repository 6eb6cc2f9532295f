package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
)

// quoteArguments reads an argument of 4 or true as its author meant it.
func quoteArguments(t *capi.Type, old capi.Object) {
	for _, path := range t.ArgumentPaths() {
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
func sortArguments(t *capi.Type, converted capi.Object, rule *catalog.Rule) (problems []Problem) {
	byName := func(a, b any) int { return strings.Compare(argumentName(a), argumentName(b)) }
	for _, path := range t.ArgumentPaths() {
		items := converted.List(path)
		if slices.IsSortedFunc(items, byName) {
			continue
		}
		names := make([]string, len(items))
		for i, item := range items {
			names[i] = argumentName(item)
		}
		finding := rule.Findingf("%s is no longer sorted (%s)", strings.Join(path, "."), strings.Join(names, ", "))
		problems = append(problems, Problem{Finding: finding, Path: path})
		slices.SortStableFunc(items, byName)
	}
	return problems
}

func argumentName(item any) string {
	fields, _ := item.(map[string]any)
	return capi.Object(fields).Text("name")
}
