package providers

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// firstWithBackports is the first release whose v1beta1 has the backported fields.
const firstWithBackports = "v1.13"

const (
	kubeadmClusterConfiguration = "clusterConfiguration."
	controlPlaneConfig          = "kubeadmConfigSpec."
	machineConditions           = "machineHealthCheck.unhealthyMachineConditions"
)

var backportedToKubeadm = []string{"certificateValidityPeriodDays", "caCertificateValidityPeriodDays",
	"encryptionAlgorithm"}

// backported holds, by kind, the v1beta1 fields that v1beta2 had first.
// Its paths begin at the spec, and were found by comparing the releases' CRDs.
var backported = map[string][]string{
	"Cluster": {
		"topology.controlPlane." + machineConditions,
		"topology.workers.machineDeployments[]." + machineConditions,
	},
	capi.ClassKind: {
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

// caveats gives a template those of the kind that is made from it.
func caveats(kind string) (all []rules.Caveat) {
	spec := "spec."
	kind, isTemplate := strings.CutSuffix(kind, "Template")
	if isTemplate {
		spec = "spec.template.spec."
	}
	for _, field := range backported[kind] {
		all = append(all, rules.Caveat{
			Field: fieldpath.Parse(spec + field),
			Message: "releases before " + firstWithBackports +
				" drop %s from a v1beta1 object, so there it takes effect once converted",
			Fix: "Nothing, if you have applied this field to Cluster API " + firstWithBackports +
				" or later. Otherwise take it out, or plan for the change.",
			Rolls:   strings.HasPrefix(kind, "Kubeadm"),
			Dropped: "your release drops %s from a v1beta1 object, so it takes effect once converted",
		})
	}
	if kind == "KubeadmControlPlane" {
		all = append(all, rules.Caveat{
			Field: fieldpath.Parse(spec + controlPlaneConfig + kubeadmClusterConfiguration +
				"apiServer.timeoutForControlPlane"),
			Message: "releases from " + capi.FirstWithV1Beta2 + ".0 and before " + capi.FirstIgnoringTimeouts +
				" roll a control plane that has %s",
			Fix:   "Run Cluster API " + capi.FirstIgnoringTimeouts + " or later before you apply this.",
			Rolls: true,
		})
	}
	return all
}

func prefixed(prefix string, paths []string) []string {
	paths = slices.Clone(paths)
	for i := range paths {
		paths[i] = prefix + paths[i]
	}
	return paths
}
