package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// reconnecting is how long Cluster API by default waits for a workload cluster to answer.
const reconnecting = 5 * time.Minute

// reading is what an Unknown means.
type reading struct {
	severity   report.Severity
	cause, fix string
}

// unknowns are the conditions of one object that are Unknown for the same reason.
type unknowns struct {
	reading
	first fleet.Condition
	types []string
	// source is the note that they inherit from, or nil.
	source *Note
}

func (a *assessor) checkUnknown(n *Node, paused bool) {
	// Sums come last, and Available, which sums the other sums, last of all.
	for _, order := range []int{direct, sum, sumOfSums} {
		var groups []*unknowns
		for _, c := range n.Object.Conditions {
			if c.Status != fleet.Unknown || orderOf(n.Object, c) != order {
				continue
			}
			next := &unknowns{first: c, types: []string{c.Type}, reading: a.read(n.Object, c, paused)}
			if order != direct {
				if next.source = sourceOf(n, c); next.source != nil {
					next.reading = reading{severity: report.Info, cause: "inherited from " + next.source.label()}
				}
			}
			if i := slices.IndexFunc(groups, next.isLike); i < 0 {
				groups = append(groups, next)
			} else if groups[i].types = append(groups[i].types, c.Type); c.Since.Before(groups[i].first.Since) {
				groups[i].first = c
			}
		}
		for _, group := range groups {
			a.noteUnknowns(n, group)
		}
	}
}

func (u *unknowns) isLike(other *unknowns) bool {
	return u.reading == other.reading && u.first.Reason == other.first.Reason && u.first.Message == other.first.Message
}

func (a *assessor) noteUnknowns(n *Node, u *unknowns) {
	verb := "is"
	if len(u.types) > 1 {
		verb = "are"
	}
	f := catalog.ConditionUnknown.Findingf("%s %s Unknown for %s%s; %s", strings.Join(u.types, ", "), verb, a.age(u.first.Since), because(u.first), u.cause)
	f.Severity = u.severity
	note := n.note(f, u.fix)
	note.unknown, note.Source = u.types, u.source
	if u.source != nil {
		u.source.Heirs = append(u.source.Heirs, n.Object.Kind+" "+strings.Join(u.types, ", "))
	}
}

func (n *Note) label() string {
	return fmt.Sprintf("%s of %s %s", n.unknown[0], n.Object.Kind, n.Object.Name)
}

func (a *assessor) read(o *fleet.Object, c fleet.Condition, paused bool) reading {
	fault := func(cause, fix string) reading { return reading{report.Error, cause, fix} }
	expected := func(cause string, start time.Time) reading {
		if a.since(start) < a.grace {
			return reading{severity: report.Info, cause: "expected " + cause}
		}
		return reading{report.Warning, "expected " + cause + ", but not for this long", "find what it waits for with `clusterctl describe cluster`, or raise --grace"}
	}
	deleting := !o.Deleted.IsZero()
	switch {
	case paused:
		return reading{severity: report.Info, cause: "frozen by the pause"}
	case lacksControlPlane(o, c):
		return reading{severity: report.Info, cause: "normal for a Cluster without a controlPlaneRef"}
	case deleting && (c.Reason != "InternalError" || o.Is("Cluster") && c.Type == "ControlPlaneInitialized"):
		return expected("while it is being deleted", o.Deleted)
	case c.Reason == "InternalError":
		return fault("its controller hit an error", "read the controller's log")
	case c.Reason == "InvalidConditionReported":
		return fault("a provider reports a condition that Cluster API cannot read", "upgrade the provider, or report it there")
	case c.Reason == "ConnectionDown" && a.since(c.Since) >= min(reconnecting, a.grace):
		return fault("the workload cluster does not answer", "check the workload cluster's API server, and the network path to it")
	case c.Reason == "ConnectionDown":
		return expected("just after a controller restart", c.Since)
	case c.Reason == "InspectionFailed" && a.shouldBeInspectable(o):
		return fault("its Node exists, but cannot be inspected", "check the workload cluster's API server, and read the controller's log")
	case c.Reason == "InspectionFailed":
		return expected("until the control plane is initialized and the Nodes exist", c.Since)
	case orderOf(o, c) != direct || !fleet.IsOwn(o.GroupKind) || isWaiting(c.Reason):
		return expected("until what it depends on has reported", c.Since)
	}
	return reading{report.Warning, "not expected at this stage", "look into the cause that the message gives"}
}

