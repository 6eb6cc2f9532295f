package preview

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/change"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/rollout"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// operatorGroup holds the kinds that install and upgrade providers.
const operatorGroup = "operator." + capi.CoreGroup

// compare lists the changes in an object's update, and takes them to be in place until they are judged.
func (p *prediction) compare(o *Object) (err error) {
	o.current, err = p.overlay.Current(o.update)
	if err != nil {
		o.update = overlay.Update{}
		return err
	}
	switch {
	case o.current.Before == nil:
		o.worsen(New)
	case o.current.After == nil:
		o.Deleted = true
		o.worsen(InPlace)
	default:
		for _, c := range change.Between(o.current.Before, o.current.After) {
			o.Changes = append(o.Changes, &Change{Field: c.Path.String(), Change: c})
			o.worsen(InPlace)
		}
	}
	return nil
}

// judgeInFiles finds the Clusters of an object of the files, and what its changes do to them.
func (p *prediction) judgeInFiles(ctx context.Context, o *Object) {
	for _, c := range o.Changes {
		c.Place = o.source.Place(c.Path)
	}
	if o.Outcome == NoChange || o.key.GroupKind == classKind.GroupKind() {
		return
	}
	refs, err := p.referencesIn(ctx, o.Namespace)
	o.Clusters = refs.clustersOf(o.source.Object)
	if !o.isChanged() {
		return
	}
	if err != nil {
		o.fail(fmt.Errorf("finding its Cluster: %w", err))
		return
	}
	o.Clusters = refs.clustersOf(o.current.After)
	if o.live.At("metadata", "labels", clusterv1.ClusterTopologyOwnedLabel) != nil && len(o.specChanges()) > 0 &&
		o.key.GroupKind != clusterKind.GroupKind() {
		o.unknown("it belongs to a topology, whose reconciler may undo the change",
			"Change the Cluster or its class instead.")
	}
	judge(o, refs)
	judgeResuming(o, refs)
	if isOwner(o.key) {
		p.explainTemplates(o, func(key server.Key) (capi.Object, error) { return p.template(ctx, key) })
	}
}

// judge decides whether an object's changes replace Machines.
func judge(o *Object, refs references) {
	before := o.current.Before
	o.Paused = isPaused(o.current.Object()) || slices.ContainsFunc(o.Clusters, func(name string) bool {
		return isPaused(refs.cluster(o.Namespace, name))
	})
	cluster, pool := refs.user(o.key, clusterKind), refs.user(o.key, rollout.Pool)
	isControlPlane := cluster != nil && target(cluster, controlPlaneRef) == o.key ||
		o.key.Group == rollout.ControlPlane.Group && !strings.HasSuffix(o.Kind, clusterv1.TemplateSuffix)
	switch changes := o.specChanges(); {
	case o.Deleted && isOwner(o.key):
		o.rolls(before, rollout.All)
		o.Reason = "it is deleted, and its Machines with it"
	case len(changes) == 0:
	case isOwner(o.key):
		judgeOwner(o)
	case o.key.GroupKind == clusterKind.GroupKind() && isRepointed(o):
		o.unknown("it would have another control plane or infrastructure: "+fieldsOf(changes),
			"Keep the names of the objects that a running Cluster refers to.")
	case isControlPlane:
		o.unknown("only its provider knows whether these fields replace Machines: "+fieldsOf(changes), "")
	case pool != nil && o.Kind == "KubeadmConfig":
		o.rolls(pool, rollout.All)
		o.Reason = "most providers replace a MachinePool's Machines when its bootstrap data changes"
		for _, c := range changes {
			c.Rolls = true
		}
	case pool != nil:
		o.unknown("only its provider knows whether these fields replace the MachinePool's Machines: "+
			fieldsOf(changes), "")
	case o.Kind == "ExtensionConfig" || o.key.Group == operatorGroup:
		o.unknown("it changes the controllers or extensions that decide on rollouts: "+fieldsOf(changes), "")
	case strings.HasSuffix(o.Kind, clusterv1.TemplateSuffix) && len(refs.users[o.key]) > 0 && o.Reason == "":
		o.Reason = "only Machines that are made later get the change"
	}
}

// isRepointed reports whether a Cluster would leave its control plane or its infrastructure.
func isRepointed(cluster *Object) bool {
	for _, path := range []fieldpath.Path{controlPlaneRef, {"spec", "infrastructureRef"}} {
		before := target(cluster.current.Before, path)
		if before.Name != "" && before != target(cluster.current.After, path) {
			return true
		}
	}
	return false
}

