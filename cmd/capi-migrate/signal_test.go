package main

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestASignalAbandonsACommandUnlessItWrites(t *testing.T) {
	errOwn := errors.New("the command's own result")
	for writes, want := range map[bool]error{false: context.Canceled, true: errOwn} {
		synctest.Test(t, func(t *testing.T) {
			isWriting.Store(writes)
			defer isWriting.Store(false)
			ctx, signal := context.WithCancel(t.Context())
			got := untilSignal(ctx, func(context.Context) error {
				signal()
				time.Sleep(time.Hour)
				return errOwn
			})
			if !errors.Is(got, want) {
				t.Errorf("writing %v: got %v", writes, got)
			}
			time.Sleep(time.Hour) // The bubble's clock lets the abandoned command end.
		})
	}
}
