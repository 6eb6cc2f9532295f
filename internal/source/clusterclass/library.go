package clusterclass

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

// Source is a stream of documents that may hold a class's templates and Clusters, at either version.
type Source struct {
	// Name has forward slashes. A class prefers templates from its own file, then from its folder.
	Name, Text string
	// LastResort is for a file whose objects may not be whole.
	LastResort bool
}

// Library finds templates and Clusters. It may be used from several goroutines.
type Library struct {
	migrations *rules.Set
	contents   func() *contents
	// cache, if set, holds the documents that earlier stages parsed.
	cache *yamledit.Cache
	// verdicts is shared by the classes that are converted with this library.
	verdicts patching.Cache
}

type contents struct {
	// templates is by name, and clusters by the name of their class.
	templates map[string][]libraryObject
	clusters  map[string][]libraryObject
}

type libraryObject struct {
	manifest.Object
	source *Source
}

// NewLibrary returns a library for a run's migrations. It reads its sources when it is first asked.
func NewLibrary(migrations *rules.Set, sources ...Source) *Library {
	l := &Library{migrations: migrations}
	l.contents = sync.OnceValue(func() *contents {
		c := &contents{templates: map[string][]libraryObject{}, clusters: map[string][]libraryObject{}}
		for i := range sources {
			for _, part := range yamledit.Split(sources[i].Text) {
				c.add(l, &sources[i], part)
			}
		}
		return c
	})
	return l
}

func (c *contents) add(l *Library, source *Source, part yamledit.Part) {
	if !strings.Contains(part.Text, "Template") && !strings.Contains(part.Text, "topology") {
		return
	}
	d, err := manifest.OpenCached(l.cache, source.Name, part, yamledit.Layout{})
	if err != nil {
		return
	}
	current, old := capi.ClassNamePaths()
	for _, o := range manifest.Objects(l.migrations, d.Root) {
		status, _ := l.migrations.Classify(o.APIVersion, o.Kind)
		class := placeholder.Restore(cmp.Or(yamledit.Text(o.Node, current...), yamledit.Text(o.Node, old...)))
		switch {
		case status != rules.Old && status != rules.Current:
		case o.Group() == capi.CoreGroup && class != "":
			c.clusters[class] = append(c.clusters[class], libraryObject{o, source})
		case IsTemplate(l.migrations, o.Group(), o.Kind):
			c.templates[o.Name] = append(c.templates[o.Name], libraryObject{o, source})
		}
	}
}

// IsTemplate reports whether a kind is one of the templates whose references move.
func IsTemplate(migrations *rules.Set, group, kind string) bool {
	return strings.HasSuffix(kind, "Template") && migrations.ForKind(group, kind) != nil
}

// templates returns the nearest objects that a reference may mean, without those that repeat another's spec.
func (l *Library) templates(file string, class manifest.Object, ref patching.TemplateRef) []libraryObject {
	var nearest []libraryObject
	best := -1
	ref.Name = placeholder.Restore(ref.Name)
	for _, e := range l.contents().templates[ref.Name] {
		if !ref.Names(e.APIVersion, e.Kind, e.Name) || differ(e.Namespace, class.Namespace) {
			continue
		}
		switch rank := e.nearness(file, class.Namespace); {
		case rank > best:
			nearest, best = []libraryObject{e}, rank
		case rank == best && !repeats(nearest, e.Node):
			nearest = append(nearest, e)
		}
	}
	return nearest
}

// differ reports whether two namespaces are sure to differ.
func differ(a, b string) bool { return !patching.SameNamespace(a, b) && !strings.Contains(a+b, "${") }

// nearness ranks a template for a class. Each test outweighs all those after it.
func (e libraryObject) nearness(file, namespace string) int {
	rank := 0
	sameFolder := path.Dir(e.source.Name) == path.Dir(file)
	for _, holds := range []bool{!e.source.LastResort, e.source.Name == file, sameFolder, e.Namespace == namespace} {
		rank *= 2
		if holds {
			rank++
		}
	}
	return rank
}

func repeats(known []libraryObject, template *yaml.Node) bool {
	spec := yamledit.Get(template, "spec")
	return slices.ContainsFunc(known, func(other libraryObject) bool {
		theirs := yamledit.Get(other.Node, "spec")
		return theirs == spec || theirs != nil && spec != nil && yamledit.Equal(theirs, spec)
	})
}

// clusters returns those that may use a class.
func (l *Library) clusters(class manifest.Object) []*yaml.Node {
	var nodes []*yaml.Node
	for _, e := range l.contents().clusters[class.Name] {
		topology := yamledit.At(e.Node, []string{"spec", "topology"})
		named := cmp.Or(yamledit.Text(topology, "classRef", "namespace"), yamledit.Text(topology, "classNamespace"))
		if !differ(cmp.Or(placeholder.Restore(named), e.Namespace), class.Namespace) {
			nodes = append(nodes, e.Node)
		}
	}
	return nodes
}
