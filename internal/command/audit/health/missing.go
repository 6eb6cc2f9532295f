package health

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

const scaling = " ScalingUp ScalingDown Remediating Deleting Paused"

// requiredConditions lists the conditions that every release from v1.10 sets in a full reconcile.
var requiredConditions = map[string][]string{
	"Cluster": strings.Fields("Available RemoteConnectionProbe InfrastructureReady ControlPlaneInitialized " +
		"ControlPlaneAvailable WorkersAvailable ControlPlaneMachinesReady WorkerMachinesReady " +
		"ControlPlaneMachinesUpToDate WorkerMachinesUpToDate RollingOut" + scaling),
	"ClusterClass": strings.Fields("VariablesReady RefVersionsUpToDate Paused"),
	"Machine": strings.Fields("Available Ready BootstrapConfigReady InfrastructureReady " +
		"NodeReady NodeHealthy Deleting Paused"),
	"MachineSet":         strings.Fields("MachinesReady MachinesUpToDate" + scaling),
	"MachineDeployment":  strings.Fields("Available MachinesReady MachinesUpToDate RollingOut" + scaling),
	"MachinePool":        {"Paused"},
	"MachineHealthCheck": {"RemediationAllowed", "Paused"},
	"KubeadmConfig":      {"Ready", "DataSecretAvailable", "Paused"},
	"KubeadmControlPlane": strings.Fields("Available Initialized ControlPlaneComponentsHealthy " +
		"MachinesReady MachinesUpToDate RollingOut" + scaling),
	"ClusterResourceSet": {"Paused"},
	"ExtensionConfig":    {"Discovered", "Paused"},
}

// addedLater lists the conditions that a kind always has, but only since a later release.
var addedLater = map[string]struct{ condition, release string }{"Machine": {"Updating", "v1.12"}}

func requiredOf(o *fleet.Object) []string {
	switch {
	case !fleet.IsOwn(o.GroupKind):
		return nil
	case o.HasTopology:
		return append(slices.Clone(requiredConditions[o.Kind]), "TopologyReconciled")
	case o.Is("KubeadmControlPlane") && !o.ExternalEtcd:
		return append(slices.Clone(requiredConditions[o.Kind]), "EtcdClusterHealthy")
	}
	return requiredConditions[o.Kind]
}

const readTheLog = "check that its controller runs, and read the controller's log"

func (a *assessor) checkMissing(n *Node) {
	o := n.Object
	missing := slices.DeleteFunc(slices.Clone(requiredOf(o)), o.Conditions.Has)
	if len(missing) == 0 {
		added, ok := addedLater[o.Kind]
		othersHaveIt := ok && a.reported[[2]string{o.Kind, added.condition}]
		if othersHaveIt && fleet.IsOwn(o.GroupKind) && !o.Conditions.Has(added.condition) {
			const message = "lacks %s: no controller of %s or later has reconciled it yet"
			n.note(info(catalog.ConditionMissing.Findingf(message, added.condition, added.release)), "")
		}
		return
	}

	f, fix := catalog.ConditionMissing.Findingf("lacks %s", strings.Join(missing, ", ")), readTheLog
	if len(o.Conditions) == 0 {
		f.Message = "has no conditions: no controller has reconciled it"
	}
	switch gate := fleet.FeatureGate(o.GroupKind); {
	case !o.Deleted.IsZero():
		f = info(f)
		f.Message += "; it is being deleted"
	case a.fleet.AllClusters && o.Cluster != "" && a.fleet.ClusterOf(o) == nil && !o.Created.After(a.fleet.Now):
		f.Message += fmt.Sprintf("; its Cluster %q does not exist", o.Cluster)
		fix = "create the Cluster, or delete the object"
	case len(o.Conditions) == 0 && len(o.Legacy) > 0:
		f.Severity = report.Warning
		f.Message = "has only v1beta1 conditions: no controller of v1.10 or later has reconciled it"
		fix = "upgrade to Cluster API v1.10 first; if it runs already, read the controller's log"
	case a.isRecent(o.Created):
		f = info(f)
		f.Message += "; it is only " + a.age(o.Created) + " old"
	case len(o.Owners) == 0 && o.Cluster == "" && (o.Is("KubeadmConfig") || o.Is("KubeadmControlPlane")):
		f.Message += "; it has no owner"
		fix = "refer to it from a Cluster or Machine, or delete it"
	case len(o.Conditions) == 0 && gate != "":
		f.Severity, fix = report.Warning, "turn on the "+gate+" feature gate, or delete the object"
	}
	n.note(f, fix)
}

func (a *assessor) checkStale(n *Node) {
	o := n.Object
	// A single condition may lag on a live object, so conditions count only where the status has no
	// generation of its own, or, as on a MachinePool, gets one only when all went well.
	observed := o.ObservedGeneration
	if observed == 0 || o.Is("MachinePool") {
		for _, c := range o.Conditions {
			observed = max(observed, c.ObservedGeneration)
		}
	}
	if observed == 0 || observed >= o.Generation || len(requiredOf(o)) == 0 {
		return
	}
	f := catalog.ConditionStale.Findingf("its status is of generation %d, and its spec of generation %d",
		observed, o.Generation)
	if a.isRecent(o.Changed) {
		f = info(f)
		f.Message += "; it changed only " + a.age(o.Changed) + " ago"
	}
	n.note(f, readTheLog)
}

func info(f report.Finding) report.Finding {
	f.Severity = report.Info
	return f
}
