package providers

import (
	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

var machineSpec = rules.All(
	rules.Under("infrastructureRef", contractReference),
	rules.Under("bootstrap.configRef", contractReference),
	nodeTimeouts("deletion"),
)

// machineTemplate is for the kinds that make Machines.
var machineTemplate = rules.All(
	rules.Under("template.spec", machineSpec),
	rules.Move("minReadySeconds", "template.spec.minReadySeconds", "Each Machine now reports its own availability."),
)

// deploymentStrategy sends the strategy's remediation part to the given place.
func deploymentStrategy(remediation string) rules.List {
	return rules.All(
		rules.Move("strategy", "rollout.strategy", whyRollout, strategyType()),
		rules.Move("strategy.rollingUpdate.deletePolicy", "deletion.order", whyDeletion),
		rules.Move("strategy.remediation", remediation, whyRemediation),
	)
}

var healthCheck = rules.All(
	rules.Move("unhealthyConditions", "checks.unhealthyNodeConditions", whyChecks,
		seconds("[].timeout", "[].timeoutSeconds")),
	rules.Move("unhealthyMachineConditions", "checks.unhealthyMachineConditions", whyChecks,
		seconds("[].timeout", "[].timeoutSeconds")),
	seconds("nodeStartupTimeout", "checks.nodeStartupTimeoutSeconds"),
	rules.Move("maxUnhealthy", "remediation.triggerIf.unhealthyLessThanOrEqualTo", whyRemediation),
	rules.Move("unhealthyRange", "remediation.triggerIf.unhealthyInRange", whyRemediation),
	templateReference("remediationTemplate", "remediation.templateRef"),
)

func embeddedHealthCheck(more ...rules.List) rules.List {
	return rules.Move("machineHealthCheck", "healthCheck", whyRenamed, healthCheck, rules.All(more...))
}

var (
	topologyHealthCheck = embeddedHealthCheck(rules.Move("enable", "enabled", "The field is named as a state."))
	definitionFrom      = rules.Remove("definitionFrom", rules.Never,
		"A variable has had only one definition since v1.9.")
	topologyMachines = rules.All(nodeTimeouts("deletion"), rules.Under("variables.overrides[]", definitionFrom))

	topology = rules.All(
		rules.Move("class", "classRef.name", whyClassRef),
		rules.Move("classNamespace", "classRef.namespace", whyClassRef),
		rules.Remove("rolloutAfter", rules.Never, "No controller ever acted on it."),
		rules.Under("variables[]", definitionFrom),
		rules.Under("controlPlane", topologyMachines, topologyHealthCheck),
		rules.Under("workers.machineDeployments[]", topologyMachines, topologyHealthCheck,
			deploymentStrategy("healthCheck.remediation")),
		rules.Under("workers.machinePools[]", topologyMachines),
	)
)

const whyClassRef = "The ClusterClass is named by a reference."

var (
	classTemplate = templateReference("ref", capi.TemplateRefKey)
	classMachines = rules.All(nodeTimeouts("deletion"), rules.Move("namingStrategy", "naming", whyRenamed))
	classWorkers  = rules.All(
		classMachines,
		rules.Inline("template", "A worker class holds its metadata and templates directly."),
		rules.Mount("template.bootstrap", "bootstrap", classTemplate),
		rules.Mount("template.infrastructure", "infrastructure", classTemplate),
	)
	classVariable = rules.All(
		rules.Move("metadata", "deprecatedV1Beta1Metadata", "Use x-metadata in the variable's schema instead."),
		rules.Default("required", "false", "A variable must say whether it is required."),
	)

	classSpec = rules.All(
		rules.Under("infrastructure", classTemplate),
		rules.Move("infrastructureNamingStrategy", "infrastructure.naming", whyRenamed),
		rules.Under("controlPlane", classTemplate, rules.Under("machineInfrastructure", classTemplate), classMachines,
			embeddedHealthCheck()),
		rules.Under("workers.machineDeployments[]", classWorkers, embeddedHealthCheck(),
			deploymentStrategy("healthCheck.remediation")),
		rules.Under("workers.machinePools[]", classWorkers),
		rules.Under("variables[]", classVariable),
		rules.Under("patches[].external",
			rules.Move("generateExtension", "generatePatchesExtension", whyHook),
			rules.Move("validateExtension", "validateTopologyExtension", whyHook)),
	)
)

const whyHook = "The field is named after the hook that it calls."

var provisioning = rules.All(
	initialization("bootstrapReady", "bootstrapDataSecretCreated"),
	initialization("infrastructureReady", "infrastructureProvisioned"),
)

var nodeReference = rules.Under("nodeRef", removed(rules.Never, "A Node is known by its name alone.",
	"apiVersion", "kind", "namespace", "uid", "resourceVersion", "fieldPath"))

func coreMigrations() []*rules.Migration {
	core := func(kind string, spec, status rules.List) *rules.Migration {
		return builtin(capi.CoreGroup, capi.V1Beta1, kind, rules.Under("spec", spec), rules.Under("status", status))
	}
	return []*rules.Migration{
		core("Cluster",
			rules.All(rules.Under("infrastructureRef", contractReference),
				rules.Under("controlPlaneRef", contractReference), rules.Under("topology", topology)),
			rules.All(conditions, failures, failureDomains,
				initialization("infrastructureReady", "infrastructureProvisioned"),
				initialization("controlPlaneReady", "controlPlaneInitialized"))),
		core(capi.ClassKind, classSpec, rules.All(conditions, rules.Under("variables[].definitions[]", classVariable))),
		core("Machine", machineSpec, rules.All(conditions, failures, provisioning, nodeReference)),
		core("MachineSet",
			rules.All(machineTemplate, machineNaming, rules.Move("deletePolicy", "deletion.order", whyDeletion),
				rules.OmitZero("The webhook drops it.", "template.spec.minReadySeconds")),
			rules.All(conditions, failures, deprecated("fullyLabeledReplicas", "readyReplicas", "availableReplicas"))),
		core("MachineDeployment",
			rules.All(machineTemplate, machineNaming, deploymentStrategy("remediation"), rolloutAfter,
				rules.Remove("progressDeadlineSeconds", rules.Never, "No controller ever acted on it."),
				rules.Remove("revisionHistoryLimit", rules.WhenAboveOne,
					"Old MachineSets are now deleted once they are empty.")),
			rules.All(conditions,
				deprecated("updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"))),
		core("MachinePool", machineTemplate,
			rules.All(conditions, failures, provisioning,
				deprecated("readyReplicas", "availableReplicas", "unavailableReplicas"))),
		core("MachineHealthCheck", healthCheck, conditions),
		core("MachineDrainRule", nil, nil),

		builtin(capi.AddonsGroup, capi.V1Beta1, "ClusterResourceSet", rules.Under("status", conditions)),
		builtin(capi.AddonsGroup, capi.V1Beta1, "ClusterResourceSetBinding",
			rules.Default("spec.bindings[].resources[].applied", "false",
				"A resource must say whether it was applied.")),
		builtin(capi.RuntimeGroup, capi.V1Alpha1, "ExtensionConfig", rules.Under("status", conditions)),
		builtin(capi.IPAMGroup, capi.V1Alpha1, "IPAddress"),
		builtin(capi.IPAMGroup, capi.V1Beta1, "IPAddress"),
		builtin(capi.IPAMGroup, capi.V1Alpha1, "IPAddressClaim", rules.Under("status", deprecated("conditions")),
			rules.FromLabel("spec.clusterName", capi.ClusterLabel, "A claim names its Cluster in its spec.")),
		builtin(capi.IPAMGroup, capi.V1Beta1, "IPAddressClaim", rules.Under("status", conditions)),
	}
}
