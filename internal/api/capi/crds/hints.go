package crds

import (
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// hintFinder compares a Go type with the shape that its schema alone gives, and notes each difference.
type hintFinder struct{ crd.Hints }

func (h *hintFinder) walk(path fieldpath.Path, goType reflect.Type, shape *crd.Shape) {
	goType = withoutPointer(goType)
	switch {
	case goType == reflect.TypeFor[metav1.Duration]():
		h.Durations = append(h.Durations, path.String())
	case shape.Elem != nil:
		h.walk(path.Child(fieldpath.Item), goType.Elem(), shape.Elem)
	case shape.Form == crd.Struct:
		for name, field := range JSONFields(goType) {
			h.field(path.Child(name), goType, field, shape)
		}
	}
}

func (h *hintFinder) field(path fieldpath.Path, owner reflect.Type, field reflect.StructField, parent *crd.Shape) {
	shape := parent.Fields[path.Last()]
	if shape == nil {
		return // A Kubernetes type has gained the field since the CRD was generated.
	}
	form := shape.Form
	if recursive, ok := recursion(owner, field.Type); ok {
		form = recursive
		h.Recursions = append(h.Recursions, crd.Recursion{Path: path.String(), Form: form})
	}
	isPointer := field.Type.Kind() == reflect.Pointer
	omits := !isPointer && omitsEmpty(field, form, shape, slices.Contains(parent.Limits().Required, path.Last()))
	switch {
	case isPointer == shape.IsPointer && omits == shape.OmitsEmpty:
	case isPointer:
		h.Pointers = append(h.Pointers, path.String())
	case omits:
		h.OmitsEmpty = append(h.OmitsEmpty, path.String())
	default:
		h.AlwaysWritten = append(h.AlwaysWritten, path.String())
	}
	h.walk(path, field.Type, shape)
}

// recursion reports whether a field holds its owner's type, and in which form.
func recursion(owner, field reflect.Type) (crd.Form, bool) {
	switch field = withoutPointer(field); field.Kind() {
	case reflect.Slice:
		return crd.List, field.Elem() == owner
	case reflect.Map:
		return crd.Map, field.Elem() == owner
	}
	return crd.Struct, field == owner
}

func omitsEmpty(field reflect.StructField, form crd.Form, shape *crd.Shape, isRequired bool) bool {
	_, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	switch {
	case form == crd.Opaque:
		return false
	case form == crd.Struct && !shape.RefusesEmpty():
		// To Go, "omitempty" does not cover a struct. A required one must be written even if Go omits it.
		return strings.Contains(options, "omitzero") && !isRequired
	}
	return strings.Contains(options, "omit")
}

func withoutPointer(goType reflect.Type) reflect.Type {
	if goType.Kind() == reflect.Pointer {
		return goType.Elem()
	}
	return goType
}

// JSONFields yields a struct's fields by their names in JSON, with those of embedded structs.
func JSONFields(goType reflect.Type) func(yield func(string, reflect.StructField) bool) {
	return func(yield func(string, reflect.StructField) bool) {
		for field := range goType.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case name == "" && field.Anonymous:
				for inner, innerField := range JSONFields(field.Type) {
					if !yield(inner, innerField) {
						return
					}
				}
			case name != "" && name != "-" && !yield(name, field):
				return
			}
		}
	}
}
