package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

// progressDelay is how long a run may take before it shows progress.
const progressDelay = 700 * time.Millisecond

// fileProgress counts files on a terminal, and spins while one of them takes long.
type fileProgress struct {
	mu          sync.Mutex
	done, total int
}

func (p *fileProgress) set(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = done, total
}

// show draws until the function that it returns is called.
func (p *fileProgress) show(w io.Writer) (erase func()) {
	if !isTerminal(w) {
		return func() {}
	}
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		select {
		case <-stop:
		case <-time.After(progressDelay):
			p.draw(w, stop)
		}
	})
	return func() { close(stop); drawing.Wait() }
}

// draw ignores the terminal's errors, which are no reason to end a run.
func (p *fileProgress) draw(w io.Writer, stop <-chan struct{}) {
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(w), progressbar.OptionSetSpinnerChangeInterval(0))
	defer func() { _ = bar.Clear() }()
	for ticks := time.Tick(100 * time.Millisecond); ; {
		bar.Describe(p.describe())
		_ = bar.Add(1)
		select {
		case <-stop:
			return
		case <-ticks:
		}
	}
}

func (p *fileProgress) describe() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total == 0 {
		return "reading"
	}
	return fmt.Sprintf("converted %d of %s", min(p.done, p.total), output.Plural(p.total, "file"))
}
