package main

import (
	"context"
	"sync/atomic"
	"time"
)

// gracePeriod is how long a command gets to end by itself after a signal, and to reap its Helm workers.
const gracePeriod = 100 * time.Millisecond

// isWriting is set before a command first changes a file. From then on it is never abandoned: it
// stops by itself between two groups of files, and keeps its journal.
var isWriting atomic.Bool

// untilSignal runs a command, and abandons it when the context ends. Templates and upstream's code
// cannot be interrupted, so the caller must then end the process.
func untilSignal(ctx context.Context, command func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- command(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(gracePeriod):
	}
	if isWriting.Load() {
		return <-done
	}
	return ctx.Err()
}
