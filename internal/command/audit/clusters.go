package audit

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// ClustersOf returns the Clusters that a finding's object belongs to, which are those for which
// --cluster selects it. A finding about a CRD, a whole kind or the audit itself has none.
func (r *Result) ClustersOf(f report.Finding) []types.NamespacedName {
	kind := schema.FromAPIVersionAndKind(f.Object.APIVersion, f.Object.Kind).GroupKind()
	return r.clusters[fleet.Key{GroupKind: kind, Namespace: f.Object.Namespace, Name: f.Object.Name}]
}

func clustersByObject(f *fleet.Fleet) map[fleet.Key][]types.NamespacedName {
	clusters := map[fleet.Key][]types.NamespacedName{}
	for _, o := range f.Objects {
		clusters[o.Key] = o.Clusters
	}
	return clusters
}
