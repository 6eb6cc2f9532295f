package health

import (
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// State is an object's health in one word.
type State int

// The states, from the one that needs no attention to the one that needs most.
const (
	Healthy State = iota
	Paused
	Deleting
	Provisioning
	// NotReady is what the object's own controller says, or the effect of trouble below it. It is no finding.
	NotReady
	Warning
	Fault
)

func (s State) String() string {
	return [...]string{"healthy", "paused", "deleting", "provisioning", "not-ready", "warning", "fault"}[s]
}

// MarshalText gives the state's name.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (a *assessor) state(n *Node, paused bool) State {
	if paused {
		return Paused
	}
	worst := Healthy
	for _, note := range n.Notes {
		worst = max(worst, map[report.Severity]State{report.Warning: Warning, report.Error: Fault}[note.Severity])
		if note.Source != nil && note.Source.Severity != report.Info {
			worst = max(worst, NotReady)
		}
	}
	o := n.Object
	switch {
	case worst != Healthy:
		return worst
	case !o.Deleted.IsZero():
		return Deleting
	case len(o.Conditions) > 0 && readiness(o).Status != fleet.False:
		return Healthy
	case isProvisioning(n):
		return Provisioning
	}
	return NotReady
}

var readinessTypes = []string{
	"Ready", "Available", "MachinesReady", "VariablesReady", "Discovered", "ResourcesApplied", "RemediationAllowed",
}

// readiness returns the condition that summarizes an object.
func readiness(o *fleet.Object) fleet.Condition {
	for _, conditionType := range readinessTypes {
		if c := o.Conditions.Get(conditionType); c.Status != "" {
			return c
		}
	}
	return o.Legacy.Get("Ready") // all that a MachinePool has
}

func isProvisioning(n *Node) bool {
	o := n.Object
	switch {
	case len(o.Conditions) == 0 || strings.HasPrefix(readiness(o).Reason, "WaitingFor"):
		return true
	case o.Is("Cluster"):
		return o.Conditions.Get("ControlPlaneInitialized").Status != fleet.True
	case o.Is("KubeadmControlPlane"):
		return o.Conditions.Get("Initialized").Status != fleet.True
	case o.Is("Machine"):
		return !o.HasNode
	case n.parent != nil && isProvisioning(n.parent):
		return true
	}
	// A set of Machines is provisioning when some are, and none is not ready.
	someAre := false
	for _, child := range n.Children {
		if child.State == NotReady {
			return false
		}
		someAre = someAre || child.State == Provisioning
	}
	return someAre
}

// Waiting says, in its controller's words, what keeps a node from being healthy. It is empty where
// a note says so, or nothing does.
func (n *Node) Waiting() string {
	o := n.Object
	var causes []fleet.Condition
	switch n.State {
	case Deleting:
		return oneLine(o.Conditions.Get("Deleting").Message)
	case Provisioning:
		causes = append(causes, o.Conditions.Get("InfrastructureReady"), o.Conditions.Get("ControlPlaneInitialized"),
			readiness(o))
	case NotReady:
		causes = append(causes, readiness(o))
	}
	for _, c := range causes {
		if c.Status == fleet.False {
			return c.Type + " is False" + because(c)
		}
	}
	return ""
}
