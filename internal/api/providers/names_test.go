package providers

import (
	"slices"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/capi/crds"
)

func TestShortNamesAreThoseOfTheCRDs(t *testing.T) {
	definitions, err := crds.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, definition := range definitions {
		names := definition.Spec.Names
		m := Builtin().ForKind(definition.Spec.Group, names.Kind)
		if m != nil && !slices.Equal(m.ShortNames, names.ShortNames) {
			t.Errorf("%s has the short names %v, not %v", names.Kind, names.ShortNames, m.ShortNames)
		}
	}
}
