package crds

import (
	"encoding/json"
	"fmt"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

const uniqueNamesRule = "self.all(x, self.exists_one(y, x.name == y.name))"

// Schemas returns the facts that the binary needs of each kind and version, by file name.
func Schemas() (map[string][]byte, error) {
	all, err := Load()
	if err != nil {
		return nil, err
	}
	docker, err := LoadDocker()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, definition := range append(all, docker...) {
		for _, version := range definition.Spec.Versions {
			t := capi.Lookup(definition.Spec.Group+"/"+version.Name, definition.Spec.Names.Kind)
			if t == nil && len(definition.Spec.Versions) == 1 {
				continue // The kind is new in v1beta2, so nothing converts to it.
			}
			if t == nil {
				return nil, fmt.Errorf("package capi does not register %s at %s", definition.Name, version.Name)
			}
			data, err := schemaFile(definition, version, t)
			if err != nil {
				return nil, err
			}
			files[t.Kind+"."+t.Version+".json"] = append(data, '\n')
		}
	}
	return files, nil
}

func schemaFile(
	definition *apiextensionsv1.CustomResourceDefinition, version apiextensionsv1.CustomResourceDefinitionVersion,
	t *capi.Type,
) ([]byte, error) {
	reduce(version.Schema.OpenAPIV3Schema)
	withoutHints, err := crd.New(definition, version.Name, crd.Hints{})
	if err != nil {
		return nil, err
	}
	var finder hintFinder
	finder.walk(nil, reflect.TypeOf(t.New()), withoutHints.Shape())
	return json.Marshal(crd.Definition{OpenAPI: version.Schema.OpenAPIV3Schema, Hints: finder.Hints})
}

// reduce drops the prose and the CEL rules. The one rule that a conversion can break becomes
// a list key, which is checked without compiling CEL.
func reduce(s *apiextensionsv1.JSONSchemaProps) {
	for _, rule := range s.XValidations {
		if rule.Rule == uniqueNamesRule {
			s.XListType, s.XListMapKeys = new("map"), []string{"name"}
		}
	}
	s.Description, s.XValidations = "", nil
	for name, property := range s.Properties {
		reduce(&property)
		s.Properties[name] = property
	}
	if s.Items != nil {
		reduce(s.Items.Schema)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		reduce(s.AdditionalProperties.Schema)
	}
}
