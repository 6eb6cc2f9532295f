package render

import (
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// The limits of one rendering, besides [gotemplate.MaxSteps].
const (
	maxMemory = 256 << 20
	maxOutput = 16 << 20
	maxTime   = 20 * time.Second
)

// ErrLimit is returned for a chart that does not finish within the limits.
var ErrLimit = errors.New("rendering stopped")

// ErrNoWorker is returned by a program that has not called [ServeIfWorker].
var ErrNoWorker = errors.New("this program cannot render Helm charts: its main does not call helm.ServeIfWorker")

// canServe keeps a program from starting a copy of itself that would not act as a worker.
var canServe atomic.Bool

// workerVariable is set in a worker's environment.
const workerVariable = "CAPI_MIGRATE_HELM_WORKER"

// How a worker ends at a limit. Go's runtime ends it with statusFatal when it cannot grow the heap or a stack.
const (
	statusFatal = 2 + iota
	statusMemory
	statusTime
	statusSteps
	statusOutput
)

var limitOfStatus = map[int]string{
	statusFatal:  "using up its stack or memory",
	statusMemory: fmt.Sprintf("%d MiB of memory", maxMemory>>20),
	statusTime:   maxTime.String(),
	statusSteps:  fmt.Sprintf("%d steps", gotemplate.MaxSteps),
	statusOutput: fmt.Sprintf("%d MiB of output", maxOutput>>20),
}

type request struct {
	Dir string
	// Values is JSON.
	Values  []byte
	Overlay map[string]string
	// APIVersions are added to .Capabilities.APIVersions.
	APIVersions []string
}

type response struct {
	Rendering
	Error string
}

// ServeIfWorker never returns in a process that a [Pool] has started.
func ServeIfWorker() {
	canServe.Store(true)
	if os.Getenv(workerVariable) != "" {
		serve()
		os.Exit(0)
	}
}

// serve answers requests until its input ends.
func serve() {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	debug.SetMemoryLimit(maxMemory * 3 / 4) // Garbage must not count against the limit.
	debug.SetMaxStack(maxMemory / 8)
	requests, out := make(chan request), gob.NewEncoder(os.Stdout)
	go receive(requests)
	var last *Chart
	for asked := range requests {
		done := make(chan struct{})
		go watch(done)
		var answer response
		var err error
		if last == nil || last.dir != asked.Dir {
			last, err = Load(asked.Dir)
		}
		if err == nil {
			err = last.render(asked, &answer.Rendering)
		}
		close(done)
		if err != nil {
			answer = response{Error: err.Error()}
		}
		if out.Encode(answer) != nil {
			return
		}
	}
}

// receive ends the process when its input ends, even during a rendering: the parent is gone then.
func receive(requests chan<- request) {
	in := gob.NewDecoder(os.Stdin)
	for {
		var asked request
		if in.Decode(&asked) != nil {
			os.Exit(0)
		}
		requests <- asked
	}
}

// watch ends the process when a rendering takes too much time or memory.
func watch(done <-chan struct{}) {
	const heap = "/memory/classes/heap/"
	samples := []metrics.Sample{{Name: heap + "objects:bytes"}, {Name: heap + "stacks:bytes"}}
	deadline, tick := time.After(maxTime), time.Tick(5*time.Millisecond)
	for {
		select {
		case <-done:
			return
		case <-deadline:
			os.Exit(statusTime)
		case <-tick:
			metrics.Read(samples)
			if samples[0].Value.Uint64()+samples[1].Value.Uint64() > maxMemory {
				os.Exit(statusMemory)
			}
		}
	}
}
