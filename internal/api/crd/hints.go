package crd

import (
	"fmt"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// Hints are the facts about a kind that only its Go types know. Paths are written like
// spec.files[].path, and [] also stands for the values of a map.
//
// A field that no hint names is taken to follow Kubernetes' API conventions: an optional number or
// boolean is a pointer, any other optional field is left out when empty, and a required one is
// always written, unless the schema refuses it empty.
type Hints struct {
	// Empties, unless it is [ByConvention], takes the place of those conventions.
	Empties Empties `json:"-"`
	// Durations are the strings that hold a duration such as 5m.
	Durations []string `json:"durations,omitempty"`
	// Pointers, OmitsEmpty and AlwaysWritten name the fields that break the conventions. See [Shape].
	Pointers      []string `json:"pointers,omitempty"`
	OmitsEmpty    []string `json:"omitsEmpty,omitempty"`
	AlwaysWritten []string `json:"alwaysWritten,omitempty"`
	// Recursions are the fields that the CRD leaves open because they hold their own parent's type.
	Recursions []Recursion `json:"recursions,omitempty"`
}

// Recursion says that a field is a Struct like its parent, or a List or a Map of such.
type Recursion struct {
	Path string `json:"path"`
	Form Form   `json:"form"`
}

func (h Hints) apply(root *Shape) error {
	for _, hint := range []struct {
		paths []string
		apply func(*Shape)
	}{
		{h.Durations, func(s *Shape) { s.Form = Duration }},
		{h.Pointers, func(s *Shape) { s.IsPointer, s.OmitsEmpty = true, false }},
		{h.OmitsEmpty, func(s *Shape) { s.IsPointer, s.OmitsEmpty = false, true }},
		{h.AlwaysWritten, func(s *Shape) { s.IsPointer, s.OmitsEmpty = false, false }},
	} {
		for _, path := range hint.paths {
			field := root.At(fieldpath.Parse(path))
			if field == nil {
				return fmt.Errorf("a hint names %s, which the schema does not have", path)
			}
			hint.apply(field)
		}
	}
	return h.applyRecursions(root)
}

func (h Hints) applyRecursions(root *Shape) error {
	// No schema applies below an open field, so it gets a copy of its parent's fields without one.
	copies := map[*Shape]*Shape{}
	for _, recursion := range h.Recursions {
		path := fieldpath.Parse(recursion.Path)
		field := root.At(path)
		if field == nil || len(path) == 0 {
			return fmt.Errorf("a hint names %s, which the schema does not have", recursion.Path)
		}
		parent := root.At(path[:len(path)-1])
		if copies[parent] == nil {
			copies[parent] = &Shape{Form: Struct, Fields: map[string]*Shape{}}
		}
		field.Form = recursion.Form
		if field.Form == Struct {
			field.Fields = copies[parent].Fields
		} else {
			field.Elem = copies[parent]
		}
	}
	for parent, inner := range copies {
		for name, field := range parent.Fields {
			inner.Fields[name] = field.withoutSchema()
		}
	}
	return nil
}

func (s *Shape) withoutSchema() *Shape {
	if s == nil || s.Schema == nil {
		return s
	}
	bare := *s
	bare.Schema, bare.Elem = nil, s.Elem.withoutSchema()
	if len(s.Schema.Properties) > 0 && s.Form == Struct {
		bare.Fields = map[string]*Shape{}
		for name, field := range s.Fields {
			bare.Fields[name] = field.withoutSchema()
		}
	}
	return &bare
}
