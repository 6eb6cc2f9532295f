package patching

import (
	"cmp"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	hooks "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	patchvariables "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/variables"
	"sigs.k8s.io/cluster-api/exp/runtime/topologymutation"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

const (
	usualVersion = "v1.33.1"
	// nameSuffix stands for the random end of a name that the controller generates.
	nameSuffix = "-x7k2p"
)

// uses reports whether an object is a Cluster of a class.
func uses(o capi.Object, class *Class) bool {
	current, old := capi.ClassNamePaths()
	name := cmp.Or(o.Text(current...), o.Text(old...))
	return o.Kind() == "Cluster" && o.Group() == capi.CoreGroup && name != "" && name == class.Name()
}

// readCluster takes a Cluster at either version.
func readCluster(migrations *rules.Set, o capi.Object) (*clusterv1.Cluster, error) {
	name, cluster := o.Name(), &clusterv1.Cluster{}
	var err error
	if m := migrations.For(o.APIVersion(), o.Kind()); m != nil {
		o, err = converterOf(m).Up(o)
	}
	if err == nil {
		err = kjson.Unmarshal([]byte(toJSON(o)), cluster)
	}
	if err != nil {
		return nil, fmt.Errorf("its Cluster %s cannot be read: %w", name, err)
	}
	cluster.Namespace = cmp.Or(cluster.Namespace, madeUp+"namespace")
	cluster.UID = cmp.Or(cluster.UID, madeUp+"uid")
	if !minorVersion.MatchString(cluster.Spec.Topology.Version) {
		cluster.Spec.Topology.Version = usualVersion // It was a ${VARIABLE}.
	}
	return cluster, nil
}

// sampleCluster has every field that a built-in variable is made from, and a pool for the reference.
func sampleCluster(class *Class, ref TemplateRef) *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{
		Name: madeUp + "cluster", Namespace: madeUp + "namespace", UID: madeUp + "uid",
		Annotations: map[string]string{madeUp + "key": madeUp + "value"},
	}}
	cluster.Spec.ClusterNetwork = clusterv1.ClusterNetwork{
		ServiceDomain: "cluster.local",
		Services:      clusterv1.NetworkRanges{CIDRBlocks: []string{"10.96.0.0/12"}},
		Pods:          clusterv1.NetworkRanges{CIDRBlocks: []string{"192.168.0.0/16"}},
	}
	replicas, pool := new(int32(madeUpNumber)), madeUp+"pool"
	cluster.Spec.Topology = clusterv1.Topology{
		ClassRef:     clusterv1.ClusterClassRef{Name: class.Name()},
		Version:      usualVersion,
		ControlPlane: clusterv1.ControlPlaneTopology{Replicas: replicas},
		Workers: clusterv1.WorkersTopology{
			MachineDeployments: []clusterv1.MachineDeploymentTopology{
				{Class: ref.Worker, Name: pool, Replicas: replicas},
			},
			MachinePools: []clusterv1.MachinePoolTopology{{Class: ref.Worker, Name: pool, Replicas: replicas}},
		},
	}
	return cluster
}

// variablesOf returns the variables that the controller works out for each use of a reference in a
// Cluster: the Cluster's own, the overrides and the built-in ones. They are JSON, by name.
func (t *original) variablesOf(cluster *clusterv1.Cluster, ref TemplateRef) ([]map[string]string, error) {
	cluster = cluster.DeepCopy()
	cluster.Labels = merged(cluster.Labels, map[string]string{clusterv1.ClusterNameLabel: cluster.Name})
	global, err := patchvariables.Global(cluster.Spec.Topology, cluster, t.schemas.declared)
	if err != nil {
		return nil, err
	}
	holders, err := t.holderVariables(cluster, ref)
	if err != nil {
		return nil, err
	}
	var all []map[string]string
	for _, own := range holders {
		values, err := topologymutation.MergeVariableMaps(topologymutation.ToMap(global), topologymutation.ToMap(own))
		if err != nil {
			return nil, err
		}
		byName := map[string]string{}
		for name, value := range values {
			byName[name] = t.schemas.defaulted(name, string(value.Raw))
		}
		all = append(all, byName)
	}
	return all, nil
}

