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

// reconnectDelay is how long Cluster API by default waits for a workload cluster to answer.
const reconnectDelay = 5 * time.Minute

// diagnosis is what an Unknown means.
type diagnosis struct {
	severity   report.Severity
	cause, fix string
}

// unknownGroup is the conditions of one object that are Unknown for the same reason.
type unknownGroup struct {
	diagnosis
	first fleet.Condition
	types []string
	// source is the note that they inherit from, or nil.
	source *Note
}

func (a *assessor) checkUnknown(n *Node, paused bool) {
	// Summaries inherit from other conditions, so they come last, and Available, which summarizes them, last of all.
	for _, level := range []int{direct, summary, topSummary} {
		var groups []*unknownGroup
		for _, c := range n.Object.Conditions {
			if c.Status != fleet.Unknown || levelOf(n.Object, c) != level {
				continue
			}
			next := &unknownGroup{first: c, types: []string{c.Type}, diagnosis: a.diagnose(n.Object, c, paused)}
			if level != direct {
				next.source = sourceOf(n, c)
			}
			if next.source != nil {
				next.diagnosis = diagnosis{severity: report.Info, cause: "inherited from " + next.source.label()}
			} else if owner := silentOwner(n, c); owner != "" && next.severity == report.Warning {
				next.diagnosis = neverUpToDate(owner)
			}
			i := slices.IndexFunc(groups, next.isLike)
			if i < 0 {
				groups = append(groups, next)
				continue
			}
			groups[i].types = append(groups[i].types, c.Type)
			if c.Since.Before(groups[i].first.Since) {
				groups[i].first = c
			}
		}
		for _, group := range groups {
			a.noteUnknowns(n, group)
		}
	}
}

func (u *unknownGroup) isLike(other *unknownGroup) bool {
	return u.diagnosis == other.diagnosis &&
		u.first.Reason == other.first.Reason && u.first.Message == other.first.Message
}

func (a *assessor) noteUnknowns(n *Node, u *unknownGroup) {
	verb := "is"
	if len(u.types) > 1 {
		verb = "are"
	}
	f := catalog.ConditionUnknown.Findingf("%s %s Unknown for %s%s; %s",
		strings.Join(u.types, ", "), verb, a.age(u.first.Since), because(u.first), u.cause)
	f.Severity = u.severity
	note := n.note(f, u.fix)
	note.unknown, note.Source = u.types, u.source
	if u.source != nil {
		u.source.InheritedBy = append(u.source.InheritedBy, n.Object.Kind+" "+strings.Join(u.types, ", "))
	}
}

func (n *Note) label() string {
	return fmt.Sprintf("%s of %s %s", n.unknown[0], n.Object.Kind, n.Object.Name)
}

func (a *assessor) diagnose(o *fleet.Object, c fleet.Condition, paused bool) diagnosis {
	fault := func(cause, fix string) diagnosis { return diagnosis{report.Error, cause, fix} }
	expected := func(cause string, start time.Time) diagnosis {
		if a.since(start) < a.grace {
			return diagnosis{severity: report.Info, cause: "expected " + cause}
		}
		return diagnosis{report.Warning, "expected " + cause + ", but not for this long",
			"find what it waits for with `clusterctl describe cluster`, or raise --grace"}
	}
	deleting := !o.Deleted.IsZero()
	switch {
	case paused:
		return diagnosis{severity: report.Info, cause: "frozen by the pause"}
	case lacksControlPlane(o, c):
		return diagnosis{severity: report.Info, cause: "normal for a Cluster without a controlPlaneRef"}
	case deleting && (c.Reason != "InternalError" || o.Is("Cluster") && c.Type == "ControlPlaneInitialized"):
		return expected("while it is being deleted", o.Deleted)
	case c.Reason == "InternalError":
		return fault("its controller hit an error", "read the controller's log")
	case c.Reason == "InvalidConditionReported":
		return fault("a provider reports a condition that Cluster API cannot read",
			"upgrade the provider, or report it there")
	case c.Reason == "ConnectionDown" && a.since(c.Since) >= min(reconnectDelay, a.grace):
		return fault("the workload cluster does not answer",
			"check the workload cluster's API server, and the network path to it")
	case c.Reason == "ConnectionDown":
		return expected("just after a controller restart", c.Since)
	case c.Reason == "InspectionFailed" && a.shouldBeInspectable(o):
		return fault("its Node exists, but cannot be inspected",
			"check the workload cluster's API server, and read the controller's log")
	case c.Reason == "InspectionFailed":
		return expected("until the control plane is initialized and the Nodes exist", c.Since)
	case levelOf(o, c) != direct || !fleet.IsOwn(o.GroupKind) || isWaiting(c.Reason):
		return expected("until what it depends on has reported", c.Since)
	}
	return diagnosis{report.Warning, "not expected at this stage", "look into the cause that the message gives"}
}

