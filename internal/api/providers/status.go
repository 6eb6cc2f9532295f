package providers

import "github.com/capi-migrate/capi-migrate/internal/api/rules"

const (
	readScaling    = "ScalingUp and ScalingDown, which are False at rest"
	readDeleting   = "the reason of Deleting"
	readLegacyList = "it in status.deprecated.v1beta1.conditions, since a MachinePool has no other health " +
		"conditions yet"
)

// removedConditions holds, by kind, those that other tools may wait for.
var removedConditions = map[string][]rules.Condition{
	"Cluster": {
		replaced("Ready", "Available", ", which also covers the workers. That needs a CNI, so waiting for it "+
			"deadlocks if a later step or a dependent unit installs the CNI: there, read ControlPlaneInitialized"),
		replaced("ControlPlaneReady", "ControlPlaneAvailable", ""),
	},
	"Machine": {
		replaced("BootstrapReady", "BootstrapConfigReady", ""),
		{Type: "DrainingSucceeded", Instead: readDeleting},
		{Type: "VolumeDetachSucceeded", Instead: readDeleting},
		{Type: "PreDrainDeleteHookSucceeded", Instead: readDeleting},
		{Type: "PreTerminateDeleteHookSucceeded", Instead: readDeleting},
	},
	"MachineSet": {
		replaced("Ready", "MachinesReady", ""),
		{Type: "MachinesCreated", Instead: readScaling},
		{Type: "Resized", Instead: readScaling},
	},
	"MachineDeployment": {
		replaced("Ready", "Available", ""),
		replaced("MachineSetReady", "MachinesReady", ""),
	},
	"MachinePool": {
		{Type: "Ready", Instead: readLegacyList},
		{Type: "BootstrapReady", Instead: readLegacyList},
		{Type: "InfrastructureReady", Instead: readLegacyList},
		{Type: "ReplicasReady", Instead: readLegacyList},
	},
	"KubeadmControlPlane": {
		replaced("Ready", "Available", ""),
		replaced("MachinesSpecUpToDate", "MachinesUpToDate", ""),
		{Type: "MachinesCreated", Instead: readScaling},
		{Type: "Resized", Instead: readScaling},
	},
}

func replaced(old, successor, remark string) rules.Condition {
	return rules.Condition{Type: old, Successor: successor, Instead: successor + remark}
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
