package fleet

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

var featureGates = map[string]string{
	"ClusterClass": "ClusterTopology", "MachinePool": "MachinePool", "ExtensionConfig": "RuntimeSDK",
}

// FeatureGate returns the gate without which Cluster API neither reconciles nor migrates a kind, or "".
func FeatureGate(kind schema.GroupKind) string {
	if !IsOwn(kind) {
		return ""
	}
	return featureGates[kind.Kind]
}

// FindGatesOff sets [Kind.GateOff], once all objects have been added. The gates are flags of a controller,
// which the audit cannot read. But its migrator shows them: when it has finished with every kind that has no
// gate, it is skipping a CRD that it has never marked, or that it leaves behind with no object to work on.
func (f *Fleet) FindGatesOff() {
	ungated := slices.DeleteFunc(slices.Clone(f.Kinds), func(k *Kind) bool {
		return k.Group != capi.CoreGroup || !IsOwn(k.GroupKind) || FeatureGate(k.GroupKind) != ""
	})
	isUnfinished := func(k *Kind) bool { return k.Migrator != MigratorFinished }
	if len(ungated) == 0 || slices.ContainsFunc(ungated, isUnfinished) {
		return
	}
	for _, k := range f.Kinds {
		if FeatureGate(k.GroupKind) == "" {
			continue
		}
		hasObjects := slices.ContainsFunc(f.Objects, func(o *Object) bool { return o.GroupKind == k.GroupKind })
		k.GateOff = k.Migrator == MigratorNotSeen || k.Migrator == MigratorBehind && !hasObjects
	}
}
