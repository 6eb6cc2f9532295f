package capi

import (
	"slices"
	"strings"
)

// The releases that matter to one field or another.
const (
	// FirstWithBackports is the first whose v1beta1 has the [Type.BackportedFields].
	FirstWithBackports = "v1.13"
	// FirstIgnoringTimeouts is the first with v1beta2 that does not roll a control plane for its timeouts.
	FirstIgnoringTimeouts = "v1.11.4"
)

const (
	kubeadmClusterConfiguration = "clusterConfiguration."
	controlPlaneConfig          = "kubeadmConfigSpec."
	machineConditions           = "machineHealthCheck.unhealthyMachineConditions"
)

var backportedToKubeadm = []string{"certificateValidityPeriodDays", "caCertificateValidityPeriodDays", "encryptionAlgorithm"}

// backported is by kind. Its paths begin at the spec, and were found by comparing the releases' CRDs.
var backported = map[string][]string{
	"Cluster": {
		"topology.controlPlane." + machineConditions,
		"topology.workers.machineDeployments[]." + machineConditions,
	},
	ClassKind: {
		"kubernetesVersions",
		"upgrade",
		"controlPlane." + machineConditions,
		"workers.machineDeployments[]." + machineConditions,
	},
	"Machine":             {"taints"},
	"MachineSet":          {"template.spec.taints"},
	"MachineDeployment":   {"template.spec.taints"},
	"MachinePool":         {"template.spec.taints"},
	"MachineHealthCheck":  {"unhealthyMachineConditions"},
	"KubeadmConfig":       prefixed(kubeadmClusterConfiguration, backportedToKubeadm),
	"KubeadmControlPlane": prefixed(controlPlaneConfig+kubeadmClusterConfiguration, backportedToKubeadm),
}

// BackportedFields returns the paths, written like spec.files[].path, of the v1beta1 fields that
// v1beta2 had first. Releases before [FirstWithBackports] drop them from a v1beta1 object.
func (t *Type) BackportedFields() []string { return t.inSpec(backported) }

var rollingTimeouts = map[string][]string{
	"KubeadmControlPlane": {controlPlaneConfig + kubeadmClusterConfiguration + "apiServer.timeoutForControlPlane"},
}

// RollingTimeouts returns the paths of the v1beta1 timeouts for which a release from
// [FirstWithV1Beta2] and before [FirstIgnoringTimeouts] rolls the control plane.
func (t *Type) RollingTimeouts() []string { return t.inSpec(rollingTimeouts) }

// inSpec gives a template the fields of the kind that is made from it.
func (t *Type) inSpec(byKind map[string][]string) []string {
	if kind, isTemplate := strings.CutSuffix(t.Kind, "Template"); isTemplate {
		return prefixed("spec.template.spec.", byKind[kind])
	}
	return prefixed("spec.", byKind[t.Kind])
}

func prefixed(prefix string, paths []string) []string {
	paths = slices.Clone(paths)
	for i := range paths {
		paths[i] = prefix + paths[i]
	}
	return paths
}
