package preview

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/rollout"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

var (
	clusterKind = clusterv1.GroupVersion.WithKind("Cluster")
	classKind   = clusterv1.GroupVersion.WithKind("ClusterClass")

	controlPlaneRef = fieldpath.Parse("spec.controlPlaneRef")
	clusterRefs     = []fieldpath.Path{controlPlaneRef, fieldpath.Parse("spec.infrastructureRef")}
	// machineRefs lead from an owner of Machines to what they are made from.
	machineRefs = []fieldpath.Path{
		fieldpath.Parse("spec.machineTemplate.spec.infrastructureRef"),
		fieldpath.Parse("spec.template.spec.infrastructureRef"),
		fieldpath.Parse("spec.template.spec.bootstrap.configRef"),
	}
)

// target returns the key that a reference names. Its name is empty if there is no reference.
func target(o capi.Object, path fieldpath.Path) server.Key {
	ref := o.Child(path...)
	kind := schema.GroupKind{Group: cmp.Or(ref.Text("apiGroup"), ref.Group()), Kind: ref.Kind()}
	return server.Key{GroupKind: kind, Namespace: o.Namespace(), Name: ref.Text("name")}
}

// references knows some Clusters and owners of Machines, and what they refer to.
type references struct {
	objects map[server.Key]capi.Object
	users   map[server.Key][]capi.Object
}

func newReferences(objects []capi.Object) references {
	r := references{map[server.Key]capi.Object{}, map[server.Key][]capi.Object{}}
	for _, o := range objects {
		r.objects[server.KeyOf(o)] = o
		for _, path := range slices.Concat(clusterRefs, machineRefs) {
			if key := target(o, path); key.Name != "" {
				r.users[key] = append(r.users[key], o)
			}
		}
	}
	return r
}

// referencesIn reads a namespace once, as it would be after the apply.
func (p *prediction) referencesIn(ctx context.Context, namespace string) (references, error) {
	if namespace == "" {
		return references{}, nil
	}
	return p.namespaces.Get(namespace, func() (references, error) {
		var all []capi.Object
		for _, kind := range append([]schema.GroupVersionKind{clusterKind}, rollout.Owners...) {
			objects, err := p.overlay.List(ctx, kind, namespace, labels.Everything())
			if err != nil && (kind == clusterKind || !errors.Is(err, server.ErrNotServed)) {
				return references{}, err
			}
			all = append(all, objects...)
		}
		return newReferences(all), nil
	})
}

// clustersOf returns the names of the Clusters that an object is a part of. A template may serve several.
func (r references) clustersOf(o capi.Object) []string {
	names := r.directClustersOf(o)
	for _, user := range r.users[server.KeyOf(o)] {
		names = append(names, r.directClustersOf(user)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func (r references) directClustersOf(o capi.Object) []string {
	if server.KeyOf(o).GroupKind == clusterKind.GroupKind() {
		return []string{o.Name()}
	}
	names := []string{cmp.Or(o.Text("spec", "clusterName"), o.Text("metadata", "labels", clusterv1.ClusterNameLabel))}
	if cluster := r.user(server.KeyOf(o), clusterKind); cluster != nil {
		names = append(names, cluster.Name())
	}
	return names
}

// user returns an object of that kind which refers to a key, or nil.
func (r references) user(key server.Key, kind schema.GroupVersionKind) capi.Object {
	for _, user := range r.users[key] {
		if server.KindOf(user).GroupKind() == kind.GroupKind() {
			return user
		}
	}
	return nil
}

func (r references) cluster(namespace, name string) capi.Object {
	return r.objects[server.Key{GroupKind: clusterKind.GroupKind(), Namespace: namespace, Name: name}]
}

func isOwner(key server.Key) bool {
	return slices.ContainsFunc(rollout.Owners, func(kind schema.GroupVersionKind) bool {
		return kind.GroupKind() == key.GroupKind
	})
}

func isPaused(o capi.Object) bool {
	return o.At("spec", "paused") == true || o.At("metadata", "annotations", clusterv1.PausedAnnotation) != nil
}
