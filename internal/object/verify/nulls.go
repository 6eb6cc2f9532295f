package verify

import (
	"maps"
	"slices"
	"strconv"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// nulls reports the fields of a spec that are null, which server-side apply refuses.
func nulls(m *rules.Migration, old, converted capi.Object) (problems []Problem) {
	if converted["spec"] == nil {
		return nil
	}
	inherited := map[string]bool{}
	for _, path := range nullPaths(fieldpath.Path{"spec"}, old["spec"]) {
		inherited[pathKey(m.Map(path).Path)] = true
	}
	for _, path := range nullPaths(fieldpath.Path{"spec"}, converted["spec"]) {
		finding := catalog.InvalidResult.Findingf("%s would be null, which server-side apply refuses", path)
		if inherited[pathKey(path)] {
			finding = catalog.InvalidOriginal.Findingf("%s is null, which server-side apply refuses at either version",
				path)
		}
		finding.Fix = "Leave the field out where it has no value."
		problems = append(problems, Problem{Finding: finding, Path: path})
	}
	return problems
}

func nullPaths(path fieldpath.Path, value any) (found []fieldpath.Path) {
	switch value := value.(type) {
	case nil:
		return []fieldpath.Path{path}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, nullPaths(path.Child(key), value[key])...)
		}
	case []any:
		for i, item := range value {
			found = append(found, nullPaths(path.Child(strconv.Itoa(i)), item)...)
		}
	}
	return found
}
