package verify

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// refusedByRelease reports what the user's own CRD refuses in a result that the program's schema accepts.
// The result has been pruned by the latter.
func refusedByRelease(m *rules.Migration, converted capi.Object, known []Problem, madeUp func(any) bool) []Problem {
	if m.Installed == nil {
		return nil
	}
	var problems []Problem
	add := func(field, complaint, fix string) {
		path := fieldpath.Parse(field)
		if slices.ContainsFunc(known, func(p Problem) bool { return path.HasPrefix(p.Path) }) {
			return
		}
		finding := catalog.InvalidResult.Findingf("your release's %s %s", m.To, complaint)
		finding.Fix = fix + ", or upgrade Cluster API and give its new CRDs. Then convert again."
		problems = append(problems, Problem{Finding: finding, Path: path})
	}
	admission := m.Installed.Admit(converted)
	for _, field := range admission.Unknown {
		add(field, "has no field "+field, "Take the field out")
	}
	for _, violation := range admission.Invalid {
		if !isMadeUp(violation, converted, madeUp) {
			add(violation.Field, "would refuse "+Complaint(violation), "Correct the value")
		}
	}
	return problems
}
