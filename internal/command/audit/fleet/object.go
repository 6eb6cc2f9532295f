package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/report"
)

const pausedAnnotation = capi.CoreGroup + "/paused"

// Object is what the checks need of one object.
type Object struct {
	Key
	// APIVersion is the one at which the object was read.
	APIVersion string
	// Cluster is the name of its Cluster, or "".
	Cluster string
	// Clusters is what [Fleet.ClustersOf] gave when the object was added.
	Clusters []types.NamespacedName
	Owners   []Ref
	Managers []Manager
	Appliers []Applier
	// HelmRelease is empty unless the object's annotations name one.
	HelmRelease types.NamespacedName
	// HasClusterLabel is set if a label selector can find it among the Clusters' objects.
	HasClusterLabel bool
	// ArgumentRepair is nil where its arguments need none, or a person's.
	ArgumentRepair *ArgumentRepair
	// Changed is the last write to anything but the status. Deleted is zero unless it is being deleted.
	Created, Changed, Deleted time.Time
	// Newest is the latest of all its timestamps.
	Newest     time.Time
	Generation int64
	// Paused is the object's own annotation or PausesCluster, which is a Cluster's spec.paused.
	Paused, PausesCluster bool
	// Converted is set on an old view of an object that is stored as v1beta2.
	Converted bool
	Status

	// ControlPlane, Infrastructure, HasTopology and Class are a Cluster's.
	ControlPlane, Infrastructure Ref
	HasTopology                  bool
	Class                        Key
	// Kubeadm has the values that a Cluster gives kubeadm, under kubeadm's names.
	Kubeadm map[string]string
	// ExternalEtcd is a KubeadmControlPlane's.
	ExternalEtcd bool
	// Templates are a ClusterClass's.
	Templates []Ref

	uses []use
}

// Ref is a reference to another object. Version is empty where the reference has only a group.
type Ref struct {
	schema.GroupVersionKind
	Name       string
	Controller bool
}

// In returns the key of the object that the reference names in a namespace.
func (r Ref) In(namespace string) Key { return Key{r.GroupKind(), namespace, r.Name} }

// Manager is one managedFields entry, without its fields.
type Manager struct {
	Name, Version string
}

// ObjectOf reads an object at any version. A field of the wrong type counts as absent.
func ObjectOf(raw capi.Object) *Object {
	o := &Object{
		Key:        Key{schema.GroupKind{Group: raw.Group(), Kind: raw.Kind()}, raw.Namespace(), raw.Name()},
		APIVersion: raw.APIVersion(),
		Cluster:    cmp.Or(raw.Text("metadata", "labels", capi.ClusterLabel), raw.Text("spec", "clusterName")),
		Created:    timestamp(raw, "metadata", "creationTimestamp"),
		Deleted:    timestamp(raw, "metadata", "deletionTimestamp"),
		Generation: integer(raw, "metadata", "generation"),
		Paused:     raw.At("metadata", "annotations", pausedAnnotation) != nil,
		Converted:  raw.At("metadata", "annotations", capi.ConversionData) != nil,
	}
	o.Appliers, o.HelmRelease = appliersOf(raw), helmReleaseOf(raw)
	o.HasClusterLabel = raw.At("metadata", "labels", capi.ClusterLabel) != nil
	o.Status = statusOf(raw, o.GroupKind)
	o.Changed = Latest(o.Created, o.Deleted)
	for _, entry := range raw.Children("metadata", "managedFields") {
		o.Managers = append(o.Managers, Manager{entry.Text("manager"), VersionOf(entry.APIVersion())})
		o.Newest = Latest(o.Newest, timestamp(entry, "time"))
		if entry.Text("subresource") != "status" {
			o.Changed = Latest(o.Changed, timestamp(entry, "time"))
		}
	}
	o.Newest = Latest(o.Newest, o.Changed)
	for _, c := range slices.Concat(o.Conditions, o.Legacy) {
		o.Newest = Latest(o.Newest, c.Since)
	}
	for _, owner := range raw.Children("metadata", "ownerReferences") {
		ref := refOf(owner)
		o.Owners = append(o.Owners, ref)
		if ref.GroupKind() == ClusterKind {
			o.Cluster = cmp.Or(o.Cluster, ref.Name)
		}
	}
	switch {
	case o.GroupKind == ClusterKind:
		o.Cluster = o.Name
		o.PausesCluster = raw.At("spec", "paused") == true
		o.Paused = o.Paused || o.PausesCluster
		o.ControlPlane = refOf(raw.Child("spec", "controlPlaneRef"))
		o.Infrastructure = refOf(raw.Child("spec", "infrastructureRef"))
		o.Kubeadm = kubeadmValues(raw)
		o.HasTopology = len(raw.Child("spec", "topology")) > 0
		o.Class = classOf(raw)
	case o.Is("KubeadmControlPlane"):
		o.ExternalEtcd = len(raw.Child("spec", "kubeadmConfigSpec", "clusterConfiguration", "etcd", "external")) > 0
	case o.Is("ClusterClass"):
		for _, part := range []string{"infrastructure", "controlPlane", "workers"} {
			o.Templates = appendRefs(o.Templates, raw.At("spec", part))
		}
	}
	o.uses = usesOf(raw, o)
	return o
}

