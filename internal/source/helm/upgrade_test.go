package helm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

// providerCRD is where the conversion webhook finds the version of a reference.
const providerCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[2]ss.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta1: v1beta1}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

// TestUpgradeKeepsEachObject upgrades a real release to the converted chart.
func TestUpgradeKeepsEachObject(t *testing.T) {
	const before, after = "../../../testdata/before/helm", "../../../testdata/after/helm"
	const values = before + "/ci/flipped-values.yaml"
	cluster := testcluster.Start(t)
	cluster.Upgrade(t)
	for _, kind := range []string{"ExampleCluster", "ExampleMachineTemplate"} {
		cluster.MustApply(t, "provider", fmt.Sprintf(providerCRD, kind, strings.ToLower(kind)))
	}
	kubeconfig := cluster.Kubeconfig(t, "admin", "system:masters")
	for _, program := range []string{"helm", "helm3"} {
		t.Run(program, func(t *testing.T) {
			release := func(chart string) (stored []capi.Object) {
				run(t, program, "upgrade", "--install", "demo", chart, "--values", values,
					"--namespace", program, "--create-namespace", "--kubeconfig", kubeconfig)
				for _, o := range template(t, program, after, values) {
					live := &unstructured.Unstructured{Object: o}
					key := client.ObjectKey{Namespace: program, Name: o.Name()}
					if err := cluster.Client.Get(t.Context(), key, live); err != nil {
						t.Fatal(err)
					}
					stored = append(stored, capi.Object{
						"uid": live.GetUID(), "deleted": live.GetDeletionTimestamp() != nil, "spec": live.Object["spec"],
					})
				}
				return stored
			}
			if diff := cmp.Diff(release(before), release(after)); diff != "" {
				t.Errorf("-before +after:\n%s", diff)
			}
		})
	}
}
