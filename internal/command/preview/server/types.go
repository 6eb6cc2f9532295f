package server

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Types describes a kind to the library behind server-side apply.
func (s *Server) Types(ctx context.Context, gvk schema.GroupVersionKind) (managedfields.TypeConverter, error) {
	return s.types.Get(gvk, func() (managedfields.TypeConverter, error) {
		definition, err := s.Definition(ctx, gvk)
		if err != nil {
			return nil, err
		}
		validation, err := apihelpers.GetSchemaForVersion(definition, gvk.Version)
		if err != nil {
			return nil, err
		}
		if validation == nil {
			return nil, fmt.Errorf("%s has no schema", definition.Name)
		}
		data, err := json.Marshal(validation.OpenAPIV3Schema)
		if err != nil {
			return nil, err
		}
		root := &spec.Schema{}
		if err := json.Unmarshal(data, root); err != nil {
			return nil, err
		}
		// A CRD leaves these to the server.
		metadata := spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}}}
		metadata.AddExtension("x-kubernetes-preserve-unknown-fields", true)
		root.SetProperty("metadata", metadata)
		root.SetProperty("apiVersion", *spec.StringProperty()).SetProperty("kind", *spec.StringProperty())
		root.AddExtension("x-kubernetes-group-version-kind", []any{
			map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind},
		})
		return managedfields.NewTypeConverter(map[string]*spec.Schema{gvk.Kind: root}, false)
	})
}
