package contract

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
)

// roleOf goes by the names that the contracts suggest. Outside Cluster API's groups it takes a
// contract label to make a provider.
func roleOf(group, kind string, labelled bool) func(*inspection) {
	in := func(roleGroup string) bool {
		return strings.HasSuffix(group, roleGroup) || labelled && !capi.IsClusterAPIGroup(group)
	}
	base, isTemplate := strings.CutSuffix(kind, "Template")
	var check func(*inspection)
	switch {
	case strings.HasSuffix(base, "ControlPlane") && (in(capi.ControlPlaneGroup) || in(capi.InfrastructureGroup)):
		if isTemplate {
			return controlPlaneTemplate
		}
		check = controlPlane
	case strings.HasSuffix(base, "Config") && in(capi.BootstrapGroup):
		check = bootstrapConfig
	case !in(capi.InfrastructureGroup), strings.HasSuffix(base, "PoolMachine"):
	case strings.HasSuffix(base, "Cluster"):
		check = infraCluster
	case strings.HasSuffix(base, "Machine"):
		check = infraMachine
	case strings.HasSuffix(base, "MachinePool"):
		check = infraMachinePool
	}
	if check != nil && isTemplate {
		return func(*inspection) {} // Its label and its scope are all that the contract's move affects.
	}
	return check
}

func infraCluster(in *inspection) {
	in.initialization("provisioned", "ready")
	if domains, _ := in.field("status.failureDomains"); domains != nil && domains.Text("type") != "array" {
		in.atField(catalog.ContractMandatory, "status.failureDomains",
			"Use []clusterv1.FailureDomain, in a new version of the CRD.",
			"has status.failureDomains as a map, and not a list")
	}
	in.status()
}

func infraMachine(in *inspection) {
	// A kind such as a host's inventory entry is named like a machine, and is none.
	if !in.has("spec.providerID") && !in.has("status.ready") && !in.has("status.initialization") {
		return
	}
	in.initialization("provisioned", "ready")
	in.require("spec.providerID", "string", "Add it, with the provider ID of the Node.")
	if in.has("spec.failureDomain") && !in.has("status.failureDomain") {
		in.atField(catalog.ContractOptional, "spec.failureDomain",
			"If the provider chooses the domain, report it in status.failureDomain.",
			"has spec.failureDomain, which Cluster API reads only under the %s contract", OldVersion)
	}
	in.status()
}

func infraMachinePool(in *inspection) {
	// The contract requires it, but Cluster API v1.14 still reads status.ready from a pool.
	if schema, open := in.field("status.initialization.provisioned"); schema == nil && !open {
		in.atField(catalog.ContractOptional, "status.initialization",
			"Add it, and keep setting status.ready, which Cluster API v1.14 still reads from a pool.",
			"has no status.initialization.provisioned")
	}
	in.require("spec.providerIDList", "array", "Add it, with the provider IDs of the pool's Nodes.")
	in.require("status.replicas", "integer", "Add it, with the number of the pool's instances.")
	in.status()
}

func bootstrapConfig(in *inspection) {
	in.initialization("dataSecretCreated", "ready")
	in.require("status.dataSecretName", "string", "Add it, with the name of the Secret that holds the bootstrap data.")
	in.status()
}

func controlPlane(in *inspection) {
	in.initialization("controlPlaneInitialized", "initialized")
	if in.has("spec.replicas") {
		for _, counter := range []string{"replicas", "readyReplicas", "availableReplicas", "upToDateReplicas"} {
			in.require("status."+counter, "integer", "A control plane with spec.replicas must report this counter.")
		}
		in.require("status.selector", "string", "Add it, with the label selector of the Machines as a string.")
		if in.version.At("subresources", "scale") == nil {
			in.add(catalog.ContractMandatory, in.path.Child("subresources"),
				"Add it, on .spec.replicas, .status.replicas and .status.selector.",
				"%s has spec.replicas, and no scale subresource", in.version.Text("name"))
		}
	}
	if in.has("spec.version") && !in.has("status.version") {
		in.require("status.versions", "array",
			"A control plane with spec.version must report the versions that it runs.")
	}
	if in.has("spec.machineTemplate.spec") && !in.has("spec.machineTemplate.infrastructureRef") {
		in.require("spec.machineTemplate.spec.infrastructureRef.apiGroup", "string",
			"Use clusterv1.ContractVersionedObjectReference.")
	}
	in.moves("spec.", slices.Concat(controlPlaneMoves, movesOutsideTemplates))
	in.status()
}

