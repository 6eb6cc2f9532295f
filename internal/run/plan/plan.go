// Package plan collects what a run will write and report. Nothing reaches the disk until every stage
// has run.
//
// A stage that converts whole files claims them, and hands in a result for each with [Plan.Record].
// A stage that works on single documents goes through [Plan.Revise], and returns a [Revision] for each.
package plan

import (
	"context"
	"slices"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Plan is a run in progress. Its methods may be called from several goroutines.
type Plan struct {
	*workspace.Tree
	// Migrations says which objects are old, and how they change.
	Migrations *rules.Set
	// Cache holds the documents that the stages have parsed or printed. [Document] reads through it.
	Cache *yamledit.Cache
	// Ignore names the rules that are not reported.
	Ignore []string
	// Progress, if set, is told how many files are recorded.
	Progress func(done, total int)
	// Unexamined is set by the last stage.
	Unexamined Unexamined

	mu       sync.Mutex
	claimed  map[*workspace.File]bool
	objects  map[*workspace.File][]manifest.Outcome
	excused  map[*workspace.File][]int
	findings []report.Finding
	// others, done and pending collect the fields of the same names in each [Revision].
	others, done, pending []report.Finding
}

// New starts a plan in which no file changes.
func New(migrations *rules.Set, tree *workspace.Tree) *Plan {
	return &Plan{
		Migrations: migrations,
		Tree:       tree,
		Cache:      yamledit.NewCache(),
		claimed:    map[*workspace.File]bool{},
		objects:    map[*workspace.File][]manifest.Outcome{},
		excused:    map[*workspace.File][]int{},
		findings:   slices.Clone(tree.Findings),
	}
}

// Claim keeps a file from being converted as a plain manifest.
func (p *Plan) Claim(f *workspace.File) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.claimed[f] = true
}

// Unclaimed returns the files that no stage has claimed.
func (p *Plan) Unclaimed() []*workspace.File {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.Files), func(f *workspace.File) bool { return p.claimed[f] })
}

// Record claims a file, and sets its new text and what became of its objects.
func (p *Plan) Record(f *workspace.File, result manifest.Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f.Text = result.Text
	p.claimed[f] = true
	p.objects[f] = result.Objects
	p.findings = append(p.findings, result.Findings...)
	if p.Progress != nil {
		p.Progress(len(p.objects), len(p.Files))
	}
}

// Report adds findings.
func (p *Plan) Report(findings ...report.Finding) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.findings = append(p.findings, findings...)
}

// Excuse records that nothing reads the old version on a line of a file that has one document. The line
// counts from the start of that document.
func (p *Plan) Excuse(f *workspace.File, line int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.excused[f] = append(p.excused[f], line)
}

// IsExcused reports whether [Plan.Excuse] was called for a line.
func (p *Plan) IsExcused(f *workspace.File, line int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Contains(p.excused[f], line)
}

// Objects returns what was recorded for a file.
func (p *Plan) Objects(f *workspace.File) []manifest.Outcome {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.objects[f]
}

// Guard runs work on some files. If it panics they stay as they were, with a finding, and the
// run goes on.
func (p *Plan) Guard(work func(), files ...*workspace.File) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		for _, f := range files {
			finding := catalog.InternalError.Findingf("capi-migrate failed on this file: %v", cause)
			finding.File, finding.Fix = f.Name, "Please report it. The file is unchanged."
			p.Report(finding)
			f.New = false
			p.Record(f, manifest.Result{Text: f.Original, Objects: manifest.ScanOld(p.Migrations, f.Original)})
		}
	}()
	work()
}

// ConvertManifests converts every unclaimed file on its own.
func (p *Plan) ConvertManifests(ctx context.Context) {
	files := p.Unclaimed()
	opts := manifest.Options{Cache: p.Cache}
	parallel.Each(len(files), func(i int) {
		if f := files[i]; ctx.Err() == nil {
			p.Guard(func() { p.Record(f, manifest.Convert(p.Migrations, f.Name, f.Text, opts)) }, f)
		}
	})
}
