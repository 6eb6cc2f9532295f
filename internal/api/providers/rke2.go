package providers

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// rke2 follows controlplane/api/v1beta1/conversion.go of v0.25.0, and the defaulting webhooks of v0.21.1.
var rke2 = provider{
	name: "RKE2", from: capi.V1Beta1, to: capi.V1Beta2, since: "v0.22",
	empties: crd.RefusedAndLists,
	kinds: slices.Concat(
		templated(capi.BootstrapGroup, "RKE2Config", nil,
			rules.All(rke2Status, initialization("ready", "dataSecretCreated"))),
		plain(capi.ControlPlaneGroup, "RKE2ControlPlane", rke2ControlPlane,
			rules.All(rke2Status, initialization("initialized", "controlPlaneInitialized"),
				statusRemoved("ready", "dataSecretName", "readyReplicas", "updatedReplicas", "unavailableReplicas"))),
		plain(capi.ControlPlaneGroup, "RKE2ControlPlaneTemplate",
			rules.Under("template.spec", rke2ControlPlane,
				rules.Remove("replicas", rules.Always, "Only the Cluster's spec.topology.controlPlane sets it."),
				rules.Remove("version", rules.Never, "The version always comes from the Cluster's topology.")), nil),
	),
}

var rke2Status = rules.All(newConditions, statusRemoved("conditions", "failureReason", "failureMessage"))

const whyRKE2Fallback = "The deprecated field counted only where machineTemplate did not have it."

// The converter discards the two deprecated fields, since the defaulting webhook had copied them. It did
// that for each control plane, so also for those made from a template.
var rke2ControlPlane = rules.All(
	rules.Under("machineTemplate", nodeTimeouts("spec.deletion"),
		rules.Move("infrastructureRef", "spec.infrastructureRef", whyMachineSpec, contractReference)),
	rules.Move("infrastructureRef", "machineTemplate.spec.infrastructureRef", whyRKE2Fallback, contractReference).
		Unless("machineTemplate.infrastructureRef.name"),
	rules.Convert(changes.Seconds, "nodeDrainTimeout", "machineTemplate.spec.deletion.nodeDrainTimeoutSeconds",
		whyRKE2Fallback).Unless("machineTemplate.nodeDrainTimeout"),
)
