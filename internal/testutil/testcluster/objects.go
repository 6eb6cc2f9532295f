package testcluster

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Apply sends each document of a manifest by forced server-side apply, as a GitOps tool of that
// name would, and creates the namespaces that they name. It returns the server's replies up to the
// first refusal.
func (c *Cluster) Apply(t testing.TB, manager, manifest string) ([]*unstructured.Unstructured, error) {
	t.Helper()
	var applied []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifest))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return applied, nil
		}
		must(t, err)
		if len(object.Object) == 0 {
			continue
		}
		if name := object.GetNamespace(); name != "" {
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
			must(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), namespace)))
		}
		err = c.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(manager),
			client.ForceOwnership)
		if err != nil {
			return applied, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
		applied = append(applied, object)
	}
}

// MustApply is [Cluster.Apply] for a manifest that the server must accept.
func (c *Cluster) MustApply(t testing.TB, manager, manifest string) []*unstructured.Unstructured {
	t.Helper()
	applied, err := c.Apply(t, manager, manifest)
	must(t, err)
	return applied
}