func judgeOwner(o *Object) {
	before, after := o.current.Before, o.current.After
	extent, err := rollout.Compare(before, after)
	if err != nil {
		o.fail(err)
	}
	if extent == rollout.None {
		return
	}
	o.rolls(before, extent)
	if extent == rollout.First && o.Reason == "" {
		o.Reason = "only the Machine that initialised the control plane is replaced, if it is still there"
	}
	strategy := after.Text("spec", "rollout", "strategy", "type")
	if strategy == string(clusterv1.OnDeleteMachineDeploymentStrategyType) && o.Reason == "" {
		o.Reason = "with the OnDelete strategy, each Machine is replaced only when it is deleted"
	}
	// The comparisons name no fields, so each change is put to them alone.
	for _, c := range o.specChanges() {
		alone, err := rollout.Compare(before, withField(before, after, c.Path))
		c.Rolls = err != nil || alone != rollout.None
	}
}

// withField returns one object with a field of another. A list counts as one field.
func withField(o, from capi.Object, path fieldpath.Path) capi.Object {
	if i := slices.IndexFunc(path, fieldpath.IsItem); i >= 0 {
		path = path[:i]
	}
	o = o.Clone()
	if value := from.At(path...); value == nil {
		unstructured.RemoveNestedField(o, path...)
	} else if unstructured.SetNestedField(o, value, path...) != nil {
		return from
	}
	return o
}

// judgeResuming covers what was changed during a pause, which no comparison of specs can show.
func judgeResuming(o *Object, refs references) {
	if !isPaused(o.current.Before) || isPaused(o.current.After) {
		return
	}
	owners := []capi.Object{o.current.Before}
	if o.key.GroupKind == clusterKind.GroupKind() {
		owners = nil
		for _, key := range slices.SortedFunc(maps.Keys(refs.objects), server.Key.Compare) {
			if isOwner(key) && slices.Contains(refs.clustersOf(refs.objects[key]), o.Name) {
				owners = append(owners, refs.objects[key])
			}
		}
		if key := target(o.current.After, controlPlaneRef); key.Name != "" && !isOwner(key) {
			o.unknown("it is resumed, and only its provider knows whether "+key.String()+" has changes waiting", "")
		}
	} else if !isOwner(o.key) {
		return
	}
	for _, owner := range owners {
		upToDate, isCounted := owner.At("status", "upToDateReplicas").(int64)
		if owner.At("status", "observedGeneration") != owner.At("metadata", "generation") ||
			isCounted && int(upToDate) < rollout.All.Machines(owner) {
			o.unknown("it is resumed, and "+server.KeyOf(owner).String()+
				" has changes waiting that may replace Machines", "")
		}
	}
}

// template reads a template as it would be after the apply.
func (p *prediction) template(ctx context.Context, key server.Key) (capi.Object, error) {
	if o := p.inFiles[key]; o != nil {
		if o.update.After == nil {
			return o.source.Object, nil
		}
		return o.update.After, nil
	}
	version, err := p.server.StorageVersion(ctx, key.GroupKind)
	if err != nil {
		return nil, err
	}
	return p.overlay.GetShared(ctx, key, version)
}

// explainTemplates adds to an owner's changes how each template that it now names differs from the last.
func (p *prediction) explainTemplates(o *Object, read func(server.Key) (capi.Object, error)) {
	for _, path := range machineRefs {
		oldKey, newKey := target(o.current.Before, path), target(o.current.After, path)
		if newKey.Name == "" || oldKey == newKey {
			continue
		}
		newTemplate, err := read(newKey)
		if err != nil {
			o.fail(fmt.Errorf("reading %s: %w", newKey, err))
			continue
		}
		if newTemplate == nil {
			o.unknown("no Machine can be made from "+newKey.String()+
				", which is neither in the files nor in the cluster",
				"Add the template to the files.")
			continue
		}
		if oldKey.GroupKind != newKey.GroupKind {
			continue
		}
		// The verdict does not rest on these differences, so an error only leaves them out.
		oldTemplate, _ := read(oldKey)
		before, beforeErr := p.overlay.Current(overlay.Update{Before: oldTemplate})
		after, afterErr := p.overlay.Current(overlay.Update{After: newTemplate})
		if beforeErr != nil || afterErr != nil || before.Before.APIVersion() != after.After.APIVersion() {
			continue
		}
		for _, c := range change.Between(before.Before, after.After) {
			if c.Path[0] != "spec" {
				continue
			}
			inTemplate := &Change{
				Template: newKey.Kind, Field: c.Path.String(), Change: c, Rolls: true, in: after.After,
			}
			if template := p.inFiles[newKey]; template != nil {
				inTemplate.Place = template.source.Place(c.Path)
			}
			o.Changes = append(o.Changes, inTemplate)
		}
	}
}

func fieldsOf(changes []*Change) string {
	fields := make([]string, len(changes))
	for i, c := range changes {
		fields[i] = c.Field
	}
	return listed(fields)
}
