package testcluster

import (
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	classreconciler "sigs.k8s.io/cluster-api/core/reconcilers/clusterclass"
	topologyreconciler "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster"
	"sigs.k8s.io/cluster-api/feature"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
)

// Topology is Cluster API's ClusterClass and topology reconcilers. They run only when they are called,
// and read without a cache, so that no test has to wait for them. It may be used from several goroutines.
type Topology struct {
	client   client.Client
	classes  *classreconciler.Reconciler
	clusters *topologyreconciler.Reconciler
}

// NewTopology comes after [Cluster.Upgrade] and [Cluster.InstallProvider]. It turns the RuntimeSDK
// gate off until the test ends, since there is no client for extensions.
func (c *Cluster) NewTopology(t testing.TB) *Topology {
	t.Helper()
	gate := string(feature.RuntimeSDK)
	must(t, feature.MutableGates.SetFromMap(map[string]bool{gate: false}))
	t.Cleanup(func() { must(t, feature.MutableGates.SetFromMap(map[string]bool{gate: true})) })

	topology := &Topology{
		client:  c.Client,
		classes: &classreconciler.Reconciler{Client: c.Client},
		clusters: &topologyreconciler.Reconciler{
			Client: c.Client, APIReader: c.Client, ClusterCache: clustercache.NewFakeEmptyClusterCache(),
		},
	}
	// The reconcilers fill their own fields here. The manager is never started.
	manager := c.newManager(t, nil)
	must(t, topology.classes.SetupWithManager(t.Context(), manager, controller.Options{}))
	must(t, topology.clusters.SetupWithManager(t.Context(), manager, controller.Options{}))
	return topology
}

// ReconcileClasses brings the classes of a namespace up to date. The Cluster webhook only checks
// and defaults variables against such a class, and delays its answer while it waits for one.
func (top *Topology) ReconcileClasses(t testing.TB, namespace string) error {
	t.Helper()
	classes := &clusterv1.ClusterClassList{}
	must(t, top.client.List(t.Context(), classes, client.InNamespace(namespace)))
	var errs []error
	for _, class := range classes.Items {
		request := ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&class)}
		_, err := top.classes.Reconcile(t.Context(), request)
		if err == nil && class.Status.ObservedGeneration == 0 { // The first pass only sets the Paused condition.
			_, err = top.classes.Reconcile(t.Context(), request)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("ClusterClass %s: %w", class.Name, err))
		}
	}
	return errors.Join(errs...)
}

// ReconcileCluster makes one pass over a Cluster's topology, and more while the reconciler asks for them.
// It then reports the control plane as running its version, without which changes to workers are held back.
func (top *Topology) ReconcileCluster(t testing.TB, namespace, name string) error {
	t.Helper()
	const mostPasses = 5
	key := client.ObjectKey{Namespace: namespace, Name: name}
	for range mostPasses {
		result, err := top.clusters.Reconcile(t.Context(), ctrl.Request{NamespacedName: key})
		if err != nil {
			return err
		}
		if result.IsZero() {
			top.provision(t, key)
			return nil
		}
	}
	return fmt.Errorf("the topology of %s has not settled after %d passes", key, mostPasses)
}

func (top *Topology) provision(t testing.TB, key client.ObjectKey) {
	t.Helper()
	cluster := &clusterv1.Cluster{}
	must(t, top.client.Get(t.Context(), key, cluster))
	status := fmt.Appendf(nil, `{"status": {"version": %q}}`, cluster.Spec.Topology.Version)
	controlPlane := top.controlPlaneOf(t, cluster)
	must(t, top.client.Status().Patch(t.Context(), controlPlane, client.RawPatch(types.MergePatchType, status)))
}

func (top *Topology) controlPlaneOf(t testing.TB, cluster *clusterv1.Cluster) *unstructured.Unstructured {
	t.Helper()
	ref := cluster.Spec.ControlPlaneRef
	mapping, err := top.client.RESTMapper().RESTMapping(ref.GroupKind())
	must(t, err)
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(mapping.GroupVersionKind)
	must(t, top.client.Get(t.Context(), client.ObjectKey{Namespace: cluster.Namespace, Name: ref.Name}, object))
	return object
}
