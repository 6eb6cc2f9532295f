package clusterclass

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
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
	// TemplatesOnly is for a file whose Clusters are given elsewhere, in the form in which they are applied.
	TemplatesOnly bool
	// Builds numbers the outputs that its objects are part of. A Cluster is only applied with the
	// templates of its own. Without any, an object may be applied with all others.
	Builds []int
}

// Library finds templates and Clusters. It may be used from several goroutines.
type Library struct {
	migrations *rules.Set
	contents   func() *contents
	// fallback, if set, has more Clusters, and the templates that this library lacks.
	fallback *Library
	// cache, if set, holds the documents that earlier stages parsed.
	cache *yamledit.Cache
	// proofs is shared by the classes that are converted with this library, or with its fallback.
	proofs *patching.Cache
	// outcomes holds what became of each class, for its exact copies.
	outcomes parallel.Memo[[sha256.Size]byte, outcome]
}

// contents has the templates by their names, and the Clusters by those of their classes.
type contents struct{ templates, clusters index }

type libraryObject struct {
	manifest.Object
	source *Source
	// folder is that of the source, and document the text that holds the object.
	folder, document string
	// number counts the objects before it in its index.
	number int
	// spec stands for that of a template.
	spec [sha256.Size]byte
}

// NewLibrary returns a library for a run's migrations. It reads its sources when it is first asked.
func NewLibrary(migrations *rules.Set, sources ...Source) *Library {
	l := &Library{migrations: migrations, proofs: &patching.Cache{}}
	l.contents = sync.OnceValue(func() *contents {
		c := &contents{}
		for i := range sources {
			for _, part := range yamledit.Split(sources[i].Text) {
				c.add(l, &sources[i], part)
			}
		}
		return c
	})
	return l
}

// With returns a library that prefers the templates of some more sources, and has their Clusters too.
func (l *Library) With(sources ...Source) *Library {
	more := NewLibrary(l.migrations, sources...)
	more.fallback, more.proofs = l, l.proofs
	return more
}

func (c *contents) add(l *Library, source *Source, part yamledit.Part) {
	mayHoldCluster := !source.TemplatesOnly && strings.Contains(part.Text, "topology")
	if !mayHoldCluster && !strings.Contains(part.Text, "Template") || !l.migrations.Mentions(part.Text) {
		return
	}
	d, err := manifest.OpenCached(l.cache, source.Name, part, yamledit.Layout{})
	if err != nil {
		return
	}
	current, old := capi.ClassNamePaths()
	for _, o := range manifest.Objects(l.migrations, d.Root) {
		e := libraryObject{Object: o, source: source, folder: path.Dir(source.Name), document: part.Text}
		class := placeholder.Restore(cmp.Or(yamledit.Text(o.Node, current...), yamledit.Text(o.Node, old...)))
		switch {
		case o.Status != rules.Old && o.Status != rules.Current:
		case o.Group() == capi.CoreGroup && class != "" && mayHoldCluster:
			topology := yamledit.Get(o.Node, "spec", "topology")
			named := cmp.Or(yamledit.Text(topology, "classRef", "namespace"), yamledit.Text(topology, "classNamespace"))
			c.clusters.add(class, cmp.Or(placeholder.Restore(named), o.Namespace), e)
		case IsTemplate(l.migrations, o.Group(), o.Kind):
			e.spec = digestOf(yamledit.Get(o.Node, "spec"))
			c.templates.add(o.Name, o.Namespace, e)
		}
	}
}

// IsTemplate reports whether a kind is one of the templates whose references move.
func IsTemplate(migrations *rules.Set, group, kind string) bool {
	return strings.HasSuffix(kind, "Template") && migrations.ForKind(group, kind) != nil
}

// template is the first of the objects that have one spec.
type template struct {
	*libraryObject
	copies []*libraryObject
}

// templates returns the nearest objects that a reference may mean.
func (l *Library) templates(file string, class manifest.Object, ref patching.TemplateRef) []*template {
	var nearest []*template
	best, bySpec := -1, map[[sha256.Size]byte]*template{}
	ref.Name = placeholder.Restore(ref.Name)
	folder := path.Dir(file)
	for _, e := range l.contents().templates.find(ref.Name, class.Namespace) {
		rank := e.nearness(file, folder, class.Namespace)
		if rank < best || !ref.Names(e.APIVersion, e.Kind, e.Name) {
			continue
		}
		if rank > best {
			nearest, best = nil, rank
			clear(bySpec)
		}
		if bySpec[e.spec] == nil {
			bySpec[e.spec] = &template{libraryObject: e}
			nearest = append(nearest, bySpec[e.spec])
		}
		bySpec[e.spec].copies = append(bySpec[e.spec].copies, e)
	}
	if nearest == nil && l.fallback != nil {
		return l.fallback.templates(file, class, ref)
	}
	return nearest
}

// nearness ranks a template for a class. Each test outweighs all those after it.
func (e *libraryObject) nearness(file, folder, namespace string) int {
	rank := 0
	tests := [...]bool{!e.source.LastResort, e.source.Name == file, e.folder == folder, e.Namespace == namespace}
	for _, holds := range tests {
		rank *= 2
		if holds {
			rank++
		}
	}
	return rank
}

// digestOf is the same for nodes that hold the same values in the same order. The node may be nil.
func digestOf(root *yaml.Node) [sha256.Size]byte {
	var text []byte
	if root != nil {
		yamledit.Walk(root, func(n *yaml.Node) {
			text = fmt.Appendf(text, "%s %d %d %s", n.ShortTag(), len(n.Content), len(n.Value), n.Value)
		})
	}
	return sha256.Sum256(text)
}

// clusters returns those that may use a class.
func (l *Library) clusters(class manifest.Object) (found []*libraryObject) {
	for ; l != nil; l = l.fallback {
		found = append(found, l.contents().clusters.find(class.Name, class.Namespace)...)
	}
	return found
}

// pairClusters returns, for each of a reference's templates, the indexes of the Clusters that may be applied with it.
func pairClusters(templates []*template, clusters []*libraryObject) [][]int {
	paired := make([][]int, len(templates))
	inBuild := map[int][]int{}
	var all, inAny []int
	for i, t := range templates {
		all = append(all, i)
		for _, e := range t.copies {
			if e.source.Builds == nil {
				inAny = append(inAny, i)
			}
			for _, build := range e.source.Builds {
				inBuild[build] = append(inBuild[build], i)
			}
		}
	}
	for i, cluster := range clusters {
		own := slices.Clone(inAny)
		for _, build := range cluster.source.Builds {
			own = append(own, inBuild[build]...)
		}
		if len(own) == len(inAny) {
			own = all
		}
		slices.Sort(own)
		for _, t := range slices.Compact(own) {
			paired[t] = append(paired[t], i)
		}
	}
	return paired
}
