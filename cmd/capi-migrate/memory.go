package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// leastGarbage is how many bytes may be allocated between two garbage collections in any case.
const leastGarbage = 32 << 20

// paceCollector sets the garbage collector's goal, now and after each collection. Go's own goal is a share of
// the whole heap. That collects too often while the heap is small, and too seldom when most of it is files'
// text, which has no pointers and costs nothing to collect around.
func paceCollector() {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	const smallest = 4 << 20 // The runtime takes a smaller heap for one of this size.
	live := max(heap[0].Value.Uint64(), smallest)
	withPointers := min(heap[1].Value.Uint64(), live)
	debug.SetGCPercent(int(100 * (leastGarbage + withPointers/3) / live))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

// releaseReadBuffers gives back the memory that very large files were read into. Their new texts would not
// fit there, so it would only add to the peak.
func releaseReadBuffers(tree *workspace.Tree) {
	if slices.ContainsFunc(tree.Files, func(f *workspace.File) bool { return len(f.Original) > leastGarbage/2 }) {
		runtime.GC() // A pooled buffer outlives one collection.
		debug.FreeOSMemory()
	}
}
