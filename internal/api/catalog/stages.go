package catalog

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/report"
)

// Stage is how far a management cluster is on its way to v1beta2.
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

var stageTexts = map[Stage]struct{ title, meaning string }{
	BeforeUpgrade: {"before the upgrade", "v1beta2 is not served yet"},
	Upgraded:      {"upgraded", "v1beta2 is served, and the storage migration is not known to have finished"},
	Migrated:      {"migrated", "Cluster API's objects are stored as v1beta2, and v1beta1 is still served"},
	NotServed:     {"v1beta1 not served", "it is still in the CRDs"},
	Removed:       {"v1beta1 removed", "the CRDs no longer have it"},
}

// Title names the stage in a sentence.
func (s Stage) Title() string { return stageTexts[s].title }

// Meaning says what holds at the stage.
func (s Stage) Meaning() string { return stageTexts[s].meaning }

// Blocking says which of a rule's findings block the step that follows a stage. Info never does.
type Blocking string

// The values are the words that `explain` shows.
const (
	never   Blocking = "no"
	ifError Blocking = "if error"
	always  Blocking = "yes"
	// unknown blocks nothing, but keeps the verdict from being safe.
	unknown Blocking = "unknown"
)

// Decision is one row of [Decisions].
type Decision struct {
	Rule *Rule
	// At has an entry for each of [Stages].
	At []Blocking
}

func decide(rule *Rule, beforeUpgrade, upgraded, migrated, notServed, removed Blocking) Decision {
	return Decision{rule, []Blocking{beforeUpgrade, upgraded, migrated, notServed, removed}}
}

// Decisions says for each rule of the audit, at each stage, whether it blocks the next step. The
// rules are in the order in which to fix them.
var Decisions = []Decision{
	// What stops the migration.
	decide(Unconvertible, always, always, always, always, always),
	decide(DryRunFailed, always, always, always, always, always),
	decide(NotChecked, unknown, unknown, unknown, unknown, unknown),
	decide(StoredVersion, always, always, always, always, always),
	decide(InvalidStored, always, always, always, always, always),
	decide(ClassWillFail, always, never, never, never, never),
	decide(ValueDropped, always, always, never, never, never),
	decide(ContractMandatory, always, always, always, always, always),

	// Unhealthy objects.
	decide(TopologyFailing, always, always, always, always, always),
	decide(ConditionUnknown, ifError, ifError, ifError, ifError, ifError),
	decide(ConditionMissing, ifError, ifError, ifError, ifError, ifError),
	decide(ConditionMalformed, always, always, always, always, always),

	// What needs v1beta1.
	decide(MigratorBehind, never, always, always, always, never),
	decide(OldProviderContract, ifError, always, always, always, always),
	decide(OldHelmRelease, ifError, always, always, always, always),
	decide(OldWriter, ifError, always, always, always, always),
	decide(OldClassReference, ifError, always, always, always, always),
	decide(OldOwnerReference, ifError, always, always, always, always),
	decide(OldManagedFields, ifError, ifError, ifError, always, ifError),

	// What deserves a look.
	decide(OldProviderReference, never, never, never, never, never),
	decide(JoinWithoutControlPlane, never, never, never, never, never),
	decide(ProvisioningStalled, never, never, never, never, never),
	decide(DryRunChanged, never, never, never, never, never),
	decide(ArgumentOwnership, never, never, never, never, never),
	decide(FailureIgnored, never, never, never, never, never),
	decide(ConditionStale, never, never, never, never, never),
	decide(Paused, never, never, never, never, never),
	decide(ContractOptional, never, never, never, never, never),
	decide(ContractAdvice, never, never, never, never, never),
}

// DecisionIndex returns the index of a rule in [Decisions], or -1 if the audit does not have it.
func DecisionIndex(rule string) int {
	return slices.IndexFunc(Decisions, func(d Decision) bool { return d.Rule.Name == rule })
}

// Blocks reports whether a finding is in the way of the step that follows the stage.
func (s Stage) Blocks(f report.Finding) bool {
	blocking := always // a rule that lacks a decision must not let a cluster pass as safe
	if i := DecisionIndex(f.Rule); i >= 0 {
		blocking = Decisions[i].At[slices.Index(Stages, s)]
	}
	return blocking == always && f.Severity != report.Info || blocking == ifError && f.Severity == report.Error
}
