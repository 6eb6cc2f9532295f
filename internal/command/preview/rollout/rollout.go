// Package rollout asks Cluster API's own comparisons whether a changed spec replaces Machines.
package rollout

import (
	"cmp"
	"errors"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kubeadm "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	"sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg/desiredstate"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment/mdutil"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
)

// The kinds that make Machines, at the version that the comparisons are written for.
var (
	ControlPlane = controlplanev1.GroupVersion.WithKind("KubeadmControlPlane")
	Deployment   = clusterv1.GroupVersion.WithKind("MachineDeployment")
	Pool         = clusterv1.GroupVersion.WithKind("MachinePool")

	Owners = []schema.GroupVersionKind{ControlPlane, Deployment, Pool}
)

// Extent says which of an owner's Machines are replaced.
type Extent int

const (
	// None means that the change is made in place.
	None Extent = iota
	// First is the Machine that initialised a control plane.
	First
	// All is every Machine.
	All
)

// Machines returns how many Machines of a live owner that is.
func (e Extent) Machines(owner capi.Object) int {
	counted, _ := owner.At("status", "replicas").(int64)
	wanted, _ := owner.At("spec", "replicas").(int64)
	replicas := cmp.Or(counted, wanted)
	switch e {
	case All:
		return int(replicas)
	case First:
		return min(1, int(replicas))
	}
	return 0
}

// Compare takes two forms of one of the [Owners]. It returns an error where the specs alone do not decide.
func Compare(before, after capi.Object) (Extent, error) {
	switch server.KindOf(after) {
	case ControlPlane:
		return decodeAnd(compareControlPlanes, before, after)
	case Deployment:
		return decodeAnd(compareDeployments, before, after)
	case Pool:
		return decodeAnd(comparePools, before, after)
	}
	return None, errors.New("there is no comparison for " + after.Kind() + " at " + after.APIVersion())
}

func decodeAnd[T any](compare func(before, after *T) (Extent, error), before, after capi.Object) (Extent, error) {
	was, wasErr := server.Decode[T](before)
	is, isErr := server.Decode[T](after)
	if err := errors.Join(wasErr, isErr); err != nil {
		return None, err
	}
	return compare(was, is)
}

func compareDeployments(was, is *clusterv1.MachineDeployment) (Extent, error) {
	upToDate, _ := mdutil.MachineTemplateUpToDate(&was.Spec.Template, &is.Spec.Template)
	if !upToDate || isScheduled(was.Spec.Rollout.After, is.Spec.Rollout.After, is.CreationTimestamp) {
		return All, nil
	}
	leavesOnDelete := was.Spec.Rollout.Strategy.Type == clusterv1.OnDeleteMachineDeploymentStrategyType &&
		is.Spec.Rollout.Strategy.Type != clusterv1.OnDeleteMachineDeploymentStrategyType
	isKnownUpToDate := was.Status.UpToDateReplicas != nil && was.Status.ObservedGeneration == was.Generation &&
		reflect.DeepEqual(was.Status.UpToDateReplicas, was.Status.Replicas)
	if leavesOnDelete && !isKnownUpToDate {
		return None, errors.New("without the OnDelete strategy, the Machines that are not up to date are replaced")
	}
	return None, nil
}

func comparePools(was, is *clusterv1.MachinePool) (Extent, error) {
	upToDate, _ := mdutil.MachineTemplateUpToDate(&was.Spec.Template, &is.Spec.Template)
	if !upToDate {
		return All, nil
	}
	if !reflect.DeepEqual(was.Spec.FailureDomains, is.Spec.FailureDomains) {
		return None, errors.New("the provider decides whether other failure domains replace a MachinePool's Machines")
	}
	return None, nil
}

func compareControlPlanes(was, is *controlplanev1.KubeadmControlPlane) (Extent, error) {
	if was.Spec.Version != is.Spec.Version ||
		was.Spec.MachineTemplate.Spec.InfrastructureRef != is.Spec.MachineTemplate.Spec.InfrastructureRef ||
		isScheduled(was.Spec.Rollout.After, is.Spec.Rollout.After, is.CreationTimestamp) {
		return All, nil
	}
	for _, extent := range []Extent{All, First} {
		joins, cluster := extent == All, &clusterv1.Cluster{}
		current, currentErr := desiredstate.ComputeDesiredKubeadmConfig(was, cluster, joins, "", nil)
		desired, desiredErr := desiredstate.ComputeDesiredKubeadmConfig(is, cluster, joins, "", nil)
		if err := errors.Join(currentErr, desiredErr); err != nil {
			return None, err
		}
		desired, current = kubeadm.PrepareKubeadmConfigsForDiff(desired, current, false)
		if !reflect.DeepEqual(desired.Spec, current.Spec) {
			return extent, nil
		}
	}
	if is.Spec.Rollout.Before.CertificatesExpiryDays > was.Spec.Rollout.Before.CertificatesExpiryDays {
		return None, errors.New("a larger certificatesExpiryDays replaces Machines whose certificates expire by then")
	}
	return None, nil
}

// isScheduled reports whether rollout.after moves to a time before which Machines may have been made.
func isScheduled(was, is, created metav1.Time) bool {
	return !is.Equal(&was) && !is.IsZero() && !is.Before(&created)
}
