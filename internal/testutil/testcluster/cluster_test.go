package testcluster

import (
	"strings"
	"testing"
)

func TestEachProvidersAdmissionRuns(t *testing.T) {
	c := Start(t)
	c.Upgrade(t)
	for webhook, manifest := range map[string]string{
		"validation.clusterclass.cluster.x-k8s.io": `
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: a, namespace: test}
spec:
  infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: NoTemplateKind, name: a}}
  controlPlane: {templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: a}}`,
		"validation.kubeadmconfig.bootstrap.cluster.x-k8s.io": `
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: a, namespace: test}
spec: {files: [{path: /a, content: x}, {path: /a, content: z}]}`,
		"validation.kubeadmcontrolplane.controlplane.cluster.x-k8s.io": `
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: a, namespace: test}
spec:
  replicas: 2
  version: v1.33.0
  machineTemplate: {spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: TestMachineTemplate, name: a}}}`,
	} {
		_, err := c.Apply(t, "test", manifest)
		if err == nil || !strings.Contains(err.Error(), webhook+`" denied`) || strings.Contains(err.Error(), "feature flag") {
			t.Errorf("want a refusal by %s, got %v", webhook, err)
		}
	}
}