// holderVariables returns the variables of the control plane, or of each pool of the reference's class.
func (t *original) holderVariables(cluster *clusterv1.Cluster, ref TemplateRef) ([][]hooks.Variable, error) {
	topology, declared := &cluster.Spec.Topology, t.schemas.declared
	machine := clusterv1.MachineTemplateSpec{Spec: clusterv1.MachineSpec{Version: topology.Version}}
	var all [][]hooks.Variable
	var errs []error
	add := func(own []hooks.Variable, err error) {
		all = append(all, own)
		errs = append(errs, err)
	}
	switch ref.Holder {
	case ControlPlane:
		meta := t.holderMeta(cluster, ref, "", topology.ControlPlane.Metadata)
		object := named(meta)
		spec := map[string]any{"version": topology.Version}
		if replicas := topology.ControlPlane.Replicas; replicas != nil {
			spec["replicas"] = int64(*replicas)
		}
		object.Object["spec"] = spec
		add(patchvariables.ControlPlane(&topology.ControlPlane, object, named(meta), declared))
	case MachineDeploymentClass:
		for _, pool := range topology.Workers.MachineDeployments {
			if pool.Class != ref.Worker {
				continue
			}
			meta := t.holderMeta(cluster, ref, pool.Name, pool.Metadata)
			meta.Labels[clusterv1.ClusterTopologyMachineDeploymentNameLabel] = pool.Name
			object := &clusterv1.MachineDeployment{ObjectMeta: meta}
			object.Spec.Replicas, object.Spec.Template = pool.Replicas, machine
			add(patchvariables.MachineDeployment(&pool, object, named(meta), named(meta), declared))
		}
	case MachinePoolClass:
		for _, pool := range topology.Workers.MachinePools {
			if pool.Class != ref.Worker {
				continue
			}
			meta := t.holderMeta(cluster, ref, pool.Name, pool.Metadata)
			meta.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel] = pool.Name
			object := &clusterv1.MachinePool{ObjectMeta: meta}
			object.Spec.Replicas, object.Spec.Template = pool.Replicas, machine
			add(patchvariables.MachinePool(&pool, object, named(meta), named(meta), declared))
		}
	default:
		add(nil, nil)
	}
	return all, cmp.Or(errs...)
}

// holderMeta returns the metadata of a control plane or a pool: the class's, then the Cluster's.
func (t *original) holderMeta(
	cluster *clusterv1.Cluster, ref TemplateRef, pool string, own clusterv1.ObjectMeta,
) metav1.ObjectMeta {
	name, path := cluster.Name, ref.Path[:2] // spec.controlPlane
	if pool != "" {
		name, path = name+"-"+pool, ref.Path[:4] // spec.workers.machineDeployments[0]
	}
	holder, _ := t.Lookup(path)
	fields, _ := holder.(map[string]any)
	inClass := unstructured.Unstructured{Object: fields}
	owned := map[string]string{clusterv1.ClusterNameLabel: cluster.Name, clusterv1.ClusterTopologyOwnedLabel: ""}
	return metav1.ObjectMeta{
		Name:        name + nameSuffix,
		Labels:      merged(inClass.GetLabels(), own.Labels, owned),
		Annotations: merged(inClass.GetAnnotations(), own.Annotations),
	}
}

func named(meta metav1.ObjectMeta) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetName(meta.Name)
	object.SetLabels(meta.Labels)
	object.SetAnnotations(meta.Annotations)
	return object
}

// merged lets later maps win.
func merged(all ...map[string]string) map[string]string {
	result := map[string]string{}
	for _, m := range all {
		maps.Copy(result, m)
	}
	return result
}

// builtinSchema describes the values that a built-in variable may take, from one that it has.
func builtinSchema(name string, value any) capi.Object {
	text := map[string]any{"type": "string", "minLength": int64(1)}
	fields, isObject := value.(map[string]any)
	switch {
	case name == "labels" || name == "annotations":
		return capi.Object{"type": "object", "additionalProperties": map[string]any{"type": "string"}}
	case name == "pods" || name == "services":
		text["enum"] = []any{"10.128.0.0/16", "fd00:100::/48"}
		return capi.Object{"type": "array", "minItems": int64(1), "items": text}
	case name == "replicas":
		return capi.Object{"type": "integer", "minimum": int64(0)}
	case !isObject:
		return text
	}
	if name == "metadata" {
		fields = map[string]any{"labels": nil, "annotations": nil}
	}
	properties := map[string]any{}
	var required []any
	for key, field := range fields {
		properties[key] = map[string]any(builtinSchema(key, field))
		if key != "replicas" && key != "network" && name != "network" {
			required = append(required, key)
		}
	}
	return capi.Object{"type": "object", "properties": properties, "required": required}
}
