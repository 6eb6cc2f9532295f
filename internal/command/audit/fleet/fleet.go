// Package fleet is what an audit remembers of a management cluster: its kinds, and a few hundred
// bytes of each object. It hides where each API version keeps things, and checks nothing.
package fleet

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// Fleet is a management cluster, or the part of one that could be read.
type Fleet struct {
	// Migrations say which version each kind moves to.
	Migrations *rules.Set
	Kinds      []*Kind
	Objects    []*Object
	// Release is the installed release of Cluster API, or nil if nothing records it.
	Release *version.Version
	// Now is the time from which ages are measured.
	Now time.Time
	// AllClusters is set when a Cluster that is not among the objects does not exist.
	AllClusters bool

	byKey map[Key]*Object
	// referrers has the name of the Cluster that refers to a control plane or infrastructure object.
	referrers map[Key]string
	// users has the Clusters of the objects that refer to an object.
	users map[Key][]types.NamespacedName
	// referenced has each kind that is referred to, and whether that takes its contract label.
	referenced map[schema.GroupKind]bool
}

// Key identifies an object at any version.
type Key struct {
	schema.GroupKind
	Namespace, Name string
}

// ClusterKind is the kind that the others belong to.
var ClusterKind = schema.GroupKind{Group: capi.CoreGroup, Kind: "Cluster"}

// Add records an object, and reports whether it is new. Objects must be added in [ReadOrder].
func (f *Fleet) Add(o *Object) bool {
	if f.byKey == nil {
		f.byKey, f.referrers = map[Key]*Object{}, map[Key]string{}
		f.users, f.referenced = map[Key][]types.NamespacedName{}, map[schema.GroupKind]bool{}
	}
	if f.byKey[o.Key] != nil {
		return false
	}
	o.Cluster, o.Clusters = f.ClusterName(o), f.ClustersOf(o)
	f.addUses(o)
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
