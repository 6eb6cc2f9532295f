package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/health"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/repair"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/storage"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// Result is the outcome of an audit. Its JSON form is the report's summary.
type Result struct {
	// Source is the server's address or the dump's name.
	Source string `json:"source"`
	// Time is when the audit began, or a dump's newest timestamp.
	Time     time.Time `json:"time,omitzero"`
	Stage    Stage     `json:"stage"`
	NextStep string    `json:"nextStep"`
	// Release is the installed release of Cluster API, or "" if it is not known.
	Release string `json:"release,omitempty"`
	// Cautions are sentences to read before the next step.
	Cautions []string         `json:"cautions,omitempty"`
	Verdict  Verdict          `json:"verdict"`
	Objects  int              `json:"objects"`
	CRDs     []CRD            `json:"crds"`
	Writers  []storage.Writer `json:"oldWriters"`
	Clusters []ClusterHealth  `json:"clusters"`

	// Findings are in the order in which to fix them.
	Findings []report.Finding `json:"-"`
	Trees    []*health.Tree   `json:"-"`

	script   repair.Script
	clusters map[fleet.Key][]types.NamespacedName
}

// CRD is one kind's progress. Objects and StoredOld are nil where they cannot be known.
type CRD struct {
	Name          string         `json:"name"`
	Kind          string         `json:"kind"`
	Provider      string         `json:"provider,omitempty"`
	Served        []string       `json:"served"`
	Storage       string         `json:"storage,omitempty"`
	Stored        []string       `json:"stored,omitempty"`
	Migrator      fleet.Migrator `json:"migrator,omitempty"`
	GateOff       bool           `json:"gateOff,omitempty"`
	Migration     MigrationState `json:"migration"`
	Objects       *int           `json:"objects,omitempty"`
	StoredOld     *int           `json:"storedOld,omitempty"`
	DryRunsPassed int            `json:"dryRunsPassed"`
	DryRunsFailed int            `json:"dryRunsFailed"`
}

// MigrationState is a CRD's progress in one word.
type MigrationState string

// The states of a CRD's migration.
const (
	// NotStarted is one of Cluster API's kinds that is not stored at its new version yet.
	NotStarted       MigrationState = "not-started"
	Pending          MigrationState = "pending"
	Done             MigrationState = "done"
	MigrationUnknown MigrationState = "unknown"
)

// ClusterHealth is the state of one Cluster and all that belongs to it.
type ClusterHealth struct {
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	State     health.State   `json:"state"`
	Replicas  fleet.Replicas `json:"replicas,omitzero"`
}

// result runs the checks on the whole fleet, and comes to the verdict.
func (a *collector) result(source string) *Result {
	a.fleet.Sort()
	a.fleet.FindGatesOff()
	if scope := a.scope(); scope != "" {
		a.skipped("everything outside " + scope + " was left out")
	}
	stage := stageOf(&a.fleet)
	oldUses := storage.OldUses{Fleet: &a.fleet, Upgraded: stage != BeforeUpgrade, Partial: a.scope() != "", Helm: a.helm}
	r := &Result{
		Source: source, Time: a.fleet.Now.UTC().Truncate(time.Second), Objects: len(a.fleet.Objects),
		Stage: stage, NextStep: nextStep(stage, a.fleet.Release), Cautions: cautions(stage, &a.fleet),
		Writers: oldUses.Writers(), Trees: health.Assess(&a.fleet, a.Grace),
		CRDs: []CRD{}, Clusters: []ClusterHealth{}, clusters: clustersByObject(&a.fleet),
	}
	r.Findings = slices.Concat(a.findings, oldUses.Check(),
		storage.CheckContracts(&a.fleet, contractStatus[stage]), storage.CheckContractGaps(a.fleet.Kinds))
	if a.fleet.Release != nil {
		r.Release = "v" + a.fleet.Release.String()
	}
	if stage == BeforeUpgrade {
		r.Findings = append(r.Findings, a.classes.Check(&a.fleet)...)
	}
	for _, g := range a.unchecked {
		r.Findings = append(r.Findings, g.finding())
	}
	for _, k := range a.fleet.Kinds {
		r.CRDs = append(r.CRDs, progressOf(k, a.objects[k.GroupKind], a.counts[k]))
		r.Findings = append(r.Findings, storage.CheckCRD(k, stage != BeforeUpgrade)...)
	}
	for _, tree := range r.Trees {
		if cluster := tree.Cluster(); cluster != nil {
			row := ClusterHealth{tree.Namespace, tree.Name, tree.State, cluster.Object.Replicas}
			r.Clusters = append(r.Clusters, row)
		}
		for node := range tree.All() {
			for _, note := range node.Notes {
				note.Blocks = stage.Blocks(note.Finding)
				r.Findings = append(r.Findings, note.Finding)
			}
		}
	}
	for i, f := range r.Findings {
		r.Findings[i].Blocks = stage.Blocks(f)
	}
	sortFindings(r.Findings)
	planner := repair.Planner{Fleet: &a.fleet, Connection: a.Connection, Namespace: a.Namespace, Cluster: a.Cluster}
	r.script = planner.Script(r.Findings)
	r.Verdict = verdictOf(r.Findings)
	return r
}

