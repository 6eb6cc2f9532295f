package crd

import (
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// Form is the sort of value that a field holds.
type Form int

// The forms of a field.
const (
	// Opaque is a value that is passed on as it is: free JSON, object metadata, a label selector, a quantity.
	Opaque Form = iota
	Struct
	Map
	List
	String
	Integer
	Boolean
	IntOrString
	Duration
	Time
	Bytes
)

// Shape describes a field. The shapes below a variable's schema in a ClusterClass form a cycle.
type Shape struct {
	Form Form
	// Fields are those of a Struct.
	Fields map[string]*Shape
	// Elem is the shape of the values in a Map or List.
	Elem *Shape
	// OmitsEmpty is set where the kind's webhooks and controllers leave out "", 0, false, {} and [].
	OmitsEmpty bool
	// IsPointer is set where they tell such a value from an absent field. With neither flag, they
	// always write the field.
	IsPointer bool
	// Schema is nil below a field that the CRD leaves open.
	Schema *structuralschema.Structural
}

// Field returns the shape of what a Struct, Map or List holds under a key, or nil. It may be
// called on nil.
func (s *Shape) Field(key string) *Shape {
	switch {
	case s == nil:
		return nil
	case s.Form == Struct:
		return s.Fields[key]
	}
	return s.Elem
}

// At follows [Shape.Field] along a path.
func (s *Shape) At(path []string) *Shape {
	for _, key := range path {
		s = s.Field(key)
	}
	return s
}

// OmitsZero reports whether the field is a number or a boolean whose 0 or false is not stored.
func (s *Shape) OmitsZero() bool { return s.OmitsEmpty && (s.Form == Integer || s.Form == Boolean) }

// IsSelector reports whether the field is a label selector.
func (s *Shape) IsSelector() bool {
	if s == nil || s.Schema == nil {
		return false
	}
	_, found := s.Schema.Properties["matchExpressions"]
	return found
}

// Limits returns what the schema demands of the field's value. It may be called on nil.
func (s *Shape) Limits() structuralschema.ValueValidation {
	if s == nil || s.Schema == nil || s.Schema.ValueValidation == nil {
		return structuralschema.ValueValidation{}
	}
	return *s.Schema.ValueValidation
}

// RefusesEmpty reports whether the schema refuses "", 0, {} or [] for the field.
func (s *Shape) RefusesEmpty() bool {
	limits := s.Limits()
	isPositive := func(least *int64) bool { return least != nil && *least > 0 }
	return isPositive(limits.MinProperties) || isPositive(limits.MinItems) || isPositive(limits.MinLength) ||
		len(limits.Required) > 0 || len(limits.Enum) > 0 || limits.Minimum != nil && *limits.Minimum > 0
}

// shapeOf describes an object from its schema alone. [Hints] correct the result.
func shapeOf(root *structuralschema.Structural) *Shape {
	shape := fieldShape(root)
	if shape.Form != Struct {
		return shape
	}
	// An API server gives every object these fields, whatever its CRD says of them.
	for name, form := range map[string]Form{"apiVersion": String, "kind": String, "metadata": Opaque} {
		schema := root.Properties[name]
		shape.Fields[name] = &Shape{Form: form, Schema: &schema, OmitsEmpty: form == String}
	}
	return shape
}

func fieldShape(schema *structuralschema.Structural) *Shape {
	s := &Shape{Schema: schema}
	s.Form = s.formFromSchema()
	switch s.Form {
	case List:
		s.Elem = fieldShape(schema.Items)
	case Map:
		s.Elem = fieldShape(schema.AdditionalProperties.Structural)
	case Struct:
		s.Fields = make(map[string]*Shape, len(schema.Properties))
		for name, property := range schema.Properties {
			field := fieldShape(&property)
			field.assumeConventions(slices.Contains(s.Limits().Required, name))
			s.Fields[name] = field
		}
	}
	return s
}

var (
	formOfType = map[string]Form{"array": List, "string": String, "integer": Integer, "boolean": Boolean,
		"object": Struct}
	formOfFormat = map[string]Form{"date-time": Time, "byte": Bytes}
)

func (s *Shape) formFromSchema() Form {
	switch schema := s.Schema; {
	case schema == nil, s.IsSelector(), schema.XPreserveUnknownFields && len(schema.Properties) == 0:
		return Opaque
	case schema.XIntOrString && s.Limits().Pattern != "":
		return Opaque // A quantity.
	case schema.XIntOrString:
		return IntOrString
	case schema.AdditionalProperties != nil && schema.AdditionalProperties.Structural != nil:
		return Map
	}
	if form, ok := formOfFormat[s.Limits().Format]; ok {
		return form
	}
	return formOfType[s.Schema.Type]
}

// assumeConventions sets what Kubernetes' API conventions say of a field's empty value.
func (s *Shape) assumeConventions(isRequired bool) {
	switch {
	case s.Form == Opaque:
	case s.RefusesEmpty():
		s.OmitsEmpty = true
	case isRequired:
	case s.Form == Integer, s.Form == Boolean, s.Form == IntOrString:
		s.IsPointer = true
	default:
		s.OmitsEmpty = true
	}
}
