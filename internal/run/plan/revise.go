package plan

import (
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

// Document is one document of a file, as the stages before have left it.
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
	// Done tells what the new text changes, and Pending is what `check` says instead.
	Done, Pending []report.Finding
}

// Revise runs a stage on each document whose text it wants, claimed or not. It must want a file's
// text if it wants any document in it.
func (p *Plan) Revise(ctx context.Context, wants func(text string) bool, stage func(Document) Revision) {
	parallel.Each(len(p.Files), func(i int) {
		if f := p.Files[i]; ctx.Err() == nil && wants(f.Text) {
			p.reviseFile(f, wants, stage)
		}
	})
}

func (p *Plan) reviseFile(f *workspace.File, wants func(string) bool, stage func(Document) Revision) {
	// Unlike Guard this keeps the file's text, which may have moved together with other files'.
	defer func() {
		if cause := recover(); cause != nil {
			finding := catalog.InternalError.Findingf("capi-migrate failed while checking this file: %v", cause)
			finding.File, finding.Fix = f.Name, "Please report it."
			p.Report(finding)
		}
	}()
	parts := yamledit.Split(f.Text)
	before := parts
	if f.Changed() {
		before = yamledit.Split(f.Original)
	}
	revisions := make([]Revision, len(parts))
	parallel.Each(len(parts), func(i int) {
		if text := parts[i].Text; wants(text) {
			revisions[i] = inBatches(Document{File: f, Text: text, Changed: len(before) != len(parts) || before[i].Text != text, cache: p.Cache}, wants, stage)
		}
	})

	origins := sync.OnceValue(func() []int { return diff.Origins(f.Original, f.Text) })
	place := func(i int, findings []report.Finding) []report.Finding {
		for j := range findings {
			finding, line := &findings[j], max(findings[j].Line, 1)
			if finding.File = f.Name; len(before) == len(parts) && before[i].Text == parts[i].Text {
				finding.Line = before[i].Line + line - 1
			} else {
				finding.Line, finding.Column = origins()[min(parts[i].Line+line-1, len(origins()))-1], 0
			}
		}
		return findings
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, r := range revisions {
		p.findings = append(p.findings, place(i, r.Findings)...)
		p.others = append(p.others, place(i, r.Others)...)
		p.done = append(p.done, place(i, r.Done)...)
		p.pending = append(p.pending, place(i, r.Pending)...)
	}
	if !slices.ContainsFunc(revisions, func(r Revision) bool { return r.Text != "" }) {
		return
	}
	var text strings.Builder
	for i, r := range revisions {
		if text.WriteString(r.Text); r.Text == "" {
			text.WriteString(parts[i].Text)
		}
	}
	f.Text = text.String()
}

// Place completes findings whose lines count within a file's text as it now stands.
func (p *Plan) Place(f *workspace.File, findings []report.Finding) []report.Finding {
	var origins []int
	if len(findings) > 0 && f.Changed() {
		origins = diff.Origins(f.Original, f.Text)
	}
	for i := range findings {
		if findings[i].File = f.Name; len(origins) > 0 {
			findings[i].Line, findings[i].Column = origins[min(max(findings[i].Line, 1), len(origins))-1], 0
		}
	}
	return findings
}
