package patching

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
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
		verifier, converted := NewVerifier(migrations, old, before, &cache), Read(migrations, after[i])
		for _, ref := range verifier.Refs {
			oldTemplate, newTemplate := find(before, ref, old.Namespace()), find(after, ref, old.Namespace())
			for _, problem := range verifier.Check(ref, converted, oldTemplate, newTemplate) {
				problem.Object = old.Identity()
				problems = append(problems, problem)
			}
		}
	}
	return problems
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
