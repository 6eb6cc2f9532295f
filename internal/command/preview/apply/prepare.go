package apply

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// mark is a label or an annotation that a tool adds to all that it applies.
type mark struct {
	// tool is a part of the field manager's name.
	tool, field, key string
}

var marks = []mark{
	{flux, "labels", "kustomize.toolkit.fluxcd.io/name"},
	{flux, "labels", "kustomize.toolkit.fluxcd.io/namespace"},
	{"helm", "labels", "helm.toolkit.fluxcd.io/name"},
	{"helm", "labels", "helm.toolkit.fluxcd.io/namespace"},
	{"helm", "labels", "app.kubernetes.io/managed-by"},
	{"helm", "annotations", "meta.helm.sh/release-name"},
	{"helm", "annotations", "meta.helm.sh/release-namespace"},
	{"argocd", "labels", "app.kubernetes.io/instance"},
	{"argocd", "labels", "argocd.argoproj.io/instance"},
	{"argocd", "annotations", "argocd.argoproj.io/tracking-id"},
	{kubectl, "labels", "applyset.kubernetes.io/part-of"},
}

// Prepare returns a source as the tool would send it: with the tool's own labels and annotations, and
// without what the server sets, which a file has if it was exported from a cluster.
func (a Applier) Prepare(live, source capi.Object) capi.Object {
	source = source.Clone()
	delete(source, "status")
	metadata := source.Child("metadata")
	for _, name := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp"} {
		delete(metadata, name)
	}
	for _, name := range []string{"labels", "annotations"} {
		if metadata[name] == nil {
			delete(metadata, name)
		}
	}
	delete(metadata.Child("annotations"), corev1.LastAppliedConfigAnnotation)
	for _, m := range marks {
		value := live.At("metadata", m.field, m.key)
		if value != nil && metadata.At(m.field, m.key) == nil && strings.Contains(a.Manager, m.tool) {
			// This fails only for labels that are no mapping, which the server then refuses.
			_ = unstructured.SetNestedField(metadata, value, m.field, m.key)
		}
	}
	return source
}

// Controller names the object of Flux or Argo CD that applies a live object, or returns "".
func Controller(live capi.Object) string {
	labels := live.Child("metadata", "labels")
	for _, owner := range [][2]string{{"kustomize", "Kustomization"}, {"helm", "HelmRelease"}} {
		prefix := owner[0] + ".toolkit.fluxcd.io/"
		if name := labels.Text(prefix + "name"); name != "" {
			return "Flux " + owner[1] + " " + labels.Text(prefix+"namespace") + "/" + name
		}
	}
	if slices.ContainsFunc(entriesOf(live), func(e entry) bool { return strings.Contains(e.Manager, "argocd") }) {
		application, _, _ := strings.Cut(live.Text("metadata", "annotations", "argocd.argoproj.io/tracking-id"), ":")
		return strings.TrimSpace("Argo CD Application " + application)
	}
	return ""
}
