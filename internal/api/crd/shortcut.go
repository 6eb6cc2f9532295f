package crd

import (
	"math"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Violations is the Invalid part of [Schema.Admit]. The API server's validator costs more than a
// whole conversion, so a shortcut lets through what is certainly valid, and the validator sees
// the rest. FuzzShortcut compares the two.
func (s *Schema) Violations(o map[string]any) field.ErrorList {
	root := s.Shape()
	for key, value := range o {
		if field := root.Fields[key]; field != nil && key != "status" && !certainlyValid(value, field) {
			return s.Admit(o).Invalid
		}
	}
	// A default may break a CEL rule too, so a schema with any such rule has no shortcut.
	if !hasRequiredFields(o, root.Schema) || s.load().cel() != nil {
		return s.Admit(o).Invalid
	}
	return nil
}

// certainlyValid is false for whatever it is not sure of.
func certainlyValid(value any, shape *Shape) bool {
	if shape == nil || shape.Schema == nil {
		return false
	}
	s := shape.Schema
	v := s.ValueValidation
	if v == nil {
		v = &structuralschema.ValueValidation{}
	}
	if len(v.AllOf)+len(v.OneOf) > 0 || v.Not != nil || len(v.AnyOf) > 0 && !s.XIntOrString || v.MultipleOf != nil ||
		v.UniqueItems {
		return false
	}
	switch value := value.(type) {
	case map[string]any:
		return s.Type == "object" && hasRequiredFields(value, s) && validFields(value, shape)
	case []any:
		return s.Type == "array" && within(len(value), v.MinItems, v.MaxItems) && validItems(value, shape)
	case string:
		return (s.Type == "string" || s.XIntOrString) && validString(value, v)
	case int64:
		return (s.Type == "integer" || s.XIntOrString) && validInteger(value, v)
	case bool:
		return s.Type == "boolean" && len(v.Enum) == 0
	}
	return false
}

func within(n int, least, most *int64) bool {
	return (least == nil || int64(n) >= *least) && (most == nil || int64(n) <= *most)
}

func hasRequiredFields(fields map[string]any, s *structuralschema.Structural) bool {
	v := s.ValueValidation
	return v == nil || v.MaxProperties == nil && within(len(fields), v.MinProperties, nil) &&
		!slices.ContainsFunc(v.Required, func(name string) bool { return fields[name] == nil })
}

func validFields(fields map[string]any, shape *Shape) bool {
	if shape.Form == Opaque {
		return validOpaque(fields, shape.Schema)
	}
	for key, value := range fields {
		if !certainlyValid(value, shape.Field(key)) {
			return false
		}
	}
	return true
}

// validOpaque is for object metadata, free JSON and label selectors, which have no shapes inside.
func validOpaque(fields map[string]any, s *structuralschema.Structural) bool {
	if s.Properties == nil && s.AdditionalProperties == nil {
		return hasRequiredFields(nil, s) // All that it holds may be pruned.
	}
	for key, value := range fields {
		property, known := s.Properties[key]
		if !known && s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil {
			property, known = *s.AdditionalProperties.Structural, true
		}
		if !known || !certainlyValid(value, &Shape{Schema: &property}) {
			return false
		}
	}
	return true
}

func validItems(items []any, shape *Shape) bool {
	s := shape.Schema
	if s.XListType != nil && *s.XListType == "set" && len(items) > 1 {
		return false
	}
	seen := map[string]bool{}
	for _, item := range items {
		if !certainlyValid(item, shape.Elem) {
			return false
		}
		if len(s.XListMapKeys) > 0 {
			fields, _ := item.(map[string]any)
			key, _ := fields[s.XListMapKeys[0]].(string)
			if key == "" || seen[key] {
				return false
			}
			seen[key] = true
		}
	}
	return true
}

var patterns sync.Map

func validString(text string, v *structuralschema.ValueValidation) bool {
	if v.Format != "" || !within(utf8.RuneCountInString(text), v.MinLength, v.MaxLength) {
		return false
	}
	if len(v.Enum) > 0 && !slices.ContainsFunc(v.Enum,
		func(allowed structuralschema.JSON) bool { return allowed.Object == text }) {
		return false
	}
	if v.Pattern == "" {
		return true
	}
	pattern, ok := patterns.Load(v.Pattern)
	if !ok {
		compiled, err := regexp.Compile(v.Pattern)
		if err != nil {
			return false
		}
		pattern, _ = patterns.LoadOrStore(v.Pattern, compiled)
	}
	return pattern.(*regexp.Regexp).MatchString(text)
}

func validInteger(n int64, v *structuralschema.ValueValidation) bool {
	return n >= 0 && n <= math.MaxInt32 && len(v.Enum) == 0 && !v.ExclusiveMinimum && !v.ExclusiveMaximum &&
		(v.Minimum == nil || float64(n) >= *v.Minimum) && (v.Maximum == nil || float64(n) <= *v.Maximum)
}
