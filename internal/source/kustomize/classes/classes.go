// Package classes moves the template references and inline patches of the ClusterClasses in a tree.
//
// That counts as part of a class's conversion, so an overlay that adds to its patches is rewritten
// like any other. Package clusterclass does the work, once for each form that overlays give the
// class, and proves it against the templates of every build that holds the class.
package classes

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/build"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

var variablesPath = fieldpath.Path{"spec", "variables"}

// Result is the classes of a tree.
type Result struct {
	// Moving holds the classes whose references move.
	Moving map[*trace.Origin]*Class
	// Errors say why those of the others do not.
	Errors []report.Finding
	// EditedTemplates holds each form that a build gives a template which a class may refer to.
	EditedTemplates []clusterclass.Source
}

// Class is a ClusterClass of a resource file.
type Class struct {
	// Findings are about all of its forms.
	Findings []report.Finding
	// Paths are the files of the class and of its templates, which must be written together.
	Paths []string

	converter *values.Converter
	// library has all of its builds, and templates has them without their Clusters.
	library, templates *clusterclass.Library
	// fallback is where a template is looked for that no build of the class has.
	fallback *clusterclass.Library
	// ownSpec is that of the class in its file.
	ownSpec string
	// contexts holds, by its spec, where each form that an overlay gives the class ends up.
	contexts map[string]*buildContext
	// moved remembers the answers of Move.
	moved parallel.Memo[formKey, movedClass]
}

// formKey is all of a class that its moves depend on.
type formKey struct{ name, namespace, spec string }

// buildContext is the builds that give a class one form. Its patches need only fit their templates and
// Clusters, and may use variables that a later patch declares.
type buildContext struct {
	builds    []*build.Build
	variables []any
	library   func() *clusterclass.Library
}

type movedClass struct {
	spec     any
	findings []report.Finding
}

// in returns a class with the moved spec.
func (m movedClass) in(o capi.Object) capi.Object {
	if o = maps.Clone(o); m.spec != nil {
		o["spec"] = m.spec
	}
	return o
}

// Prepare decides which classes' references move. They stay unless they can in every form that the class takes.
func Prepare(traced *trace.Result, builds []*build.Build) Result {
	t := traced.Tree
	result := Result{Moving: map[*trace.Origin]*Class{}, EditedTemplates: editedTemplates(traced)}
	forms := map[*trace.Origin][]*trace.Step{}
	for _, p := range t.Patches {
		for _, s := range traced.Steps[p] {
			if values.IsClass(s.After) {
				forms[s.Before.Origin] = append(forms[s.Before.Origin], s)
			}
		}
	}
	fallback := clusterclass.NewLibrary(t.Converter.Set, fallbackSources(traced, builds, result.EditedTemplates)...)
	buildsOf := map[*trace.Origin][]*build.Build{}
	for _, b := range builds {
		for _, o := range b.Objects {
			if values.IsClass(o.Object) {
				buildsOf[o.Origin] = append(buildsOf[o.Origin], b)
			}
		}
	}
	for _, f := range t.Owned {
		for _, o := range traced.Resources[f] {
			if !values.IsClass(o.Object) || !o.Origin.IsOld {
				continue
			}
			c := &Class{converter: t.Converter, fallback: fallback, contexts: map[string]*buildContext{}}
			c.readBuilds(o.Origin, slices.Compact(buildsOf[o.Origin]))
			c.moveOwnText(o)
			c.try(o.Object, o.Origin.Place, o.Origin)
			for _, s := range forms[o.Origin] {
				c.try(s.After, s.Patch.Place, o.Origin)
			}
			failures := values.Filter(c.Findings, values.IsError)
			result.Errors = append(result.Errors, failures...)
			if len(failures) == 0 {
				result.Moving[o.Origin] = c
			}
		}
	}
	return result
}

// readBuilds gives a class what is built together with it.
func (c *Class) readBuilds(class *trace.Origin, builds []*build.Build) {
	isNamed := map[string]bool{}
	yamledit.Walk(class.Node, func(n *yaml.Node) { isNamed[yamledit.Text(n, "name")] = true })
	c.Paths = []string{class.File().Path}
	for _, b := range builds {
		for _, o := range b.Objects {
			if o.Origin == class {
				c.addContexts(o, b)
			}
		}
		for _, o := range b.Objects {
			if clusterclass.IsTemplate(c.converter.Set, o.Group(), o.Kind()) && isNamed[o.Origin.Identity.Name] {
				c.Paths = append(c.Paths, o.Origin.File().Path)
			}
		}
	}
	c.Paths = values.Distinct(c.Paths)
	all := c.sourcesOf(builds)
	c.library = c.fallback.With(slices.Clone(all)...)
	for i := range all {
		all[i].TemplatesOnly = true
	}
	c.templates = c.fallback.With(all...)
}

