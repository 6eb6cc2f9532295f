package audit

import (
	"cmp"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// Stage is how far a management cluster is on its way to v1beta2. The names and texts are about
// exactly that move, and the releases of Cluster API that make it.
type Stage string

// The stages, in order.
const (
	BeforeUpgrade Stage = "before-upgrade"
	Upgraded      Stage = "upgraded"
	Migrated      Stage = "migrated"
	NotServed     Stage = "v1beta1-not-served"
	Removed       Stage = "v1beta1-removed"
)

// Stages lists the stages in order.
var Stages = []Stage{BeforeUpgrade, Upgraded, Migrated, NotServed, Removed}

const (
	startServing = "upgrade to Cluster API " + capi.FirstWithV1Beta2 + " or later"
	stopServing  = "upgrade to " + capi.FirstWithoutV1Beta1 + " (v1beta1 not served)"
)

var stageTexts = map[Stage]struct{ title, meaning, next string }{
	BeforeUpgrade: {"before the upgrade", "v1beta2 is not served yet", startServing},
	Upgraded: {"upgraded", "v1beta2 is served, and the storage migration is not known to have finished",
		stopServing},
	Migrated: {"migrated", "Cluster API's objects are stored as v1beta2, and v1beta1 is still served",
		stopServing},
	NotServed: {"v1beta1 not served", "it is still in the CRDs", "upgrade to a release whose CRDs lack v1beta1"},
	Removed:   {"v1beta1 removed", "the CRDs no longer have it", "carry on with v1beta2 alone"},
}

// Title names the stage in a sentence.
func (s Stage) Title() string { return stageTexts[s].title }

// Meaning says what holds at the stage.
func (s Stage) Meaning() string { return stageTexts[s].meaning }

// stageOf is the stage of the least advanced of Cluster API's own kinds, once any has its new version.
func stageOf(f *fleet.Fleet) Stage {
	upgraded := slices.ContainsFunc(f.Objects, func(o *fleet.Object) bool {
		target := f.Target(o.GroupKind)
		return target != "" && (o.Converted || fleet.VersionOf(o.APIVersion) == target)
	})
	var hasCRDs, storesOld, servesOld, listsOld bool
	for _, k := range f.Kinds {
		if k.Target == "" {
			continue
		}
		onlyNew := []string{k.Target}
		hasCRDs = true
		upgraded = upgraded || k.Serves(k.Target)
		storesOld = storesOld || !slices.Equal(k.Stored, onlyNew)
		servesOld = servesOld || !slices.Equal(k.Served, onlyNew)
		listsOld = listsOld || !slices.Equal(k.Versions, onlyNew)
	}
	switch {
	case !upgraded:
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

// urgency orders the rules: what blocks everything else, what blocks the migration, unhealthy
// objects, then uses of old versions.
var urgency = []*catalog.Rule{
	catalog.Unconvertible, catalog.DryRunFailed, catalog.NotChecked, catalog.StoredVersion, catalog.InvalidStored,
	catalog.ConditionUnknown, catalog.ConditionMissing, catalog.ConditionMalformed,
	catalog.MigratorBehind, catalog.OldProviderContract, catalog.OldWriter,
	catalog.OldClassReference, catalog.OldOwnerReference, catalog.OldManagedFields,
	catalog.DryRunChanged, catalog.ValueDropped, catalog.ArgumentOwnership,
	catalog.FailureIgnored, catalog.ConditionStale, catalog.Paused,
	catalog.ContractMandatory, catalog.ContractOptional, catalog.ContractAdvice,
}

var needV1Beta1 = []*catalog.Rule{
	catalog.MigratorBehind, catalog.OldProviderContract, catalog.OldWriter,
	catalog.OldClassReference, catalog.OldOwnerReference,
}

// blockingWarnings break nothing yet, but will with the step that follows the stage.
var blockingWarnings = map[Stage][]*catalog.Rule{
	Upgraded:  needV1Beta1,
	Migrated:  needV1Beta1,
	NotServed: {catalog.MigratorBehind, catalog.OldManagedFields},
}

// Blocks reports whether a finding stands in the way of the step that follows the stage.
func (s Stage) Blocks(f report.Finding) bool {
	isBlockingWarning := f.Severity == report.Warning && slices.Contains(blockingWarnings[s], catalog.Lookup(f.Rule))
	return f.Severity == report.Error || isBlockingWarning
}

func verdictOf(stage Stage, findings []report.Finding) Verdict {
	verdict := Safe
	for _, f := range findings {
		if f.Rule == catalog.NotChecked.Name {
			verdict = Unchecked
		} else if stage.Blocks(f) {
			return NotSafe
		}
	}
	return verdict
}

// sortFindings puts first what is to be fixed first.
func sortFindings(stage Stage, findings []report.Finding) {
	weight := func(f report.Finding) int {
		switch {
		case f.Severity == report.Error:
			return 0
		case stage.Blocks(f):
			return 1
		case f.Severity == report.Warning:
			return 2
		}
		return 3
	}
	rank := func(f report.Finding) int { return slices.Index(urgency, catalog.Lookup(f.Rule)) }
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(weight(a)-weight(b), rank(a)-rank(b), cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Object.Namespace, b.Object.Namespace), cmp.Compare(a.Object.Kind, b.Object.Kind),
			cmp.Compare(a.Object.Name, b.Object.Name))
	})
}
