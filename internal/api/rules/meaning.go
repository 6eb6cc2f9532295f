package rules

import "slices"

// Condition is a condition type that v1beta2 no longer lists under status.conditions.
type Condition struct {
	Kind, Type string
	// Instead says what to read now.
	Instead string
}

const (
	readScaling    = "ScalingUp and ScalingDown, which are False at rest"
	readDeleting   = "the reason of Deleting"
	readLegacyList = "it in status.deprecated.v1beta1.conditions, since a MachinePool has no other health conditions yet"
)

// Conditions lists those that other tools commonly wait for.
var Conditions = []Condition{
	{"Cluster", "Ready", "Available, which also covers the workers"},
	{"Cluster", "ControlPlaneReady", "ControlPlaneAvailable"},
	{"Machine", "BootstrapReady", "BootstrapConfigReady"},
	{"Machine", "DrainingSucceeded", readDeleting},
	{"Machine", "VolumeDetachSucceeded", readDeleting},
	{"MachineSet", "Ready", "MachinesReady"},
	{"MachineSet", "Resized", readScaling},
	{"MachineDeployment", "Ready", "Available"},
	{"MachineDeployment", "MachineSetReady", "MachinesReady"},
	{"MachinePool", "Ready", readLegacyList},
	{"MachinePool", "ReplicasReady", readLegacyList},
	{"KubeadmControlPlane", "Ready", "Available"},
	{"KubeadmControlPlane", "MachinesSpecUpToDate", "MachinesUpToDate"},
	{"KubeadmControlPlane", "Resized", readScaling},
}

const readConditions = "The conditions tell of failures now."

var successors = map[string]string{
	"conditions":           "status.conditions holds the new conditions, whose types and reasons differ.",
	"readyReplicas":        "status.readyReplicas now counts Machines whose Ready condition is true, and not ready Nodes.",
	"availableReplicas":    "status.availableReplicas now counts Machines whose Available condition is true.",
	"updatedReplicas":      "status.upToDateReplicas counts Machines whose UpToDate condition is true.",
	"unavailableReplicas":  "Subtract status.availableReplicas from spec.replicas instead.",
	"fullyLabeledReplicas": "It has no successor.",
	"failureReason":        readConditions,
	"failureMessage":       readConditions,
}

// IsDeprecation reports whether the field moves to where it will be removed together with v1beta1.
func (r *Rule) IsDeprecation() bool { return slices.Contains(r.To, "deprecated") }

// Successor is a sentence on what replaces a deprecated field. It is empty for any other.
func (r *Rule) Successor() string {
	if !r.IsDeprecation() {
		return ""
	}
	return successors[r.From.Last()]
}
