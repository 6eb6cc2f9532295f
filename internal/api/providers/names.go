package providers

// shortNames are those in the CRDs, by kind.
var shortNames = map[string][]string{
	"Cluster":             {"cl"},
	"ClusterClass":        {"cc"},
	"ExtensionConfig":     {"ext"},
	"KubeadmControlPlane": {"kcp"},
	"Machine":             {"ma"},
	"MachineDeployment":   {"md"},
	"MachineHealthCheck":  {"mhc", "mhcs"},
	"MachinePool":         {"mp"},
	"MachineSet":          {"ms"},
}
