package main

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

// progressDelay is how long a run may take before it shows progress.
const progressDelay = 700 * time.Millisecond

// fileProgress counts files on a terminal, and spins while one of them takes long.
type fileProgress struct{ done, total atomic.Int64 }

func (p *fileProgress) set(done, total int) {
	p.done.Store(int64(min(done, total)))
	p.total.Store(int64(total))
}

// show draws until the context ends, or the function that it returns is called.
func (p *fileProgress) show(ctx context.Context, w io.Writer) (erase func()) {
	ctx, cancel := context.WithCancel(ctx)
	var drawing sync.WaitGroup
	if isTerminal(w) {
		drawing.Go(func() { p.draw(ctx, w) })
	}
	return func() {
		cancel()
		drawing.Wait()
	}
}

// draw ignores the terminal's errors, which are no reason to end a run.
func (p *fileProgress) draw(ctx context.Context, w io.Writer) {
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(w), progressbar.OptionSetSpinnerChangeInterval(0))
	defer func() { _ = bar.Clear() }()
	for wait := progressDelay; ; wait = 100 * time.Millisecond {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		description := "reading"
		if total := int(p.total.Load()); total > 0 {
			description = fmt.Sprintf("converted %d of %s", p.done.Load(), output.Plural(total, "file"))
		}
		bar.Describe(description)
		_ = bar.Add(1)
	}
}
