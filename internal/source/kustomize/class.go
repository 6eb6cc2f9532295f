package kustomize

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

var variablesPath = fieldpath.Path{"spec", "variables"}

// class moves a ClusterClass's template references and inline patches as part of its conversion,
// so that an overlay which adds to them is rewritten like any other. The moves are proved against
// the templates of every build that holds the class.
type class struct {
	library *clusterclass.Library
	// files are where a template is looked for that no build of the class has.
	files []clusterclass.Source
	// settings holds, by its spec, where each form that an overlay gives the class ends up.
	settings map[string]setting
	// moved remembers the answers of move, by the object's JSON.
	moved    sync.Map
	findings []report.Finding
}

// setting is for a form that does not move on its own: its patches may fit only the templates of
// its own builds, or use variables that a later patch declares.
type setting struct {
	sources   []clusterclass.Source
	variables []any
}

type movedClass struct {
	object   capi.Object
	findings []report.Finding
}

// onlyReferences is the table of a class that is at v1beta2, but refers to templates that are not.
var onlyReferences = providers.Builtin().ForKind(capi.CoreGroup, capi.ClassKind).Only(func(*rules.Rule) bool { return false })

func isClass(o capi.Object) bool { return patching.IsClass(o.APIVersion(), o.Kind()) }

func refersToOld(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		if ref := capi.Object(value).Child(capi.TemplateRefKey); providers.Builtin().For(ref.APIVersion(), ref.Kind()) != nil {
			return true
		}
		return slices.ContainsFunc(sortedKeys(value), func(key string) bool { return refersToOld(value[key]) })
	case []any:
		return slices.ContainsFunc(value, refersToOld)
	}
	return false
}

// prepareClasses decides which classes' references move. They stay unless they can in every form
// that the class takes.
func (t *tree) prepareClasses() {
	forms := map[*origin][]*step{}
	for _, p := range t.patches {
		for _, s := range p.steps {
			if isClass(s.after) {
				forms[s.before.origin] = append(forms[s.before.origin], s)
			}
		}
	}
	for _, k := range t.concerned {
		if k.traced != nil {
			markFinalSteps(k.traced)
		}
	}
	for _, f := range t.owned {
		for _, o := range f.objects {
			if !isClass(o.Object) || !o.origin.isOld {
				continue
			}
			c := t.newClass(o.origin)
			c.learn(o)
			c.try(o.Object, o.origin.place, o.origin)
			for _, s := range forms[o.origin] {
				c.try(s.after, place{s.patch.doc, s.patch.doc.root}, o.origin)
			}
			if firstError(c.findings) == nil {
				o.origin.class = c
				continue
			}
			t.findings = append(t.findings, slices.DeleteFunc(c.findings, func(f report.Finding) bool { return f.Severity != report.Error })...)
		}
	}
}

func markFinalSteps(s *scope) {
	for _, o := range s.objects {
		for last := o.last; last != nil && isClass(o.Object); last = last.before.last {
			if !sameBody(last.before.Object, last.after) {
				last.isFinal = true
				break
			}
		}
	}
}

// passClassesOn only rewrites a patch's own operations if later patches change its classes again.
// How one of a class's patches moves depends on the others, so only the last form has to be exact.
func (p *patch) passClassesOn(demands []demand) bool {
	if slices.ContainsFunc(demands, func(d demand) bool { return d.class == nil || d.isFinal }) {
		return false
	}
	t := (&translation{demand: demands[0], isLoose: true}).run(p)
	results := make([]capi.Object, len(demands))
	for i, d := range demands {
		if results[i], _ = d.entry.run(t.root, d.before); results[i] == nil || firstError(t.findings) != nil {
			return false
		}
	}
	for i, d := range demands {
		d.actual = results[i]
	}
	p.adopt(t)
	return true
}

// newClass gives a class what is built together with it, and then the files as they are.
func (t *tree) newClass(from *origin) *class {
	c := &class{settings: map[string]setting{}}
	var all []clusterclass.Source
	for _, f := range t.plan.Files {
		if own := t.files[f.Path]; own == nil || !own.isPatch {
			c.files = append(c.files, clusterclass.Source{Name: f.Name, Text: f.Text, LastResort: true})
		}
	}
	for _, template := range t.editedTemplates {
		template.LastResort = true
		c.files = append(c.files, template)
	}
	for _, b := range t.builds {
		for _, o := range b.traced.objects {
			if o.origin != from {
				continue
			}
			all = append(all, b.sources()...)
			final, _ := converted(o.Object)
			for last := o.last; last != nil; last = last.before.last {
				form, _ := converted(last.after)
				spec := specOf(form)
				c.settings[spec] = setting{append(c.settings[spec].sources, b.sources()...), final.List(variablesPath)}
			}
		}
	}
	c.library = clusterclass.NewLibrary(providers.Builtin(), append(distinct(all), c.files...)...)
	return c
}

