// Package topology runs Cluster API's own ClusterClass and topology reconcilers against an overlay of a
// management cluster, and records what they would write. Their server-side applies become dry runs,
// so the real API server decides what changes, which templates rotate and what is refused.
package topology

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	classreconciler "sigs.k8s.io/cluster-api/core/reconcilers/clusterclass"
	topologyreconciler "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

var classKind = clusterv1.GroupVersion.WithKind("ClusterClass")

// ErrExtension is wrapped by the error for a class whose result depends on a runtime extension.
var ErrExtension = errors.New("a runtime extension, which only the controller can call")

// configure sets the state that Cluster API keeps for the whole process. A cluster with a class has
// the first gate on, and the second only permits more.
var configure = sync.OnceValue(func() error {
	log.SetLogger(logr.Discard())
	return feature.MutableGates.SetFromMap(map[string]bool{
		string(feature.ClusterTopology):         true,
		string(feature.MachineTaintPropagation): true,
	})
})

// Simulator is safe for concurrent use. It remembers classes, so the overlay must have them and
// their templates before it is used.
type Simulator struct {
	overlay    *overlay.Overlay
	classes    *classreconciler.Reconciler
	clusters   *topologyreconciler.Reconciler
	reconciled parallel.Memo[server.Key, capi.Object]
}

// New sets the reconcilers up.
func New(ctx context.Context, o *overlay.Overlay) (*Simulator, error) {
	if err := configure(); err != nil {
		return nil, err
	}
	c, manager := dryRunClient{}, idleManager{scheme: scheme}
	s := &Simulator{
		overlay:  o,
		classes:  &classreconciler.Reconciler{Client: c},
		clusters: &topologyreconciler.Reconciler{Client: c, APIReader: c, ClusterCache: noWorkloadClusters{}},
	}
	return s, errors.Join(
		s.classes.SetupWithManager(ctx, manager, controller.Options{}),
		s.clusters.SetupWithManager(ctx, manager, controller.Options{}),
	)
}

// ClassOf returns the key of a Cluster's class. Its name is empty if there is none.
func ClassOf(cluster capi.Object) server.Key {
	ref := cluster.Child("spec", "topology", "classRef")
	namespace := cmp.Or(ref.Text("namespace"), cluster.Namespace())
	return server.Key{GroupKind: classKind.GroupKind(), Namespace: namespace, Name: ref.Text("name")}
}

// Templates returns the keys of the templates that a class refers to.
func Templates(class capi.Object) []server.Key {
	spec := class.Child("spec")
	users := []capi.Object{
		spec.Child("infrastructure"), spec.Child("controlPlane"), spec.Child("controlPlane", "machineInfrastructure"),
	}
	workers := spec.Child("workers")
	for _, worker := range append(workers.Children("machineDeployments"), workers.Children("machinePools")...) {
		users = append(users, worker.Child("bootstrap"), worker.Child("infrastructure"))
	}
	var keys []server.Key
	for _, user := range users {
		if ref := user.Child("templateRef"); ref != nil {
			kind := schema.GroupKind{Group: ref.Group(), Kind: ref.Kind()}
			keys = append(keys, server.Key{GroupKind: kind, Namespace: class.Namespace(), Name: ref.Text("name")})
		}
	}
	return keys
}

