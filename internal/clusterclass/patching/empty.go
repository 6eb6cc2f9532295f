package patching

import (
	"maps"
	"slices"
	"strconv"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// nullProblems finds the fields for which a template wrote nothing. The topology controller uses
// server-side apply, which refuses a null where any other write would drop it.
func (c *comparison) nullProblems(old, got capi.Object) []Problem {
	before := nulls(rules.Path{"spec"}, old.Child("spec"))
	var problems []Problem
	for _, path := range nulls(rules.Path{"spec"}, got.Child("spec")) {
		problem := Problem{Path: path, Finding: catalog.InvalidResult.Findingf("%s would be null, which server-side apply refuses", path)}
		if slices.ContainsFunc(before, func(was rules.Path) bool { return slices.Equal(c.table.Map(was).Path, path) }) {
			problem.Finding = catalog.InvalidOriginal.Findingf("%s is null, which server-side apply refuses at either version", path)
			problem.Fix = leaveOut + "."
		}
		problems = append(problems, problem)
	}
	return problems
}

// hollowProblems finds the structs that hold only empty collections. The schema accepts one, but a
// client that reads and writes it makes it the empty struct that the schema refuses.
func hollowProblems(path rules.Path, value any, shape *capi.Shape) []Problem {
	var problems []Problem
	items, _ := value.([]any)
	for i, item := range items {
		problems = append(problems, hollowProblems(path.Child(strconv.Itoa(i)), item, shape.Field(rules.Item))...)
	}
	fields, _ := value.(map[string]any)
	isHollow := len(fields) > 0 && shape != nil && shape.Form == capi.Struct && shape.OmitsEmpty
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		field := shape.Field(key)
		isHollow = isHollow && field != nil && field.OmitsEmpty && isEmpty(fields[key])
		problems = append(problems, hollowProblems(path.Child(key), fields[key], field)...)
	}
	if isHollow {
		return []Problem{{Path: path, Finding: catalog.InvalidResult.Findingf("%s would hold nothing but empty fields", path)}}
	}
	return problems
}

func nulls(path rules.Path, value any) []rules.Path {
	var found []rules.Path
	switch value := value.(type) {
	case nil:
		return []rules.Path{path}
	case capi.Object:
		return nulls(path, map[string]any(value))
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, nulls(path.Child(key), value[key])...)
		}
	case []any:
		for i, item := range value {
			found = append(found, nulls(path.Child(strconv.Itoa(i)), item)...)
		}
	}
	return found
}
