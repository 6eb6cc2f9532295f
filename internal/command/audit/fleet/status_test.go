package fleet

import (
	"cmp"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func TestStatusIsReadFromTheRightPlace(t *testing.T) {
	const (
		oldShape = `{conditions: [{type: Old}], failureReason: Bad, readyReplicas: 9, v1beta2: {conditions: [{type: New}], readyReplicas: 1}}`
		newShape = `{conditions: [{type: New}], readyReplicas: 1, deprecated: {v1beta1: {conditions: [{type: Old}], failureReason: Bad, readyReplicas: 9}}}`
	)
	for _, c := range []struct{ apiVersion, kind, status, want string }{
		{"cluster.x-k8s.io/v1beta1", "MachineSet", oldShape, "New Old Bad 1"},
		{"cluster.x-k8s.io/v1beta2", "MachineSet", newShape, "New Old Bad 1"},
		{"runtime.cluster.x-k8s.io/v1alpha1", "ExtensionConfig", oldShape, "New Old Bad 1"},
		{"cluster.x-k8s.io/v1beta1", "MachineSet", `{conditions: [{type: Old}], readyReplicas: 9}`, " Old  0"},
		// A provider's version says nothing of the shape of its status.
		{"infrastructure.cluster.x-k8s.io/v1beta2", "AWSMachinePool", oldShape, "New Old Bad 1"},
		{"controlplane.cluster.x-k8s.io/v1beta1", "RKE2ControlPlane", newShape, "New Old Bad 1"},
		{"infrastructure.cluster.x-k8s.io/v1beta1", "AWSMachine", `{conditions: [{type: Old}], failureMessage: Bad}`, "Old  Bad 0"},
		{"cluster.x-k8s.io/v1beta2", "Machine", `{conditions: text, deprecated: [1], readyReplicas: many}`, "   0"},
	} {
		var raw map[string]any
		if err := yaml.Unmarshal(fmt.Appendf(nil, "apiVersion: %s\nkind: %s\nstatus: %s", c.apiVersion, c.kind, c.status), &raw); err != nil {
			t.Fatal(err)
		}
		s := ObjectOf(raw).Status
		first := func(cs Conditions) string { return append(cs, Condition{})[0].Type }
		if got := fmt.Sprintf("%s %s %s %d", first(s.Conditions), first(s.Legacy), s.Failure, *cmp.Or(s.Replicas.Ready, new(int64))); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.apiVersion, c.kind, got, c.want)
		}
	}
}
