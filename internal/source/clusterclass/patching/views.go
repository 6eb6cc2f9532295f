package patching

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/report"
)

// specOnly drops a template's metadata, which no patch can write to.
func specOnly(template capi.Object) capi.Object {
	view := capi.Object{"apiVersion": template.APIVersion(), "kind": template.Kind()}
	view["metadata"] = map[string]any{"name": "template"}
	if template["spec"] != nil {
		view["spec"] = template["spec"]
	}
	return view.Clone()
}

// newView returns a template as the controller reads it through a v1beta2 reference. t is its old type.
func newView(template capi.Object, t *capi.Type) (capi.Object, error) {
	view := specOnly(template)
	if template.APIVersion() != t.APIVersion() {
		t.Current.Prune(view)
		return view, nil
	}
	view, err := t.Up(view)
	if err != nil {
		return nil, err
	}
	view, err = t.Current.Normalize(view) // This drops the structs that came out empty.
	return specOnly(view), err
}

// oldView returns a template as the controller reads it through a v1beta1 reference. The
// annotation with its v1beta2 form never reaches the objects that are made from it.
func oldView(template capi.Object, t *capi.Type) (capi.Object, error) {
	current, err := newView(template, t)
	if err != nil {
		return nil, err
	}
	view, err := t.Down(current)
	return specOnly(view), err
}

// makesObject reports whether the controller makes an object from a slot's template, and not
// another template.
func (s Slot) makesObject() bool {
	return s.Holder != MachineDeploymentClass && !slices.Contains(s.Path, "machineInfrastructure")
}

// addOwnMetadata stands in for the labels and annotations of the object that is made from a
// template. The engine shows them to the patches, so one that replaces a map loses them.
func addOwnMetadata(template capi.Object, operations []*Operation) {
	metadata := fieldpath.Path{"spec", "template", "metadata"}
	if !slices.ContainsFunc(operations, func(op *Operation) bool { return op.Target().HasPrefix(metadata) }) {
		return
	}
	for _, key := range []string{"labels", "annotations"} {
		path := metadata.Child(key)
		addParents(map[string]any(template), path.Child(madeUp+"key"))
		if entries := template.Child(path...); entries != nil {
			entries[madeUp+"key"] = madeUp + "value"
		}
	}
}

// SeenThroughV1Beta1 returns what is left of a template that a class reads through a v1beta1
// reference, and whether that is all of it.
func SeenThroughV1Beta1(template capi.Object, migration *rules.Migration) (seen capi.Object, whole bool) {
	t := capi.Lookup(migration.OldAPIVersion(), migration.Kind)
	old, err := oldView(template, t)
	if err != nil || template.APIVersion() == t.APIVersion() {
		return template, true // [Trial.Check] meets the same error.
	}
	current := specOnly(template)
	t.Current.Prune(current)
	// Whether the template is valid is not the question here.
	options := verify.Options{Reordered: catalog.ClassArgumentOrder, MadeUp: func(any) bool { return true }}
	differs := slices.ContainsFunc(options.Compare(providers.Builtin().For(old.APIVersion(), old.Kind()), old.Clone(), current), func(p Problem) bool {
		return p.Severity == report.Error || p.Rule == catalog.ClassArgumentOrder.Name
	})
	if differs {
		return old, false
	}
	return template, true
}
