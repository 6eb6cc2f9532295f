package testcluster

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kubeadm "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment/mdutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Owners is the objects that make a Cluster's Machines, at one time.
type Owners struct {
	ControlPlane controlplanev1.KubeadmControlPlane
	// Deployments is by name.
	Deployments map[string]clusterv1.MachineDeployment
}

// Owners reads those of a Cluster that has been reconciled, and has a kubeadm control plane.
func (top *Topology) Owners(t testing.TB, namespace, name string) Owners {
	t.Helper()
	cluster := &clusterv1.Cluster{}
	must(t, top.client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, cluster))
	owners := Owners{Deployments: map[string]clusterv1.MachineDeployment{}}
	controlPlane := top.controlPlaneOf(t, cluster)
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(controlPlane.Object, &owners.ControlPlane))

	list, ofCluster := &clusterv1.MachineDeploymentList{}, client.MatchingLabels{clusterv1.ClusterNameLabel: name}
	must(t, top.client.List(t.Context(), list, client.InNamespace(namespace), ofCluster))
	for _, deployment := range list.Items {
		owners.Deployments[deployment.Name] = deployment
	}
	return owners
}

// Count returns how many objects [Owners.Rollouts] compares.
func (o Owners) Count() int { return 1 + len(o.Deployments) }

// Rollouts describes each owner that would replace its Machines since an earlier time, by the
// comparisons that its controller makes.
func (o Owners) Rollouts(earlier Owners) []string {
	var rollouts []string
	if diff := controlPlaneDiff(earlier.ControlPlane, o.ControlPlane); diff != "" {
		rollouts = append(rollouts, "KubeadmControlPlane "+earlier.ControlPlane.Name+": "+diff)
	}
	for _, name := range slices.Sorted(maps.Keys(earlier.Deployments)) {
		was, is := earlier.Deployments[name].Spec.Template, o.Deployments[name].Spec.Template
		if upToDate, _ := mdutil.MachineTemplateUpToDate(&was, &is); !upToDate {
			rollouts = append(rollouts, "MachineDeployment "+name+": "+cmp.Diff(was.Spec, is.Spec))
		}
	}
	return rollouts
}

func controlPlaneDiff(was, is controlplanev1.KubeadmControlPlane) string {
	desired, current := kubeadm.PrepareKubeadmConfigsForDiff(joinConfig(is), joinConfig(was), false)
	return cmp.Diff(was.UID, is.UID) +
		cmp.Diff(was.Spec.Version, is.Spec.Version) +
		cmp.Diff(was.Spec.MachineTemplate.Spec.InfrastructureRef, is.Spec.MachineTemplate.Spec.InfrastructureRef) +
		cmp.Diff(current.Spec, desired.Spec)
}

// joinConfig returns the KubeadmConfig that the controller gives a Machine which joins the control plane.
func joinConfig(controlPlane controlplanev1.KubeadmControlPlane) *bootstrapv1.KubeadmConfig {
	config := &bootstrapv1.KubeadmConfig{Spec: *controlPlane.Spec.KubeadmConfigSpec.DeepCopy()}
	if join := &config.Spec.JoinConfiguration; join.ControlPlane == nil {
		join.ControlPlane = &bootstrapv1.JoinControlPlane{}
	}
	return config
}
