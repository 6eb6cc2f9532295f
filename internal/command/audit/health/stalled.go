package health

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// checkTopology reports a Cluster whose topology controller fails. A pause does not excuse it: the
// controller will fail again when it is resumed.
func (a *assessor) checkTopology(n *Node) {
	o := n.Object
	c := o.Conditions.Get("TopologyReconciled")
	if !o.HasTopology || c.Status != fleet.False || !o.Deleted.IsZero() || isTopologyWaiting(c.Reason) {
		return
	}
	f := catalog.TopologyFailing.Findingf("TopologyReconciled is False for %s%s", a.age(c.Since), because(c))
	if c.Reason == "ClusterClassNotReconciled" && a.isRecent(c.Since) {
		f = info(f)
	}
	n.note(f, "fix what the message names, in the Cluster or in ClusterClass "+o.Class.Name+
		"; until then no change reaches the Cluster's objects")
}

// isTopologyWaiting reports whether a reason is that of a controller that works, and holds a change back.
func isTopologyWaiting(reason string) bool {
	return strings.HasSuffix(reason, "Pending") || strings.HasSuffix(reason, "Deferred") || slices.Contains([]string{
		"ClusterCreating", "ClusterUpgrading", "LifecycleHookBlocking", "Deleting", "Paused",
	}, reason)
}

// checkProvisioning reports a Cluster that is older than the grace period and has never come up.
func (a *assessor) checkProvisioning(n *Node) {
	o := n.Object
	if !o.Is("Cluster") || !o.Deleted.IsZero() || a.since(o.Created) < a.grace {
		return
	}
	cause, owner := o.Conditions.Get("ControlPlaneInitialized"), o.ControlPlane
	if cause.Status != fleet.False {
		return
	}
	if infrastructure := o.Conditions.Get("InfrastructureReady"); infrastructure.Status == fleet.False {
		cause, owner = infrastructure, o.Infrastructure
	}
	f := catalog.ProvisioningStalled.Findingf("has been provisioning for %s: %s is False%s",
		a.age(o.Created), cause.Type, because(cause))
	fix := "find what it waits for with `clusterctl describe cluster`"
	if owner.Name != "" {
		fix = "read the status of " + owner.Kind + " " + owner.Name + ", and the log of its controller"
	}
	n.note(f, fix)
}

// silentOwner returns the kind of a provider's object whose Machines lack UpToDate, if that is why a summary
// of their conditions is Unknown, or "". The owner of a Machine sets that condition, and providers need not.
func silentOwner(n *Node, c fleet.Condition) string {
	if !strings.HasSuffix(c.Type, "MachinesUpToDate") || levelOf(n.Object, c) == direct {
		return ""
	}
	for below := range n.All() {
		machine := below.Object
		if !machine.Is("Machine") || machine.Conditions.Has("UpToDate") {
			continue
		}
		for _, owner := range machine.Owners {
			isControlPlane := owner.GroupKind() == n.Object.ControlPlane.GroupKind()
			isSummarized := isControlPlane == strings.HasPrefix(c.Type, "ControlPlane")
			if owner.Controller && isSummarized && !fleet.IsOwn(owner.GroupKind()) {
				return owner.Kind
			}
		}
	}
	return ""
}

func neverUpToDate(ownerKind string) diagnosis {
	return diagnosis{report.Warning, "its " + ownerKind + " does not set UpToDate on its Machines",
		"waiting does not help: upgrade the provider of " + ownerKind + " to a release that sets it"}
}
