package providers

import "github.com/capi-migrate/capi-migrate/internal/api/rules"

const (
	readScaling    = "ScalingUp and ScalingDown, which are False at rest"
	readDeleting   = "the reason of Deleting"
	readLegacyList = "it in status.deprecated.v1beta1.conditions, since a MachinePool has no other health " +
		"conditions yet"
)

// removedConditions holds, by kind, those that other tools commonly wait for.
var removedConditions = map[string][]rules.Condition{
	"Cluster": {
		{Type: "Ready", Instead: "Available, which also covers the workers"},
		{Type: "ControlPlaneReady", Instead: "ControlPlaneAvailable"},
	},
	"Machine": {
		{Type: "BootstrapReady", Instead: "BootstrapConfigReady"},
		{Type: "DrainingSucceeded", Instead: readDeleting},
		{Type: "VolumeDetachSucceeded", Instead: readDeleting},
	},
	"MachineSet": {
		{Type: "Ready", Instead: "MachinesReady"},
		{Type: "Resized", Instead: readScaling},
	},
	"MachineDeployment": {
		{Type: "Ready", Instead: "Available"},
		{Type: "MachineSetReady", Instead: "MachinesReady"},
	},
	"MachinePool": {
		{Type: "Ready", Instead: readLegacyList},
		{Type: "ReplicasReady", Instead: readLegacyList},
	},
	"KubeadmControlPlane": {
		{Type: "Ready", Instead: "Available"},
		{Type: "MachinesSpecUpToDate", Instead: "MachinesUpToDate"},
		{Type: "Resized", Instead: readScaling},
	},
}

const readConditions = "The conditions tell of failures now."

// successors says what replaces each deprecated status field.
var successors = map[string]string{
	"conditions": "status.conditions holds the new conditions, whose types and reasons differ.",
	"readyReplicas": "status.readyReplicas now counts Machines whose Ready condition is true, and not " +
		"ready Nodes.",
	"availableReplicas":    "status.availableReplicas now counts Machines whose Available condition is true.",
	"updatedReplicas":      "status.upToDateReplicas counts Machines whose UpToDate condition is true.",
	"unavailableReplicas":  "Subtract status.availableReplicas from spec.replicas instead.",
	"fullyLabeledReplicas": "It has no successor.",
	"failureReason":        readConditions,
	"failureMessage":       readConditions,
}