func lacksControlPlane(o *fleet.Object, c fleet.Condition) bool {
	return o.Is("Cluster") && o.ControlPlane.Name == "" && !o.HasTopology &&
		(c.Type == "ControlPlaneAvailable" || c.Type == "ControlPlaneMachinesUpToDate")
}

func isWaiting(reason string) bool {
	return strings.HasPrefix(reason, "WaitingFor") || strings.HasSuffix(reason, "DoesNotExist") || strings.HasSuffix(reason, "Reported")
}

// shouldBeInspectable reports whether an object is a Machine whose Node has been there long enough
// for the controllers to look at it.
func (a *assessor) shouldBeInspectable(o *fleet.Object) bool {
	if cluster := a.fleet.ClusterOf(o); cluster != nil && cluster.Conditions.Get("ControlPlaneInitialized").Status == fleet.False {
		return false
	}
	node := o.Conditions.Get("NodeReady")
	return o.HasNode && (node.Status == fleet.Unknown || !a.settling(node.Since))
}

// The orders of a condition: a controller's own finding, a sum of such, or a sum that takes in sums.
const (
	direct = iota
	sum
	sumOfSums
)

func orderOf(o *fleet.Object, c fleet.Condition) int {
	switch {
	case c.Reason == "InternalError" || c.Reason == "InvalidConditionReported" || c.Reason == "ConnectionDown" || c.Reason == "InspectionFailed" || lacksControlPlane(o, c):
		return direct
	case c.Type == "Available":
		return sumOfSums
	case slices.Contains([]string{"Ready", "ControlPlaneAvailable", "WorkersAvailable", "BootstrapConfigReady", "InfrastructureReady", "EtcdClusterHealthy", "ControlPlaneComponentsHealthy"}, c.Type),
		strings.HasSuffix(c.Type, "MachinesReady"), strings.HasSuffix(c.Type, "MachinesUpToDate"), c.Type == "NodeHealthy" && o.Conditions.Get("NodeReady").Status == fleet.Unknown:
		return sum
	}
	return direct
}

// sourceOf returns the gravest Unknown that can have caused a sum to be Unknown, or nil.
func sourceOf(n *Node, c fleet.Condition) *Note {
	var candidates []*Note
	if c.Type == "Available" || c.Type == "Ready" || c.Type == "NodeHealthy" {
		candidates = slices.Clone(n.Notes)
	}
	for _, child := range n.Children {
		if feeds(child.Object, n.Object, c.Type) {
			for below := range child.All() {
				candidates = append(candidates, below.Notes...)
			}
		}
	}
	var source *Note
	for _, note := range candidates {
		if len(note.unknown) == 0 || note.Source != nil || isUpToDate(note.unknown[0]) != isUpToDate(c.Type) {
			continue
		}
		if source == nil || gravity[note.Severity] > gravity[source.Severity] {
			source = note
		}
	}
	return source
}

func isUpToDate(conditionType string) bool { return strings.HasSuffix(conditionType, "UpToDate") }

// feeds reports whether a child has a part in a condition of its parent.
func feeds(child, parent *fleet.Object, conditionType string) bool {
	controlPlane := child.Key == parent.ControlPlane.In(parent.Namespace)
	switch {
	case conditionType == "NodeHealthy":
		return false
	case conditionType == "InfrastructureReady":
		return strings.HasPrefix(child.Group, "infrastructure.")
	case conditionType == "BootstrapConfigReady":
		return strings.HasPrefix(child.Group, "bootstrap.")
	case strings.HasPrefix(conditionType, "Worker"):
		return !controlPlane && (child.Is("MachineDeployment") || child.Is("MachineSet") || child.Is("MachinePool") || child.Is("Machine"))
	case parent.Is("Cluster") && strings.HasPrefix(conditionType, "ControlPlane"):
		return controlPlane || child.Is("Machine")
	}
	return true
}

// because gives a condition's reason and message in brackets, with a space before them.
func because(c fleet.Condition) string {
	if c.Message == "" {
		return " (" + cmp.Or(c.Reason, "no reason given") + ")"
	}
	return " (" + strings.TrimPrefix(c.Reason+": ", ": ") + oneLine(c.Message) + ")"
}

// oneLine joins the bullet list that Cluster API writes into the messages of its sums.
func oneLine(message string) string {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimSpace(line), "* ")
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), ":; ", ": ")
}
