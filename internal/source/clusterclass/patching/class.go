// Package patching verifies that two versions of a ClusterClass make the same of their templates.
// It works on rendered objects, and knows nothing of how a patch is rewritten.
//
// For each template that the class refers to:
//
//  1. Scenarios are collected: the default variables, each Cluster of the input, and values sampled
//     from the variables' schemas. Samples are searched for until each branch of each template has
//     run (search.go).
//  2. In each scenario, Cluster API's patch engine applies the old patches to the old template and
//     the new ones to the new template (engine.go).
//  3. Package verify compares the two results (compare.go). For a kind without a converter it
//     validates them against the schemas, and the rules stand in for the converter (byrules.go).
//
// A difference is an error, unless it takes an edge value such as "" or 0 that nothing in the input
// uses. Then it is reported as an assumption (explain.go).
package patching

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// The keys of a selector's matchResources.
const (
	InfrastructureCluster  = "infrastructureCluster"
	ControlPlane           = "controlPlane"
	MachineDeploymentClass = "machineDeploymentClass"
	MachinePoolClass       = "machinePoolClass"
)

// The operations that a class may use.
const (
	Add     = "add"
	Replace = "replace"
	Remove  = "remove"
)

// Class is what a ClusterClass says about patching.
type Class struct {
	capi.Object
	Refs    []TemplateRef
	Patches []*Patch
	// variables holds the first definition of each name.
	variables map[string]capi.Object
}

// TemplateRef is one of a class's references to a template.
type TemplateRef struct {
	// Path leads to the reference.
	Path fieldpath.Path
	// Holder is the key of matchResources that picks the reference, and Worker the name that it lists.
	Holder, Worker         string
	APIVersion, Kind, Name string
	// Migration converts the template. It is nil if the reference is not old.
	Migration *rules.Migration
}

// Patch is an item of spec.patches.
type Patch struct {
	Path            fieldpath.Path
	Name, EnabledIf string
	External        capi.Object
	Definitions     []*Definition
}

// Definition is a selector with its operations.
type Definition struct {
	Path       fieldpath.Path
	Patch      *Patch
	Selector   capi.Object
	Operations []*Operation

	selectorJSON string
}

// Operation is one JSON patch.
type Operation struct {
	Path        fieldpath.Path
	Definition  *Definition
	Op, Pointer string
	// Value counts only where Variable and Template are empty.
	Value              any
	Variable, Template string
}

// IsClass reports whether an apiVersion and a kind are a ClusterClass's.
func IsClass(apiVersion, kind string) bool {
	return kind == capi.ClassKind && strings.HasPrefix(apiVersion, capi.CoreGroup+"/")
}

// Read takes a class at either version. Paths are those of the new one.
func Read(migrations *rules.Set, o capi.Object) *Class {
	if migration := migrations.For(o.APIVersion(), o.Kind()); migration != nil {
		// This is only to read the class. Its own conversion is verified like any other object's.
		o, _ = byRules{migration}.Up(o)
	}
	c := &Class{Object: o, variables: map[string]capi.Object{}}
	for _, v := range slices.Backward(o.Children("spec", "variables")) {
		c.variables[v.Text("name")] = v
	}
	spec := o.Child("spec")
	c.addRef(spec, fieldpath.Path{"spec"}, InfrastructureCluster, "", "infrastructure")
	c.addRef(spec, fieldpath.Path{"spec"}, ControlPlane, "", "controlPlane")
	c.addRef(spec, fieldpath.Path{"spec"}, ControlPlane, "", "controlPlane", "machineInfrastructure")
	for _, holder := range []string{MachineDeploymentClass, MachinePoolClass} {
		each(o, nil, []string{"spec", "workers", workersKey(holder)}, func(worker capi.Object, path fieldpath.Path) {
			c.addRef(worker, path, holder, worker.Text("class"), "bootstrap")
			c.addRef(worker, path, holder, worker.Text("class"), "infrastructure")
		})
	}
	for i, ref := range c.Refs {
		c.Refs[i].Migration = migrations.For(ref.APIVersion, ref.Kind)
	}
	each(o, nil, []string{"spec", "patches"}, func(patch capi.Object, path fieldpath.Path) {
		c.Patches = append(c.Patches, readPatch(patch, path))
	})
	return c
}

// workersKey names the list of a holder's workers, in a class and in a Cluster.
func workersKey(holder string) string { return strings.TrimSuffix(holder, "Class") + "s" }

