package crds

import (
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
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
	for _, crd := range append(all, docker...) {
		if len(crd.Spec.Versions) == 1 {
			continue // The kind is new in v1beta2, so nothing converts to it.
		}
		for _, version := range crd.Spec.Versions {
			reduce(version.Schema.OpenAPIV3Schema)
			data, err := json.Marshal(version.Schema.OpenAPIV3Schema)
			if err != nil {
				return nil, err
			}
			files[crd.Spec.Names.Kind+"."+version.Name+".json"] = append(data, '\n')
		}
	}
	return files, nil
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
