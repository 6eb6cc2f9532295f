package testcluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/capi/crds"
)

type version = apiextensionsv1.CustomResourceDefinitionVersion

var kubeadmProviders = map[string]string{capi.BootstrapGroup: "bootstrap-kubeadm",
	capi.ControlPlaneGroup: "control-plane-kubeadm"}

func isOld(v version) bool { return v.Name != capi.V1Beta2 }

// InstallOld installs the CRDs as v1.10 had them, without v1beta2. No webhooks run.
func (c *Cluster) InstallOld(t testing.TB) {
	t.Helper()
	c.install(t, func(versions []version) []version {
		versions = slices.DeleteFunc(versions, func(v version) bool { return !isOld(v) })
		versions[len(versions)-1].Storage = true
		return versions
	})
}

// Upgrade installs today's CRDs, and starts the conversion and admission webhooks.
// It needs no earlier [Cluster.InstallOld], and migrates nothing.
func (c *Cluster) Upgrade(t testing.TB) {
	t.Helper()
	c.prepareWebhooks(t)
	c.install(t, func(versions []version) []version { return versions })
	c.serveWebhooks(t)
}

// StopServingOld leaves the old versions in the CRDs, unserved.
func (c *Cluster) StopServingOld(t testing.TB) {
	t.Helper()
	c.install(t, func(versions []version) []version {
		for i, v := range versions {
			versions[i].Served = !isOld(v)
		}
		return versions
	})
}

// RemoveOld takes the old versions out of the CRDs, which the server allows only after [Cluster.Migrate].
func (c *Cluster) RemoveOld(t testing.TB) {
	t.Helper()
	c.install(t, func(versions []version) []version { return slices.DeleteFunc(versions, isOld) })
}

func (c *Cluster) install(t testing.TB, edit func([]version) []version) {
	t.Helper()
	all, err := crds.Load()
	must(t, err)
	for _, crd := range all {
		crd.Spec.Versions = edit(crd.Spec.Versions)
		// An upgrade leaves the migrator's annotation in place.
		installed := &metav1.PartialObjectMetadata{TypeMeta: crd.TypeMeta}
		must(t, client.IgnoreNotFound(c.Client.Get(t.Context(), client.ObjectKeyFromObject(crd), installed)))
		crd.Annotations = installed.Annotations
		// These labels come from the release's kustomization, not from the generated files.
		crd.Labels = map[string]string{"cluster.x-k8s.io/provider": "cluster-api"}
		if kubeadmProviders[crd.Spec.Group] != "" {
			crd.Labels["cluster.x-k8s.io/provider"] = kubeadmProviders[crd.Spec.Group]
			for _, v := range crd.Spec.Versions {
				if v.Served {
					crd.Labels[capi.CoreGroup+"/"+v.Name] = v.Name
				}
			}
		}
	}
	c.installCRDs(t, c.webhooks, all...)
}

// InstallProvider installs schemaless CRDs for an infrastructure provider's kinds, at one version
// that is labelled as meeting the contract of the same name.
func (c *Cluster) InstallProvider(t testing.TB, contract string, kinds ...string) {
	t.Helper()
	var all []*apiextensionsv1.CustomResourceDefinition
	for _, kind := range kinds {
		resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: capi.InfrastructureGroup,
			Kind: kind})
		all = append(all, &apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: resource.GroupResource().String(), Labels: map[string]string{
				"cluster.x-k8s.io/provider": "infrastructure-test", capi.CoreGroup + "/" + contract: contract,
			}},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: capi.InfrastructureGroup,
				Scope: apiextensionsv1.NamespaceScoped,
				Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: resource.Resource},
				Versions: []version{{
					Name: contract, Served: true, Storage: true,
					Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
					Schema: &apiextensionsv1.CustomResourceValidation{
						OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object",
							XPreserveUnknownFields: new(true)},
					},
				}},
			},
		})
	}
	c.installCRDs(t, envtest.WebhookInstallOptions{}, all...)
}

func (c *Cluster) installCRDs(t testing.TB, webhooks envtest.WebhookInstallOptions,
	all ...*apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	_, err := envtest.InstallCRDs(c.Config,
		envtest.CRDInstallOptions{CRDs: all, WebhookOptions: webhooks, MaxTime: patience})
	must(t, err)
	// A new client forgets which versions were served.
	c.Client, err = client.New(c.Config, client.Options{Scheme: scheme()})
	must(t, err)
}

// migrated returns an error while Cluster API's migrator has a CRD of its own left to do.
func (c *Cluster) migrated(t testing.TB, gatedOff []string) error {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
	if err := c.Client.List(t.Context(), list); err != nil {
		return err
	}
	for _, crd := range list.Items {
		provider := crd.Labels["cluster.x-k8s.io/provider"]
		isSkipped := slices.ContainsFunc(gatedOff, func(kind string) bool {
			resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
			return strings.HasPrefix(crd.Name, resource.Resource+".")
		})
		if isSkipped || provider != "cluster-api" && !strings.HasSuffix(provider, "kubeadm") {
			continue
		}
		if crd.Annotations["crd-migration.cluster.x-k8s.io/observed-generation"] != fmt.Sprint(crd.Generation) {
			return fmt.Errorf("%s is not migrated", crd.Name)
		}
	}
	return nil
}
