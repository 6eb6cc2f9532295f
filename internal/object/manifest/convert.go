package manifest

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/report"
)

type documentResult struct {
	Result
	// unreadable holds back the whole file.
	unreadable  *report.Finding
	clusters    []cluster
	fromCluster []clusterValue
}

// attempt is one try at a document. An object that gets stuck leaves its nodes half rewritten, so
// the document is then opened again for the others.
type attempt struct {
	*Document
	Options
	documentResult
	migrations *rules.Set
	objects    []Object
	// stuck holds, by object, why it is left. It outlives the attempt.
	stuck map[int][]report.Finding
	// claim is nil if nothing is proved. claimed holds the index of the object that is each of its subjects.
	claim   *verify.Claim
	claimed []int
	changed []int
	failed  bool
}

func convertDocument(migrations *rules.Set, file string, part yamledit.Part, layout yamledit.Layout, opts Options) documentResult {
	stuck := map[int][]report.Finding{}
	for {
		d, err := OpenCached(opts.Cache, file, part, layout)
		if err != nil && (migrations.Mentions(part.Text) || !errors.Is(err, yamledit.ErrUnsupported)) {
			failure := Failure(file, part, err)
			return documentResult{unreadable: &failure}
		}
		if err != nil || !migrations.Mentions(part.Text) {
			return documentResult{Result: Result{Text: part.Text}}
		}
		a := &attempt{Document: d, Options: opts, migrations: migrations, objects: Objects(migrations, d.Root), stuck: stuck}
		a.Text = part.Text
		if a.run(); !a.failed {
			return a.documentResult
		}
	}
}

func (a *attempt) run() {
	if a.leaveJoined() {
		return
	}
	held := make([]bool, len(a.objects))
	for i, o := range a.objects {
		_, isStuck := a.stuck[i]
		held[i] = isStuck || a.Hold != nil && a.Hold(o)
	}
	if a.readOriginal(held); a.failed {
		return
	}
	for i, o := range a.objects {
		a.rewriteObject(i, o, held[i])
	}
	if a.failed || len(a.changed) == 0 {
		return
	}
	a.raiseLists()
	masked, printed, err := a.PrintMasked()
	if err != nil {
		a.leaveChanged(Failure(a.file, a.part, err))
		return
	}
	if a.checkSplices(masked); a.failed {
		return
	}
	a.prove(masked, printed)
	a.Text = placeholder.Restore(masked)
}

func (a *attempt) rewriteObject(i int, o Object, held bool) {
	if o.Kind == "Cluster" && o.Group() == capi.CoreGroup {
		a.clusters = append(a.clusters, readCluster(o))
	}
	migration := o.Migration
	findings := a.stuck[i]
	switch {
	case migration != nil && held:
		a.record(o, Left, findings...)
	case migration != nil:
		a.convertObject(i, o, migration)
	case a.noteOtherVersion(o) || held:
		a.Findings = append(a.Findings, findings...)
	case rewrite.RaiseOwners(a.migrations, o.Node):
		a.changed = append(a.changed, i)
	}
}

// noteOtherVersion records one of Cluster API's objects that has no table, and reports whether it is left.
func (a *attempt) noteOtherVersion(o Object) bool {
	finding, unsupported := UnsupportedVersion(a.migrations, o.Object)
	if unsupported {
		a.record(o, Left, a.Place(finding, o.Object, o.head()))
	} else if o.Status == rules.Current {
		a.record(o, Current)
	}
	return unsupported
}

func (a *attempt) convertObject(i int, o Object, migration *rules.Migration) {
	var opts rewrite.Options
	if a.Rewrite != nil {
		opts = a.Rewrite(o)
	}
	a.keepSpliceParents(&opts)
	aside := readSideData(o, migration)
	result := rewrite.Object(o.Node, migration, opts)
	findings := make([]report.Finding, len(result.Findings))
	for j, finding := range result.Findings {
		findings[j] = a.Place(finding, o.Object, nil)
	}
	if result.Stuck() {
		a.leave(i, findings...)
		return
	}
	if !opts.Partial {
		aside.restore(o.Node)
	}
	a.noteDropped(o, result.Dropped)
	a.record(o, Converted, findings...)
	a.changed = append(a.changed, i)
}

// raiseLists gives a typed list the version of its items, once they all have it.
func (a *attempt) raiseLists() {
	behind := map[*yaml.Node]bool{}
	for i, o := range a.objects {
		if _, changed := slices.BinarySearch(a.changed, i); !changed {
			behind[o.typedList] = true
		}
	}
	for _, i := range a.changed {
		o := a.objects[i]
		version := yamledit.Get(o.typedList, "apiVersion")
		switch {
		case version == nil || o.Migration == nil:
		case !behind[o.typedList]:
			version.Value = o.Migration.NewAPIVersion()
		case yamledit.Get(o.Node, "apiVersion") == nil:
			finding := catalog.NotProved.Findingf("the object takes its version from a list in which another object is left")
			finding.Fix = "Mend the other object, and convert again."
			a.leave(i, a.Place(finding, o.Object, o.head()))
		}
	}
}

func (a *attempt) record(o Object, state State, findings ...report.Finding) {
	head := o.head()
	a.Objects = append(a.Objects, Outcome{Object: o.Object, Line: head.Line + a.part.Line - 1, Column: head.Column, State: state})
	a.Findings = append(a.Findings, findings...)
}

// leave keeps the errors only: the rest is about a conversion that will not be written.
func (a *attempt) leave(i int, findings ...report.Finding) {
	a.failed, a.stuck[i] = true, nil
	for _, finding := range findings {
		if finding.Severity == report.Error {
			finding.Object = a.objects[i].Object
			a.stuck[i] = append(a.stuck[i], finding)
		}
	}
}

func (a *attempt) leaveChanged(finding report.Finding) {
	for _, i := range a.changed {
		a.leave(i, finding)
	}
}
