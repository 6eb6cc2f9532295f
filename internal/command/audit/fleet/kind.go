package fleet

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/contract"
)

const (
	providerLabel      = capi.CoreGroup + "/provider"
	migratedAnnotation = "crd-migration.cluster.x-k8s.io/observed-generation"
)

// The versions of the provider contract. They are no API versions: a CRD's labels map them to those.
const (
	OldContract     = "v1beta1"
	CurrentContract = "v1beta2"
)

// Migrator says how far Cluster API's CRD migrator is with a CRD.
type Migrator string

// The migrator writes on each CRD the generation that it last finished.
const (
	MigratorFinished Migrator = "finished"
	MigratorBehind   Migrator = "behind"
	MigratorNotSeen  Migrator = "not-seen"
)

// Kind is one CRD. Where the CRD itself could not be read, Versions, Stored and Migrator are empty,
// and the rest is as discovery has it.
type Kind struct {
	schema.GroupKind
	Plural string
	// UID is that of the CRD, and so tells this cluster from others.
	UID        string
	Namespaced bool
	// HasStatus is set when the storage version has a status subresource.
	HasStatus bool
	// Versions are all those in the CRD, served or not.
	Versions, Served, Stored []string
	Storage                  string
	// Target is what [Fleet.Target] gives for the kind.
	Target   string
	Migrator Migrator
	// GateOff is set if the migrator skips the kind because its [FeatureGate] is off, so that waiting does not help.
	GateOff bool
	// Provider is the value of the provider label, and Contracts are the contract versions that have a label.
	Provider  string
	Contracts []string
	// Gaps are the ways in which a provider's CRD differs from the v1beta2 contract.
	Gaps []contract.Gap
}

// AuditsGroup reports whether a group is Cluster API's, shared by its providers, or in the set of migrations.
func (f *Fleet) AuditsGroup(group string) bool {
	inGroup := func(m *rules.Migration) bool { return m.Group == group }
	return capi.IsClusterAPIGroup(group) || slices.ContainsFunc(f.Migrations.All(), inGroup)
}

// AuditsCRD reports whether a CRD in that group is Cluster API's or a provider's. It reads only the metadata.
func (f *Fleet) AuditsCRD(group string, crd capi.Object) bool {
	return f.AuditsGroup(group) || crd.At("metadata", "labels", providerLabel) != nil || len(contractsOf(crd)) > 0
}

func contractsOf(crd capi.Object) []string {
	return slices.DeleteFunc([]string{OldContract, CurrentContract}, func(contract string) bool {
		return crd.Text("metadata", "labels", capi.CoreGroup+"/"+contract) == ""
	})
}

// Target returns the version that one of Cluster API's own kinds moves to. It is "" for a provider's
// kind, whose old versions do not end with a release of Cluster API.
func (f *Fleet) Target(kind schema.GroupKind) string {
	if m := f.Migrations.ForKind(kind.Group, kind.Kind); m != nil && IsOwn(kind) {
		return m.To
	}
	return ""
}

// NewVersion returns the version to use in the place of a kind's old ones, or "" if that is not known.
func (f *Fleet) NewVersion(kind schema.GroupKind) string {
	if k := f.Kind(kind); k != nil {
		return cmp.Or(k.Target, k.Storage)
	}
	return f.Target(kind)
}

// NewKind returns a kind of which only the names are known.
func (f *Fleet) NewKind(group, kind, plural string) *Kind {
	name := schema.GroupKind{Group: group, Kind: kind}
	return &Kind{GroupKind: name, Plural: plural, Target: f.Target(name)}
}

// ReadCRD reads a CustomResourceDefinition. It returns nil for one that is neither audited by its
// metadata nor referred to by an object that has been added.
func (f *Fleet) ReadCRD(crd capi.Object) *Kind {
	k := f.NewKind(crd.Text("spec", "group"), crd.Text("spec", "names", "kind"), crd.Text("spec", "names", "plural"))
	if !f.AuditsCRD(k.Group, crd) && !f.IsReferenced(k.GroupKind) {
		return nil
	}
	k.UID = crd.Text("metadata", "uid")
	k.Namespaced = crd.Text("spec", "scope") != "Cluster"
	k.Provider = crd.Text("metadata", "labels", providerLabel)
	for _, version := range crd.Children("spec", "versions") {
		name := version.Text("name")
		k.Versions = append(k.Versions, name)
		if version["served"] == true {
			k.Served = append(k.Served, name)
		}
		if version["storage"] == true {
			k.Storage, k.HasStatus = name, version.At("subresources", "status") != nil
		}
	}
	k.Stored = texts(crd.At("status", "storedVersions"))
	k.Contracts = contractsOf(crd)
	if !IsOwn(k.GroupKind) {
		k.Gaps = contract.Check(crd)
	}
	switch crd.Text("metadata", "annotations", migratedAnnotation) {
	case "":
		k.Migrator = MigratorNotSeen
	case strconv.FormatInt(integer(crd, "metadata", "generation"), 10):
		k.Migrator = MigratorFinished
	default:
		k.Migrator = MigratorBehind
	}
	return k
}

// Name is the CRD's name.
func (k *Kind) Name() string { return k.Plural + "." + k.Group }

// Serves reports whether a version is served.
func (k *Kind) Serves(version string) bool { return slices.Contains(k.Served, version) }

// StoredOld returns the stored versions other than the storage version.
func (k *Kind) StoredOld() []string {
	return slices.DeleteFunc(slices.Clone(k.Stored), func(v string) bool { return v == k.Storage })
}

// IsOwn reports whether a kind is Cluster API's own, and not a provider's in one of its groups.
func IsOwn(kind schema.GroupKind) bool { return capi.IsOwnKind(kind.Group, kind.Kind) }

// CompareKinds puts Cluster first, then Cluster API's other kinds, then the providers'.
func CompareKinds(a, b *Kind) int {
	rank := func(k *Kind) int {
		switch {
		case k.GroupKind == ClusterKind:
			return 0
		case IsOwn(k.GroupKind):
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
}

// VersionStatus is how close a version of a kind is to its removal.
type VersionStatus int

// The statuses, in the order that a version passes through them.
const (
	Current VersionStatus = iota
	// A Deprecated version is an old version of one of Cluster API's kinds, served beside the new one.
	Deprecated
	Unserved
	Removed
)

// VersionStatus returns the status of one of the kind's versions.
func (k *Kind) VersionStatus(version string) VersionStatus {
	switch {
	case k.Versions != nil && !slices.Contains(k.Versions, version):
		return Removed
	case !k.Serves(version):
		return Unserved
	case k.Target != "" && k.Serves(k.Target) && version != k.Target:
		return Deprecated
	}
	return Current
}
