package plan

import (
	"context"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// SearchFiles runs a stage that only looks on whole files. Its lines count in a file's current text, and
// its findings are like [Revision.Others].
func (p *Plan) SearchFiles(ctx context.Context, files []*workspace.File, stage func(*workspace.File) []report.Finding) {
	parallel.Each(len(files), func(i int) {
		defer p.reportPanic(files[i])
		if ctx.Err() != nil {
			return
		}
		findings := p.Place(files[i], stage(files[i]))
		p.mu.Lock()
		defer p.mu.Unlock()
		p.others = append(p.others, findings...)
	})
}

// Retract takes out the findings that pass a test, for a stage that sums them up in one.
func (p *Plan) Retract(test func(report.Finding) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isRetracted := func(f report.Finding) bool { return canBeSilenced(f) && test(f) }
	p.findings, p.others = slices.DeleteFunc(p.findings, isRetracted), slices.DeleteFunc(p.others, isRetracted)
}
