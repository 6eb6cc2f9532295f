package verify

import (
	"strconv"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// releaseWarnings names the fields for which the proof holds only from some release of Cluster API.
func releaseWarnings(t *capi.Type, table *rules.Table, old capi.Object) (problems []Problem) {
	for _, path := range present(old, t.BackportedFields()) {
		finding := catalog.DependsOnRelease.Findingf("releases before %s drop %s from a v1beta1 object, so there it takes effect once converted",
			capi.FirstWithBackports, path)
		finding.Fix = "Nothing, if you have applied this field to Cluster API " + capi.FirstWithBackports +
			" or later. Otherwise take it out, or plan for the change."
		finding.Rolls = t.IsProviderKind()
		problems = append(problems, Problem{Finding: finding, Path: table.Map(path).Path})
	}
	for _, path := range present(old, t.RollingTimeouts()) {
		finding := catalog.DependsOnRelease.Findingf("releases from %s.0 and before %s roll a control plane that has %s",
			capi.FirstWithV1Beta2, capi.FirstIgnoringTimeouts, path.Last())
		finding.Fix = "Run Cluster API " + capi.FirstIgnoringTimeouts + " or later before you apply this."
		finding.Rolls = true
		problems = append(problems, Problem{Finding: finding, Path: table.Map(path).Path})
	}
	return problems
}

// present returns where an object has a value at one of some paths, which may hold [rules.Item].
func present(o capi.Object, paths []string) (found []rules.Path) {
	var walk func(at, rest rules.Path, value any)
	walk = func(at, rest rules.Path, value any) {
		switch {
		case isZero(value):
		case len(rest) == 0:
			found = append(found, at)
		case rest[0] == rules.Item:
			items, _ := value.([]any)
			for i, item := range items {
				walk(at.Child(strconv.Itoa(i)), rest[1:], item)
			}
		default:
			fields, _ := value.(map[string]any)
			walk(at.Child(rest[0]), rest[1:], fields[rest[0]])
		}
	}
	for _, path := range paths {
		walk(nil, rules.ParsePath(path), map[string]any(o))
	}
	return found
}