func progressOf(k *fleet.Kind, objects int, t *kindCounts) CRD {
	crd := CRD{
		Name: k.Name(), Kind: k.Kind, Provider: k.Provider,
		Served: k.Served, Storage: k.Storage, Stored: k.Stored, Migrator: k.Migrator, GateOff: k.GateOff,
		Migration: Done, StoredOld: t.storedOld, DryRunsPassed: t.passed, DryRunsFailed: t.failed,
	}
	if t.listed || objects > 0 {
		crd.Objects = &objects
	}
	if k.Stored != nil && len(k.StoredOld()) == 0 {
		crd.StoredOld = new(0)
	}
	switch {
	case k.Stored == nil:
		crd.Migration, crd.Storage = MigrationUnknown, ""
	case k.Target != "" && k.Storage != k.Target:
		crd.Migration, crd.StoredOld = NotStarted, crd.Objects
	case len(k.StoredOld()) > 0 || k.Migrator == fleet.MigratorBehind && !k.GateOff:
		crd.Migration = Pending
	}
	return crd
}

// Report is the result in the form that every output format takes.
func (r *Result) Report() output.Report { return output.Report{Findings: r.Findings, Summary: r} }

// Answer says in a sentence whether the next step can be taken.
func (r *Result) Answer() string {
	blocking := 0
	for _, f := range r.Findings {
		if f.Blocks {
			blocking++
		}
	}
	switch r.Verdict {
	case Safe:
		return "Safe to " + r.NextStep + "."
	case NotSafe:
		return fmt.Sprintf("Not safe to %s: %s in the way.", r.NextStep, output.Plural(blocking, "finding"))
	}
	return "Not known to be safe to " + r.NextStep + ": nothing in the way, but not all was checked."
}

// Counts counts what was audited.
func (r *Result) Counts() string {
	counts := map[health.State]int{}
	for _, cluster := range r.Clusters {
		counts[cluster.State]++
	}
	var states []string
	for state := health.Fault; state >= health.Healthy; state-- {
		if counts[state] > 0 {
			states = append(states, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	text := output.Plural(r.Objects, "object") + ", " + output.Plural(len(r.Clusters), "Cluster")
	if len(states) > 0 {
		text += " (" + strings.Join(states, ", ") + ")"
	}
	errors, warnings := output.Count(r.Findings, report.Error), output.Count(r.Findings, report.Warning)
	return fmt.Sprintf("%s; %s, %s.", text, output.Plural(errors, "error"), output.Plural(warnings, "warning"))
}

// Lines is the verdict, the stage and the counts, with what was not checked.
func (r *Result) Lines() []string {
	lines := []string{r.Answer(), "Stage: " + r.Stage.Title() + "; " + r.Stage.Meaning() + ".", r.Counts()}
	for _, f := range r.NotChecked() {
		lines = append(lines, "Not checked: "+f.Message+".")
	}
	return append(lines, r.Cautions...)
}

// NotChecked returns the findings that say what the audit left out.
func (r *Result) NotChecked() []report.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool {
		return f.Rule != catalog.NotChecked.Name
	})
}

// Task is the findings that have one cause and the same fix.
type Task []report.Finding

// Tasks returns the errors and warnings as things to do, the most urgent first.
func (r *Result) Tasks() []Task {
	var tasks []Task
	index := map[[3]string]int{}
	for _, f := range r.Findings {
		if f.Severity == report.Info || f.Rule == catalog.NotChecked.Name {
			continue
		}
		key := [3]string{f.Rule, string(f.Severity), f.Fix}
		if f.Rule == catalog.MigratorBehind.Name {
			// It is the second half of the same migration.
			key = [3]string{catalog.StoredVersion.Name, string(catalog.StoredVersion.Severity), f.Fix}
		}
		if _, seen := index[key]; !seen {
			index[key] = len(tasks)
			tasks = append(tasks, nil)
		}
		tasks[index[key]] = append(tasks[index[key]], f)
	}
	return tasks
}