func each(o capi.Object, base fieldpath.Path, keys []string, visit func(capi.Object, fieldpath.Path)) {
	items, _ := o.At(keys...).([]any)
	for i, item := range items {
		if fields, ok := item.(map[string]any); ok {
			visit(fields, slices.Concat(base, keys, fieldpath.Path{strconv.Itoa(i)}))
		}
	}
}

func (c *Class) addRef(o capi.Object, base fieldpath.Path, holder, worker string, keys ...string) {
	keys = append(keys, capi.TemplateRefKey)
	if ref := o.Child(keys...); ref != nil {
		c.Refs = append(c.Refs, TemplateRef{
			Path: slices.Concat(base, keys), Holder: holder, Worker: worker,
			APIVersion: ref.APIVersion(), Kind: ref.Kind(), Name: ref.Text("name"),
		})
	}
}

func readPatch(o capi.Object, path fieldpath.Path) *Patch {
	p := &Patch{Path: path, Name: o.Text("name"), External: o.Child("external")}
	if condition := o["enabledIf"]; condition != nil {
		p.EnabledIf = fmt.Sprint(condition)
	}
	each(o, path, []string{"definitions"}, func(definition capi.Object, path fieldpath.Path) {
		d := &Definition{Path: path, Patch: p, Selector: definition.Child("selector")}
		d.selectorJSON = toJSON(d.Selector)
		each(definition, path, []string{"jsonPatches"}, func(op capi.Object, path fieldpath.Path) {
			d.Operations = append(d.Operations, &Operation{
				Path: path, Definition: d, Op: op.Text("op"), Pointer: op.Text("path"), Value: op["value"],
				Variable: op.Text("valueFrom", "variable"), Template: op.Text("valueFrom", "template"),
			})
		})
		p.Definitions = append(p.Definitions, d)
	})
	return p
}

// RefAt returns the reference of a reference, or the zero TemplateRef.
func (c *Class) RefAt(path fieldpath.Path) TemplateRef {
	if i := slices.IndexFunc(c.Refs, func(s TemplateRef) bool { return slices.Equal(s.Path, path) }); i >= 0 {
		return c.Refs[i]
	}
	return TemplateRef{}
}

// Definitions returns those of every patch, in order.
func (c *Class) Definitions() []*Definition {
	var all []*Definition
	for _, p := range c.Patches {
		all = append(all, p.Definitions...)
	}
	return all
}

// Operations returns those that apply to a reference, in order.
func (c *Class) Operations(s TemplateRef) []*Operation {
	var all []*Operation
	for _, d := range c.Definitions() {
		if d.Selects(s) {
			all = append(all, d.Operations...)
		}
	}
	return all
}

// IsSame reports whether two references stand in the same place.
func (s TemplateRef) IsSame(other TemplateRef) bool { return slices.Equal(s.Path, other.Path) }

// Names reports whether a reference refers to an object, at whichever version.
func (s TemplateRef) Names(apiVersion, kind, name string) bool {
	group, _, _ := strings.Cut(s.APIVersion, "/")
	return kind == s.Kind && name == s.Name && strings.HasPrefix(apiVersion, group+"/")
}

// Target returns the path that an operation writes to.
func (o *Operation) Target() fieldpath.Path { return fieldpath.ParsePointer(o.Pointer) }

// Condition returns a patch's enabledIf as one expression, or "" if it has no such form.
func (c *Class) Condition(p *Patch) string {
	isBoolean := func(field string) bool { return c.Schema(fieldpath.Parse(field)).Text("type") == "boolean" }
	return expr.Condition(cmp.Or(p.EnabledIf, expr.Always), isBoolean)
}

// Schema returns the schema of a variable, or of a field or item in it, or nil.
func (c *Class) Schema(path fieldpath.Path) capi.Object {
	if len(path) == 0 {
		return nil
	}
	schema := c.Variable(path[0]).Child("schema", "openAPIV3Schema")
	for _, key := range path[1:] {
		if items := schema.Child("items"); items != nil {
			schema = items
		} else {
			schema = Property(schema, key)
		}
	}
	return schema
}

// Variable returns the definition of a variable, or nil.
func (c *Class) Variable(name string) capi.Object { return c.variables[name] }

// Property returns the schema of what an object or a map holds under a key, or nil.
func Property(schema capi.Object, key string) capi.Object {
	if property := schema.Child("properties", key); property != nil {
		return property
	}
	return schema.Child("additionalProperties")
}

// IsRequired reports whether an object's schema requires a key.
func IsRequired(schema capi.Object, key string) bool {
	return slices.Contains(schema.List([]string{"required"}), any(key))
}
