package crd

import (
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// Empties says which of "", 0, false, {} and [] mean the same as no value.
type Empties int

const (
	// ByConvention is for a kind whose Go types are known, so that [Hints] can name every exception.
	ByConvention Empties = iota
	// Refused takes only those that the schema refuses. Any other may mean something, as a struct
	// that turns a feature on does.
	Refused
	// RefusedAndLists adds empty lists and maps, which a conversion webhook leaves out.
	RefusedAndLists
)

// assumeLittle replaces what [Shape.assumeConventions] set below a shape.
func (s *Shape) assumeLittle(empties Empties) {
	if s.Elem != nil {
		s.Elem.assumeLittle(empties)
	}
	for name, field := range s.Fields {
		field.assumeLittle(empties)
		if field.Form == Opaque {
			continue
		}
		isRequired := slices.Contains(s.Limits().Required, name)
		// Where null or a default stands for no list, an empty one says something else.
		isPlainList := field.Elem != nil && !isRequired && !field.Schema.Nullable && field.Schema.Default.Object == nil
		field.OmitsEmpty = field.refusesZero() || isPlainList && empties == RefusedAndLists
		field.IsPointer = !field.OmitsEmpty && !isRequired
	}
}

// refusesZero is [Shape.RefusesEmpty] with regard to defaults, patterns and the values of an enum.
func (s *Shape) refusesZero() bool {
	limits := s.Limits()
	switch s.Form {
	case String:
		limits.Format = ""
		return !validString("", &limits)
	case Integer:
		isZero := func(value structuralschema.JSON) bool { return value.Object == int64(0) }
		return limits.Minimum != nil && *limits.Minimum > 0 ||
			len(limits.Enum) > 0 && !slices.ContainsFunc(limits.Enum, isZero)
	case Struct:
		defaults := map[string]any{}
		for name, property := range s.Schema.Properties {
			if property.Default.Object != nil {
				defaults[name] = property.Default.Object
			}
		}
		return !within(len(defaults), limits.MinProperties, nil) ||
			slices.ContainsFunc(limits.Required, func(name string) bool { return defaults[name] == nil })
	case List, Map:
		return s.RefusesEmpty()
	}
	return false
}
