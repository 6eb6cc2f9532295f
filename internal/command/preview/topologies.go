package preview

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/topology"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

// reconcileTopologies adds what would happen to each Cluster that changes or whose class does.
func (p *prediction) reconcileTopologies(ctx context.Context, inFiles []*Object) {
	classes := p.changedClasses(ctx, inFiles)
	var clusters []capi.Object
	for _, o := range inFiles {
		if o.isChanged() && o.key.GroupKind == clusterKind.GroupKind() {
			clusters = append(clusters, o.current.After)
		}
	}
	if len(classes) > 0 {
		all, err := p.overlay.List(ctx, clusterKind, "", labels.Everything())
		if err != nil {
			err = fmt.Errorf("finding the Clusters of the changed classes in all namespaces: %w", err)
			p.objects = append(p.objects, (&Object{}).fail(err))
		}
		for _, cluster := range all {
			if classes[topology.ClassOf(cluster)] != nil && !p.overlay.Has(server.KeyOf(cluster)) {
				clusters = append(clusters, cluster)
			}
		}
	}
	clusters = slices.DeleteFunc(clusters, func(cluster capi.Object) bool {
		return topology.ClassOf(cluster).Name == "" || cluster.At("metadata", "deletionTimestamp") != nil
	})
	generated := make([][]*Object, len(clusters))
	p.each("topologies", len(clusters), func(i int) {
		inputs := classes[topology.ClassOf(clusters[i])]
		if own := p.inFiles[server.KeyOf(clusters[i])]; own != nil && own.isChanged() {
			inputs = slices.Concat([]*Object{own}, inputs)
		}
		generated[i] = p.reconcile(ctx, clusters[i], inputs)
	})
	p.objects = append(p.objects, slices.Concat(generated...)...)
}

// changedClasses returns, for each class, those of itself and its templates that the files change.
func (p *prediction) changedClasses(ctx context.Context, inFiles []*Object) map[server.Key][]*Object {
	changed := map[server.Key][]*Object{}
	var lists parallel.Memo[string, []capi.Object]
	for _, o := range inFiles {
		if o.isChanged() && o.key.GroupKind == classKind.GroupKind() {
			changed[o.key] = append(changed[o.key], o)
			if _, err := p.simulator.Class(ctx, o.key); err != nil {
				o.fail(err)
			}
		}
	}
	for _, o := range inFiles {
		if !o.isChanged() || !strings.HasSuffix(o.Kind, clusterv1.TemplateSuffix) {
			continue
		}
		classes, err := lists.Get(o.Namespace, func() ([]capi.Object, error) {
			return p.overlay.List(ctx, classKind, o.Namespace, labels.Everything())
		})
		if err != nil {
			o.fail(fmt.Errorf("finding the classes that use it: %w", err))
		}
		for _, class := range classes {
			if key := server.KeyOf(class); slices.Contains(topology.Templates(class), o.key) {
				changed[key] = append(changed[key], o)
			}
		}
	}
	return changed
}

// reconcile returns the objects of one topology that would change. The inputs are the objects of the
// files that may cause that.
func (p *prediction) reconcile(ctx context.Context, cluster capi.Object, inputs []*Object) []*Object {
	generated := func(o capi.Object) *Object {
		object := newObject(o)
		object.Generated, object.Clusters, object.Paused = true, []string{cluster.Name()}, isPaused(cluster)
		return object
	}
	itself := generated(cluster)
	itself.Place = inputs[0].Place
	result, err := p.simulator.Reconcile(ctx, cluster)
	if err != nil {
		return []*Object{itself.fail(topologyError(cluster, err))}
	}
	own := p.inFiles[itself.key]
	if own != nil && own.isChanged() && own.live == nil {
		return nil // All that a new Cluster's topology makes is new.
	}
	updates, waiting := withUpgrades(cluster, own, result)
	var objects []*Object
	if len(waiting) > 0 {
		itself.unknown("Cluster API holds back changes to "+listed(waiting)+" until their upgrade to "+
			cluster.Text("spec", "topology", "version")+" starts", "Preview again after the upgrade.")
		objects = append(objects, itself)
	}
	after := maps.Clone(result.Read)
	after[itself.key] = cluster
	for _, u := range updates {
		if u.Before == nil {
			after[server.KeyOf(u.After)] = u.After
		}
	}
	refs := newReferences(slices.Collect(maps.Values(after)))
	for _, u := range updates {
		o := generated(u.Object())
		if strings.HasSuffix(o.Kind, clusterv1.TemplateSuffix) && (u.Before == nil || u.After == nil) {
			continue // A rotated template is told under its owner.
		}
		o.update = u
		if err := p.compare(o); err != nil {
			o.fail(err)
		} else {
			judge(o, refs)
		}
		if isOwner(o.key) && len(o.Changes) > 0 {
			p.explainTemplates(o, func(key server.Key) (capi.Object, error) { return after[key], nil })
		}
		trace(o, inputs)
		// A fleet's objects would otherwise all be held until the end.
		o.update, o.current = overlay.Update{}, overlay.Update{}
		if o.Outcome != NoChange {
			objects = append(objects, o)
		}
	}
	return objects
}

func topologyError(cluster capi.Object, err error) error {
	if !server.IsRefused(err) {
		return err
	}
	for _, condition := range cluster.Children("status", "conditions") {
		if condition.Text("type") == clusterv1.ClusterTopologyReconciledCondition &&
			condition.Text("reason") == clusterv1.ClusterTopologyReconciledFailedReason {
			return fmt.Errorf("its topology fails to reconcile now, and would go on failing: %w", err)
		}
	}
	return fmt.Errorf("its topology would stop reconciling: %w", err)
}

// withUpgrades covers the owners whose version is behind the topology's. The reconciler upgrades them
// one after another, and changes nothing in those that wait. If the files ask for the upgrade, they
// will roll. Otherwise they are returned as waiting.
func withUpgrades(cluster capi.Object, own *Object, result topology.Result) (
	updates []overlay.Update, waiting []string) {
	version := cluster.Text("spec", "topology", "version")
	isRequested := own != nil && own.isChanged() && own.current.Before.Text("spec", "topology", "version") != version
	updates = result.Updates
	for _, key := range slices.SortedFunc(maps.Keys(result.Read), server.Key.Compare) {
		live, path := result.Read[key], fieldpath.Parse("spec.template.spec.version")
		if key == target(cluster, controlPlaneRef) {
			path = fieldpath.Parse("spec.version")
		} else if !isOwner(key) {
			continue
		}
		isWritten := slices.ContainsFunc(updates, func(u overlay.Update) bool {
			return server.KeyOf(u.Object()) == key
		})
		if isWritten || live.Text(path...) == version || live.At("metadata", "deletionTimestamp") != nil {
			continue
		}
		upgraded := live.Clone()
		if !isRequested || unstructured.SetNestedField(upgraded, version, path...) != nil {
			waiting = append(waiting, key.String())
			continue
		}
		updates = append(updates, overlay.Update{Before: live, After: upgraded})
	}
	return updates, waiting
}
