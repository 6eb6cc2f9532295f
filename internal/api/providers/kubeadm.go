package providers

import (
	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

func arguments(field string) rules.List {
	return rules.Convert(changes.Arguments, field, field,
		"Arguments are a list, as in kubeadm's v1beta4. It is sorted by name because another order rolls Machines.")
}

const (
	whyKubeadmType = "The kubeadm API version follows from the Kubernetes version."
	whyFromCluster = "The value always comes from the Cluster."
	whyWouldRoll   = "The stored object has no such value, so applying one would count as a change."
)

var (
	kubeadmType = rules.All(rules.Remove("apiVersion", rules.Never, whyKubeadmType),
		rules.Remove("kind", rules.Never, whyKubeadmType))
	component = rules.All(arguments("extraArgs"), rules.OmitZero(whyWouldRoll, "extraVolumes[].readOnly"))
	nodeSetup = rules.All(kubeadmType, arguments("nodeRegistration.kubeletExtraArgs"))

	kubeadmSpec = rules.All(
		rules.Under("clusterConfiguration",
			kubeadmType,
			rules.Under("apiServer", component),
			rules.Under("controllerManager", component),
			rules.Under("scheduler", component),
			arguments("etcd.local.extraArgs"),
			rules.Remove("clusterName", rules.WhenOtherThanCluster, whyFromCluster),
			rules.Remove("networking", rules.WhenOtherThanCluster,
				"The subnets and the domain always come from the Cluster's spec.clusterNetwork."),
			rules.Remove("kubernetesVersion", rules.Never,
				"The version always comes from the control plane or the Machine.")),
		seconds("clusterConfiguration.apiServer.timeoutForControlPlane",
			"initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds").
			Also("joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds"),
		rules.Under("initConfiguration", nodeSetup, seconds("bootstrapTokens[].ttl", "bootstrapTokens[].ttlSeconds")),
		rules.Under("joinConfiguration", nodeSetup, seconds("discovery.timeout", "timeouts.tlsBootstrapSeconds")),
		rules.Remove("useExperimentalRetryJoin", rules.WhenTrue, "kubeadm retries a join by itself."),
		rules.OmitZero(whyWouldRoll,
			"files[].append",
			"ignition.containerLinuxConfig.strict",
			"joinConfiguration.discovery.bootstrapToken.unsafeSkipCAVerification",
			"joinConfiguration.discovery.file.kubeConfig.cluster.insecureSkipTLSVerify",
			"joinConfiguration.discovery.file.kubeConfig.user.exec.provideClusterInfo"),
	)

	controlPlaneSpec = rules.All(
		rules.Under("kubeadmConfigSpec", kubeadmSpec),
		rules.Under("machineTemplate", nodeTimeouts("spec.deletion"),
			rules.Move("taints", "spec.taints", whyMachineSpec)),
		rules.Move("rolloutStrategy", "rollout.strategy", whyRollout, strategyType().InEmpty()),
		rules.Move("rolloutBefore", "rollout.before", whyRollout),
		rolloutAfter,
		rules.Move("remediationStrategy", "remediation", whyRenamed,
			seconds("retryPeriod", "retryPeriodSeconds"),
			seconds("minHealthyPeriod", "minHealthyPeriodSeconds"),
			rules.OmitZero(whyWouldRoll, "retryPeriodSeconds")),
		machineNaming,
	)
)

const whyMachineSpec = "The Machine template has a spec, as other templates do."

func kubeadmMigrations() []*rules.Migration {
	return []*rules.Migration{
		builtin(capi.BootstrapGroup, capi.V1Beta1, "KubeadmConfig",
			rules.Under("spec", kubeadmSpec),
			rules.Under("status", conditions, failures, initialization("ready", "dataSecretCreated"))),
		builtin(capi.BootstrapGroup, capi.V1Beta1, "KubeadmConfigTemplate",
			rules.Under("spec.template.spec", kubeadmSpec)),
		builtin(capi.ControlPlaneGroup, capi.V1Beta1, "KubeadmControlPlane",
			rules.Under("spec", controlPlaneSpec,
				rules.Under("machineTemplate",
					rules.Move("infrastructureRef", "spec.infrastructureRef", whyMachineSpec, contractReference),
					rules.Move("readinessGates", "spec.readinessGates", whyMachineSpec))),
			rules.Under("status", conditions, failures,
				deprecated("updatedReplicas", "readyReplicas", "unavailableReplicas"),
				initialization("initialized", "controlPlaneInitialized"),
				rules.Remove("ready", rules.Never,
					"The Available condition tells whether the control plane can serve."),
				rules.Move("lastRemediation.timestamp", "lastRemediation.time", whyRenamed))),
		builtin(capi.ControlPlaneGroup, capi.V1Beta1, "KubeadmControlPlaneTemplate",
			rules.Under("spec.template.spec", controlPlaneSpec)),
	}
}