func lacksControlPlane(o *fleet.Object, c fleet.Condition) bool {
	return o.Is("Cluster") && o.ControlPlane.Name == "" && !o.HasTopology &&
		(c.Type == "ControlPlaneAvailable" || c.Type == "ControlPlaneMachinesUpToDate")
}

func isWaiting(reason string) bool {
	return strings.HasPrefix(reason, "WaitingFor") || strings.HasSuffix(reason, "DoesNotExist") ||
		strings.HasSuffix(reason, "Reported")
}

// shouldBeInspectable reports whether an object is a Machine whose Node has been there long enough
// for the controllers to look at it.
func (a *assessor) shouldBeInspectable(o *fleet.Object) bool {
	cluster := a.fleet.ClusterOf(o)
	if cluster != nil && cluster.Conditions.Get("ControlPlaneInitialized").Status == fleet.False {
		return false
	}
	node := o.Conditions.Get("NodeReady")
	return o.HasNode && (node.Status == fleet.Unknown || !a.isRecent(node.Since))
}

// The levels of a condition: what a controller saw itself, a summary of such, or a summary of summaries.
const (
	direct = iota
	summary
	topSummary
)

var (
	// directReasons are set by the controller itself, even on a summary.
	directReasons = []string{"InternalError", "InvalidConditionReported", "ConnectionDown", "InspectionFailed"}
	summaryTypes  = []string{
		"Ready", "ControlPlaneAvailable", "WorkersAvailable", "BootstrapConfigReady", "InfrastructureReady",
		"EtcdClusterHealthy", "ControlPlaneComponentsHealthy",
	}
)

func levelOf(o *fleet.Object, c fleet.Condition) int {
	switch {
	case slices.Contains(directReasons, c.Reason) || lacksControlPlane(o, c):
		return direct
	case c.Type == "Available":
		return topSummary
	case slices.Contains(summaryTypes, c.Type),
		strings.HasSuffix(c.Type, "MachinesReady"), strings.HasSuffix(c.Type, "MachinesUpToDate"),
		c.Type == "NodeHealthy" && o.Conditions.Get("NodeReady").Status == fleet.Unknown:
		return summary
	}
	return direct
}

// sourceOf returns the most severe Unknown that can have caused a summary to be Unknown, or nil.
func sourceOf(n *Node, c fleet.Condition) *Note {
	var candidates []*Note
	if c.Type == "Available" || c.Type == "Ready" || c.Type == "NodeHealthy" {
		candidates = slices.Clone(n.Notes)
	}
	for _, child := range n.Children {
		if contributesTo(child.Object, n.Object, c.Type) {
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
		if source == nil || severityRank[note.Severity] > severityRank[source.Severity] {
			source = note
		}
	}
	return source
}

func isUpToDate(conditionType string) bool { return strings.HasSuffix(conditionType, "UpToDate") }

// contributesTo reports whether a child has a part in a condition of its parent.
func contributesTo(child, parent *fleet.Object, conditionType string) bool {
	controlPlane := child.Key == parent.ControlPlane.In(parent.Namespace)
	switch {
	case conditionType == "NodeHealthy":
		return false
	case conditionType == "InfrastructureReady":
		return strings.HasPrefix(child.Group, "infrastructure.")
	case conditionType == "BootstrapConfigReady":
		return strings.HasPrefix(child.Group, "bootstrap.")
	case strings.HasPrefix(conditionType, "Worker"):
		return !controlPlane &&
			(child.Is("MachineDeployment") || child.Is("MachineSet") || child.Is("MachinePool") || child.Is("Machine"))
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

// oneLine joins the bullet list that Cluster API writes into the messages of its summaries.
func oneLine(message string) string {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimSpace(line), "* ")
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), ":; ", ": ")
}
