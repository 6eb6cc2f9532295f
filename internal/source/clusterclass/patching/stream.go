package patching

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
)

// Prove holds the classes in one rendered stream against those of the same name in another. A
// class's templates and Clusters are looked for in its own stream. The objects are not changed.
//
// It covers the references and the patches. The rest of a class is [proof.Compare]'s to check,
// on the result of [Aligned].
func Prove(before, after []capi.Object) []Problem {
	var problems []Problem
	var cache Cache
	for _, old := range before {
		if !IsClass(old.APIVersion(), old.Kind()) {
			continue
		}
		i := slices.IndexFunc(after, func(o capi.Object) bool {
			return IsClass(o.APIVersion(), o.Kind()) && o.Name() == old.Name() && o.Namespace() == old.Namespace()
		})
		if i < 0 {
			continue
		}
		trial, converted := NewTrial(old, before, &cache), Read(after[i])
		for _, slot := range trial.Slots {
			oldTemplate, newTemplate := find(before, slot, old.Namespace()), find(after, slot, old.Namespace())
			found := trial.Check(slot, converted, oldTemplate, newTemplate)
			moved := slot.Migration() != nil && converted.SlotAt(slot.Path).APIVersion != slot.APIVersion
			if moved && oldTemplate == nil && len(trial.Operations(slot)) > 0 {
				found = append(found, Unseen(slot))
			}
			for _, problem := range found {
				problem.Object = old.Identity()
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

// Unseen warns that a slot's patches were proved without its template.
func Unseen(slot Slot) Problem {
	problem := Problem{Path: slot.Path, Finding: catalog.ClassTemplateUnseen.Findingf("the patches for %s %s were moved without seeing it", slot.Kind, slot.Name)}
	problem.Fix = "Make sure that no list which they add to is empty in the template: v1beta2 drops an empty list."
	return problem
}

// Differs warns of a template that [SeenThroughV1Beta1] does not see whole.
func Differs(slot Slot) Problem {
	problem := Problem{Path: slot.Path, Finding: catalog.ClassTemplateDiffers.Findingf(
		"Machines will roll: %s %s has unsorted arguments or fields of v1beta2 alone, which take effect with the new reference", slot.Kind, slot.Name)}
	problem.Fix = "Sort its arguments by name and take such fields out, or apply the class when a rollout suits you."
	return problem
}

func find(objects []capi.Object, slot Slot, namespace string) capi.Object {
	for _, o := range objects {
		if slot.Names(o.APIVersion(), o.Kind(), o.Name()) && SameNamespace(o.Namespace(), namespace) {
			return o
		}
	}
	return nil
}

// SameNamespace takes an object without a namespace to be applied wherever the other is.
func SameNamespace(a, b string) bool { return a == b || a == "" || b == "" }

// Aligned returns a copy of a converted class with the inline patches and the reference versions
// of its original, so that what [Prove] covers makes no difference to another comparison.
func Aligned(old, converted capi.Object) capi.Object {
	was, aligned := Read(old), converted.Clone()
	if patches := was.Clone().At("spec", "patches"); patches != nil && aligned.Child("spec") != nil {
		aligned.Child("spec")["patches"] = patches
	}
	for _, slot := range was.Slots {
		ref, _ := aligned.Lookup(slot.Path)
		if fields, ok := ref.(map[string]any); ok && slot.Migration() != nil && fields["apiVersion"] == slot.Migration().NewAPIVersion() {
			fields["apiVersion"] = slot.APIVersion
		}
	}
	return aligned
}
