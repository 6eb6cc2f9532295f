// Package classes moves the template references and inline patches of the ClusterClasses in a tree.
//
// That counts as part of a class's conversion, so an overlay that adds to its patches is rewritten
// like any other. Package clusterclass does the work, once for each form that overlays give the
// class, and proves it against the templates of every build that holds the class.
package classes

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/build"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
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
	library   *clusterclass.Library
	// fallback is where a template is looked for that no build of the class has.
	fallback []clusterclass.Source
	// contexts holds, by its spec, where each form that an overlay gives the class ends up.
	contexts map[string]buildContext
	// moved remembers the answers of Move, by the object's JSON.
	moved sync.Map
}

// buildContext is for a form that does not move on its own: its patches may fit only the templates of
// its own builds, or use variables that a later patch declares.
type buildContext struct {
	sources   []clusterclass.Source
	variables []any
}

type movedClass struct {
	object   capi.Object
	findings []report.Finding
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
	fallback := fallbackSources(t, result.EditedTemplates)
	for _, f := range t.Owned {
		for _, o := range traced.Resources[f] {
			if !values.IsClass(o.Object) || !o.Origin.IsOld {
				continue
			}
			c := &Class{converter: t.Converter, fallback: fallback, contexts: map[string]buildContext{}}
			c.readBuilds(o.Origin, builds)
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

// editedTemplates gives each the file and the namespace of its original, so that a class which is
// applied apart from them finds them all equally near.
func editedTemplates(traced *trace.Result) (sources []clusterclass.Source) {
	set := traced.Tree.Plan.Migrations
	for _, out := range traced.Roots {
		for _, o := range out.Objects {
			from := o.Origin
			if from.IsEdited && from.IsWritable() && clusterclass.IsTemplate(set, o.Group(), o.Kind()) {
				template := values.InNamespace(o.Object, from.Identity.Namespace)
				sources = append(sources, clusterclass.Source{Name: from.File().Name, Text: toYAML(template)})
			}
		}
	}
	return values.Distinct(sources)
}

func fallbackSources(t *tree.Tree, edited []clusterclass.Source) (sources []clusterclass.Source) {
	for _, f := range t.Plan.Files {
		if !t.IsPatchFile[t.Files.Opened(f.Path)] {
			sources = append(sources, clusterclass.Source{Name: f.Name, Text: f.Text, LastResort: true})
		}
	}
	for _, template := range edited {
		template.LastResort = true
		sources = append(sources, template)
	}
	return sources
}

// readBuilds gives a class what is built together with it.
func (c *Class) readBuilds(class *trace.Origin, builds []*build.Build) {
	isNamed := map[string]bool{}
	yamledit.Walk(class.Node, func(n *yaml.Node) { isNamed[yamledit.Text(n, "name")] = true })
	c.Paths = []string{class.File().Path}
	var all []clusterclass.Source
	for _, b := range builds {
		built := values.Filter(b.Objects, func(o *trace.Object) bool { return o.Origin == class })
		if len(built) == 0 {
			continue
		}
		sources := c.sourcesIn(b)
		all = append(all, sources...)
		for _, o := range built {
			final, _ := c.converter.Convert(o.Object)
			for step := o.Last; step != nil; step = step.Before.Last {
				form, _ := c.converter.Convert(step.After)
				spec := specOf(form)
				c.contexts[spec] = buildContext{append(c.contexts[spec].sources, sources...), final.List(variablesPath)}
			}
		}
		for _, o := range b.Objects {
			if clusterclass.IsTemplate(c.converter.Set, o.Group(), o.Kind()) && isNamed[o.Origin.Identity.Name] {
				c.Paths = append(c.Paths, o.Origin.File().Path)
			}
		}
	}
	c.library = c.newLibrary(values.Distinct(all))
}

func (c *Class) newLibrary(built []clusterclass.Source) *clusterclass.Library {
	return clusterclass.NewLibrary(c.converter.Set, slices.Concat(built, c.fallback)...)
}

func specOf(o capi.Object) string { return fmt.Sprint(o["spec"]) }

// sourcesIn returns the built objects that a class may refer to, or that may use it.
func (c *Class) sourcesIn(b *build.Build) (sources []clusterclass.Source) {
	for _, built := range b.Before {
		if c.converter.Mentions(built.ID.Group) && built.ID.Kind != capi.ClassKind {
			text, _ := kubeyaml.JSONToYAML([]byte(built.JSON)) // Kustomize marshalled it.
			sources = append(sources, clusterclass.Source{Text: string(text)})
		}
	}
	return sources
}

// moveOwnText takes the class's first form from its file's own text, whose style the moves follow.
func (c *Class) moveOwnText(o *trace.Object) {
	converted, failure := c.converter.Convert(o.Object)
	key, err := json.Marshal(converted)
	if doc := o.Origin.Doc; failure == nil && err == nil && doc.Root == o.Origin.Node {
		c.moved.Store(string(key), moveText(c.converter.ConvertText(doc.Part.Text), converted, c.library))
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
	key, err := json.Marshal(o)
	if err != nil {
		return o, nil
	}
	known, isKnown := c.moved.Load(string(key))
	if !isKnown {
		known = c.move(o)
		c.moved.Store(string(key), known)
	}
	moved := known.(movedClass)
	return moved.object, moved.findings
}

func (c *Class) move(o capi.Object) movedClass {
	moved := moveText(toYAML(o), o, c.library)
	if in, isBuilt := c.contexts[specOf(o)]; isBuilt && values.FirstError(moved.findings) != nil {
		whole := values.WithList(o, variablesPath, in.variables)
		moved = moveText(toYAML(whole), whole, c.newLibrary(in.sources))
		moved.object = values.WithList(moved.object, variablesPath, o.List(variablesPath))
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
	return movedClass{o, result.Findings}
}

func toYAML(o capi.Object) string {
	text, _ := kubeyaml.Marshal(o) // It was read from YAML.
	return placeholder.Restore(string(text))
}
