package testcluster

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// SetVersions gives a CRD of [Cluster.InstallProvider] these versions, as an upgrade of the provider
// would. All are served, and the last is stored.
func (c *Cluster) SetVersions(t testing.TB, name string, versions ...string) {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	must(t, c.Client.Get(t.Context(), client.ObjectKey{Name: name}, crd))
	model := crd.Spec.Versions[0]
	crd.Spec.Versions, crd.ManagedFields = nil, nil
	for i, name := range versions {
		model.Name, model.Storage = name, i == len(versions)-1
		crd.Spec.Versions = append(crd.Spec.Versions, model)
		crd.Labels[capi.CoreGroup+"/"+name] = name
	}
	c.installCRDs(t, envtest.WebhookInstallOptions{}, crd)
}
