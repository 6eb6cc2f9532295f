package health

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
)

const grace = 30 * time.Minute

var now = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

type edit func(*fleet.Object)

// object returns a healthy object of the Cluster c, a day old, with edits.
func object(kind, name string, edits ...edit) *fleet.Object {
	born := now.Add(-24 * time.Hour)
	o := &fleet.Object{Key: fleet.Key{GroupKind: groupKind(kind), Namespace: "ns", Name: name}, Cluster: "c", Created: born, Changed: born, Generation: 1}
	o.ObservedGeneration, o.HasNode = 1, kind == "Machine"
	if kind == "Cluster" {
		o.ControlPlane = ref("KubeadmControlPlane", "cp")
	}
	for _, conditionType := range requiredOf(o) {
		status := fleet.True
		if conditionType == "RollingOut" || strings.Contains(scaling, conditionType) {
			status = fleet.False
		}
		o.Conditions = append(o.Conditions, fleet.Condition{Type: conditionType, Status: status, Reason: "Fine", Since: born, ObservedGeneration: 1})
	}
	for _, apply := range edits {
		apply(o)
	}
	return o
}

func groupKind(kind string) schema.GroupKind {
	for _, t := range capi.Types() {
		if t.Kind == kind {
			return schema.GroupKind{Group: t.Group, Kind: kind}
		}
	}
	return schema.GroupKind{Group: capi.InfrastructureGroup, Kind: kind}
}

func ref(kind, name string) fleet.Ref {
	return fleet.Ref{GroupVersionKind: groupKind(kind).WithVersion(capi.V1Beta2), Name: name, Controller: true}
}

func without(conditionType string) edit {
	return func(o *fleet.Object) {
		o.Conditions = slices.DeleteFunc(o.Conditions, func(c fleet.Condition) bool { return c.Type == conditionType })
	}
}

func set(conditionType, status, reason string, age time.Duration) edit {
	return func(o *fleet.Object) {
		without(conditionType)(o)
		o.Conditions = append(o.Conditions, fleet.Condition{Type: conditionType, Status: status, Reason: reason, Since: now.Add(-age)})
	}
}

func unknown(conditionType, reason string, age time.Duration) edit {
	return set(conditionType, fleet.Unknown, reason, age)
}

func ownedBy(kind, name string) edit {
	return func(o *fleet.Object) { o.Owners = append(o.Owners, ref(kind, name)) }
}

func bare(o *fleet.Object)     { o.Status = fleet.Status{} }
func noNode(o *fleet.Object)   { o.HasNode = false }
func unowned(o *fleet.Object)  { o.Cluster = "" }
func deleting(o *fleet.Object) { o.Deleted = now.Add(-time.Minute) }
func pausing(o *fleet.Object)  { o.Paused, o.PausesCluster = true, true }
func changed(o *fleet.Object)  { o.Generation = 2 }