// addContexts notes a build for each form that its patches and replacements give the class.
func (c *Class) addContexts(built *trace.Object, b *build.Build) {
	if !built.Origin.IsEdited {
		return
	}
	final, _ := c.converter.Convert(built.Object)
	specs := []string{specOf(final)}
	for step := built.Last; step != nil; step = step.Before.Last {
		form, _ := c.converter.Convert(step.After)
		specs = append(specs, specOf(form))
	}
	for _, spec := range values.Distinct(specs) {
		in := c.contexts[spec]
		if in == nil {
			in = &buildContext{}
			in.library = sync.OnceValue(func() *clusterclass.Library {
				return c.fallback.With(c.sourcesOf(in.builds)...)
			})
		}
		in.builds, in.variables = append(in.builds, b), final.List(variablesPath)
		c.contexts[spec] = in
	}
}

func specOf(o capi.Object) string { return toJSON(o["spec"]) }

func keyOf(o capi.Object) formKey { return formKey{o.Name(), o.Namespace(), specOf(o)} }

// objectsIn returns the built objects that a class may refer to, or that may use it, as JSON.
func (c *Class) objectsIn(b *build.Build) (objects []string) {
	for _, built := range b.Before {
		isTemplate := clusterclass.IsTemplate(c.converter.Set, built.ID.Group, built.ID.Kind)
		if isTemplate || built.ID.Group == capi.CoreGroup && built.ID.Kind == "Cluster" {
			objects = append(objects, built.JSON)
		}
	}
	return objects
}

// sourcesOf returns each object of some builds once, with the builds that have it.
func (c *Class) sourcesOf(builds []*build.Build) (sources []clusterclass.Source) {
	at := map[string]int{}
	for number, b := range builds {
		for _, object := range c.objectsIn(b) {
			if _, isKnown := at[object]; !isKnown {
				at[object] = len(sources)
				sources = append(sources, clusterclass.Source{Text: values.ToYAML(values.FromJSON(object))})
			}
			source := &sources[at[object]]
			source.Builds = append(source.Builds, number)
		}
	}
	return sources
}

// moveOwnText takes the class's first form from its file's own text, whose style the moves follow.
func (c *Class) moveOwnText(o *trace.Object) {
	converted, failure := c.converter.Convert(o.Object)
	c.ownSpec = specOf(converted)
	if doc := o.Origin.Doc; failure == nil && doc.Root == o.Origin.Node {
		_, _ = c.moved.Get(keyOf(converted), func() (movedClass, error) {
			return moveText(c.converter.ConvertText(doc.Part.Text), converted, c.library), nil
		})
	}
}

// try notes what is said about one form of the class, at the first place that leads to it.
func (c *Class) try(form capi.Object, at files.Place, class *trace.Origin) {
	converted, failure := c.converter.Convert(form)
	if failure != nil {
		return
	}
	_, findings := c.Move(converted)
	for _, finding := range findings {
		if !slices.ContainsFunc(c.Findings, func(f report.Finding) bool { return f.Message == finding.Message }) {
			finding.Column, finding.Object = 0, class.Identity
			c.Findings = append(c.Findings, at.Locate(finding))
		}
	}
}

// Move returns a converted form of the class with its references moved. On a nil Class it does nothing.
func (c *Class) Move(o capi.Object) (capi.Object, []report.Finding) {
	if c == nil || !values.IsClass(o) {
		return o, nil
	}
	key := keyOf(o)
	moved, _ := c.moved.Get(key, func() (movedClass, error) { return c.move(o, key.spec), nil })
	return moved.in(o), moved.findings
}

// MoveHalfway is [Class.Move] for a form between two operations of a patch. No Cluster ever gets that form,
// so it is tried without them first.
func (c *Class) MoveHalfway(o capi.Object) capi.Object {
	if c != nil && values.IsClass(o) && c.contexts[specOf(o)] == nil {
		if moved := moveText(toYAML(o), o, c.templates); values.FirstError(moved.findings) == nil {
			return moved.in(o)
		}
	}
	o, _ = c.Move(o)
	return o
}

func (c *Class) move(o capi.Object, spec string) movedClass {
	in := c.contexts[spec]
	if in == nil {
		return moveText(toYAML(o), o, c.library)
	}
	library := c.library
	if spec != c.ownSpec {
		library = in.library()
	}
	moved := moveText(toYAML(o), o, library)
	if values.FirstError(moved.findings) != nil {
		whole := values.WithList(o, variablesPath, in.variables)
		moved = moveText(toYAML(whole), whole, in.library())
		moved.spec = values.WithList(capi.Object{"spec": moved.spec}, variablesPath, o.List(variablesPath))["spec"]
	}
	return moved
}

// MoveInDocument does the same in the converted text of the class's own document.
func (c *Class) MoveInDocument(text string) string {
	return clusterclass.Convert("", text, c.library).Text
}

func moveText(text string, o capi.Object, library *clusterclass.Library) movedClass {
	result := clusterclass.Convert("", text, library)
	if root, err := yamledit.Read(placeholder.MaskVariables(result.Text)); err == nil && root != nil {
		o = values.DecodeObject(root)
	}
	return movedClass{o["spec"], result.Findings}
}

func toJSON(value any) string {
	text, _ := json.Marshal(value) // It was read from YAML.
	return string(text)
}

func toYAML(o capi.Object) string { return placeholder.Restore(values.ToYAML(o)) }
