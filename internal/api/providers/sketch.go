package providers

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// This file stands in for a schema that no CRD gives, as far as the rules tell it.

type props = apiextensionsv1.JSONSchemaProps

// sketch returns a kind's migration with schemas that have only the fields which its rules name.
func (p provider) sketch(k kind) *rules.Migration {
	m := p.bare(k)
	m.OldSchema = crd.Embedded(func() (crd.Definition, error) {
		old := sketchOld(&props{Type: "object"}, k.rules)
		return crd.Definition{OpenAPI: old, Hints: crd.Hints{Durations: durations(m.Rules)}}, nil
	})
	m.NewSchema = crd.Embedded(func() (crd.Definition, error) {
		return crd.Definition{OpenAPI: &props{Type: "object"}}, nil
	})
	return m
}

// sketchOld undoes the rules in the new schema. The result has no limits on values, so that
// no fault of a converted object is put down to the original.
func sketchOld(current *props, list rules.List) *props {
	list = slices.DeleteFunc(slices.Clone(list), func(r rules.Rule) bool { return r.From == nil })
	slices.SortStableFunc(list, func(a, b rules.Rule) int { return cmp.Compare(len(a.From), len(b.From)) })
	old := outline(*current)
	for _, rule := range list {
		field := props{Type: rule.Change.OldType}
		if moved := property(current, rule.To); moved != nil && rule.Change == changes.Move && len(rule.To) > 0 {
			field = outline(*moved)
		} else if field.Type == "" {
			field.XPreserveUnknownFields = new(true)
		}
		old = withProperty(old, rule.From, field)
	}
	return &old
}

// outline returns a copy with only the fields and their types.
func outline(s props) props {
	bare := props{Type: s.Type, Nullable: s.Nullable, XIntOrString: s.XIntOrString,
		XPreserveUnknownFields: s.XPreserveUnknownFields, XEmbeddedResource: s.XEmbeddedResource}
	if s.Items != nil && s.Items.Schema != nil {
		bare.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(outline(*s.Items.Schema))}
	}
	if values := s.AdditionalProperties; values != nil && values.Schema != nil {
		bare.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(outline(*values.Schema))}
	}
	for name, field := range s.Properties {
		bare = withProperty(bare, fieldpath.Path{name}, outline(field))
	}
	return bare
}

// withProperty sets a field, and makes its parents where they are missing.
func withProperty(s props, path fieldpath.Path, field props) props {
	switch {
	case len(path) == 0:
		return field
	case path[0] == fieldpath.Item:
		item := cmp.Or(property(&s, path[:1]), &props{})
		s.Type = "array"
		s.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(withProperty(*item, path[1:], field))}
		return s
	case s.Properties == nil:
		s.Type, s.Properties = "object", map[string]props{}
	}
	s.Properties[path[0]] = withProperty(s.Properties[path[0]], path[1:], field)
	return s
}
