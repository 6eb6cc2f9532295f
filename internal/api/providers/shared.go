package providers

import (
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// The reasons that several rules share.
const (
	whyRollout     = "What governs a rollout is grouped under rollout."
	whyDeletion    = "What governs deletion is grouped under deletion."
	whyRemediation = "What happens to unhealthy Machines is grouped under remediation."
	whyChecks      = "What makes a Machine unhealthy is grouped under checks."
	whyRenamed     = "The field has a shorter name."
	whyTemplateRef = "A reference to a template is named templateRef."
	whyDeprecated  = "The field keeps its v1beta1 meaning under status.deprecated, until v1beta1 is removed."
	whyPreviewed   = "The conditions and counters that v1beta1 previewed here are now the status itself."
	whyDropsZero   = "The provider's converter drops it, and a template must stay equal to the stored one."
	whyWritesZero  = "The provider's converter writes it out, and the field is immutable."
	whyLostDefault = "The old schema's default is in the stored object, and the new schema has none."
)

// referenceExtras were part of Kubernetes' ObjectReference, which Cluster API no longer uses.
var referenceExtras = rules.All(
	rules.Remove("namespace", rules.WhenOtherNamespace, "A reference always points into the object's own namespace."),
	rules.Remove("uid", rules.Never, whyReferenceExtra),
	rules.Remove("resourceVersion", rules.Never, whyReferenceExtra),
	rules.Remove("fieldPath", rules.Never, whyReferenceExtra),
)

const whyReferenceExtra = "Cluster API never read this part of a reference."

// contractReference points to a provider's object, at whichever version fulfils the contract.
var contractReference = rules.All(
	rules.Convert(changes.Group, "apiVersion", "apiGroup",
		"The version now comes from the contract label on the provider's CRD."),
	referenceExtras,
)

func templateReference(from, to string) rules.List {
	return rules.Move(from, to, whyTemplateRef, referenceExtras)
}

func seconds(from, to string) rules.List {
	return rules.Convert(changes.Seconds, from, to, "Durations are whole numbers of seconds.")
}

// nodeTimeouts go to a struct named deletion, at the given place.
func nodeTimeouts(deletion string) rules.List {
	return rules.All(
		seconds("nodeDrainTimeout", deletion+".nodeDrainTimeoutSeconds"),
		seconds("nodeVolumeDetachTimeout", deletion+".nodeVolumeDetachTimeoutSeconds"),
		seconds("nodeDeletionTimeout", deletion+".nodeDeletionTimeoutSeconds"),
	)
}

var machineNaming = rules.Move("machineNamingStrategy", "machineNaming", whyRenamed)

func strategyType() rules.List {
	return rules.Default("type", "RollingUpdate", "A rollout strategy must name its type.")
}

var rolloutAfter = rules.Move("rolloutAfter", "rollout.after", whyRollout)

// deprecated moves status fields whose meaning changed, or that nothing acts on any more.
func deprecated(fields ...string) rules.List {
	var list rules.List
	for _, field := range fields {
		rule := rules.Move(field, "deprecated.v1beta1."+field, whyDeprecated)[0]
		rule.Successor = successors[field]
		list = append(list, rule)
	}
	return list
}

var (
	newConditions = rules.Inline("v1beta2", whyPreviewed)
	conditions    = rules.All(deprecated("conditions"), newConditions)
	failures      = deprecated("failureReason", "failureMessage")
	provisioned   = initialization("ready", "provisioned")
)

func initialization(from, to string) rules.List {
	return rules.Move(from, "initialization."+to,
		"The flag only ever told that provisioning had finished, and is now named so.")
}

var (
	failureDomainList = rules.Convert(changes.NamedList, "failureDomains", "failureDomains",
		"Failure domains are a list, sorted by name.")
	failureDomains = rules.All(failureDomainList,
		rules.Default("failureDomains[].controlPlane", "false", "The webhook writes it out."))
	sparseFailureDomains = rules.All(failureDomainList, rules.OmitZero(whyDropsZero, "failureDomains[].controlPlane"))
)

var machineFailureDomain = rules.Remove("failureDomain", rules.Always,
	"Only the Machine's spec.failureDomain places a machine.")

func removed(effect rules.Effect, why string, fields ...string) (list rules.List) {
	for _, field := range fields {
		list = append(list, rules.Remove(field, effect, why)...)
	}
	return list
}

func statusRemoved(fields ...string) rules.List {
	return removed(rules.Never, "The provider no longer reports it.", fields...)
}
