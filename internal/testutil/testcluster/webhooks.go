package testcluster

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-base/featuregate"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	bootstrap "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	controlplane "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/admission"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	core "sigs.k8s.io/cluster-api/core/webhooks/admission"
	coreconversion "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/cluster-api/util/index"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/capi/crds"
)

// prepareWebhooks reads the providers' admission configurations, and points them at the port and
// certificate that envtest set aside.
func (c *Cluster) prepareWebhooks(t testing.TB) {
	t.Helper()
	dir, err := crds.ModuleDir()
	must(t, err)
	c.webhooks = c.env.WebhookInstallOptions
	c.webhooks.IgnoreSchemeConvertible, c.webhooks.MaxTime = true, patience
	for _, provider := range crds.Providers {
		read := envtest.WebhookInstallOptions{
			Paths:            []string{filepath.Join(dir, provider, "config", "webhook", "manifests.yaml")},
			LocalServingHost: loopback, LocalServingPort: c.webhooks.LocalServingPort,
		}
		must(t, read.PrepWithoutInstalling())
		must(t, read.Cleanup())
		// All three use the same names, so the last would replace the others.
		prefix := strings.ReplaceAll(provider, "/", "-") + "-"
		for _, configuration := range read.MutatingWebhooks {
			configuration.Name = prefix + configuration.Name
			c.webhooks.MutatingWebhooks = append(c.webhooks.MutatingWebhooks, configuration)
		}
		for _, configuration := range read.ValidatingWebhooks {
			configuration.Name = prefix + configuration.Name
			c.webhooks.ValidatingWebhooks = append(c.webhooks.ValidatingWebhooks, configuration)
		}
	}
	must(t, c.webhooks.ModifyWebhookDefinitions())
}

func (c *Cluster) serveWebhooks(t testing.TB) {
	t.Helper()
	must(t, feature.MutableGates.SetFromMap(gates(feature.ClusterTopology, feature.RuntimeSDK,
		feature.KubeadmBootstrapFormatIgnition)))
	server := webhook.NewServer(webhook.Options{Host: loopback, Port: c.webhooks.LocalServingPort,
		CertDir: c.webhooks.LocalServingCertDir})
	manager := c.newManager(t, switchedServer{server, c})
	live := manager.GetAPIReader()
	versionOf := func(ctx context.Context, kind schema.GroupKind) (string, error) {
		if version, err := contractVersion(ctx, manager.GetClient(), kind); err == nil {
			return version, nil
		}
		return contractVersion(ctx, live, kind) // the cache may lack a CRD that a test has just installed
	}
	coreconversion.SetAPIVersionGetter(versionOf)
	controlplaneconversion.SetAPIVersionGetter(versionOf)
	must(t, index.ByClusterClassRef(t.Context(), manager))
	for _, hook := range []interface{ SetupWebhookWithManager(ctrl.Manager) error }{
		&core.ClusterClass{Client: manager.GetClient()}, &core.Cluster{Client: withoutDeadline{live}},
		&core.Machine{}, &core.MachineSet{}, &core.MachineDeployment{}, &core.MachinePool{},
		&core.MachineDrainRule{}, &core.MachineHealthCheck{},
		&core.ClusterResourceSet{}, &core.ClusterResourceSetBinding{}, &core.ExtensionConfig{},
		&core.IPAddress{Client: live}, &core.IPAddressClaim{},
		&bootstrap.KubeadmConfig{}, &bootstrap.KubeadmConfigTemplate{},
		&controlplane.KubeadmControlPlane{}, &controlplane.KubeadmControlPlaneTemplate{},
		&controlplane.ScaleValidator{Client: live},
	} {
		must(t, hook.SetupWebhookWithManager(manager))
	}
	c.owner.Cleanup(c.run(manager))
	Eventually(t, func() error { return server.StartedChecker()(nil) })
	must(t, c.webhooks.Install(c.Config))

	// The server picks up configurations a moment after they are stored. Only core's admission
	// refuses this Cluster, and core's configuration is not the last.
	Eventually(t, func() error {
		probe := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "probe"}}
		probe.Spec.ClusterNetwork.ServiceDomain = "cluster.local"
		if err := c.Client.Create(t.Context(), probe, client.DryRunAll); err == nil ||
			!strings.Contains(err.Error(), "denied the request") {
			return fmt.Errorf("core's admission does not run: %w", err)
		}
		return nil
	})
}

func gates(features ...featuregate.Feature) map[string]bool {
	on := map[string]bool{}
	for _, f := range features {
		on[string(f)] = true
	}
	return on
}

// contractVersion stands in for the function, internal to Cluster API, that its managers give the
// converters: a kind's apiVersion is the last in its CRD's label for the newest contract.
func contractVersion(ctx context.Context, reader client.Reader, kind schema.GroupKind) (string, error) {
	resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	if err := reader.Get(ctx, client.ObjectKey{Name: resource.GroupResource().String()}, crd); err != nil {
		return "", err
	}
	for _, contract := range []string{capi.V1Beta2, capi.V1Beta1} {
		if versions := crd.Labels[capi.CoreGroup+"/"+contract]; versions != "" {
			return kind.Group + "/" + versions[strings.LastIndex(versions, "_")+1:], nil
		}
	}
	return "", fmt.Errorf("%s has no contract label", crd.Name)
}

// switchedServer lets a test take either sort of webhook down.
type switchedServer struct {
	webhook.Server
	cluster *Cluster
}

func (s switchedServer) Register(path string, hook http.Handler) {
	down := &s.cluster.AdmissionDown
	if path == "/convert" {
		down = &s.cluster.ConversionDown
	}
	s.Server.Register(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "the webhook is down", http.StatusBadGateway)
			return
		}
		hook.ServeHTTP(w, r)
	}))
}

// withoutDeadline is for the Cluster webhook, which polls for a class until a deadline. It expects a
// cache, and takes a read that the deadline cuts short for a fault.
type withoutDeadline struct{ client.Reader }

func (r withoutDeadline) Get(ctx context.Context, key client.ObjectKey, into client.Object,
	opts ...client.GetOption) error {
	return r.Reader.Get(context.WithoutCancel(ctx), key, into, opts...)
}
