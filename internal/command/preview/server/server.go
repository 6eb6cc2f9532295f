// Package server reads Cluster API's objects from a management cluster by kind, and sends dry runs for them.
package server

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/contract"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

var crdResource = kube.Resource{
	GroupVersionResource: apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"),
}

// Server is a management cluster. It is safe for concurrent use.
type Server struct {
	client  *kube.Client
	breaker kube.Breaker
	// crds holds the metadata of the CRDs of Cluster API and its providers, by name.
	crds        map[string]capi.Object
	groups      map[string]bool
	discovery   parallel.Memo[schema.GroupVersion, capi.Object]
	definitions parallel.Memo[string, *apiextensionsv1.CustomResourceDefinition]
	types       parallel.Memo[schema.GroupVersionKind, managedfields.TypeConverter]
}

// New finds out which kinds belong to Cluster API and its providers.
func New(ctx context.Context, client *kube.Client) (*Server, error) {
	s := &Server{client: client, crds: map[string]capi.Object{}, groups: map[string]bool{}}
	err := client.List(ctx, kube.Listing{Resource: crdResource, MetadataOnly: true}, func(crd capi.Object, _ int) {
		_, group, _ := strings.Cut(crd.Name(), ".")
		if capi.IsClusterAPIGroup(group) || hasProviderLabel(crd) {
			s.crds[crd.Name()], s.groups[group] = crd, true
		}
	})
	if err != nil {
		return nil, fmt.Errorf("listing CRDs: %w", err)
	}
	return s, nil
}

// hasProviderLabel accepts clusterctl's provider label and the labels that name a contract.
func hasProviderLabel(crd capi.Object) bool {
	for label := range crd.Child("metadata", "labels") {
		if label == clusterv1.ProviderNameLabel || strings.HasPrefix(label, capi.CoreGroup+"/v1") {
			return true
		}
	}
	return false
}

// CRD returns the metadata of a CRD of Cluster API or a provider, or nil.
func (s *Server) CRD(name string) capi.Object { return s.crds[name] }

// Kind is what the server says of a kind at one version.
type Kind struct {
	Resource   schema.GroupVersionResource
	Namespaced bool
}

// Kind returns [ErrForeign] for a kind that is neither Cluster API's nor a provider's, and an error
// that wraps [ErrNotServed] for one that the server lacks at that version.
func (s *Server) Kind(ctx context.Context, gvk schema.GroupVersionKind) (Kind, error) {
	if !s.groups[gvk.Group] && !capi.IsClusterAPIGroup(gvk.Group) && !mayBeMistyped(gvk) {
		return Kind{}, ErrForeign
	}
	list, err := s.discovery.Get(gvk.GroupVersion(), func() (capi.Object, error) {
		return s.client.GetPath(ctx, "/apis/"+gvk.GroupVersion().String())
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return Kind{}, err
	}
	for _, resource := range list.Children("resources") {
		plural := resource.Text("name")
		if resource.Kind() != gvk.Kind || strings.Contains(plural, "/") {
			continue
		}
		if s.crds[plural+"."+gvk.Group] == nil && !capi.IsClusterAPIGroup(gvk.Group) {
			return Kind{}, ErrForeign
		}
		return Kind{gvk.GroupVersion().WithResource(plural), resource["namespaced"] == true}, nil
	}
	return Kind{}, fmt.Errorf("%w %s at %s", ErrNotServed, gvk.Kind, gvk.GroupVersion())
}

// mayBeMistyped is true of one of Cluster API's kinds under an apiVersion that is nearly right.
func mayBeMistyped(gvk schema.GroupVersionKind) bool {
	return strings.Contains(gvk.GroupVersion().String(), "cluster") &&
		slices.ContainsFunc(capi.Types(), func(t *capi.Type) bool { return t.Kind == gvk.Kind })
}

func (s *Server) resource(ctx context.Context, gvk schema.GroupVersionKind, namespace string) (kube.Resource, error) {
	kind, err := s.Kind(ctx, gvk)
	return kube.Resource{GroupVersionResource: kind.Resource, Namespace: namespace}, err
}

// Definition returns the whole CRD of a kind.
func (s *Server) Definition(ctx context.Context, gvk schema.GroupVersionKind) (
	*apiextensionsv1.CustomResourceDefinition, error) {
	kind, err := s.Kind(ctx, gvk)
	if err != nil {
		return nil, err
	}
	return s.definition(ctx, kind.Resource.GroupResource().String())
}

// StorageVersion returns a version at which to read the object of a reference that names none.
func (s *Server) StorageVersion(ctx context.Context, kind schema.GroupKind) (string, error) {
	definition, err := s.definition(ctx, contract.CalculateCRDName(kind.Group, kind.Kind))
	if err != nil {
		return "", err
	}
	return apihelpers.GetCRDStorageVersion(definition)
}

func (s *Server) definition(ctx context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	return s.definitions.Get(name, func() (*apiextensionsv1.CustomResourceDefinition, error) {
		crd, err := s.client.Get(ctx, crdResource, name)
		if err != nil {
			return nil, err
		}
		return Decode[apiextensionsv1.CustomResourceDefinition](crd)
	})
}

// Get reads an object at a version. It returns nil for one that does not exist.
func (s *Server) Get(ctx context.Context, key Key, version string) (capi.Object, error) {
	resource, err := s.resource(ctx, key.WithVersion(version), key.Namespace)
	if err != nil {
		return nil, err
	}
	o, err := s.client.Get(ctx, resource, key.Name)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return o, err
}

// List reads the objects that match a label selector. An empty namespace stands for all.
func (s *Server) List(ctx context.Context, gvk schema.GroupVersionKind, namespace, selector string) (
	[]capi.Object, error) {
	resource, err := s.resource(ctx, gvk, namespace)
	if err != nil {
		return nil, err
	}
	var all []capi.Object
	err = s.client.List(ctx, kube.Listing{Resource: resource, LabelSelector: selector}, func(o capi.Object, _ int) {
		all = append(all, o)
	})
	return all, err
}

// DryRun returns what a patch would make of an object. If the server says no, the error is a [RefusedError].
func (s *Server) DryRun(ctx context.Context, o capi.Object, patch kube.Patch) (capi.Object, error) {
	resource, err := s.resource(ctx, KindOf(o), o.Namespace())
	if err != nil {
		return nil, err
	}
	var result capi.Object
	var answer error
	// Rights differ by namespace, so a missing one says nothing of the next request.
	err = s.breaker.Call(func() error {
		result, answer = s.client.DryRun(ctx, resource, o.Name(), patch)
		if kube.IsUnauthorized(answer) {
			return nil
		}
		return answer
	})
	if answer != nil {
		err = answer
	}
	if isRefusal(err) {
		return nil, &RefusedError{err}
	}
	return result, err
}

// Decode reads an object into a Go struct.
func Decode[T any](o capi.Object) (*T, error) {
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(o, typed)
}
