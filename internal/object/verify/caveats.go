package verify

import (
	"strconv"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// caveats names the fields for which the result holds only from some release of Cluster API.
func caveats(m *rules.Migration, old capi.Object) (problems []Problem) {
	for _, caveat := range m.Caveats {
		for _, path := range present(old, caveat.Field) {
			finding := catalog.DependsOnRelease.Findingf(caveat.Message, path.Last())
			finding.Fix, finding.Rolls = caveat.Fix, caveat.Rolls
			problems = append(problems, Problem{Finding: finding, Path: m.Map(path).Path})
		}
	}
	return problems
}

// present returns where an object has a value at a path, which may hold [fieldpath.Item].
func present(o capi.Object, path fieldpath.Path) (found []fieldpath.Path) {
	var walk func(at, rest fieldpath.Path, value any)
	walk = func(at, rest fieldpath.Path, value any) {
		switch {
		case isZero(value):
		case len(rest) == 0:
			found = append(found, at)
		case rest[0] == fieldpath.Item:
			items, _ := value.([]any)
			for i, item := range items {
				walk(at.Child(strconv.Itoa(i)), rest[1:], item)
			}
		default:
			fields, _ := value.(map[string]any)
			walk(at.Child(rest[0]), rest[1:], fields[rest[0]])
		}
	}
	walk(nil, path, map[string]any(o))
	return found
}
