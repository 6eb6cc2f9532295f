// Package clusterclass converts a ClusterClass's references to old templates, each together with the
// selectors and operations that match it. Where that fails it leaves them all, with an error.
// Package translate rewrites the patches, and package patching verifies the result.
package clusterclass

import (
	"context"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Result is a converted stream. Lines count within the text that was given.
type Result struct {
	Text     string
	Findings []report.Finding
	// Moved has an error, such as `check` reports, for each class whose references moved.
	Moved []report.Finding
	// TemplateSources names the sources in which the classes' templates were found.
	TemplateSources []string
}

// Convert converts the classes in a stream of documents. A class that is itself still at an old
// version is skipped: [manifest.Convert] comes first. Text that is not YAML as it stands may have a
// ${VARIABLE} in the place of each expression.
func Convert(file, text string, library *Library) Result {
	var result Result
	var converted strings.Builder
	layout := yamledit.GuessLayout(text)
	for _, part := range yamledit.Split(text) {
		d := classDocument{file: file, part: part, layout: layout, library: library, Result: &result}
		if mentionsClass(part.Text) && !manifest.Ignored(part.Text) {
			d.convert()
		}
		converted.WriteString(d.part.Text)
	}
	result.Text = converted.String()
	return result
}

func mentionsClass(text string) bool {
	return strings.Contains(text, capi.ClassKind) && strings.Contains(text, capi.TemplateRefKey)
}

// Run converts the classes in some of a plan's files, after [plan.Plan.ConvertManifests]. The
// classes in other files are for the source that claimed them to convert. Edited holds the other
// forms that the files' templates take before they are applied.
func Run(ctx context.Context, p *plan.Plan, files []*workspace.File, edited ...Source) {
	own := map[*workspace.File]bool{}
	for _, f := range files {
		own[f] = true
	}
	var sources []Source
	forms := map[string][]string{}
	for _, source := range edited {
		forms[source.Name] = append(forms[source.Name], source.Text)
	}
	paths := map[string]string{}
	for _, f := range p.Files {
		paths[f.Name] = f.Path
		for _, text := range append([]string{f.Text}, forms[f.Name]...) {
			sources = append(sources, Source{Name: f.Name, Text: text, LastResort: !own[f]})
		}
	}
	library := NewLibrary(p.Migrations, sources...)
	library.cache = p.Cache
	p.Revise(ctx, mentionsClass, func(d plan.Document) plan.Revision {
		isClass := func(o manifest.Outcome) bool {
			return o.Kind == capi.ClassKind && o.State != manifest.NotConverted
		}
		if !own[d.File] || !slices.ContainsFunc(p.Objects(d.File), isClass) {
			return plan.Revision{}
		}
		result := Convert(d.File.Name, d.Text, library)
		revision := plan.Revision{Findings: result.Findings}
		if result.Text != d.Text {
			revision.Text = result.Text
			for _, name := range result.TemplateSources {
				p.Tie(d.File.Path, paths[name])
			}
		}
		if !d.Changed {
			revision.Pending = result.Moved
		}
		return revision
	})
}

// pending is what `check` says of a class whose references `convert` would change.
func pending(m *rules.Migration) report.Finding {
	finding := catalog.NotConverted.Findingf("the class refers to templates at %s", m.From)
	if m.RemovedIn != "" {
		finding.Message += ", which is not served from " + m.RemovedIn
	}
	finding.Fix = plan.RunConvert
	return finding
}
