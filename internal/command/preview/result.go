package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/rollout"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// Result is the summary of a preview.
type Result struct {
	Verdict Outcome `json:"verdict"`
	Server  string  `json:"server"`
	Machines
	// Clusters holds those that are affected, worst first.
	Clusters []*Cluster `json:"clusters"`
	// Objects holds every object of the files, and those that topologies would change.
	Objects   []*Object `json:"objects"`
	Unchanged int       `json:"unchanged"`
	// Skipped counts the objects that are neither Cluster API's nor a provider's.
	Skipped int `json:"skipped"`
	// Converted is set if sources were converted in memory.
	Converted bool `json:"converted"`
	// NotApplied names the objects of Flux and Argo CD whose own patches and substitutions are not applied.
	NotApplied []string `json:"notApplied,omitempty"`

	notConverted []report.Finding
}

// Machines counts those that would be replaced.
type Machines struct {
	ControlPlane int `json:"controlPlaneMachines"`
	Workers      int `json:"workerMachines"`
}

// String gives both counts in words.
func (m Machines) String() string {
	return fmt.Sprintf("%d control-plane and %s", m.ControlPlane, output.Plural(m.Workers, "worker Machine"))
}

// Cluster is the outcome for one of Cluster API's Clusters.
type Cluster struct {
	Namespace string  `json:"namespace"`
	Name      string  `json:"name"`
	Outcome   Outcome `json:"outcome"`
	Machines
	// Paused is set if all that rolls waits for the Cluster, or a part of it, to be resumed.
	Paused  bool      `json:"paused,omitempty"`
	Objects []*Object `json:"-"`
}

