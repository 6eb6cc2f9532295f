package capi_test

import (
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/randomtest"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// without takes a field out of an object, or a list's item out of its list.
func without(value any, path rules.Path) any {
	switch value := value.(type) {
	case map[string]any:
		if len(path) == 1 {
			delete(value, path[0])
		} else if value[path[0]] != nil {
			value[path[0]] = without(value[path[0]], path[1:])
		}
	case []any:
		return value[:len(value)/2]
	}
	return value
}

// Each object loses its faults one by one, so that the last of them is tried alone.
func TestViolationsAgreeWithTheServersValidator(t *testing.T) {
	valid := 0
	for _, typ := range capi.Types() {
		for seed := range uint64(8) {
			o := randomtest.New(seed).Object(typ)
			for range 30 {
				want := typ.Admit(o).Invalid
				if got := typ.Violations(o); len(got) != len(want) {
					t.Fatalf("%s %s, seed %d: got %v, want %v", typ.Version, typ.Kind, seed, got, want)
				}
				if len(want) == 0 {
					valid++
					break
				}
				without(map[string]any(o), rules.ParsePath(want[int(seed)%len(want)].Field))
			}
		}
	}
	if valid < len(capi.Types()) {
		t.Errorf("only %d objects became valid", valid)
	}
}
