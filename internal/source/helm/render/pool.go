package render

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// maxWorkers keeps all workers together under 1 GB, however many cores there are.
const maxWorkers = 2

// Pool renders charts in copies of this program. One call in a template can exhaust the memory or
// the stack, and only a process can be stopped then. It may be used from several goroutines.
type Pool struct {
	apiVersions []string
	turns       chan struct{}
	mu          sync.Mutex
	idle        []*worker
}

// NewPool starts no process until one is needed. Charts see a cluster that serves both versions of
// each migration, as one does during the move.
func NewPool(migrations *rules.Set) (*Pool, error) {
	if !canServe.Load() {
		return nil, ErrNoWorker
	}
	p := &Pool{turns: make(chan struct{}, maxWorkers)}
	for _, m := range migrations.All() {
		for _, version := range []string{m.OldAPIVersion(), m.NewAPIVersion()} {
			p.apiVersions = append(p.apiVersions, version, version+"/"+m.Kind)
		}
	}
	return p, nil
}

// Close ends the workers.
func (p *Pool) Close() {
	for _, w := range p.idle {
		w.kill()
		_ = w.cmd.Wait() // It says that the worker was killed.
	}
	p.idle = nil
}

// Render renders a chart with some files replaced or added.
func (p *Pool) Render(ctx context.Context, c *Chart, values Values, overlay map[string]string) (*Rendering, error) {
	encoded, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	p.turns <- struct{}{}
	defer func() { <-p.turns }()
	w, err := p.take()
	if err != nil {
		return nil, fmt.Errorf("cannot start a process to render in: %w", err)
	}
	defer context.AfterFunc(ctx, w.kill)()
	var answer response
	if w.in.Encode(request{c.dir, encoded, overlay, p.apiVersions}) != nil || w.out.Decode(&answer) != nil {
		return nil, cmp.Or(ctx.Err(), w.causeOfEnd())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	return &answer.Rendering, nil
}

func (p *Pool) take() (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return startWorker()
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w, nil
}

type worker struct {
	cmd *exec.Cmd
	in  *gob.Encoder
	out *gob.Decoder
}

func startWorker() (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(), workerVariable+"=1")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &worker{cmd, gob.NewEncoder(in), gob.NewDecoder(out)}, cmd.Start()
}

func (w *worker) kill() { _ = w.cmd.Process.Kill() } // It may have ended already.

// causeOfEnd waits for a worker whose pipes have closed.
func (w *worker) causeOfEnd() error {
	err := w.cmd.Wait()
	if limit, ok := limitOfStatus[w.cmd.ProcessState.ExitCode()]; ok {
		return fmt.Errorf("%w after %s", ErrLimit, limit)
	}
	return fmt.Errorf("%w: %w", ErrLimit, err)
}
