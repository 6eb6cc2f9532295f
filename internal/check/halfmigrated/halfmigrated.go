// Package halfmigrated finds what is labelled v1beta2 and not written as v1beta2, and finishes it where
// the meaning is certain.
package halfmigrated

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/report"
)

const label = capi.CoreGroup + "/" + capi.V1Beta2

// Finish examines the objects that were labelled v1beta2 before the run, and the overlays on them.
func Finish(ctx context.Context, p *plan.Plan) {
	if !slices.ContainsFunc(p.Files, func(f *file) bool { return strings.Contains(f.Original, label) }) {
		return
	}
	trees := readOverlays(p)
	p.Revise(ctx, func(text string) bool { return strings.Contains(text, label) }, func(d plan.Document) plan.Revision {
		// The proof of a ClusterClass does not cover patches that were at v1beta2 already.
		if d.Changed && !strings.Contains(d.Text, "jsonPatches") || manifest.Ignored(d.Text) || p.Silences(catalog.HalfMigrated, d.Text) {
			return plan.Revision{}
		}
		return finishDocument(d, trees)
	})
	p.Report(trees.check()...)
}

// Look reports the old fields in an object that is never edited, and that may be incomplete.
func Look(o manifest.Object) []report.Finding {
	e := &examination{inTemplate: true}
	e.object(o, false)
	return e.byHand()
}

func migrationOf(apiVersion, kind string) *rules.Migration {
	if group, version, _ := strings.Cut(apiVersion, "/"); version == capi.V1Beta2 {
		return providers.Builtin().ForKind(group, kind)
	}
	return nil
}

func finishDocument(d plan.Document, trees *overlays) plan.Revision {
	if trees.patchFiles[d.File.Path] {
		return plan.Revision{}
	}
	document, err := manifest.Open(d.File.Name, yamledit.Part{Text: d.Text, Line: 1}, yamledit.GuessLayout(d.Text))
	if err != nil || manifest.IsUneditable(d.File.Name, d.Text) || manifest.IsScript(d.File.Name, d.File.Text) {
		return plan.Revision{Findings: lookAtTemplate(d)}
	}
	splices := splicesIn(document, d.Text)
	e := &examination{edit: true, whole: len(splices) == 0, patched: trees.over[d.File], patchedBelow: trees.classPatchesBelow}
	for _, o := range manifest.Objects(providers.Builtin(), document.Root) {
		e.object(o, d.Changed)
	}
	if len(e.faults) == 0 || e.stuck {
		return plan.Revision{Findings: e.byHand()}
	}
	text, err := document.Print()
	if err != nil || !slices.EqualFunc(splices, splicesIn(document, text), landAlike) {
		return plan.Revision{Findings: e.byHand()}
	}
	revision := plan.Revision{Text: text, Findings: e.notes}
	for _, fault := range e.faults {
		done := catalog.MigrationFinished.Findingf("mended: %s", fault.Message)
		done.Fix = "Make sure that you want the value: if the API server dropped it until now, applying it may roll Machines."
		done.Line, done.Column, done.Object, fault.Fix = fault.Line, fault.Column, fault.Object, plan.RunConvert
		revision.Done, revision.Pending = append(revision.Done, done), append(revision.Pending, fault)
	}
	return revision
}

var definition = regexp.MustCompile(`\{\{-?\s*define\b`)

func lookAtTemplate(d plan.Document) []report.Finding {
	if d.Changed {
		return nil
	}
	// A named template below the object is no part of it.
	text, start := d.Text, strings.Index(d.Text, label)
	if at := definition.FindStringIndex(text[start:]); at != nil {
		text = text[:start+at[0]]
	}
	var findings []report.Finding
	for _, o := range manifest.Objects(providers.Builtin(), skim.Read(text)) {
		// A template that chooses its version has fields for both.
		if !hasTwice(o.Node, "apiVersion") {
			findings = append(findings, Look(o)...)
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

func landAlike(a, b placeholder.Splice) bool {
	return slices.EqualFunc(a.Under, b.Under, func(x, y placeholder.OpenLine) bool { return x.Indent == y.Indent && x.Key == y.Key })
}
