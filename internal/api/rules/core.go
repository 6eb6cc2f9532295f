package rules

import "github.com/capi-migrate/capi-migrate/internal/api/capi"

var machineSpec = all(
	under("infrastructureRef", contractReference),
	under("bootstrap.configRef", contractReference),
	nodeTimeouts("deletion"),
)

// machineTemplate is for the kinds that make Machines.
var machineTemplate = all(
	under("template.spec", machineSpec),
	move("minReadySeconds", "template.spec.minReadySeconds", "Each Machine now reports its own availability."),
)

// deploymentStrategy sends the strategy's remediation part to the given place.
func deploymentStrategy(remediation string) set {
	return all(
		moved("strategy", "rollout.strategy", whyRollout, strategyType()),
		move("strategy.rollingUpdate.deletePolicy", "deletion.order", whyDeletion),
		move("strategy.remediation", remediation, whyRemediation),
	)
}

var healthCheck = all(
	moved("unhealthyConditions", "checks.unhealthyNodeConditions", whyChecks, seconds("[].timeout", "[].timeoutSeconds")),
	moved("unhealthyMachineConditions", "checks.unhealthyMachineConditions", whyChecks, seconds("[].timeout", "[].timeoutSeconds")),
	seconds("nodeStartupTimeout", "checks.nodeStartupTimeoutSeconds"),
	move("maxUnhealthy", "remediation.triggerIf.unhealthyLessThanOrEqualTo", whyRemediation),
	move("unhealthyRange", "remediation.triggerIf.unhealthyInRange", whyRemediation),
	templateReference("remediationTemplate", "remediation.templateRef"),
)

func embeddedHealthCheck(more ...set) set {
	return moved("machineHealthCheck", "healthCheck", whyRenamed, healthCheck, all(more...))
}

var (
	topologyHealthCheck = embeddedHealthCheck(move("enable", "enabled", "The field is named as a state."))
	definitionFrom      = remove("definitionFrom", Never, "A variable has had only one definition since v1.9.")
	topologyMachines    = all(nodeTimeouts("deletion"), under("variables.overrides[]", definitionFrom))

	topology = all(
		move("class", "classRef.name", whyClassRef),
		move("classNamespace", "classRef.namespace", whyClassRef),
		remove("rolloutAfter", Never, "No controller ever acted on it."),
		under("variables[]", definitionFrom),
		under("controlPlane", topologyMachines, topologyHealthCheck),
		under("workers.machineDeployments[]", topologyMachines, topologyHealthCheck, deploymentStrategy("healthCheck.remediation")),
		under("workers.machinePools[]", topologyMachines),
	)
)

const whyClassRef = "The ClusterClass is named by a reference."

// TemplateRefKey is the field in which a v1beta2 ClusterClass refers to a template.
const TemplateRefKey = "templateRef"

// ClassNamePaths returns where a Cluster names its class: at v1beta2, and before.
func ClassNamePaths() (current, old Path) {
	old = Path{"spec", "topology", "class"}
	return ForKind(capi.CoreGroup, "Cluster").Map(old).Path, old
}

var (
	classTemplate = templateReference("ref", TemplateRefKey)
	classMachines = all(nodeTimeouts("deletion"), move("namingStrategy", "naming", whyRenamed))
	classWorkers  = all(
		classMachines,
		set{{From: Path{"template"}, To: Path{}, Why: "A worker class holds its metadata and templates directly."}},
		mount("template.bootstrap", "bootstrap", classTemplate),
		mount("template.infrastructure", "infrastructure", classTemplate),
	)
	classVariable = all(
		move("metadata", "deprecatedV1Beta1Metadata", "Use x-metadata in the variable's schema instead."),
		fill("required", "false", "A variable must say whether it is required."),
	)

	classSpec = all(
		under("infrastructure", classTemplate),
		move("infrastructureNamingStrategy", "infrastructure.naming", whyRenamed),
		under("controlPlane", classTemplate, under("machineInfrastructure", classTemplate), classMachines, embeddedHealthCheck()),
		under("workers.machineDeployments[]", classWorkers, embeddedHealthCheck(), deploymentStrategy("healthCheck.remediation")),
		under("workers.machinePools[]", classWorkers),
		under("variables[]", classVariable),
		under("patches[].external",
			move("generateExtension", "generatePatchesExtension", whyHook),
			move("validateExtension", "validateTopologyExtension", whyHook)),
	)
)

const whyHook = "The field is named after the hook that it calls."

var provisioning = all(
	initialization("bootstrapReady", "bootstrapDataSecretCreated"),
	initialization("infrastructureReady", "infrastructureProvisioned"),
)

func nodeReference() set {
	var s set
	for _, field := range []string{"apiVersion", "kind", "namespace", "uid", "resourceVersion", "fieldPath"} {
		s = append(s, remove("nodeRef."+field, Never, "A Node is known by its name alone.")...)
	}
	return s
}

func coreTables() []*Table {
	core := func(kind string, spec, status set) *Table {
		return table(capi.CoreGroup, capi.V1Beta1, kind, under("spec", spec), under("status", status))
	}
	return []*Table{
		core("Cluster",
			all(under("infrastructureRef", contractReference), under("controlPlaneRef", contractReference), under("topology", topology)),
			all(conditions, failures, failureDomains,
				initialization("infrastructureReady", "infrastructureProvisioned"),
				initialization("controlPlaneReady", "controlPlaneInitialized"))),
		core(capi.ClassKind, classSpec, all(conditions, under("variables[].definitions[]", classVariable))),
		core("Machine", machineSpec, all(conditions, failures, provisioning, nodeReference())),
		core("MachineSet",
			all(machineTemplate, machineNaming, move("deletePolicy", "deletion.order", whyDeletion),
				each(OmitZero, "The webhook drops it.", "template.spec.minReadySeconds")),
			all(conditions, failures, deprecated("fullyLabeledReplicas", "readyReplicas", "availableReplicas"))),
		core("MachineDeployment",
			all(machineTemplate, machineNaming, deploymentStrategy("remediation"), rolloutAfter,
				remove("progressDeadlineSeconds", Never, "No controller ever acted on it."),
				remove("revisionHistoryLimit", WhenAboveOne, "Old MachineSets are now deleted once they are empty.")),
			all(conditions, deprecated("updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"))),
		core("MachinePool", machineTemplate,
			all(conditions, failures, provisioning, deprecated("readyReplicas", "availableReplicas", "unavailableReplicas"))),
		core("MachineHealthCheck", healthCheck, conditions),
		core("MachineDrainRule", nil, nil),

		table(capi.AddonsGroup, capi.V1Beta1, "ClusterResourceSet", under("status", conditions)),
		table(capi.AddonsGroup, capi.V1Beta1, "ClusterResourceSetBinding",
			fill("spec.bindings[].resources[].applied", "false", "A resource must say whether it was applied.")),
		table(capi.RuntimeGroup, capi.V1Alpha1, "ExtensionConfig", under("status", conditions)),
		table(capi.IPAMGroup, capi.V1Alpha1, "IPAddress"),
		table(capi.IPAMGroup, capi.V1Beta1, "IPAddress"),
		table(capi.IPAMGroup, capi.V1Alpha1, "IPAddressClaim", under("status", deprecated("conditions")),
			set{{Change: FromLabel, To: ParsePath("spec.clusterName"), Value: capi.ClusterLabel, Why: "A claim names its Cluster in its spec."}}),
		table(capi.IPAMGroup, capi.V1Beta1, "IPAddressClaim", under("status", conditions)),
	}
}