func TestAssess(t *testing.T) {
	cluster := func(edits ...edit) *fleet.Object { return object("Cluster", "c", edits...) }
	machine := func(edits ...edit) *fleet.Object { return object("Machine", "m", edits...) }
	type objects = []*fleet.Object
	type notes = []string // each "name severity rule: part of the message"
	uninitialized := func(o *fleet.Object) {
		set("ControlPlaneInitialized", fleet.False, "NotInitialized", time.Hour)(o)
		set("Available", fleet.False, "NotAvailable", time.Hour)(o)
		o.Created = now.Add(time.Minute - grace)
	}
	overdue := func(o *fleet.Object) { o.Created = now.Add(-grace) }
	topology := func(reason string, age time.Duration) edit {
		return func(o *fleet.Object) {
			o.HasTopology = true
			set("TopologyReconciled", fleet.False, reason, age)(o)
		}
	}
	boxed := func(o *fleet.Object) { o.ControlPlane = ref("BoxControlPlane", "cp") }
	for _, c := range []struct {
		name    string
		objects objects
		state   State
		want    notes
	}{
		{"every kind at rest", objects{
			cluster(), machine(), object("KubeadmControlPlane", "cp"), object("MachinePool", "p"), object("MachineSet", "s"),
			object("KubeadmConfigTemplate", "t"), object("IPAddressClaim", "i"), object("AWSMachine", "a"),
		}, Healthy, nil},

		{"never reconciled", objects{cluster(), machine(bare)}, Fault, notes{"m error condition-missing: has no conditions"}},
		{"just created", objects{cluster(), machine(bare, func(o *fleet.Object) { o.Created = now.Add(-5 * time.Second) })}, Healthy, notes{"m info condition-missing: only 5s old"}},
		{"no such Cluster", objects{machine(bare)}, Fault, notes{`m error condition-missing: "c" does not exist`}},
		{"one missing", objects{cluster(), machine(without("NodeReady"))}, Fault, notes{"m error condition-missing: lacks NodeReady"}},
		{"missing while deleted", objects{cluster(), machine(bare, deleting)}, Healthy, notes{"m info condition-missing: being deleted"}},
		{"only legacy", objects{cluster(func(o *fleet.Object) { o.Conditions, o.Legacy = nil, o.Conditions })}, Warning, notes{"c warning condition-missing: only v1beta1"}},
		{"topology", objects{cluster(func(o *fleet.Object) { o.HasTopology = true })}, Fault, notes{"c error condition-missing: TopologyReconciled"}},
		{"external etcd", objects{cluster(), object("KubeadmControlPlane", "cp", without("EtcdClusterHealthy"), func(o *fleet.Object) { o.ExternalEtcd = true })}, Healthy, nil},
		{"a later release's condition", objects{cluster(), machine(), object("Machine", "n", set("Updating", fleet.False, "No", 0))}, Healthy, notes{"m info condition-missing: v1.12"}},

		{"paused from birth", objects{cluster(bare, pausing), object("KubeadmControlPlane", "cp", bare, unowned)}, Paused, notes{"c info paused", "cp info paused: with its Cluster"}},
		{"paused later", objects{cluster(pausing, changed), machine(unknown("NodeReady", "InternalError", time.Hour))}, Paused,
			notes{"c info paused", "m info paused", "m info condition-unknown: frozen"}},
		{"an annotation pauses one object", objects{cluster(func(o *fleet.Object) { o.Paused = true }), machine(bare)}, Fault, notes{"c info paused", "m error condition-missing"}},
		{"one paused Machine", objects{cluster(), machine(pausing)}, Healthy, notes{"m info paused"}},

		{"provisioning", objects{cluster(uninitialized), machine(noNode, unknown("NodeReady", "InspectionFailed", grace-time.Minute))}, Provisioning,
			notes{"m info condition-unknown: NodeReady is Unknown for 29m (InspectionFailed); expected until"}},
		{"provisioning too long", objects{cluster(uninitialized), machine(noNode, unknown("NodeReady", "InspectionFailed", grace))}, Warning, notes{"m warning condition-unknown: not for this long"}},
		{"infrastructure that never comes", objects{cluster(uninitialized, overdue, set("InfrastructureReady", fleet.False, "NotReady", grace))}, Warning,
			notes{"c warning provisioning-stalled: for 30m: InfrastructureReady is False"}},
		{"a control plane that never comes", objects{cluster(uninitialized, overdue)}, Warning, notes{"c warning provisioning-stalled: ControlPlaneInitialized is False"}},
		{"paused while provisioning", objects{cluster(uninitialized, overdue, pausing)}, Paused, notes{"c info paused"}},
		{"a failing topology", objects{cluster(topology("ReconcileFailed", 0))}, Fault, notes{"c error topology-failing: ReconcileFailed"}},
		{"a topology that waits", objects{cluster(topology("MachineDeploymentsUpgradeDeferred", time.Hour))}, Healthy, nil},
		{"a class that has just changed", objects{cluster(topology("ClusterClassNotReconciled", time.Second))}, Healthy, notes{"c info topology-failing"}},
		{"a class that is stuck", objects{cluster(topology("ClusterClassNotReconciled", time.Hour))}, Fault, notes{"c error topology-failing"}},
		{"a provider that never sets UpToDate", objects{
			cluster(boxed, unknown("ControlPlaneMachinesUpToDate", "UpToDateUnknown", time.Hour), unknown("WorkerMachinesUpToDate", "UpToDateUnknown", time.Hour)),
			machine(ownedBy("BoxControlPlane", "cp")),
		}, Warning, notes{"c warning condition-unknown: its BoxControlPlane does not set UpToDate", "c warning condition-unknown: not for this long"}},
		{"a Node that cannot be inspected", objects{cluster(), machine(unknown("EtcdPodHealthy", "InspectionFailed", time.Minute))}, Fault, notes{"m error condition-unknown: its Node exists"}},
		{"a Node that has just come", objects{cluster(), machine(unknown("EtcdPodHealthy", "InspectionFailed", time.Minute), set("NodeReady", fleet.True, "Ready", time.Second))}, Healthy, notes{"m info condition-unknown"}},
		{"a controller restart", objects{cluster(), machine(unknown("NodeReady", "ConnectionDown", time.Minute))}, Healthy, notes{"m info condition-unknown: restart"}},
		{"a lost connection", objects{cluster(), machine(unknown("NodeReady", "ConnectionDown", 6*time.Minute))}, Fault, notes{"m error condition-unknown: does not answer"}},
		{"a silent kubelet", objects{cluster(), machine(unknown("NodeReady", "NodeReadyUnknown", time.Minute))}, Warning, notes{"m warning condition-unknown: not expected"}},
		{"a provider's bad condition", objects{cluster(unknown("InfrastructureReady", "InvalidConditionReported", 0))}, Fault, notes{"c error condition-unknown"}},
		{"deleting before it was initialized", objects{cluster(deleting, unknown("ControlPlaneInitialized", "InternalError", time.Hour))}, Deleting, notes{"c info condition-unknown: being deleted"}},
		{"no controlPlaneRef", objects{cluster(func(o *fleet.Object) { o.ControlPlane = fleet.Ref{} },
			unknown("Available", "AvailableUnknown", time.Hour), unknown("ControlPlaneAvailable", "InternalError", time.Hour))}, Healthy,
			notes{"c info condition-unknown: without a controlPlaneRef", "c info condition-unknown: inherited from ControlPlaneAvailable"}},
		{"the same with one", objects{cluster(unknown("ControlPlaneAvailable", "InternalError", time.Hour))}, Fault, notes{"c error condition-unknown"}},
		{"inherited", objects{
			cluster(unknown("WorkerMachinesReady", "ReadyUnknown", time.Hour), unknown("ControlPlaneMachinesReady", "ReadyUnknown", time.Hour)),
			object("MachineSet", "s", unknown("MachinesReady", "ReadyUnknown", time.Hour)),
			machine(ownedBy("MachineSet", "s"), unknown("Ready", "ReadyUnknown", time.Hour), unknown("NodeHealthy", "InternalError", time.Hour)),
		}, Fault, notes{
			"m error condition-unknown: NodeHealthy", "m info condition-unknown: inherited from NodeHealthy of Machine m",
			"s info condition-unknown: inherited from NodeHealthy of Machine m", "c info condition-unknown: WorkerMachinesReady",
			"c warning condition-unknown: ControlPlaneMachinesReady", // a worker does not explain this one
		}},

		{"stale", objects{cluster(changed)}, Warning, notes{"c warning condition-stale: generation 1, and its spec of generation 2"}},
		{"just changed", objects{cluster(changed, func(o *fleet.Object) { o.Changed = now })}, Healthy, notes{"c info condition-stale"}},
		{"only conditions lag", objects{cluster(changed, func(o *fleet.Object) { o.ObservedGeneration = 2 })}, Healthy, nil},
		{"stale by its conditions", objects{cluster(changed, func(o *fleet.Object) { o.ObservedGeneration = 0 })}, Warning, notes{"c warning condition-stale"}},

		{"malformed", objects{cluster(func(o *fleet.Object) {
			o.Conditions = append(o.Conditions, o.Conditions[0], fleet.Condition{Type: "not a name", Status: "true"})
		}, set("example.com/Gate", fleet.True, "Open", 0))}, Fault, notes{
			"c error condition-malformed: listed twice",
			`c error condition-malformed: CamelCase name and has the status "true", not True, False or Unknown and has no reason and has no lastTransitionTime`,
		}},
		{"a provider's old form", objects{cluster(), object("AWSMachine", "a", set("Ready", fleet.True, "", 0))}, Healthy, nil},
		{"a failure", objects{cluster(), machine(func(o *fleet.Object) { o.Failure = "CreateError" })}, Warning, notes{"m warning failure-ignored: CreateError"}},
		{"not ready is no finding", objects{cluster(), machine(set("Ready", fleet.False, "NotReady", time.Hour))}, NotReady, nil},
		{"owners in a circle", objects{cluster(), machine(bare, ownedBy("Machine", "n")), object("Machine", "n", ownedBy("Machine", "m"))}, Fault, notes{"m error condition-missing"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := &fleet.Fleet{Now: now, AllClusters: true}
			for _, o := range c.objects {
				f.Add(o)
			}
			trees := Assess(f, grace)
			if len(trees) != 1 || trees[0].State != c.state {
				t.Fatalf("got %d trees, the first %s; want one, %s", len(trees), trees[0].State, c.state)
			}
			want := slices.Clone(c.want)
			for node := range trees[0].All() {
				for _, note := range node.Notes {
					got := fmt.Sprintf("%s %s %s", note.Object.Name, note.Severity, note.Rule)
					i := slices.IndexFunc(want, func(line string) bool {
						head, part, _ := strings.Cut(line, ": ")
						return head == got && strings.Contains(note.Message, part)
					})
					if i < 0 {
						t.Errorf("unwanted %s: %s", got, note.Message)
					} else {
						want = slices.Delete(want, i, i+1)
					}
				}
			}
			if len(want) > 0 {
				t.Errorf("missing %q", want)
			}
		})
	}
}
