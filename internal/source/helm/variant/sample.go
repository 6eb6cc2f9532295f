package variant

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

const (
	sampleText = "sample"
	// maxDepth limits a sample, since schemas may refer to themselves.
	maxDepth = 5
)

// sample returns a value that is not empty. It goes by the fields that the templates read in it, then by the
// field of an object that it is printed into, and then by the schema.
func (s *Search) sample(p place, depth int) any {
	form := p.schema.form()
	inner := func(key string) any { return s.sample(s.at(p, key, nil), depth+1) }
	_, isList := p.value.([]any)
	_, isMap := p.value.(map[string]any)
	switch {
	case p.schema != nil && p.schema.example() != nil:
		return p.schema.example()
	case p.use.readsFields() && depth < 2*maxDepth:
		fields := map[string]any{}
		for key := range p.use.fields {
			if key != anyKey {
				fields[key] = inner(key)
			}
		}
		return fields
	case p.use.around != nil && (isMap || form == "object"):
		return sparseSampleOf(p.use.around)
	case p.use.shape != nil && p.use.fields[anyKey] == nil && form != "boolean" && form != "integer":
		return sampleOf(p.use.shape, 0)
	case depth >= 2*maxDepth:
		return sampleText
	case isList, form == "array", p.use.fields[anyKey] != nil && !p.use.hasKeys && !isMap && form != "object":
		return []any{inner("0"), inner("1")}
	case form == "object" && len(p.schema.Properties) > 0:
		fields := map[string]any{}
		for key := range p.schema.Properties {
			if depth < maxDepth || slices.Contains(p.schema.Required, key) {
				fields[key] = inner(key)
			}
		}
		return fields
	case isMap, form == "object", p.use.hasKeys:
		return map[string]any{"a": inner("a"), "z": inner("z")}
	}
	return scalarSample(p, form)
}

func scalarSample(p place, form string) any {
	_, isNumber := p.value.(float64)
	_, isText := p.value.(string)
	switch {
	case isNumber, form == "integer", form == "number":
		return max(7, p.schema.least())
	case p.value == false, form == "boolean", !isText && form == "" && p.use.isTested && !p.use.isPrinted:
		return true
	}
	return sampleText
}

// sampleOf returns a value for a field of an object, with every field that it may have.
func sampleOf(shape *crd.Shape, depth int) any {
	if shape == nil {
		return sampleText
	}
	if choices := shape.Limits().Enum; len(choices) > 0 {
		return choices[len(choices)-1].Object
	}
	switch shape.Form {
	case crd.Struct:
		fields := map[string]any{}
		for key, field := range shape.Fields {
			if depth < maxDepth && field.Form != crd.Opaque || slices.Contains(shape.Limits().Required, key) {
				fields[key] = sampleOf(field, depth+1)
			}
		}
		if fields["apiVersion"] != nil {
			fields["apiVersion"] = "example.com/v1"
		}
		return fields
	case crd.Map:
		return map[string]any{"a": sampleOf(shape.Elem, depth+1), "z": sampleOf(shape.Elem, depth+1)}
	case crd.List:
		return []any{sampleOf(shape.Elem, depth+1), sampleOf(shape.Elem, depth+1)}
	}
	return scalarOfForm[shape.Form]
}

// sparseSampleOf returns only the durations and maps in a mapping that need no other field, and so is likely valid.
func sparseSampleOf(shape *crd.Shape) map[string]any {
	fields := map[string]any{}
	for key, field := range shape.Fields {
		switch {
		case field.Form == crd.Duration, field.Form == crd.Map:
			fields[key] = sampleOf(field, 0)
		case field.Form == crd.Struct && len(field.Limits().Required) == 0:
			if inner := sparseSampleOf(field); len(inner) > 0 {
				fields[key] = inner
			}
		}
	}
	return fields
}

var scalarOfForm = map[crd.Form]any{
	crd.Opaque: map[string]any{}, crd.String: sampleText, crd.Integer: 7.0, crd.IntOrString: 7.0, crd.Boolean: true,
	crd.Duration: "1m30s", crd.Time: "2026-01-01T00:00:00Z", crd.Bytes: "c2FtcGxl",
}

// schema is the part of a values.schema.json that tells which values to try. Its methods may be called on nil.
type schema struct {
	Ref                                string             `json:"$ref"`
	Defs                               map[string]*schema `json:"$defs"`
	Definitions                        map[string]*schema
	Properties, PatternProperties      map[string]*schema
	AdditionalProperties, Items        *schema
	Type, Default                      any
	Required                           []string
	Enum, Examples                     []any
	Pattern                            string
	MinLength, MinItems, MinProperties int
	Minimum                            float64
}

// readSchema keeps what it can read. A schema that is a boolean, or anything else unforeseen, allows any value.
func readSchema(text string) *schema {
	root := &schema{}
	_ = json.Unmarshal([]byte(text), root) // It goes on after a value of another type.
	return root
}

// field follows a reference only into the root's definitions.
func (s *schema) field(key string, root *schema) *schema {
	if s == nil {
		return nil
	}
	inner := cmp.Or(s.Properties[key], s.Items)
	for _, pattern := range slices.Sorted(maps.Keys(s.PatternProperties)) {
		inner = cmp.Or(inner, s.PatternProperties[pattern])
	}
	if inner = cmp.Or(inner, s.AdditionalProperties); inner != nil && inner.Ref != "" {
		name := inner.Ref[strings.LastIndexByte(inner.Ref, '/')+1:]
		return cmp.Or(root.Defs[name], root.Definitions[name])
	}
	return inner
}

// form returns the type, or the first of several.
func (s *schema) form() string {
	if s == nil {
		return ""
	}
	name := s.Type
	if names, ok := name.([]any); ok && len(names) > 0 {
		name = names[0]
	}
	text, _ := name.(string)
	return text
}

func (s *schema) example() any {
	for _, value := range slices.Concat(s.Enum, s.Examples, []any{s.Default}) {
		if !isEmpty(value) {
			return value
		}
	}
	return nil
}

func (s *schema) least() float64 {
	if s == nil {
		return 0
	}
	return s.Minimum
}

// other returns a value that differs from a constant.
func (s *schema) other(constant any) any {
	if s != nil {
		for _, value := range s.Enum {
			if !reflect.DeepEqual(value, constant) {
				return value
			}
		}
	}
	if truth, ok := constant.(bool); ok {
		return !truth
	}
	return sampleText
}

// allows reports whether a value may be a zero of its type.
func (s *schema) allows(zero any) bool {
	switch {
	case s == nil:
		return true
	case len(s.Enum) > 0:
		return slices.ContainsFunc(s.Enum, func(value any) bool { return reflect.DeepEqual(value, zero) })
	case zero == "" && s.Pattern != "":
		matches, _ := regexp.MatchString(s.Pattern, "") // Go cannot read every pattern. Few match "".
		return matches && s.MinLength == 0
	}
	return s.MinLength+s.MinItems+s.MinProperties+len(s.Required) == 0 && s.Minimum <= 0
}
