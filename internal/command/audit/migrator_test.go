package audit_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

const inventory = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: providers.clusterctl.cluster.x-k8s.io}
spec:
  group: clusterctl.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Provider, plural: providers}
  versions:
    - {name: v1alpha3, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boxclusters.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: BoxCluster, plural: boxclusters}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

const oldAndNew = `
{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDrainRule, metadata: {name: old, namespace: a}, spec: {drain: {behavior: Skip}}}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestCluster, metadata: {name: new, namespace: a}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: old, namespace: a}
spec:
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestCluster, name: new}
`

// TestDryRunsAreTheMigrators compares the patches that the audit sends with those that are still to come.
func TestDryRunsAreTheMigrators(t *testing.T) {
	s := startServer(t)
	s.InstallOld(t)
	s.MustApply(t, gitops, inventory)
	s.MustApply(t, gitops, oldAndNew)
	install := func(release string) {
		testcluster.Eventually(t, func() error {
			_, err := s.Apply(t, "clusterctl", "{apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Provider, "+
				"metadata: {name: cluster-api, namespace: capi-system}, type: CoreProvider, version: "+release+"}")
			return err
		})
	}
	wantPatches := func(want ...string) {
		t.Helper()
		var mutex sync.Mutex
		var sent []string
		got := auditWith(t, s.through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			if r.Method == http.MethodPatch {
				_, path, _ := strings.Cut(r.URL.Path, "/namespaces/a/")
				patchType := strings.TrimPrefix(r.Header.Get("Content-Type"), "application/")
				mutex.Lock()
				sent = append(sent, strings.TrimSpace(path+" "+patchType+" "+r.URL.Query().Get("fieldManager")))
				mutex.Unlock()
			}
			return next.RoundTrip(r)
		}), audit.Options{Namespace: "a"})
		got.want(t, "dry-run-failed")
		got.want(t, "not-checked", "info: outside namespace a")
		slices.Sort(sent)
		if diff := cmp.Diff(want, sent); diff != "" {
			t.Errorf("%s at %s: %s", got.Release, got.Stage, diff)
		}
	}
	const (
		cleanCluster, cleanRule = "clusters/old json-patch+json", "machinedrainrules/old json-patch+json"
		applyCluster, applyRule = "clusters/old/status apply-patch+yaml crdmigrator", "machinedrainrules/old apply-patch+yaml crdmigrator"
	)
	install("v1.10.10")
	wantPatches(applyCluster, applyRule)
	s.Upgrade(t)
	install("v1.13.6")
	wantPatches(cleanCluster, applyCluster, applyRule, cleanRule)
	install("v1.14.2")
	wantPatches(cleanCluster, "clusters/old/status merge-patch+json", cleanRule, "machinedrainrules/old merge-patch+json")
	s.Migrate(t)
	wantPatches(cleanCluster, cleanRule)

	t.Run("a reference leads to a provider", func(t *testing.T) {
		s.MustApply(t, gitops, "{apiVersion: example.com/v1, kind: BoxCluster, metadata: {name: box, namespace: b}}")
		s.MustApply(t, gitops, "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: box, namespace: b}, "+
			"spec: {infrastructureRef: {apiGroup: example.com, kind: BoxCluster, name: box}}}")
		got := s.auditAll(t)
		got.want(t, "old-provider-contract", "warning CustomResourceDefinition boxclusters.example.com: without a label")
		got.wantProgress(t, "BoxCluster", "done not-seen 1 0 0 0")
	})
}
