// Package fleet is what an audit remembers of a management cluster: its kinds, and a few hundred
// bytes of each object. It hides where each API version keeps things, and checks nothing.
package fleet

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// Fleet is a management cluster, or the part of one that could be read.
type Fleet struct {
	// Migrations say which version each kind moves to.
	Migrations *rules.Set
	Kinds      []*Kind
	Objects    []*Object
	// Now is the time from which ages are measured.
	Now time.Time
	// AllClusters is set when a Cluster that is not among the objects does not exist.
	AllClusters bool

	byKey map[Key]*Object
	// referrers has the name of the Cluster that refers to a control plane or infrastructure object.
	referrers map[Key]string
}

// Key identifies an object at any version.
type Key struct {
	schema.GroupKind
	Namespace, Name string
}

// ClusterKind is the kind that the others belong to.
var ClusterKind = schema.GroupKind{Group: capi.CoreGroup, Kind: "Cluster"}

// Add records an object, and reports whether it is new. Clusters must be added before the rest.
func (f *Fleet) Add(o *Object) bool {
	if f.byKey == nil {
		f.byKey, f.referrers = map[Key]*Object{}, map[Key]string{}
	}
	if f.byKey[o.Key] != nil {
		return false
	}
	o.Cluster = f.ClusterName(o)
	f.byKey[o.Key] = o
	f.Objects = append(f.Objects, o)
	for _, part := range []Ref{o.ControlPlane, o.Infrastructure} {
		if part.Name != "" {
			f.referrers[part.In(o.Namespace)] = o.Name
		}
	}
	return true
}

// ClusterName returns the name of the Cluster that an object belongs to, or "". A control plane
// that was never reconciled carries no sign of it, and is known only by the Cluster's reference.
func (f *Fleet) ClusterName(o *Object) string { return cmp.Or(o.Cluster, f.referrers[o.Key]) }

// ClustersOf returns every Cluster that an object belongs to. A template may be owned by several.
func (f *Fleet) ClustersOf(o *Object) []types.NamespacedName {
	var clusters []types.NamespacedName
	add := func(name string) {
		cluster := types.NamespacedName{Namespace: o.Namespace, Name: name}
		if name != "" && !slices.Contains(clusters, cluster) {
			clusters = append(clusters, cluster)
		}
	}
	add(f.ClusterName(o))
	for _, owner := range o.Owners {
		if owner.GroupKind() == ClusterKind {
			add(owner.Name)
		}
	}
	return clusters
}

// Get returns the object with that key, or nil.
func (f *Fleet) Get(key Key) *Object { return f.byKey[key] }

// ClusterOf returns the Cluster that an object belongs to, or nil.
func (f *Fleet) ClusterOf(o *Object) *Object { return f.Get(Key{ClusterKind, o.Namespace, o.Cluster}) }

// Kind returns what is known of a kind's CRD, or nil.
func (f *Fleet) Kind(kind schema.GroupKind) *Kind {
	for _, k := range f.Kinds {
		if k.GroupKind == kind {
			return k
		}
	}
	return nil
}

// Sort puts kinds and objects in an order that does not depend on how they arrived.
func (f *Fleet) Sort() {
	slices.SortFunc(f.Kinds, CompareKinds)
	slices.SortFunc(f.Objects, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
	})
}
