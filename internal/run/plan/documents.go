package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/diff"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Document is one document of a file, with the changes of the earlier stages.
type Document struct {
	File *workspace.File
	Text string
	// Changed is set if one of those stages rewrote it.
	Changed bool

	cache *yamledit.Cache
}

// Open returns the document's nodes, to edit and print. They are the caller's own copy of what an
// earlier stage parsed.
func (d Document) Open() (*manifest.Document, error) {
	return manifest.OpenCached(d.cache, d.File.Name, yamledit.Part{Text: d.Text, Line: 1}, yamledit.GuessLayout(d.Text))
}

// Skim is like [Document.Open] for a stage that only looks. It also reads templates, as [skim.Read] does.
func (d Document) Skim() *yaml.Node { return skim.ReadCached(d.cache, d.Text) }

// Revision is what a stage makes of a document. Its lines count within the document's text.
type Revision struct {
	// Text is empty if the document stays as it is.
	Text     string
	Findings []report.Finding
	// Others are reported unless an earlier stage has an error on the same line.
	Others []report.Finding
	// Done is what convert reports about the new text. Pending is what check reports instead.
	Done, Pending []report.Finding
}

// relocate lets a function change the place of each finding.
func (r Revision) relocate(move func(*report.Finding)) {
	for _, findings := range [][]report.Finding{r.Findings, r.Others, r.Done, r.Pending} {
		for i := range findings {
			move(&findings[i])
		}
	}
}

// Revise runs a stage on the documents of all files, claimed or not, and applies its revisions.
// wants is a cheap test of the text. It must accept a whole file if it accepts any document in it.
func (p *Plan) Revise(ctx context.Context, wants func(text string) bool, stage func(Document) Revision) {
	p.ReviseFiles(ctx, p.Files, wants, stage)
}

// ReviseFiles is [Plan.Revise] for some files.
func (p *Plan) ReviseFiles(
	ctx context.Context, files []*workspace.File, wants func(text string) bool, stage func(Document) Revision,
) {
	parallel.Each(len(files), func(i int) {
		if f := files[i]; ctx.Err() == nil && wants(f.Text) {
			p.reviseFile(f, wants, stage)
		}
	})
}

// reportPanic is deferred. Unlike Guard, it keeps the file's new text: other files may have been converted
// together with it.
func (p *Plan) reportPanic(f *workspace.File) {
	if cause := recover(); cause != nil {
		finding := catalog.InternalError.Findingf("capi-migrate failed while checking this file: %v", cause)
		finding.File, finding.Fix = f.Name, "Please report it."
		p.Report(finding)
	}
}

func (p *Plan) reviseFile(f *workspace.File, wants func(string) bool, stage func(Document) Revision) {
	defer p.reportPanic(f)
	parts := yamledit.Split(f.Text)
	originals := parts
	if f.Changed() {
		originals = yamledit.Split(f.Original)
	}
	origins := sync.OnceValue(func() []int { return diff.Origins(f.Original, f.Text) })
	revisions := make([]Revision, len(parts))
	parallel.Each(len(parts), func(i int) {
		if !wants(parts[i].Text) {
			return
		}
		d := Document{File: f, Text: parts[i].Text, cache: p.Cache}
		d.Changed = len(originals) != len(parts) || originals[i].Text != d.Text
		revisions[i] = runStage(d, wants, stage)
		revisions[i].relocate(func(finding *report.Finding) {
			finding.File = f.Name
			offset := max(finding.Line, 1) - 1
			if d.Changed {
				finding.Line, finding.Column = originalLine(origins(), parts[i].Line+offset), 0
			} else {
				finding.Line = originals[i].Line + offset
			}
		})
	})
	p.apply(f, parts, revisions)
}

func (p *Plan) apply(f *workspace.File, parts []yamledit.Part, revisions []Revision) {
	p.mu.Lock()
	defer p.mu.Unlock()
	texts := make([]string, len(parts))
	for i, r := range revisions {
		p.findings = append(p.findings, r.Findings...)
		p.others = append(p.others, r.Others...)
		p.done = append(p.done, r.Done...)
		p.pending = append(p.pending, r.Pending...)
		texts[i] = cmp.Or(r.Text, parts[i].Text)
	}
	if slices.ContainsFunc(revisions, Revision.changesText) {
		f.Text = strings.Join(texts, "")
	}
}

func (r Revision) changesText() bool { return r.Text != "" }

// Place gives findings their file, and turns their lines in its current text into lines of the original.
func (p *Plan) Place(f *workspace.File, findings []report.Finding) []report.Finding {
	var origins []int
	if len(findings) > 0 && f.Changed() {
		origins = diff.Origins(f.Original, f.Text)
	}
	for i := range findings {
		findings[i].File = f.Name
		if len(origins) > 0 {
			findings[i].Line, findings[i].Column = originalLine(origins, findings[i].Line), 0
		}
	}
	return findings
}

// originalLine looks a line up in the result of [diff.Origins].
func originalLine(origins []int, line int) int { return origins[min(max(line, 1), len(origins))-1] }