// editedTemplates gives each the file and the namespace of its original, so that a class which is
// applied apart from them finds them all alike near.
func editedTemplates(roots []*kustomization) (sources []clusterclass.Source) {
	for _, k := range roots {
		for _, o := range k.traced.objects {
			from := o.origin
			if !from.isEdited || from.doc.file.writable == nil || !clusterclass.IsTemplate(providers.Builtin(), o.Group(), o.Kind()) {
				continue
			}
			text := printed(withMetadata(o.Object, func(metadata capi.Object) { metadata["namespace"] = from.identity.Namespace }))
			sources = append(sources, clusterclass.Source{Name: from.doc.file.name, Text: text})
		}
	}
	return distinct(sources)
}

func specOf(o capi.Object) string { return fmt.Sprint(o["spec"]) }

// sources returns the built objects that a class may refer to, or that may use it.
func (b *build) sources() []clusterclass.Source {
	if b.asSources == nil {
		for _, built := range b.before {
			if capi.IsClusterAPIGroup(built.id.group) && built.id.kind != capi.ClassKind {
				text, _ := kubeyaml.JSONToYAML([]byte(built.json)) // It was marshalled here.
				b.asSources = append(b.asSources, clusterclass.Source{Text: string(text)})
			}
		}
	}
	return b.asSources
}

// learn takes the class's first form from its file's own text, whose style the moves follow.
func (c *class) learn(o *object) {
	doc := o.origin.doc
	value, stuck := converted(o.Object)
	data, err := json.Marshal(value)
	if stuck != nil || err != nil || doc.root != o.origin.node {
		return
	}
	text := manifest.Convert(providers.Builtin(), "", placeholder.Restore(doc.part.Text), manifest.Options{SkipProof: true}).Text
	c.moved.Store(string(data), moveIn(text, value, c.library))
}

// try notes what is said about one form of the class, at the first place that leads to it.
func (c *class) try(o capi.Object, at place, from *origin) {
	value, stuck := converted(o)
	if stuck != nil {
		return
	}
	for _, finding := range c.move(value).findings {
		if !slices.ContainsFunc(c.findings, func(f report.Finding) bool { return f.Message == finding.Message }) {
			finding.Column, finding.Object = 0, from.identity
			c.findings = append(c.findings, at.on(finding, finding.Fix))
		}
	}
}

// move returns a v1beta2 class with its references moved. It may be called on nil, and then does nothing.
func (c *class) move(o capi.Object) movedClass {
	data, err := json.Marshal(o)
	if c == nil || !isClass(o) || err != nil {
		return movedClass{object: o}
	}
	if known, ok := c.moved.Load(string(data)); ok {
		return known.(movedClass)
	}
	moved := moveIn(printed(o), o, c.library)
	if in, known := c.settings[specOf(o)]; known && firstError(moved.findings) != nil {
		whole := withList(o, variablesPath, in.variables)
		moved = moveIn(printed(whole), whole, clusterclass.NewLibrary(providers.Builtin(), slices.Concat(in.sources, c.files)...))
		moved.object = withList(moved.object, variablesPath, o.List(variablesPath))
	}
	c.moved.Store(string(data), moved)
	return moved
}

func printed(o capi.Object) string {
	text, _ := kubeyaml.Marshal(o) // It was read from YAML.
	return placeholder.Restore(string(text))
}

func moveIn(text string, o capi.Object, library *clusterclass.Library) movedClass {
	result := clusterclass.Convert("", text, library)
	if root, err := yamledit.Read(placeholder.MaskVariables(result.Text)); err == nil && root != nil {
		o = objectOf(root)
	}
	return movedClass{o, result.Findings}
}

// moveClasses does the same in a converted resource file.
func moveClasses(f *file, result manifest.Result) string {
	parts, changed := []yamledit.Part(nil), map[*document]bool{}
	for _, o := range f.objects {
		if from := o.origin; from.class != nil && from.held == nil && !changed[from.doc] {
			if parts == nil {
				parts = yamledit.Split(result.Text)
			}
			part := &parts[slices.Index(f.documents(), from.doc)]
			part.Text, changed[from.doc] = clusterclass.Convert("", part.Text, from.class.library).Text, true
		}
	}
	if parts == nil {
		return result.Text
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return text.String()
}
