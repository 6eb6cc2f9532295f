package patching

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// Prove compares the classes in one rendered stream with those of the same name in another. A
// class's templates and Clusters are looked for in its own stream. The objects are not changed.
//
// It covers the references and the patches. The rest of a class is [verify.Compare]'s to check,
// on the result of [Aligned].
func Prove(migrations *rules.Set, before, after []capi.Object) []Problem {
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
		trial, converted := NewTrial(migrations, old, before, &cache), Read(migrations, after[i])
		for _, ref := range trial.Refs {
			oldTemplate, newTemplate := find(before, ref, old.Namespace()), find(after, ref, old.Namespace())
			found := trial.Check(ref, converted, oldTemplate, newTemplate)
			moved := ref.Migration != nil && converted.RefAt(ref.Path).APIVersion != ref.APIVersion
			if moved && oldTemplate == nil && len(trial.Operations(ref)) > 0 {
				found = append(found, Unseen(ref))
			}
			for _, problem := range found {
				problem.Object = old.Identity()
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

// Unseen warns that a reference's patches were proved without its template.
func Unseen(ref TemplateRef) Problem {
	finding := catalog.ClassTemplateUnseen.Findingf("the patches for %s %s were moved without seeing it",
		ref.Kind, ref.Name)
	finding.Fix = "Make sure that no list which they add to is empty in the template: " +
		ref.Migration.To + " drops an empty list."
	return Problem{Finding: finding, Path: ref.Path}
}

// Differs warns of a template that is not wholly visible through an old reference. See [VisibleAtOldVersion].
func Differs(ref TemplateRef) Problem {
	finding := catalog.ClassTemplateDiffers.Findingf("Machines will roll: %s %s has unsorted arguments or "+
		"fields of %s alone, which take effect with the new reference", ref.Kind, ref.Name, ref.Migration.To)
	finding.Fix = "Sort its arguments by name and take such fields out, or apply the class when a rollout suits you."
	return Problem{Finding: finding, Path: ref.Path}
}

func find(objects []capi.Object, ref TemplateRef, namespace string) capi.Object {
	for _, o := range objects {
		if ref.Names(o.APIVersion(), o.Kind(), o.Name()) && SameNamespace(o.Namespace(), namespace) {
			return o
		}
	}
	return nil
}

// SameNamespace takes an object without a namespace to be applied wherever the other is.
func SameNamespace(a, b string) bool { return a == b || a == "" || b == "" }

// Aligned returns a copy of a converted class with the inline patches and the reference versions
// of its original, so that what [Prove] covers makes no difference to another comparison.
func Aligned(migrations *rules.Set, old, converted capi.Object) capi.Object {
	was, aligned := Read(migrations, old), converted.Clone()
	if patches := was.Clone().At("spec", "patches"); patches != nil && aligned.Child("spec") != nil {
		aligned.Child("spec")["patches"] = patches
	}
	for _, ref := range was.Refs {
		value, _ := aligned.Lookup(ref.Path)
		fields, _ := value.(map[string]any)
		if ref.Migration != nil && fields["apiVersion"] == ref.Migration.NewAPIVersion() {
			fields["apiVersion"] = ref.APIVersion
		}
	}
	return aligned
}
