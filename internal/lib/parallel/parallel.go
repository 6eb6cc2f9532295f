// Package parallel spreads independent pieces of work over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below count, and returns when all calls have. A panic in one
// is raised again in the caller, which can then recover from it.
func Each(count int, work func(i int)) { With(runtime.GOMAXPROCS(0), count, work) }

// With is [Each] with a given number of workers.
func With(limit, count int, work func(i int)) {
	var next atomic.Int64
	var panicked atomic.Pointer[any]
	run := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.Store(&cause)
			}
		}()
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var workers sync.WaitGroup
	for range min(count, limit) - 1 {
		workers.Go(run)
	}
	run()
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}
