package rules_test

import (
	"slices"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

func TestPointers(t *testing.T) {
	for pointer, want := range map[string]rules.Path{
		"":                    {},
		"/spec/files/-":       {"spec", "files", "-"},
		"/labels/a~1b/~01/~0": {"labels", "a/b", "~1", "~"},
	} {
		if got := rules.ParsePointer(pointer); !slices.Equal(got, want) || got.Pointer() != pointer {
			t.Errorf("%q reads as %q, which is written %q", pointer, []string(got), got.Pointer())
		}
	}
}
