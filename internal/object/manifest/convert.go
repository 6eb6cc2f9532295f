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
	// unreadable is the finding for a document that does not parse. Nothing in its file is converted.
	unreadable  *report.Finding
	clusters    []cluster
	fromCluster []droppedClusterValue
}

// attempt is one try at a document. Refusing an object leaves its nodes half rewritten, so the
// attempt fails, and the next one skips that object.
type attempt struct {
	*Document
	fileConverter
	documentResult
	objects []Object
	// refused holds the errors of each refused object, by its index. All attempts share it.
	refused map[int][]report.Finding
	// claim is nil if nothing is proved. claimed holds the index of each of its subjects.
	claim   *verify.Claim
	claimed []int
	// changed holds the indexes of the objects that were edited, in order.
	changed []int
	failed  bool
}

func (c fileConverter) convertDocument(part yamledit.Part) documentResult {
	isRelevant := c.migrations.Mentions(part.Text)
	refused := map[int][]report.Finding{}
	for {
		d, err := OpenCached(c.Cache, c.name, part, c.layout)
		if err != nil && (isRelevant || !errors.Is(err, yamledit.ErrUnsupported)) {
			return documentResult{unreadable: new(Failure(c.name, part, err))}
		}
		if !isRelevant {
			return documentResult{Result: Result{Text: part.Text}}
		}
		a := &attempt{Document: d, fileConverter: c, objects: Objects(c.migrations, d.Root), refused: refused}
		a.Text = part.Text
		a.run()
		if !a.failed {
			return a.documentResult
		}
	}
}

func (a *attempt) run() {
	if a.refuseJoined() {
		return
	}
	skipped := make([]bool, len(a.objects))
	for i, o := range a.objects {
		_, isRefused := a.refused[i]
		skipped[i] = isRefused || a.Hold != nil && a.Hold(o)
	}
	a.readOriginal(skipped)
	if a.failed {
		return
	}
	for i, o := range a.objects {
		a.rewriteObject(i, o, skipped[i])
	}
	if a.failed || len(a.changed) == 0 {
		return
	}
	a.updateListVersions()
	masked, printed, err := a.PrintMasked()
	if err != nil {
		a.refuseChanged(Failure(a.file, a.part, err))
		return
	}
	a.checkSplices(masked)
	if a.failed {
		return
	}
	a.prove(masked, printed)
	a.Text = placeholder.Restore(masked)
}

func (a *attempt) rewriteObject(i int, o Object, skipped bool) {
	if o.Kind == "Cluster" && o.Group() == capi.CoreGroup {
		a.clusters = append(a.clusters, readCluster(o))
	}
	findings := a.refused[i]
	switch {
	case o.Migration != nil && skipped:
		a.record(o, NotConverted, findings...)
	case o.Migration != nil:
		a.convertObject(i, o)
	case a.noteOtherVersion(o) || skipped:
		a.Findings = append(a.Findings, findings...)
	case rewrite.RaiseOwners(a.migrations, o.Node):
		a.changed = append(a.changed, i)
	}
}

// noteOtherVersion records an object that is current or at an unsupported version, and reports the latter.
func (a *attempt) noteOtherVersion(o Object) bool {
	finding, unsupported := UnsupportedVersion(a.migrations, o.Object)
	if unsupported {
		a.record(o, NotConverted, a.Place(finding, o.Object, o.head()))
	} else if o.Status == rules.Current {
		a.record(o, Current)
	}
	return unsupported
}

func (a *attempt) convertObject(i int, o Object) {
	var opts rewrite.Options
	if a.Rewrite != nil {
		opts = a.Rewrite(o)
	}
	a.keepSpliceParents(&opts)
	annotated := readConversionData(o)
	result := rewrite.Object(o.Node, o.Migration, opts)
	findings := make([]report.Finding, len(result.Findings))
	for j, finding := range result.Findings {
		findings[j] = a.Place(finding, o.Object, nil)
	}
	if result.Stuck() {
		a.refuse(i, findings...)
		return
	}
	if !opts.Partial {
		annotated.restore(o.Node)
	}
	a.noteDropped(o, result.Dropped)
	a.record(o, Converted, findings...)
	a.changed = append(a.changed, i)
}

// updateListVersions gives a typed list the version of its items, once they all have it.
func (a *attempt) updateListVersions() {
	hasOldItem := map[*yaml.Node]bool{}
	for i, o := range a.objects {
		if _, changed := slices.BinarySearch(a.changed, i); !changed {
			hasOldItem[o.typedList] = true
		}
	}
	for _, i := range a.changed {
		o := a.objects[i]
		version := yamledit.Get(o.typedList, "apiVersion")
		switch {
		case version == nil || o.Migration == nil:
		case !hasOldItem[o.typedList]:
			version.Value = o.Migration.NewAPIVersion()
		case yamledit.Get(o.Node, "apiVersion") == nil:
			finding := catalog.NotProved.Findingf(
				"the object takes its version from a list in which another object is not converted")
			finding.Fix = "Fix the other object, and convert again."
			a.refuse(i, a.Place(finding, o.Object, o.head()))
		}
	}
}

func (a *attempt) record(o Object, state State, findings ...report.Finding) {
	head := o.head()
	line := head.Line + a.part.Line - 1
	a.Objects = append(a.Objects, Outcome{Object: o.Object, Line: line, Column: head.Column, State: state})
	a.Findings = append(a.Findings, findings...)
}

// refuse keeps only the errors: the other findings are about a conversion that will not be written.
func (a *attempt) refuse(i int, findings ...report.Finding) {
	a.failed = true
	a.refused[i] = nil
	for _, finding := range findings {
		if finding.Severity == report.Error {
			finding.Object = a.objects[i].Object
			a.refused[i] = append(a.refused[i], finding)
		}
	}
}

func (a *attempt) refuseChanged(finding report.Finding) {
	for _, i := range a.changed {
		a.refuse(i, finding)
	}
}
