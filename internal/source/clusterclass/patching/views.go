package patching

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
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

// newView returns a template as the controller reads it through a new reference.
func newView(template capi.Object, m *rules.Migration) (capi.Object, error) {
	view, converter := specOnly(template), converterOf(m)
	if template.APIVersion() != m.OldAPIVersion() {
		m.NewSchema.Prune(view)
		if m.Converter != nil {
			return view, nil
		}
		// The old view holds made-up values, and this one must agree with it.
		view, _ = converter.Down(view)
	}
	view, err := converter.Up(view)
	if err != nil {
		return nil, err
	}
	view, err = converter.NormalizeNew(view) // This drops the structs that came out empty.
	return specOnly(view), err
}

// oldView returns a template as the controller reads it through an old reference. The annotation
// with its new form never reaches the objects that are made from it.
func oldView(template capi.Object, m *rules.Migration) (capi.Object, error) {
	if m.Converter == nil && template.APIVersion() == m.OldAPIVersion() {
		view := specOnly(template)
		m.OldSchema.Prune(view)
		return view, nil
	}
	current, err := newView(template, m)
	if err != nil {
		return nil, err
	}
	view, err := converterOf(m).Down(current)
	return specOnly(view), err
}

// makesObject reports whether the controller makes an object from a reference's template, and not
// another template.
func (s TemplateRef) makesObject() bool {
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

// VisibleAtOldVersion returns what a class sees of a template through an old reference, with a warning
// if that is not all of it. Only a converter can tell, so without one it returns the template.
func VisibleAtOldVersion(ref TemplateRef, template capi.Object) (capi.Object, []Problem) {
	m := ref.Migration
	if m.Converter == nil || template.APIVersion() == m.OldAPIVersion() {
		return template, nil
	}
	old, err := oldView(template, m)
	if err != nil {
		return template, nil // [Verifier.Check] reports the same error.
	}
	current := specOnly(template)
	m.NewSchema.Prune(current)
	// Whether the template is valid is not the question here.
	options := verify.Options{Reordered: catalog.ClassArgumentOrder, MadeUp: func(any) bool { return true }}
	differs := slices.ContainsFunc(options.Compare(m, old.Clone(), current), func(p Problem) bool {
		return p.Severity == report.Error || p.Rule == catalog.ClassArgumentOrder.Name
	})
	if !differs {
		return template, nil
	}
	finding := catalog.ClassTemplateDiffers.Findingf("Machines will roll: %s %s has unsorted arguments or "+
		"fields of %s alone, which take effect with the new reference", ref.Kind, ref.Name, m.To)
	finding.Fix = "Sort its arguments by name and take such fields out, or apply the class when a rollout suits you."
	return old, []Problem{{Finding: finding, Path: ref.Path}}
}