// Is reports whether the object is of one of Cluster API's own kinds with that name.
func (o *Object) Is(kind string) bool { return o.Kind == kind && IsOwn(o.GroupKind) }

// IsPaused reports whether the object is marked as paused, or its controller says that it is.
func (o *Object) IsPaused() bool { return o.Paused || o.Conditions.Get("Paused").Status == True }

// Identity names the object for a finding.
func (o *Object) Identity() report.Object {
	return report.Object{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

// About returns the finding with this object as its subject, and a fix.
func (o *Object) About(f report.Finding, fix string) report.Finding {
	f.Object, f.Fix = o.Identity(), fix
	return f
}

func kubeadmValues(cluster capi.Object) map[string]string {
	network := cluster.Child("spec", "clusterNetwork")
	return map[string]string{
		"clusterName":   cluster.Name(),
		"podSubnet":     strings.Join(texts(network.At("pods", "cidrBlocks")), ","),
		"serviceSubnet": strings.Join(texts(network.At("services", "cidrBlocks")), ","),
		"dnsDomain":     cmp.Or(network.Text("serviceDomain"), "cluster.local"),
	}
}

func refOf(ref capi.Object) Ref {
	group := cmp.Or(ref.Text("apiGroup"), ref.Group())
	kind := schema.GroupVersionKind{Group: group, Version: VersionOf(ref.APIVersion()), Kind: ref.Kind()}
	return Ref{kind, ref.Text("name"), ref["controller"] == true}
}

// appendRefs adds every versioned reference below a value, whatever its field is called at this version.
func appendRefs(refs []Ref, value any) []Ref {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			refs = appendRefs(refs, item)
		}
	case map[string]any:
		if ref := refOf(value); ref.Version != "" && ref.Kind != "" {
			return append(refs, ref)
		}
		for _, field := range value {
			refs = appendRefs(refs, field)
		}
	}
	return refs
}

// VersionOf returns an apiVersion without its group.
func VersionOf(apiVersion string) string { return apiVersion[strings.LastIndex(apiVersion, "/")+1:] }

// Latest returns the later of two times.
func Latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func timestamp(o capi.Object, keys ...string) time.Time {
	t, _ := time.Parse(time.RFC3339, o.Text(keys...))
	return t
}

func integer(o capi.Object, keys ...string) int64 {
	n, _ := o.At(keys...).(int64)
	return n
}

func text(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func texts(list any) (all []string) {
	items, _ := list.([]any)
	for _, item := range items {
		all = append(all, text(item))
	}
	return all
}
