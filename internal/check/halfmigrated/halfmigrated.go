// Package halfmigrated finds objects that have the new apiVersion and old fields, and fixes them where
// the meaning is certain.
package halfmigrated

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/report"
)

// Finish examines the objects that had the new apiVersion before the run, and the overlays on them.
func Finish(ctx context.Context, p *plan.Plan) {
	var apiVersions []string
	for _, migration := range p.Migrations.All() {
		if !slices.Contains(apiVersions, migration.NewAPIVersion()) {
			apiVersions = append(apiVersions, migration.NewAPIVersion())
		}
	}
	hasNewVersion := func(text string) bool {
		return slices.ContainsFunc(apiVersions, func(v string) bool { return strings.Contains(text, v) })
	}
	isWanted := func(f *file) bool {
		return hasNewVersion(f.Original) || f.Changed() && strings.Contains(f.Text, "jsonPatches")
	}
	if !slices.ContainsFunc(p.Files, isWanted) {
		return
	}
	trees := readOverlays(p)
	p.Revise(ctx, hasNewVersion, func(d plan.Document) plan.Revision {
		// The proof of a converted ClusterClass does not cover patches that had the new version already.
		isProved := d.Changed && !strings.Contains(d.Text, "jsonPatches")
		if isProved || manifest.Ignored(d.Text) || p.Silences(catalog.HalfMigrated, d.Text) {
			return plan.Revision{}
		}
		return finishDocument(p.Migrations, d, trees)
	})
	p.Report(trees.check()...)
}

// CheckObject reports the old fields in an object that is never edited, and that may be incomplete.
func CheckObject(migrations *rules.Set, o manifest.Object) []report.Finding {
	e := &examination{inTemplate: true}
	e.object(migrations, o, false)
	return e.byHand()
}

// CheckPatch reports the old fields and paths in a JSON patch or a merge patch, which is never edited.
func CheckPatch(migration *rules.Migration, patch *yaml.Node) []report.Finding {
	e := &examination{inTemplate: true}
	e.patch(patch, migration)
	return e.faults
}

func (e *examination) patch(patch *yaml.Node, migration *rules.Migration) {
	for _, op := range yamledit.Items(patch) {
		e.operation(op, migration)
	}
	if yamledit.IsMapping(patch) {
		e.fields(patch, migration)
	}
}

func finishDocument(migrations *rules.Set, d plan.Document, trees *overlays) plan.Revision {
	if trees.patchFiles[d.File.Path] {
		return plan.Revision{}
	}
	document, err := d.Open()
	if err != nil || manifest.IsUneditable(d.File.Name, d.Text) || manifest.IsScript(d.File.Name, d.File.Text) {
		return plan.Revision{Findings: checkTemplate(migrations, d)}
	}
	splices := splicesIn(document, d.Text)
	e := &examination{
		edit: true, whole: len(splices) == 0, patched: trees.over[d.File], patchedBelow: trees.classPatchesBelow,
	}
	for _, o := range manifest.Objects(migrations, document.Root) {
		e.object(migrations, o, d.Changed)
	}
	if len(e.faults) == 0 || e.needsPerson {
		return plan.Revision{Findings: e.byHand()}
	}
	text, err := document.Print()
	if err != nil || !slices.EqualFunc(splices, splicesIn(document, text), haveSameParents) {
		return plan.Revision{Findings: e.byHand()}
	}
	revision := plan.Revision{Text: text, Findings: e.notes}
	for _, fault := range e.faults {
		done := catalog.MigrationFinished.Findingf("fixed: %s", fault.Message)
		done.Fix = "Make sure that you want the value: " +
			"if the API server dropped it until now, applying it may roll Machines."
		done.Line, done.Column, done.Object = fault.Line, fault.Column, fault.Object
		revision.Done = append(revision.Done, done)
		fault.Fix = plan.RunConvert
		revision.Pending = append(revision.Pending, fault)
	}
	return revision
}

var definition = regexp.MustCompile(`\{\{-?\s*define\b`)

func checkTemplate(migrations *rules.Set, d plan.Document) []report.Finding {
	if d.Changed {
		return nil
	}
	// A named template below the object is no part of it.
	for _, at := range definition.FindAllStringIndex(d.Text, -1) {
		if before := d.Text[:at[0]]; strings.Contains(before, "apiVersion") && migrations.Mentions(before) {
			d.Text = before
			break
		}
	}
	var findings []report.Finding
	for _, o := range manifest.Objects(migrations, d.Skim()) {
		// A template that chooses its version has fields for both.
		if !hasTwice(o.Node, "apiVersion") {
			findings = append(findings, CheckObject(migrations, o)...)
		}
	}
	return findings
}

func hasTwice(mapping *yaml.Node, name string) bool {
	count := 0
	for key := range yamledit.Entries(mapping) {
		if key.Value == name {
			count++
		}
	}
	return count > 1
}

func splicesIn(document *manifest.Document, text string) []placeholder.Splice {
	if !document.HasSplices() {
		return nil
	}
	return placeholder.Splices(placeholder.MaskSplices(placeholder.MaskVariables(text)))
}

func haveSameParents(a, b placeholder.Splice) bool {
	return slices.EqualFunc(a.Under, b.Under, func(x, y placeholder.OpenLine) bool {
		return x.Indent == y.Indent && x.Key == y.Key
	})
}
