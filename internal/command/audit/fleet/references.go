package fleet

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// The fields of a spec, at either version, in which Cluster API's kinds refer to providers' objects.
var (
	// contractFields are followed by way of the contract label on the CRD that they name.
	contractFields = []string{
		"infrastructureRef", "controlPlaneRef", "bootstrap.configRef",
		"template.spec.infrastructureRef", "template.spec.bootstrap.configRef",
		"machineTemplate.infrastructureRef", "machineTemplate.spec.infrastructureRef",
	}
	otherFields = []string{"remediationTemplate", "remediation.templateRef", "poolRef"}
)

// use is a reference from an object to one that it needs.
type use struct {
	Key
	byContract bool
}

func usesOf(raw capi.Object, o *Object) []use {
	if !IsOwn(o.GroupKind) {
		return nil
	}
	var uses []use
	for _, field := range slices.Concat(contractFields, otherFields) {
		ref := refOf(raw.Child("spec").Child(strings.Split(field, ".")...))
		if ref.Kind != "" {
			uses = append(uses, use{ref.In(o.Namespace), slices.Contains(contractFields, field)})
		}
	}
	for _, ref := range o.Templates {
		uses = append(uses, use{Key: ref.In(o.Namespace)})
	}
	if o.Class.Name != "" {
		uses = append(uses, use{Key: o.Class})
	}
	return uses
}

// classOf returns the key of a Cluster's ClusterClass. Its name is empty if there is none.
func classOf(cluster capi.Object) Key {
	current, old := capi.ClassNamePaths()
	topology := cluster.Child("spec", "topology")
	return Key{
		GroupKind: schema.GroupKind{Group: capi.CoreGroup, Kind: capi.ClassKind},
		Namespace: cmp.Or(topology.Text("classRef", "namespace"), topology.Text("classNamespace"), cluster.Namespace()),
		Name:      cmp.Or(cluster.Text(current...), cluster.Text(old...)),
	}
}

// addUses notes that what an object refers to belongs to its Clusters too.
func (f *Fleet) addUses(o *Object) {
	for _, u := range o.uses {
		f.users[u.Key] = appendNew(f.users[u.Key], o.Clusters...)
		f.referenced[u.GroupKind] = f.referenced[u.GroupKind] || u.byContract
	}
}

// IsReferenced reports whether one of Cluster API's objects refers to an object of a kind.
func (f *Fleet) IsReferenced(kind schema.GroupKind) bool {
	_, isReferenced := f.referenced[kind]
	return isReferenced
}

// NeedsContract reports whether Cluster API can follow some reference to a kind only by its contract label.
func (f *Fleet) NeedsContract(kind schema.GroupKind) bool { return f.referenced[kind] }

// LacksKindIn reports whether some reference names a kind of that group whose CRD has not been read.
func (f *Fleet) LacksKindIn(group string) bool {
	for kind := range f.referenced {
		if kind.Group == group && f.Kind(kind) == nil {
			return true
		}
	}
	return false
}

// ClustersOf returns every Cluster that an object belongs to: the one that it names, and those of the objects
// that own it or refer to it. A class or a template may have many. Objects must be added in [ReadOrder].
func (f *Fleet) ClustersOf(o *Object) []types.NamespacedName {
	var clusters []types.NamespacedName
	if name := f.ClusterName(o); name != "" {
		clusters = append(clusters, types.NamespacedName{Namespace: o.Namespace, Name: name})
	}
	if o.GroupKind == ClusterKind {
		return clusters
	}
	for _, ref := range o.Owners {
		if ref.GroupKind() == ClusterKind {
			clusters = appendNew(clusters, types.NamespacedName{Namespace: o.Namespace, Name: ref.Name})
		} else if owner := f.Get(ref.In(o.Namespace)); owner != nil {
			clusters = appendNew(clusters, owner.Clusters...)
		}
	}
	return appendNew(clusters, f.users[o.Key]...)
}

// ReadOrder ranks kinds so that an object comes after those that refer to it.
func ReadOrder(kind schema.GroupKind) int {
	switch {
	case kind == ClusterKind:
		return 0
	case IsOwn(kind) && !strings.HasSuffix(kind.Kind, "Template"):
		return 1
	case kind.Group != "":
		return 2
	}
	return 3 // Secrets and ConfigMaps
}

func appendNew(clusters []types.NamespacedName, more ...types.NamespacedName) []types.NamespacedName {
	if len(clusters) == 0 {
		return slices.Clone(more)
	}
	for _, cluster := range more {
		if !slices.Contains(clusters, cluster) {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}
