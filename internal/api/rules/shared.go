package rules

// The reasons that several rules share.
const (
	whyRollout     = "What governs a rollout is grouped under rollout."
	whyDeletion    = "What governs deletion is grouped under deletion."
	whyRemediation = "What happens to unhealthy Machines is grouped under remediation."
	whyChecks      = "What makes a Machine unhealthy is grouped under checks."
	whyRenamed     = "The field has a shorter name."
	whyTemplateRef = "A reference to a template is named templateRef."
	whyDeprecated  = "The field keeps its v1beta1 meaning under status.deprecated, until v1beta1 is removed."
)

// referenceExtras were part of Kubernetes' ObjectReference, which Cluster API no longer uses.
var referenceExtras = all(
	remove("namespace", WhenOtherNamespace, "A reference always points into the object's own namespace."),
	remove("uid", Never, whyReferenceExtra),
	remove("resourceVersion", Never, whyReferenceExtra),
	remove("fieldPath", Never, whyReferenceExtra),
)

const whyReferenceExtra = "Cluster API never read this part of a reference."

// contractReference points to a provider's object, at whichever version fulfils the contract.
var contractReference = all(
	change(Group, "apiVersion", "apiGroup", "The version now comes from the contract label on the provider's CRD."),
	referenceExtras,
)

func templateReference(from, to string) set { return moved(from, to, whyTemplateRef, referenceExtras) }

// nodeTimeouts go to a struct named deletion, at the given place.
func nodeTimeouts(deletion string) set {
	return all(
		seconds("nodeDrainTimeout", deletion+".nodeDrainTimeoutSeconds"),
		seconds("nodeVolumeDetachTimeout", deletion+".nodeVolumeDetachTimeoutSeconds"),
		seconds("nodeDeletionTimeout", deletion+".nodeDeletionTimeoutSeconds"),
	)
}

var machineNaming = move("machineNamingStrategy", "machineNaming", whyRenamed)

func strategyType() set {
	return fill("type", "RollingUpdate", "A rollout strategy must name its type.")
}

var rolloutAfter = move("rolloutAfter", "rollout.after", whyRollout)

// deprecated moves status fields whose meaning changed, or that nothing acts on any more.
func deprecated(fields ...string) set {
	var s set
	for _, field := range fields {
		s = append(s, move(field, "deprecated.v1beta1."+field, whyDeprecated)...)
	}
	return s
}

var (
	conditions = all(
		deprecated("conditions"),
		set{{From: Path{"v1beta2"}, To: Path{}, Why: "The conditions and counters that v1beta1 previewed here are now the status itself."}},
	)
	failures = deprecated("failureReason", "failureMessage")
)

func initialization(from, to string) set {
	return move(from, "initialization."+to, "The flag only ever told that provisioning had finished, and is now named so.")
}

var failureDomains = all(
	change(NamedList, "failureDomains", "failureDomains", "Failure domains are a list, sorted by name."),
	fill("failureDomains[].controlPlane", "false", "The webhook writes it out."),
)
