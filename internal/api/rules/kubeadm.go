package rules

import "github.com/capi-migrate/capi-migrate/internal/api/capi"

func arguments(field string) set {
	return change(Arguments, field, field, "Arguments are a list, as in kubeadm's v1beta4. It is sorted by name because another order rolls Machines.")
}

const (
	whyKubeadmType = "The kubeadm API version follows from the Kubernetes version."
	whyFromCluster = "The value always comes from the Cluster."
	whyWouldRoll   = "The stored object has no such value, so applying one would count as a change."
)

var (
	kubeadmType = all(remove("apiVersion", Never, whyKubeadmType), remove("kind", Never, whyKubeadmType))
	component   = all(arguments("extraArgs"), each(OmitZero, whyWouldRoll, "extraVolumes[].readOnly"))
	nodeSetup   = all(kubeadmType, arguments("nodeRegistration.kubeletExtraArgs"))

	kubeadmSpec = all(
		under("clusterConfiguration",
			kubeadmType,
			under("apiServer", component),
			under("controllerManager", component),
			under("scheduler", component),
			arguments("etcd.local.extraArgs"),
			remove("clusterName", WhenOtherThanCluster, whyFromCluster),
			remove("networking", WhenOtherThanCluster, "The subnets and the domain always come from the Cluster's spec.clusterNetwork."),
			remove("kubernetesVersion", Never, "The version always comes from the control plane or the Machine.")),
		seconds("clusterConfiguration.apiServer.timeoutForControlPlane", "initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds").
			also("joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds"),
		under("initConfiguration", nodeSetup, seconds("bootstrapTokens[].ttl", "bootstrapTokens[].ttlSeconds")),
		under("joinConfiguration", nodeSetup, seconds("discovery.timeout", "timeouts.tlsBootstrapSeconds")),
		remove("useExperimentalRetryJoin", WhenTrue, "kubeadm retries a join by itself."),
		each(OmitZero, whyWouldRoll,
			"files[].append",
			"ignition.containerLinuxConfig.strict",
			"joinConfiguration.discovery.bootstrapToken.unsafeSkipCAVerification",
			"joinConfiguration.discovery.file.kubeConfig.cluster.insecureSkipTLSVerify",
			"joinConfiguration.discovery.file.kubeConfig.user.exec.provideClusterInfo"),
	)

	controlPlaneSpec = all(
		under("kubeadmConfigSpec", kubeadmSpec),
		under("machineTemplate", nodeTimeouts("spec.deletion"), move("taints", "spec.taints", whyMachineSpec)),
		moved("rolloutStrategy", "rollout.strategy", whyRollout, strategyType().inEmpty()),
		move("rolloutBefore", "rollout.before", whyRollout),
		rolloutAfter,
		moved("remediationStrategy", "remediation", whyRenamed,
			seconds("retryPeriod", "retryPeriodSeconds"),
			seconds("minHealthyPeriod", "minHealthyPeriodSeconds"),
			each(OmitZero, whyWouldRoll, "retryPeriodSeconds")),
		machineNaming,
	)
)

const whyMachineSpec = "The Machine template has a spec, as other templates do."

func kubeadmTables() []*Table {
	return []*Table{
		table(capi.BootstrapGroup, capi.V1Beta1, "KubeadmConfig",
			under("spec", kubeadmSpec),
			under("status", conditions, failures, initialization("ready", "dataSecretCreated"))),
		table(capi.BootstrapGroup, capi.V1Beta1, "KubeadmConfigTemplate", under("spec.template.spec", kubeadmSpec)),
		table(capi.ControlPlaneGroup, capi.V1Beta1, "KubeadmControlPlane",
			under("spec", controlPlaneSpec,
				under("machineTemplate",
					moved("infrastructureRef", "spec.infrastructureRef", whyMachineSpec, contractReference),
					move("readinessGates", "spec.readinessGates", whyMachineSpec))),
			under("status", conditions, failures,
				deprecated("updatedReplicas", "readyReplicas", "unavailableReplicas"),
				initialization("initialized", "controlPlaneInitialized"),
				remove("ready", Never, "The Available condition tells whether the control plane can serve."),
				move("lastRemediation.timestamp", "lastRemediation.time", whyRenamed))),
		table(capi.ControlPlaneGroup, capi.V1Beta1, "KubeadmControlPlaneTemplate", under("spec.template.spec", controlPlaneSpec)),
	}
}
