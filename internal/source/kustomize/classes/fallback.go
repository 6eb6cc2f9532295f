package classes

import (
	"cmp"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/build"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// editedTemplates gives each the file and the namespace of its original, so that a class which is
// applied apart from them finds them all equally near.
func editedTemplates(traced *trace.Result) (sources []clusterclass.Source) {
	set := traced.Tree.Plan.Migrations
	isKnown := map[[2]string]bool{}
	for _, out := range traced.Roots {
		for _, o := range out.Objects {
			from := o.Origin
			if !from.IsEdited || !from.IsWritable() || !clusterclass.IsTemplate(set, o.Group(), o.Kind()) {
				continue
			}
			template := values.InNamespace(o.Object, from.Identity.Namespace)
			if key := [2]string{from.File().Name, toJSON(template)}; !isKnown[key] {
				isKnown[key] = true
				sources = append(sources, clusterclass.Source{Name: from.File().Name, Text: toYAML(template)})
			}
		}
	}
	return sources
}

// fallbackSources holds what any class of the tree may be used with, apart from its own builds.
func fallbackSources(
	traced *trace.Result, builds []*build.Build, edited []clusterclass.Source,
) (sources []clusterclass.Source) {
	t, isBuiltWithClass := traced.Tree, builtWithTheirClasses(traced, builds)
	for _, f := range t.Plan.Files {
		if opened := t.Files.Opened(f.Path); !t.IsPatchFile[opened] {
			sources = append(sources, clusterclass.Source{
				Name: f.Name, Text: f.Text, LastResort: true, TemplatesOnly: isBuiltWithClass[opened],
			})
		}
	}
	for _, template := range edited {
		template.LastResort = true
		sources = append(sources, template)
	}
	return sources
}

// builtWithTheirClasses finds the files whose Clusters always come with their class. Those are proved as
// they are built, with that class, and not with every other of the same name.
func builtWithTheirClasses(traced *trace.Result, builds []*build.Build) map[*files.File]bool {
	works := map[*trace.Output]bool{}
	for _, b := range builds {
		works[b.Output] = b.Err == nil
	}
	current, old := capi.ClassNamePaths()
	found, isApart := map[*files.File]bool{}, map[*files.File]bool{}
	for _, out := range traced.Roots {
		classes := values.Filter(out.Objects, func(o *trace.Object) bool { return values.IsClass(o.Object) })
		for _, o := range out.Objects {
			name, topology := cmp.Or(o.Text(current...), o.Text(old...)), o.Child("spec", "topology")
			if name == "" || o.Group() != capi.CoreGroup {
				continue
			}
			namespace := cmp.Or(topology.Text("classRef", "namespace"), topology.Text("classNamespace"), o.Namespace())
			isItsClass := func(class *trace.Object) bool {
				return class.Name() == name && class.Namespace() == namespace
			}
			f := o.Origin.File()
			isApart[f] = isApart[f] || !works[out] || !slices.ContainsFunc(classes, isItsClass)
			found[f] = !isApart[f]
		}
	}
	return found
}
