package contract_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/capi/crds"
	"github.com/capi-migrate/capi-migrate/internal/check/contract"
	"github.com/capi-migrate/capi-migrate/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gapsOf(crd capi.Object, severities ...report.Severity) []string {
	var gaps []string
	for _, gap := range contract.Check(crd) {
		if slices.Contains(severities, gap.Severity) {
			gaps = append(gaps, fmt.Sprint(gap.Severity, ": ", gap.Message))
		}
	}
	return gaps
}

// Cluster API's own providers fulfil the new contract at v1beta2, and the old one at v1beta1.
func TestKubeadmProviders(t *testing.T) {
	atV1Beta1 := map[string][]string{
		"KubeadmConfigTemplate": nil,
		"KubeadmConfig":         {"error: v1beta1 has no status.initialization.dataSecretCreated"},
		"KubeadmControlPlane": {
			"error: v1beta1 has no status.initialization.controlPlaneInitialized",
			"error: v1beta1 has no status.availableReplicas",
			"error: v1beta1 has no status.upToDateReplicas",
			"error: v1beta1 has spec.machineTemplate.nodeDrainTimeout, and not spec.machineTemplate.spec.deletion.nodeDrainTimeoutSeconds",
			"error: v1beta1 has spec.machineTemplate.nodeVolumeDetachTimeout, and not spec.machineTemplate.spec.deletion.nodeVolumeDetachTimeoutSeconds",
			"error: v1beta1 has spec.machineTemplate.nodeDeletionTimeout, and not spec.machineTemplate.spec.deletion.nodeDeletionTimeoutSeconds",
			"error: v1beta1 has spec.machineTemplate.infrastructureRef, and not spec.machineTemplate.spec.infrastructureRef",
		},
	}
	for _, crd := range must(crds.Load()) {
		if gaps := gapsOf(unstructured(crd), report.Error, report.Warning, report.Info); gaps != nil {
			t.Errorf("%s: %q", crd.Name, gaps)
		}
		if want, ok := atV1Beta1[crd.Spec.Names.Kind]; ok {
			delete(atV1Beta1, crd.Spec.Names.Kind)
			crd.Labels = map[string]string{"cluster.x-k8s.io/v1beta2": "v1beta1"}
			if diff := cmp.Diff(want, gapsOf(unstructured(crd), report.Error)); diff != "" {
				t.Errorf("%s: -want +got:\n%s", crd.Name, diff)
			}
		}
	}
	if len(atV1Beta1) > 0 {
		t.Errorf("not found: %v", atV1Beta1)
	}
}

func unstructured(crd *apiextensionsv1.CustomResourceDefinition) capi.Object {
	return must(runtime.DefaultUnstructuredConverter.ToUnstructured(crd))
}

func TestInfrastructureProviders(t *testing.T) {
	const (
		provisioned = "initialization: {properties: {provisioned: {type: boolean}}}"
		newLabel    = "cluster.x-k8s.io/v1beta2: v1alpha1_v1beta1"
	)
	for name, c := range map[string]struct{ kind, labels, spec, status, want string }{
		"its own v1beta1 fulfils the contract": {"FooCluster", newLabel, "", provisioned + ", failureDomains: {type: array}", ""},
		"a source file has no label":           {"FooCluster", "", "", provisioned, ""},
		"old label":                            {"FooClusterTemplate", "cluster.x-k8s.io/v1beta1: v1beta1", "", "", "error: FooClusterTemplate is labelled for the v1beta1 contract only"},
		"label names no version":               {"FooCluster", "cluster.x-k8s.io/v1beta2: v1beta1_v1alpha9", "", provisioned, "error: the label cluster.x-k8s.io/v1beta2 names v1alpha9, which is not served"},
		"ready flag":                           {"FooCluster", newLabel, "", "ready: {type: boolean}", "error: v1beta1 has no status.initialization.provisioned"},
		"map of domains":                       {"FooCluster", newLabel, "", provisioned + ", failureDomains: {type: object}", "error: v1beta1 has status.failureDomains as a map, and not a list"},
		"old conditions":                       {"FooCluster", newLabel, "", provisioned + ", conditions: {items: {properties: {severity: {}}}}", "warning: v1beta1 has conditions of Cluster API's own v1beta1 type"},
		"terminal failures":                    {"FooMachine", newLabel, "providerID: {type: string}", provisioned + ", failureMessage: {}", "warning: v1beta1 has terminal failure fields, which no longer stop or remediate anything"},
		"no provider ID":                       {"FooMachine", newLabel, "", provisioned, "error: v1beta1 has no spec.providerID"},
		"a kind without a role":                {"FooClusterIdentity", "cluster.x-k8s.io/v1beta1: v1beta1", "", "", ""},
	} {
		var crd capi.Object
		must(0, yaml.Unmarshal(fmt.Appendf(nil, `
metadata: {labels: {%s}}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: %s}
  versions:
  - {name: v1alpha1, served: true, schema: {openAPIV3Schema: {}}}
  - {name: v1beta1, served: true, schema: {openAPIV3Schema: {properties: {spec: {properties: {%s}}, status: {properties: {%s}}}}}}
`, c.labels, c.kind, c.spec, c.status), &crd))
		if got := strings.Join(gapsOf(crd, report.Error, report.Warning), "\n"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
