package capi

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Form is the sort of value that a field holds.
type Form int

// The forms of a field.
const (
	// Opaque is a value that is passed on as it is: free JSON, object metadata, a label selector.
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

// Shape describes a field, from its Go type and its schema together.
// The shapes below a variable's schema in a ClusterClass form a cycle.
type Shape struct {
	Form Form
	// Fields are those of a Struct.
	Fields map[string]*Shape
	// Elem is the shape of the values in a Map or List.
	Elem *Shape
	// OmitsEmpty is set where "", 0, {} and [] mean the same as an absent field.
	OmitsEmpty bool
	// IsPointer is set where an empty value means something else than an absent field.
	IsPointer bool
	// Schema is nil below a field that the CRD leaves open.
	Schema *structuralschema.Structural
}

// Shape describes the whole object.
func (t *Type) Shape() *Shape { return t.shape() }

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

// ArgumentPaths returns where an old type has a map of strings that v1beta2 has as a list.
func (t *Type) ArgumentPaths() [][]string { return t.arguments() }

func (t *Type) findArguments() (paths [][]string) {
	var walk func(path []string, old, current *Shape)
	walk = func(path []string, old, current *Shape) {
		if current == nil {
			return
		}
		if old.Form == Map && old.Elem.Form == String && current.Form == List {
			paths = append(paths, path)
		}
		for _, name := range slices.Sorted(maps.Keys(old.Fields)) {
			walk(append(slices.Clip(path), name), old.Fields[name], current.Fields[name])
		}
	}
	walk(nil, t.Shape(), t.Current.Shape())
	return paths
}

var specialForms = map[reflect.Type]Form{
	reflect.TypeFor[apiextensionsv1.JSON](): Opaque,
	reflect.TypeFor[metav1.ObjectMeta]():    Opaque,
	reflect.TypeFor[metav1.LabelSelector](): Opaque,
	reflect.TypeFor[resource.Quantity]():    Opaque,
	reflect.TypeFor[metav1.Duration]():      Duration,
	reflect.TypeFor[metav1.Time]():          Time,
	reflect.TypeFor[intstr.IntOrString]():   IntOrString,
	reflect.TypeFor[[]byte]():               Bytes,
}

func (t *Type) buildShape() *Shape { return shapeBuilder{}.build(t.goType, t.Schema()) }

// shapeBuilder remembers the fields of the structs that have no schema, which may be recursive.
type shapeBuilder map[reflect.Type]map[string]*Shape

func (b shapeBuilder) build(goType reflect.Type, schema *structuralschema.Structural) *Shape {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	s := &Shape{Schema: schema}
	if form, ok := specialForms[goType]; ok {
		s.Form = form
		return s
	}
	switch kind := goType.Kind(); {
	case kind == reflect.String || schema != nil && schema.Type == "string": // a bootstrap token is a struct in Go
		s.Form = String
	case kind == reflect.Bool:
		s.Form = Boolean
	case kind == reflect.Slice:
		var items *structuralschema.Structural
		if schema != nil {
			items = schema.Items
		}
		s.Form, s.Elem = List, b.build(goType.Elem(), items)
	case kind == reflect.Map:
		var values *structuralschema.Structural
		if schema != nil && schema.AdditionalProperties != nil {
			values = schema.AdditionalProperties.Structural
		}
		s.Form, s.Elem = Map, b.build(goType.Elem(), values)
	case kind == reflect.Struct:
		s.Form = Struct
		if s.Fields = b[goType]; s.Fields == nil || schema != nil {
			s.Fields = map[string]*Shape{}
			if schema == nil {
				b[goType] = s.Fields
			}
			b.addFields(s, goType)
		}
	default:
		s.Form = Integer
	}
	return s
}

func (b shapeBuilder) addFields(s *Shape, goType reflect.Type) {
	for field := range goType.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			b.addFields(s, field.Type)
			continue
		}
		if name == "" || name == "-" {
			continue
		}
		var schema *structuralschema.Structural
		if s.Schema != nil {
			if property, ok := s.Schema.Properties[name]; ok {
				schema = &property
			}
		}
		child := b.build(field.Type, schema)
		child.IsPointer = field.Type.Kind() == reflect.Pointer
		child.OmitsEmpty = !child.IsPointer && omitsEmpty(child, options) && !requiredEvenIfEmpty(s.Schema, name, schema)
		s.Fields[name] = child
	}
}

// omitsEmpty reads a field's JSON options. To Go, "omitempty" does not cover a struct.
func omitsEmpty(field *Shape, options string) bool {
	switch {
	case field.Form == Opaque:
		return false
	case field.Form == Struct && !refusesEmpty(field.Schema):
		return strings.Contains(options, "omitzero")
	}
	return strings.Contains(options, "omit")
}

func refusesEmpty(object *structuralschema.Structural) bool {
	if object == nil || object.ValueValidation == nil {
		return false
	}
	return object.ValueValidation.MinProperties != nil || len(object.ValueValidation.Required) > 0
}

// requiredEvenIfEmpty reports whether the schema wants a struct to be there, and takes {} for it.
func requiredEvenIfEmpty(parent *structuralschema.Structural, name string, child *structuralschema.Structural) bool {
	if child == nil || child.Type != "object" || parent.ValueValidation == nil || !slices.Contains(parent.ValueValidation.Required, name) {
		return false
	}
	return !refusesEmpty(child)
}
