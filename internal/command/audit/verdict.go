package audit

import (
	"cmp"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// Stage is how far a management cluster is on its way to v1beta2.
type Stage = catalog.Stage

// The stages, in order.
const (
	BeforeUpgrade = catalog.BeforeUpgrade
	Upgraded      = catalog.Upgraded
	Migrated      = catalog.Migrated
	NotServed     = catalog.NotServed
	Removed       = catalog.Removed
)

// Stages lists the stages in order.
var Stages = catalog.Stages

// stageOf is the stage of the least advanced of Cluster API's own kinds, once any has its new version.
func stageOf(f *fleet.Fleet) Stage {
	hasNewObject := slices.ContainsFunc(f.Objects, func(o *fleet.Object) bool {
		target := f.Target(o.GroupKind)
		return target != "" && (o.Converted || fleet.VersionOf(o.APIVersion) == target)
	})
	var hasCRDs, servesNew, storesOld, servesOld, listsOld bool
	for _, k := range f.Kinds {
		if k.Target == "" {
			continue
		}
		onlyNew := []string{k.Target}
		hasCRDs = true
		servesNew = servesNew || k.Serves(k.Target)
		storesOld = storesOld || !slices.Equal(k.Stored, onlyNew)
		servesOld = servesOld || !slices.Equal(k.Served, onlyNew)
		listsOld = listsOld || !slices.Equal(k.Versions, onlyNew)
	}
	switch {
	// Objects count only without CRDs, since one may have been copied from another cluster with its annotations.
	case !servesNew && (hasCRDs || !hasNewObject):
		return BeforeUpgrade
	case !hasCRDs || servesOld && storesOld:
		return Upgraded
	case servesOld:
		return Migrated
	case listsOld:
		return NotServed
	}
	return Removed
}

// contractStatus is the status of the v1beta1 provider contract, which ends with Cluster API's own v1beta1.
var contractStatus = map[Stage]fleet.VersionStatus{
	Upgraded: fleet.Deprecated, Migrated: fleet.Deprecated, NotServed: fleet.Unserved, Removed: fleet.Removed,
}

// Verdict says whether the next step can be taken.
type Verdict string

// An audit that left anything out is never Safe.
const (
	Safe      Verdict = "safe"
	NotSafe   Verdict = "not-safe"
	Unchecked Verdict = "unknown"
)

func verdictOf(findings []report.Finding) Verdict {
	verdict := Safe
	for _, f := range findings {
		if f.Rule == catalog.NotChecked.Name {
			verdict = Unchecked
		} else if f.Blocks {
			return NotSafe
		}
	}
	return verdict
}

// sortFindings puts first what is to be fixed first.
func sortFindings(findings []report.Finding) {
	weight := func(f report.Finding) int {
		switch {
		case f.Severity == report.Error:
			return 0
		case f.Blocks:
			return 1
		case f.Severity == report.Warning:
			return 2
		}
		return 3
	}
	rank := func(f report.Finding) int { return catalog.DecisionIndex(f.Rule) }
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(weight(a)-weight(b), rank(a)-rank(b), cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Object.Namespace, b.Object.Namespace), cmp.Compare(a.Object.Kind, b.Object.Kind),
			cmp.Compare(a.Object.Name, b.Object.Name))
	})
}