// Class returns a class as its reconciler would leave it, or nil if there is none.
func (s *Simulator) Class(ctx context.Context, key server.Key) (capi.Object, error) {
	return s.reconciled.Get(key, func() (capi.Object, error) {
		class, err := s.overlay.GetShared(ctx, key, classKind.Version)
		if class == nil {
			return nil, err
		}
		p := s.newPass()
		p.own[key] = resumed(class)
		p.share(class)
		err = p.run(ctx, func(ctx context.Context) error {
			// The first call may only set the Paused condition.
			_, _ = s.classes.Reconcile(ctx, request(key))
			_, err := s.classes.Reconcile(ctx, request(key))
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("reconciling %s: %w", key, err)
		}
		return p.own[key], nil
	})
}

// checkExtensions returns an error if a Cluster's class does not reconcile or cannot be simulated.
func (s *Simulator) checkExtensions(ctx context.Context, cluster capi.Object) error {
	key := ClassOf(cluster)
	class, err := s.Class(ctx, key)
	for _, patch := range class.Children("spec", "patches") {
		if patch["external"] != nil {
			return fmt.Errorf("the patch %s of %s is external: it comes from %w", patch.Text("name"), key, ErrExtension)
		}
	}
	if class.At("spec", "upgrade", "external") != nil {
		return fmt.Errorf("the upgrade plan of %s comes from %w", key, ErrExtension)
	}
	return err
}

// Result is what the topology reconciler would do for one Cluster.
type Result struct {
	// Updates holds what it would create, change and delete. That may include the Cluster's spec.
	Updates []overlay.Update
	// Read holds the objects that it looked at, as they were.
	Read map[server.Key]capi.Object
}

// Reconcile simulates one pass over a Cluster, as if it were not paused. The error is a
// [server.RefusedError] if the real reconciler would fail.
func (s *Simulator) Reconcile(ctx context.Context, cluster capi.Object) (Result, error) {
	if err := s.checkExtensions(ctx, cluster); err != nil {
		return Result{}, err
	}
	key, cluster := server.KeyOf(cluster), resumed(cluster)
	// With some managedFields the reconciler would spend its pass on repairing them.
	server.Meta(cluster).SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "preview"}})
	p := s.newPass()
	p.own[key] = cluster
	err := p.run(ctx, func(ctx context.Context) error {
		result, err := s.clusters.Reconcile(ctx, request(key))
		if err == nil && !result.IsZero() {
			return p.fail(errors.New("the topology reconciler would wait before it changes anything"))
		}
		return err
	})
	if err != nil {
		return Result{}, err
	}
	// The reconciler gives the Cluster's variables their defaults.
	defaulted := maps.Clone(cluster)
	defaulted["spec"] = p.own[key]["spec"]
	p.written[key] = overlay.Update{Before: cluster, After: defaulted}

	result := Result{Read: p.read}
	for _, key := range slices.SortedFunc(maps.Keys(p.written), server.Key.Compare) {
		result.Updates = append(result.Updates, p.written[key])
	}
	return result, nil
}

// Admit runs Cluster API's admission webhook for a Cluster against the overlay's class, where the
// server would use the live one. It returns the Cluster with its defaults.
func (s *Simulator) Admit(ctx context.Context, u overlay.Update) (capi.Object, error) {
	if err := s.checkExtensions(ctx, u.After); err != nil {
		return nil, err
	}
	old, oldErr := server.Decode[clusterv1.Cluster](u.Before)
	cluster, err := server.Decode[clusterv1.Cluster](u.After)
	if err := errors.Join(oldErr, err); err != nil {
		return nil, err
	}
	webhook := &admission.Cluster{Client: dryRunClient{}, ClusterCacheReader: noWorkloadClusters{}}
	err = s.newPass().run(ctx, func(ctx context.Context) error {
		if err := webhook.Default(ctx, cluster); err != nil {
			return err
		}
		if u.Before == nil {
			_, err := webhook.ValidateCreate(ctx, cluster)
			return err
		}
		if _, err := webhook.ValidateUpdate(ctx, old, cluster); err != nil {
			return err
		}
		// Outside a request, Default skips the rules that compare a variable with its old value.
		class := &clusterv1.ClusterClass{}
		if err := webhook.Client.Get(ctx, cluster.GetClassKey(), class); err != nil {
			return err
		}
		return webhook.DefaultAndValidateVariables(ctx, cluster, old, class).ToAggregate()
	})
	if err != nil {
		return nil, err
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(cluster)
}

func request(key server.Key) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: key.Namespace, Name: key.Name}}
}
