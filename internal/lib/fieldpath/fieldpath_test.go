package fieldpath_test

import (
	"slices"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

func TestPointers(t *testing.T) {
	for pointer, want := range map[string]fieldpath.Path{
		"":                    {},
		"/spec/files/-":       {"spec", "files", "-"},
		"/labels/a~1b/~01/~0": {"labels", "a/b", "~1", "~"},
	} {
		if got := fieldpath.ParsePointer(pointer); !slices.Equal(got, want) || got.Pointer() != pointer {
			t.Errorf("%q reads as %q, which is written %q", pointer, []string(got), got.Pointer())
		}
	}
}
