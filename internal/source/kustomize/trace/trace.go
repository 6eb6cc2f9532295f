// Package trace follows each build of a tree, and records what every patch and reference applies to.
//
// It imitates kustomize closely enough for that, and no more. A mistake here cannot give a wrong
// conversion, because kustomize itself then builds the result.
package trace

import (
	"cmp"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// Result is what the edits of a tree apply to.
type Result struct {
	Tree *tree.Tree
	// Roots holds the outcome of each kustomization that may be built on its own.
	Roots []*Output
	// Refused holds the kustomizations that are not followed, for their own refusal or that of a base.
	Refused []*tree.Kustomization

	// Origins holds all objects of the resource files, and Resources the same by file.
	Origins   []*Origin
	Resources map[*files.File][]*Object

	// Steps holds each application of a patch.
	Steps map[*tree.Patch][]*Step
	// FailsOn holds an object that a patch cannot be applied to. That build fails too.
	FailsOn map[*tree.Patch]*Object
	// Fixups holds the steps that a kustomization could add after its components.
	Fixups     map[*tree.Kustomization][]*Step
	Entries    map[*tree.Entry]*EntryUse
	References map[*tree.Reference]*ReferenceUse
	Selectors  map[*tree.Selector]Matches

	outputs map[*tree.Kustomization]*Output
}

// Origin is an object as a resource file has it.
type Origin struct {
	files.Place
	Identity report.Object
	IsOld    bool
	// IsEdited is set if a patch or a replacement applies to the object.
	IsEdited bool
}

// Object is an object at some point of a build. It is never changed, so builds share it.
type Object struct {
	capi.Object
	Origin *Origin
	// Migration is nil if there is nothing to convert.
	Migration *rules.Migration
	// Names and namespaces hold all that it has had, since a patch may use an earlier one.
	Names, namespaces []string
	// Last is the latest step that was applied to it.
	Last *Step
}

// Output is what a kustomization builds.
type Output struct {
	Kustomization *tree.Kustomization
	Objects       []*Object
	// Unreadable says why the real build may have more objects.
	Unreadable string
	// Edited holds the objects that this kustomization and its components change.
	Edited []*Origin

	// via is set while a component is traced.
	via *Inclusion
}

// Inclusion is a component, as a kustomization lists it.
type Inclusion struct {
	Owner, Component *tree.Kustomization
	Item             files.Place
}

// Run traces the relevant kustomizations of a tree.
func Run(t *tree.Tree) *Result {
	r := &Result{
		Tree:       t,
		Resources:  map[*files.File][]*Object{},
		Steps:      map[*tree.Patch][]*Step{},
		FailsOn:    map[*tree.Patch]*Object{},
		Fixups:     map[*tree.Kustomization][]*Step{},
		Entries:    map[*tree.Entry]*EntryUse{},
		References: map[*tree.Reference]*ReferenceUse{},
		Selectors:  map[*tree.Selector]Matches{},
		outputs:    map[*tree.Kustomization]*Output{},
	}
	for _, e := range t.Entries {
		r.Entries[e] = &EntryUse{}
	}
	for _, reference := range t.References {
		r.References[reference] = &ReferenceUse{Picked: map[*tree.Selection][]*Object{}}
	}
	hasRefusal := t.Including(func(k *tree.Kustomization) bool { return k.Refusal != nil })
	for _, k := range t.Relevant {
		for _, f := range t.Resources(k) {
			r.readResources(f)
		}
		switch {
		case hasRefusal[k] && (k.HasEdits() || !k.IsUsed):
			r.Refused = append(r.Refused, k)
		case !hasRefusal[k] && (!k.IsComponent || !k.IsUsed):
			out := r.outputOf(k)
			r.Roots = append(r.Roots, out)
			r.pickInWholeBuild(out)
		}
	}
	return r
}

func (r *Result) readResources(f *files.File) {
	if _, isRead := r.Resources[f]; isRead {
		return
	}
	r.Resources[f] = nil
	for _, d := range f.Documents() {
		for _, found := range manifest.Objects(r.Tree.Plan.Migrations, d.Root) {
			origin := &Origin{Place: files.Place{Doc: d, Node: found.Node}, Identity: found.Object}
			o := r.changed(&Object{Origin: origin}, values.DecodeObject(found.Node))
			origin.IsOld = o.Migration != nil
			r.Origins = append(r.Origins, origin)
			r.Resources[f] = append(r.Resources[f], o)
		}
	}
}

// changed returns a copy of an object with other content.
func (r *Result) changed(o *Object, content capi.Object) *Object {
	next := *o
	next.Object, next.Migration = content, r.Tree.Converter.MigrationOf(content)
	if !slices.Contains(o.Names, content.Name()) {
		next.Names = append(slices.Clip(o.Names), content.Name())
	}
	if namespace := cmp.Or(content.Namespace(), "default"); !slices.Contains(o.namespaces, namespace) {
		next.namespaces = append(slices.Clip(o.namespaces), namespace)
	}
	return &next
}

// outputOf traces a kustomization once, however many others build on it.
func (r *Result) outputOf(k *tree.Kustomization) *Output {
	if out := r.outputs[k]; out != nil {
		return out
	}
	out := &Output{Kustomization: k}
	r.outputs[k] = out
	if k.IsComponent {
		out.Unreadable = "no kustomization here uses the component " + k.Name()
	}
	if k.Extends != nil {
		r.follow(out, k.Extends, k) // A controller adds its own entries to the folder's lists.
	} else {
		r.follow(out, k)
	}
	return out
}

// follow does what one kustomization does, given its parts, in kustomize's order.
func (r *Result) follow(out *Output, parts ...*tree.Kustomization) {
	for _, k := range parts {
		r.gather(out, k)
	}
	for _, k := range parts {
		r.applyEntries(out, k.MergeEntries...)
		r.offerFixups(out, k)
		r.applyEntries(out, k.PatchEntries...)
	}
	for _, k := range parts {
		for _, transformer := range k.Transformers {
			switch {
			case transformer.Entry != nil:
				r.applyEntries(out, transformer.Entry)
			case transformer.Replacement != nil:
				r.applyReplacement(out, k, transformer.Replacement)
			default:
				for i, o := range out.Objects {
					out.Objects[i] = r.changed(o, transformer.Renaming.Apply(o.Object))
				}
			}
		}
	}
}

// gather adds a kustomization's resources and ConfigMaps, and then follows its components.
func (r *Result) gather(out *Output, k *tree.Kustomization) {
	out.Unreadable = cmp.Or(out.Unreadable, k.Unreadable)
	inputs := k.Inputs
	if k.Extends != nil {
		inputs = inputs[1:]
	}
	for _, in := range inputs {
		if in.Base == nil {
			out.Objects = append(out.Objects, r.Resources[r.Tree.Files.Open(in.Path)]...)
		} else if !in.Base.IsComponent {
			base := r.outputOf(in.Base)
			out.Objects = append(out.Objects, base.Objects...)
			out.Unreadable = cmp.Or(out.Unreadable, base.Unreadable)
		}
	}
	for _, generator := range k.Items("configMapGenerator") {
		r.generateConfigMap(out, k.Dir, generator)
	}
	outer := out.via
	for _, in := range inputs {
		if in.Base != nil && in.Base.IsComponent {
			out.via = cmp.Or(outer, &Inclusion{Owner: k, Component: in.Base, Item: in.Item})
			r.follow(out, in.Base)
		}
	}
	out.via = outer
}
