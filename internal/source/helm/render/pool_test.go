package render

import (
	"errors"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// This test program links the package and never calls ServeIfWorker, as a library's user does.
func TestProgramWithoutEntryStartsNoWorker(t *testing.T) {
	if _, err := NewPool(rules.NewSet()); !errors.Is(err, ErrNoWorker) {
		t.Errorf("got %v", err)
	}
}
