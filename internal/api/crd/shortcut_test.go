package crd_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// nearlyValid makes values from a schema. Each is valid, unless it is the one that is spoiled.
type nearlyValid struct {
	*rand.Rand
	// untilSpoiled counts the values that come before the spoiled one.
	untilSpoiled int
	// text is tried as a string too, so that the fuzzer can aim at patterns and formats.
	text string
}

func limits(s *schema.Structural) schema.ValueValidation {
	if s.ValueValidation == nil {
		return schema.ValueValidation{}
	}
	return *s.ValueValidation
}

func (g *nearlyValid) value(s *schema.Structural) any {
	v := limits(s)
	g.untilSpoiled--
	switch {
	case g.untilSpoiled == -1:
		return g.spoiled(s)
	case len(v.Enum) > 0:
		return v.Enum[g.IntN(len(v.Enum))].Object
	case s.Type == "object":
		return g.object(s)
	case s.Type == "array":
		return []any{g.value(s.Items)}
	case s.Type == "boolean":
		return g.IntN(2) == 0
	case s.Type == "integer", s.XIntOrString:
		return max(1, int64(orZero(v.Minimum)))
	}
	return strings.Repeat("a", max(1, int(orZero(v.MinLength))))
}

func (g *nearlyValid) object(s *schema.Structural) map[string]any {
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property := s.Properties[name]
		if slices.Contains(limits(s).Required, name) || len(fields) == 0 || g.IntN(3) == 0 {
			fields[name] = g.value(&property)
		}
	}
	if more := s.AdditionalProperties; more != nil && more.Structural != nil {
		fields["key"] = g.value(more.Structural)
	}
	return fields
}

// spoiled gives a value of another type, or one just beyond a limit.
func (g *nearlyValid) spoiled(s *schema.Structural) any {
	v := limits(s)
	choices := []any{nil, "", g.text, true, int64(0), int64(-1), 1.5, []any{}, map[string]any{}, map[string]any{"unknown": nil}}
	switch s.Type {
	case "string":
		choices = append(choices, strings.Repeat("é", int(orZero(v.MaxLength))+g.IntN(2)), "A_", "-")
	case "integer":
		choices = append(choices, int64(orZero(v.Minimum))-1, int64(orZero(v.Maximum))+1, int64(math.MaxInt32)+1)
	case "array":
		item := g.value(s.Items)
		choices = append(choices, []any{item, item}, []any{nil}, slices.Repeat([]any{item}, min(int(orZero(v.MaxItems)), 300)+1))
	case "object":
		for _, name := range v.Required {
			fields := g.object(s)
			delete(fields, name)
			choices = append(choices, fields)
		}
	}
	return choices[g.IntN(len(choices))]
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// agree reports whether the object was valid.
func agree(t *testing.T, seed uint64, text string) bool {
	random := rand.New(rand.NewPCG(seed, 0))
	typ := capi.Types()[random.IntN(len(capi.Types()))]
	spec := typ.Structural().Properties["spec"]
	g := &nearlyValid{Rand: random, untilSpoiled: random.IntN(1 << random.IntN(8)), text: text}
	o := capi.Object{"apiVersion": typ.APIVersion(), "kind": typ.Kind, "spec": g.value(&spec)}
	want, got := typ.Admit(o).Invalid, typ.Violations(o)
	if len(got) != len(want) {
		t.Fatalf("%s %s, seed %d: the shortcut finds %v, and the validator %v", typ.Version, typ.Kind, seed, got, want)
	}
	pruned, byServer := o.Clone(), map[string]any(o.Clone())
	typ.Prune(pruned)
	pruning.Prune(byServer, typ.Structural(), true)
	defaulting.PruneNonNullableNullsWithoutDefaults(byServer, typ.Structural())
	if !reflect.DeepEqual(map[string]any(pruned), byServer) {
		t.Fatalf("%s %s, seed %d: pruned to %v, and by the server to %v", typ.Version, typ.Kind, seed, pruned, byServer)
	}
	return len(want) == 0
}

func TestTheShortcutAgreesWithTheValidator(t *testing.T) {
	const runs = 4000
	valid := 0
	for seed := range uint64(runs) {
		if agree(t, seed, "10%") {
			valid++
		}
	}
	if valid < runs/10 || valid > runs*9/10 {
		t.Errorf("%d of %d objects were valid, which tries only one side", valid, runs)
	}
}

func FuzzShortcut(f *testing.F) {
	f.Add(uint64(1), "a.b/v1")
	f.Fuzz(func(t *testing.T, seed uint64, text string) { agree(t, seed, text) })
}