func controlPlaneTemplate(in *inspection) {
	in.moves("spec.template.spec.", controlPlaneMoves)
}

// move is a field of a control plane that the contract has in another place, from the spec.
type move struct {
	from, to string
	rule     *catalog.Rule
}

var controlPlaneMoves = []move{
	{"machineTemplate.nodeDrainTimeout", deletion + "nodeDrainTimeoutSeconds", catalog.ContractMandatory},
	{"machineTemplate.nodeVolumeDetachTimeout", deletion + "nodeVolumeDetachTimeoutSeconds", catalog.ContractMandatory},
	{"machineTemplate.nodeDeletionTimeout", deletion + "nodeDeletionTimeoutSeconds", catalog.ContractMandatory},
	{"machineTemplate.taints", "machineTemplate.spec.taints", catalog.ContractOptional},
}

// movesOutsideTemplates are about fields that a control plane's template does not have.
var movesOutsideTemplates = []move{
	{"rolloutAfter", "rollout.after", catalog.ContractOptional},
	{"machineTemplate.infrastructureRef", "machineTemplate.spec.infrastructureRef", catalog.ContractMandatory},
	{"machineTemplate.readinessGates", "machineTemplate.spec.readinessGates", catalog.ContractOptional},
}

const deletion = "machineTemplate.spec.deletion."

func (in *inspection) moves(spec string, moves []move) {
	for _, m := range moves {
		if from, to := spec+m.from, spec+m.to; in.has(from) && !in.has(to) {
			in.atField(m.rule, from, "Add the new field, in a new version of the CRD.", "has %s, and not %s", from, to)
		}
	}
}

func (in *inspection) initialization(flag, oldFlag string) {
	in.require("status.initialization."+flag, "boolean", "Add it, and set it once and for good where status."+oldFlag+
		" is set. If the provider is not yours, upgrade it.")
}

// status checks what every role shares.
func (in *inspection) status() {
	conditions, _ := in.field("status.conditions")
	if conditions.At("items", "properties", "severity") != nil {
		in.atField(catalog.ContractOptional, "status.conditions",
			"Use metav1.Condition. The old type goes away with Cluster API's v1beta1 package.",
			"has conditions of Cluster API's own v1beta1 type")
	}
	if i := slices.IndexFunc(failureFields, in.has); i >= 0 {
		in.atField(catalog.ContractOptional, failureFields[i],
			"Report the failure in a condition, which a MachineHealthCheck can act on.",
			"has terminal failure fields, which no longer stop or remediate anything")
	}
	in.advise(conditions)
}

var failureFields = []string{"status.failureReason", "status.failureMessage"}

func (in *inspection) advise(conditions capi.Object) {
	name, at := in.version.Text("name"), in.path.Child("additionalPrinterColumns")
	shows := func(text string) bool {
		return slices.ContainsFunc(in.version.Children("additionalPrinterColumns"), func(column capi.Object) bool {
			return strings.Contains(column.Text("jsonPath"), text)
		})
	}
	if in.has("status") && !shows("Paused") && !strings.Contains(conditions.Text("description"), "Paused") {
		in.add(catalog.ContractAdvice, in.path,
			"Set a Paused condition while the object or its Cluster is paused, and give it a print column.",
			"%s shows no sign of a Paused condition", name)
	}
	if in.has("spec.replicas") && (!shows(".spec.replicas") || !shows(".status.replicas")) {
		in.add(catalog.ContractAdvice, at, "Print Desired from .spec.replicas, and Current from .status.replicas.",
			"%s's print columns do not tell the replicas asked for from those that are there", name)
	}
	showsOldFlag := shows(".status.ready") && !shows(".status.readyReplicas") || shows(".status.initialized")
	if in.has("status.initialization") && !shows(".status.initialization") && showsOldFlag {
		in.add(catalog.ContractAdvice, at,
			"Print status.initialization as Provisioned or Initialized, and keep Ready for the condition.",
			"%s prints the old flag, which reads as health and only tells of provisioning", name)
	}
}
