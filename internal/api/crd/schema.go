// Package crd describes a kind at one version, from the schema in its CRD. It validates and prunes
// objects with the API server's own code, and tells the shape of each field.
package crd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// Schema is a kind at one version.
type Schema struct {
	load func() *loaded
}

type loaded struct {
	structural *structuralschema.Structural
	shape      *Shape
	validator  func() validation.SchemaValidator
	// cel gives nil for a schema without such rules.
	cel func() *cel.Validator
}

// Definition is what a [Schema] is made from.
type Definition struct {
	OpenAPI *apiextensionsv1.JSONSchemaProps `json:"openAPI"`
	Hints   Hints                            `json:"hints"`
}

// New returns the schema of one of a CRD's versions.
func New(definition *apiextensionsv1.CustomResourceDefinition, version string, hints Hints) (*Schema, error) {
	for _, v := range definition.Spec.Versions {
		if v.Name != version || v.Schema == nil {
			continue
		}
		schema, err := Definition{v.Schema.OpenAPIV3Schema, hints}.Schema()
		if err != nil {
			return nil, fmt.Errorf("%s at %s: %w", definition.Name, version, err)
		}
		return schema, nil
	}
	return nil, fmt.Errorf("%s has no schema for %s", definition.Name, version)
}

// Schema loads the definition.
func (d Definition) Schema() (*Schema, error) {
	l, err := d.load()
	if err != nil {
		return nil, err
	}
	return &Schema{load: func() *loaded { return l }}, nil
}

// Embedded returns a schema that is read on first use, since most runs need few. It panics if the
// definition is broken, so a test must load it.
func Embedded(read func() (Definition, error)) *Schema {
	return &Schema{load: sync.OnceValue(func() *loaded {
		definition, err := read()
		mustLoad(err)
		l, err := definition.load()
		mustLoad(err)
		return l
	})}
}

func mustLoad(err error) {
	if err != nil {
		panic("crd: a schema is broken: " + err.Error())
	}
}

func (d Definition) load() (*loaded, error) {
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(d.OpenAPI, &props, nil)
	if err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	shape := shapeOf(structural)
	if d.Hints.Empties != ByConvention {
		shape.assumeLittle(d.Hints.Empties)
	}
	if err := d.Hints.apply(shape); err != nil {
		return nil, err
	}
	validator := sync.OnceValue(func() validation.SchemaValidator {
		validator, _, err := validation.NewSchemaValidator(&props)
		mustLoad(err) // It takes whatever is structural.
		return validator
	})
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) })
	return &loaded{structural, shape, validator, rules}, nil
}

// Structural returns the schema in the API server's form. It must not be changed.
func (s *Schema) Structural() *structuralschema.Structural { return s.load().structural }

// Shape describes the whole object.
func (s *Schema) Shape() *Shape { return s.load().shape }

// Prune drops unknown fields and nulls, as an API server does before any webhook sees an object.
// It returns the paths of the unknown fields.
func (s *Schema) Prune(object map[string]any) (unknown []string) {
	if certainlyPruned(object, s.Structural()) {
		return nil
	}
	options := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown = pruning.PruneWithOptions(object, s.Structural(), true, options)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.Structural())
	return unknown
}

// WithDefaults returns a copy of an object with the schema's defaults.
func (s *Schema) WithDefaults(object map[string]any) map[string]any {
	object = runtime.DeepCopyJSON(object)
	defaulting.Default(object, s.Structural())
	return object
}

// Admission is what an API server would say to a request to create an object.
// Paths are written like spec.files[0].path.
type Admission struct {
	// Unknown lists the fields that it would prune or refuse.
	Unknown []string
	// Invalid lists what it would refuse in the rest.
	Invalid field.ErrorList
}

// Admit validates an object. The status is ignored, as it is on create. Admission webhooks are not run,
// nor the CEL rules that compare an object with the stored one.
func (s *Schema) Admit(object map[string]any) Admission {
	object = maps.Clone(object)
	delete(object, "status")
	object = runtime.DeepCopyJSON(object)

	unknown := s.Prune(object)
	defaulting.Default(object, s.Structural())
	invalid := validation.ValidateCustomResource(nil, object, s.load().validator())
	invalid = append(invalid, listtype.ValidateListSetsAndMaps(nil, s.Structural(), object)...)
	if !slices.ContainsFunc(invalid, stopsCEL) {
		invalid = append(invalid, s.BrokenRules(object)...)
	}
	slices.SortFunc(invalid, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return Admission{Unknown: unknown, Invalid: invalid}
}

// stopsCEL is true of the faults after which an API server runs no CEL rule.
func stopsCEL(violation *field.Error) bool {
	return slices.Contains([]field.ErrorType{field.ErrorTypeNotSupported, field.ErrorTypeRequired,
		field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid}, violation.Type)
}

const celOrigin = "cel"

// IsCEL reports whether a violation is that of a CEL rule. Its Detail is then the rule's message.
func IsCEL(violation *field.Error) bool { return violation.Origin == celOrigin }

// BrokenRules runs the CEL rules alone, on an object that has its defaults.
func (s *Schema) BrokenRules(object map[string]any) field.ErrorList {
	broken, _ := s.load().cel().Validate(context.Background(), nil, s.Structural(), object, nil,
		celconfig.RuntimeCELCostBudget)
	return broken.WithOrigin(celOrigin)
}
