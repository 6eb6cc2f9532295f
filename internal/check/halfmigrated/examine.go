package halfmigrated

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// examination collects what is wrong in one document.
type examination struct {
	// edit fixes the nodes on the way. If the examination ends with needsPerson, they must be thrown away.
	edit bool
	// whole is set for complete objects, which are also validated against the schema.
	whole bool
	// inTemplate is set for nodes that only approximate what is applied.
	inTemplate bool
	// patched holds the words in the overlays that apply to the document. Fields of those names
	// may be filled in, or be pointed to, from there.
	patched map[string]bool
	// patchedBelow reports whether a ClusterClass patch may need a field as its parent.
	patchedBelow func(template string, path fieldpath.Path, shape *crd.Shape) bool

	subject report.Object
	// faults are errors, each with the fix for a person. notes are warnings.
	faults, notes []report.Finding
	// needsPerson is set once a fault cannot be fixed for certain. The document then stays as it is.
	needsPerson bool
}

func (e *examination) object(migrations *rules.Set, o manifest.Object, converted bool) {
	migration := migrations.ForCurrent(o.APIVersion, o.Kind)
	if migration == nil {
		return
	}
	e.subject = o.Object
	if !converted {
		e.fields(o.Node, migration)
	}
	if e.whole && !converted && !e.needsPerson {
		e.validate(o.Node, migration)
	}
	if o.Kind == capi.ClassKind {
		e.classPatches(o.Node, migrations)
	}
}

func (e *examination) finding(at *yaml.Node, fix, format string, args ...any) report.Finding {
	f := catalog.HalfMigrated.Findingf(format, args...)
	f.Message, f.Fix = placeholder.Restore(f.Message), placeholder.Restore(fix)
	f.Line, f.Column, f.Object = at.Line, at.Column, e.subject
	return f
}

// fault records an error that is being fixed.
func (e *examination) fault(at *yaml.Node, fix, format string, args ...any) {
	e.faults = append(e.faults, e.finding(at, fix, format, args...))
}

// refuse records an error that cannot be fixed for certain.
func (e *examination) refuse(at *yaml.Node, fix, format string, args ...any) {
	e.fault(at, fix, format, args...)
	e.needsPerson = true
}

func (e *examination) note(at *yaml.Node, fix, format string, args ...any) {
	f := e.finding(at, fix, format, args...)
	f.Severity = report.Warning
	e.notes = append(e.notes, f)
}

// byHand returns the findings for a document that stays as it is.
func (e *examination) byHand() []report.Finding { return slices.Concat(e.faults, e.notes) }

// rewrite runs some rules. Where one cannot be carried out, the fault on that line says why.
func (e *examination) rewrite(root *yaml.Node, migration *rules.Migration) {
	for _, f := range rewrite.Object(root, migration, rewrite.Options{Partial: true}).Findings {
		if f.Severity != report.Error {
			continue
		}
		e.needsPerson = true
		i := slices.IndexFunc(e.faults, func(fault report.Finding) bool { return fault.Line == f.Line })
		if i >= 0 {
			e.faults[i].Fix += " `convert` cannot: " + placeholder.Restore(f.Message) + "."
		} else {
			e.fault(&yaml.Node{Line: f.Line, Column: f.Column}, "Fix this, and convert again.", "%s", f.Message)
		}
	}
}

// absorb takes over an examination of the text in a string.
func (e *examination) absorb(inner *examination, lineOf func(int) int) {
	for _, findings := range [][]report.Finding{inner.faults, inner.notes} {
		for i := range findings {
			findings[i].Line, findings[i].Column = lineOf(findings[i].Line), 0
		}
	}
	e.faults = append(e.faults, inner.faults...)
	e.notes = append(e.notes, inner.notes...)
	e.needsPerson = e.needsPerson || inner.needsPerson || len(inner.faults) > 0 && !inner.edit
}
