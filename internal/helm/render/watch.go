package render

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/capi-migrate/capi-migrate/internal/gotemplate"
)

// The limits of one rendering. A step is a branch taken, a turn of a loop or a named template run.
const (
	maxSteps  = 1_000_000
	maxMemory = 512 << 20
	maxOutput = 64 << 20
	maxTime   = 20 * time.Second
)

// ErrLimit is returned for a chart that does not finish within the limits.
var ErrLimit = errors.New("rendering stopped")

// Branch is one arm of an if, with or range, or the body of a named template.
type Branch struct {
	// File is the template's path below the chart's folder, and Offset where the opening action begins.
	File   string
	Offset int
}

// stepFunction is called at the start of each branch. Helm's engine offers no other way to stop it.
const stepFunction = "capiMigrateStep"

// instrument adds calls that print nothing, and keeps each line's number.
func instrument(name, text string) string {
	parsed, err := gotemplate.Parse(text)
	if err != nil {
		return text // The engine reports it.
	}
	var b strings.Builder
	done := 0
	for i, a := range parsed.Actions {
		if a.Role != gotemplate.Open && a.Role != gotemplate.Else {
			continue
		}
		// An empty definition does not override another, and must stay empty.
		if next := parsed.Actions[i+1]; a.Keyword == "define" && next.Role == gotemplate.End && strings.TrimSpace(text[a.End:next.Start]) == "" {
			continue
		}
		trim := ""
		if a.TrimRight {
			trim = " -"
		}
		fmt.Fprintf(&b, "%s{{%s %q %d%s}}", text[done:a.End], stepFunction, name, a.Start, trim)
		done = a.End
	}
	return b.String() + text[done:]
}

// watch follows one rendering.
type watch struct {
	reached map[Branch]bool
	steps   int
	heap    []metrics.Sample
	atStart uint64
	stopped atomic.Pointer[error]
}

func newWatch() *watch {
	w := &watch{reached: map[Branch]bool{}, heap: []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}}
	w.atStart = w.heapSize()
	return w
}

func (w *watch) heapSize() uint64 {
	metrics.Read(w.heap)
	return w.heap[0].Value.Uint64()
}

func (w *watch) stop(format string, limit any) error {
	err := fmt.Errorf("%w after "+format, ErrLimit, limit)
	w.stopped.CompareAndSwap(nil, &err)
	return err
}

func (w *watch) step(file string, offset int) (string, error) {
	w.reached[Branch{file, offset}] = true
	if err := w.stopped.Load(); err != nil {
		return "", *err
	}
	if w.heapSize() > w.atStart+maxMemory {
		return "", w.stop("%d MiB of memory", maxMemory>>20)
	}
	return "", w.spend(1)
}

func (w *watch) spend(steps int) error {
	if w.steps += min(max(steps, -steps), maxSteps+1); w.steps > maxSteps {
		return w.stop("%d steps", maxSteps)
	}
	return nil
}

// functions also replaces those that can make a boundless value in one call.
func (w *watch) functions() template.FuncMap {
	own := sprig.GenericFuncMap()
	padded := func(name string, copies func(string) int) func(int, string) (string, error) {
		return func(count int, text string) (string, error) {
			if count > maxOutput/max(copies(text), 1) {
				return "", w.stop("%d MiB of output", maxOutput>>20)
			}
			return own[name].(func(int, string) string)(count, text), nil
		}
	}
	lines := func(text string) int { return strings.Count(text, "\n") + 1 }
	untilStep := func(start, stop, step int) ([]int, error) {
		if err := w.spend((stop - start) / max(step, -step, 1)); err != nil {
			return nil, err
		}
		return own["untilStep"].(func(int, int, int) []int)(start, stop, step), nil
	}
	return template.FuncMap{
		stepFunction: w.step,
		"repeat":     padded("repeat", func(text string) int { return len(text) }),
		"indent":     padded("indent", lines),
		"nindent":    padded("nindent", lines),
		"untilStep":  untilStep,
		"until":      func(count int) ([]int, error) { return untilStep(0, count, min(max(count, -1), 1)) },
		"seq": func(bounds ...int) (string, error) {
			if len(bounds) > 0 {
				if err := errors.Join(w.spend(bounds[0]), w.spend(bounds[len(bounds)-1])); err != nil {
					return "", err
				}
			}
			return own["seq"].(func(...int) string)(bounds...), nil
		},
	}
}

// run gives up on a rendering that takes too long, which then ends at its next step.
func (w *watch) run(ctx context.Context, render func() (map[string]string, error)) (map[string]string, error) {
	var output map[string]string
	done := make(chan error, 1)
	go func() {
		var err error
		output, err = render()
		done <- err
	}()
	select {
	case <-ctx.Done():
		err := ctx.Err()
		w.stopped.Store(&err)
		return nil, err
	case <-time.After(maxTime):
		return nil, w.stop("%s", maxTime)
	case err := <-done:
		if stopped := w.stopped.Load(); stopped != nil {
			return nil, *stopped
		}
		size := 0
		for _, text := range output {
			size += len(text)
		}
		if size > maxOutput {
			return nil, w.stop("%d MiB of output", maxOutput>>20)
		}
		return output, err
	}
}