func (r *Result) summarize(p *prediction) *Result {
	slices.SortStableFunc(r.Objects, func(a, b *Object) int {
		return cmp.Or(b.Outcome.rank()-a.Outcome.rank(), a.key.Compare(b.key))
	})
	r.Verdict = NoChange
	clusters := map[[2]string]*Cluster{}
	for _, o := range r.Objects {
		r.Verdict = worse(r.Verdict, o.Outcome)
		if o.source != nil {
			r.noteIfOld(p, o)
		}
		if o.Outcome == NoChange {
			r.Unchanged++
			continue
		}
		for _, name := range o.Clusters {
			id := [2]string{o.Namespace, name}
			if clusters[id] == nil {
				clusters[id] = &Cluster{Namespace: o.Namespace, Name: name, Outcome: NoChange}
			}
			clusters[id].Objects = append(clusters[id].Objects, o)
		}
	}
	if r.Verdict == New {
		r.Verdict = InPlace
	}
	r.Clusters = slices.AppendSeq([]*Cluster{}, maps.Values(clusters))
	for _, c := range r.Clusters {
		c.summarize()
	}
	r.Machines = count(r.Objects)
	slices.SortFunc(r.Clusters, func(a, b *Cluster) int {
		return cmp.Or(b.Outcome.rank()-a.Outcome.rank(), b.ControlPlane-a.ControlPlane, b.Workers-a.Workers,
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return r
}

func (c *Cluster) summarize() {
	for _, o := range c.Objects {
		c.Outcome = worse(c.Outcome, o.Outcome)
	}
	isNew := slices.ContainsFunc(c.Objects, func(o *Object) bool {
		return o.Outcome == New && o.key.GroupKind == clusterKind.GroupKind()
	})
	if c.Outcome == New && !isNew {
		c.Outcome = InPlace
	}
	c.Machines = count(c.Objects)
	c.Paused = !slices.ContainsFunc(c.Objects, func(o *Object) bool { return o.Outcome == c.Outcome && !o.Paused })
}

// count counts each owner's Machines once, however many objects roll them.
func count(objects []*Object) (m Machines) {
	byOwner := map[server.Key]int{}
	for _, o := range objects {
		byOwner[o.owner] = max(byOwner[o.owner], o.Machines)
	}
	for owner, machines := range byOwner {
		if owner.GroupKind == rollout.ControlPlane.GroupKind() {
			m.ControlPlane += machines
		} else {
			m.Workers += machines
		}
	}
	return m
}

func (r *Result) noteIfOld(p *prediction, o *Object) {
	if m := p.migrations.For(o.APIVersion, o.Kind); m != nil {
		finding := o.finding(catalog.PreviewNotConverted, "it is not converted, so it is previewed at "+m.From)
		finding.Fix = "`capi-migrate convert --dry-run` says why."
		r.notConverted = append(r.notConverted, finding)
	}
}

// Report returns the result with an error for each object that rolls, is refused or is unknown.
func (r *Result) Report() output.Report {
	var findings []report.Finding
	for _, o := range r.Objects {
		if o.Outcome == Refused {
			findings = append(findings, o.finding(catalog.PreviewRefused, o.Reason))
			continue
		}
		if o.Outcome == Rolls {
			findings = append(findings, o.rollsFinding())
		}
		if o.Outcome == Unknown || o.isUnchecked {
			findings = append(findings, o.finding(catalog.PreviewUnknown, o.Reason))
		}
	}
	return output.Report{Findings: append(findings, r.notConverted...), Summary: r}
}

func (o *Object) finding(rule *catalog.Rule, message string) report.Finding {
	finding := rule.Findingf("%s", message)
	finding.Object, finding.File, finding.Line, finding.Fix = o.Object, o.File, o.Line, o.Fix
	return finding
}

func (o *Object) rollsFinding() report.Finding {
	finding := o.finding(catalog.PreviewRolls, output.Plural(o.Machines, "Machine")+" would be replaced")
	finding.Fix = ""
	if o.Paused {
		finding.Message += " after the pause"
	}
	causes := slices.DeleteFunc(o.Shown(false), func(c *Change) bool { return !c.Rolls })
	if len(causes) == 0 {
		finding.Message += ": " + cmp.Or(o.Reason, "its spec changes")
		return finding
	}
	finding.Message += ", because of " + fieldsOf(causes)
	finding.File, finding.Line = causes[0].File, causes[0].Line
	return finding
}

// Shown returns the changes to print, those that roll first. Unless all are wanted, the random name of a
// rotated template gives way to its fields.
func (o *Object) Shown(all bool) []*Change {
	hasFields := slices.ContainsFunc(o.Changes, func(c *Change) bool { return c.Template != "" })
	var rolling, others []*Change
	for _, c := range o.Changes {
		switch {
		case !all && hasFields && o.isRotation(c):
		case c.Rolls:
			rolling = append(rolling, c)
		default:
			others = append(others, c)
		}
	}
	return append(rolling, others...)
}

// Headline is the verdict and what it means.
func (r *Result) Headline() string {
	rolling := 0
	for _, c := range r.Clusters {
		if slices.ContainsFunc(c.Objects, func(o *Object) bool { return o.Outcome == Rolls }) {
			rolling++
		}
	}
	replaced := fmt.Sprintf("%s would be replaced", r.Machines)
	if rolling > 0 {
		replaced += " in " + output.Plural(rolling, "Cluster")
	}
	meaning := map[Outcome]string{
		NoChange: "applying these files would change nothing.",
		InPlace:  "objects would change, and no Machine would be replaced.",
		Unknown:  "not everything could be checked, so Machines may be replaced.",
		Rolls:    replaced + ".",
		Refused:  "an object would be refused, or a topology would stop reconciling.",
	}[r.Verdict]
	if r.Verdict == Refused && rolling > 0 {
		meaning += " Also, " + replaced + "."
	}
	isUnchecked := func(o *Object) bool { return o.Outcome == Unknown || o.isUnchecked }
	if r.Verdict != Unknown && slices.ContainsFunc(r.Objects, isUnchecked) {
		meaning += " Not everything could be checked."
	}
	return string(r.Verdict) + ": " + meaning
}

// Notes says what was examined and what was not.
func (r *Result) Notes() []string {
	notes := []string{fmt.Sprintf("%s would not change. Skipped %s of other kinds.",
		output.Plural(r.Unchanged, "object"), output.Plural(r.Skipped, "object"))}
	if r.Converted {
		notes = append(notes, "Old sources were converted in memory.")
	}
	if slices.ContainsFunc(r.Objects, (*Object).hasDrift) {
		notes = append(notes, "What is marked as drift would also happen without the conversion.")
	}
	if n := len(r.notConverted); n > 0 {
		notes = append(notes, fmt.Sprintf("Previewed %s at an old version: `capi-migrate convert --dry-run` says why.",
			output.Plural(n, "object")))
	}
	if len(r.NotApplied) > 0 {
		notes = append(notes, "The patches, values and substitutions of "+listed(r.NotApplied)+
			" are not applied. If there are any, pipe in what the controller renders.")
	}
	return append(notes, "Objects that were removed from the files are not examined.")
}

// Lines implements [output.Summary].
func (r *Result) Lines() []string { return append([]string{r.Headline()}, r.Notes()...) }
