// Package randomtest makes input for property tests: random objects of Cluster API's types, and
// random ways to write a value as YAML.
package randomtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

// Source makes the same input for the same seed.
type Source struct {
	*rand.Rand
	serial int
}

// New returns a source.
func New(seed uint64) *Source { return &Source{Rand: rand.New(rand.NewPCG(seed, 0))} }

// deepest keeps the recursive schemas of a ClusterClass's variables finite.
const deepest = 12

// awkward strings are read as something else, or not at all, unless they are quoted.
var awkward = []string{
	"true", "no", "4", "1.10", "null", "a: b", "- x", "a #b", "{{ ds.meta_data.name }}", "it's", `say "hi"`,
	"a,b=[c]", "two\nlines\n", " padded ", "kept\n\n", "naïve ☸", "*", "$A", "2027-04-01",
}

// identifying are the fields by which the webhook tells list items apart.
var identifying = []string{"name", "from", "path", "hostPath"}

// Object fills each field of a type's Go struct with a value, an empty value or nothing.
func (s *Source) Object(t *capi.Type) capi.Object {
	o := s.fields(t.Shape(), 0)
	o["apiVersion"], o["kind"] = t.APIVersion(), t.Kind
	o["metadata"] = map[string]any{"name": s.word(), "labels": map[string]any{capi.ClusterLabel: s.word()}}
	return o
}

func (s *Source) oneIn(n int) bool { return s.IntN(n) == 0 }

func (s *Source) word() string {
	s.serial++
	return fmt.Sprintf("%c%d", 'a'+s.IntN(26), s.serial)
}

func (s *Source) fields(shape *crd.Shape, depth int) map[string]any {
	var required []string
	if shape.Schema != nil && shape.Schema.ValueValidation != nil {
		required = shape.Schema.ValueValidation.Required
	}
	sparse := s.oneIn(6) || shape.Schema == nil
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(shape.Fields)) {
		switch {
		case slices.Contains(required, name) || depth == 0 && name == "spec":
			fields[name] = s.value(name, shape.Fields[name], depth+1, false)
		case depth > deepest || s.oneIn(4) || sparse && !s.oneIn(8):
		case s.oneIn(20):
			fields[name] = nil
		default:
			fields[name] = s.value(name, shape.Fields[name], depth+1, s.oneIn(6))
		}
	}
	return fields
}

func (s *Source) value(name string, shape *crd.Shape, depth int, empty bool) any {
	size := 1 + s.IntN(2)
	if empty {
		size = 0
	}
	switch shape.Form {
	case crd.Struct:
		return s.fields(shape, depth)
	case crd.Map:
		entries := map[string]any{}
		for range size * 2 {
			entries[s.word()] = s.value("", shape.Elem, depth+1, s.oneIn(6))
		}
		return entries
	case crd.List:
		items := []any{}
		for range size {
			items = append(items, s.value("", shape.Elem, depth+1, false))
		}
		return items
	case crd.Opaque:
		return s.opaque(shape, empty)
	}
	return s.scalar(name, shape.Form, int64(size*(1+s.IntN(50))))
}

func (s *Source) opaque(shape *crd.Shape, empty bool) any {
	switch {
	case shape.Schema != nil && shape.Schema.XIntOrString:
		return "100m"
	case shape.IsSelector() && empty:
		return map[string]any{"matchLabels": map[string]any{}, "matchExpressions": []any{}}
	case shape.IsSelector():
		exists := map[string]any{"key": s.word(), "operator": "Exists", "values": []any{}}
		return map[string]any{"matchLabels": map[string]any{"app": s.word()}, "matchExpressions": []any{exists}}
	}
	return map[string]any{"name": s.word()}
}

// scalar gives a zero value for the number 0.
func (s *Source) scalar(name string, form crd.Form, number int64) any {
	switch {
	case form == crd.Boolean:
		return number%2 == 1
	case form == crd.Integer, form == crd.IntOrString && number%2 == 0:
		return number
	case form == crd.IntOrString:
		return fmt.Sprintf("%d%%", number)
	case form == crd.Duration:
		return fmt.Sprintf("%d%s", number, []string{"s", "m", "h", "m0s", "00ms"}[s.IntN(5)])
	case form == crd.Time:
		return fmt.Sprintf("2026-03-01T10:00:%02dZ", number%60)
	case form == crd.Bytes:
		return "Ynl0ZXM="
	case name == "token":
		return "abcdef.0123456789abcdef"
	case name == "apiVersion":
		return s.word() + ".example.com/v1"
	case number == 0:
		return ""
	case s.oneIn(4) && !slices.Contains(identifying, name):
		return awkward[s.IntN(len(awkward))]
	}
	return s.word()
}

// Spec is like [Source.Object] for a kind of which only the schema is known. The object has no status.
func (s *Source) Spec(apiVersion, kind string, shape *crd.Shape) capi.Object {
	spec := s.fields(shape.Field("spec"), 1)
	return capi.Object{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": s.word()}, "spec": spec}
}
