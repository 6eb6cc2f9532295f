package kustomize

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// application is an Argo CD Application, or the template of an ApplicationSet.
type application struct {
	// set is the spec of the ApplicationSet, or nil.
	node, set *yaml.Node
}

func (a application) sources() []*yaml.Node {
	spec := field(a.node, "spec")
	if sources := yamledit.Items(field(spec, "sources")); len(sources) > 0 {
		return append(slices.Clone(sources), field(spec, "source"))
	}
	return []*yaml.Node{field(spec, "source"), field(spec, "sourceHydrator", "drySource")}
}

var commitHash = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// resolve tells what one of the application's sources is.
func (a application) resolve(c *checkouts, at *file, source *yaml.Node) gitSource {
	s := c.locate(gitrepo.Root(at.path), plainText(source, "repoURL"))
	if a.mayOverrideSource() {
		s = s.lessLocal(assumedSource, "a generator's template or the templatePatch may set another source", assumedFix)
	}
	// One field holds a branch, a tag, a commit or a range of versions.
	revision, refs := plainText(source, "targetRevision"), c.open(s.root)
	_, notVersion := semver.NewConstraint(revision)
	switch {
	case slices.Contains([]string{"", "HEAD", "main", "master"}, revision):
		return s
	case strings.HasPrefix(revision, "refs/tags/") || refs.Tags[revision]:
		return s.pinnedTo(revision)
	case strings.HasPrefix(revision, "refs/") || refs.Branches[revision]:
		return s
	case commitHash.MatchString(revision) || notVersion == nil:
		return s.pinnedTo(revision)
	}
	return s.lessLocal(assumedSource, "the revision "+revision+" is taken for a branch", assumedFix)
}

func (a application) mayOverrideSource() (found bool) {
	if generators := field(a.set, "generators"); generators != nil {
		yamledit.Walk(generators, func(n *yaml.Node) {
			for _, source := range (application{node: field(n, "template")}).sources() {
				found = found || plainText(source, "repoURL")+plainText(source, "targetRevision") != ""
			}
		})
	}
	patch := fieldText(a.set, "templatePatch")
	return found || strings.Contains(patch, "repoURL") || strings.Contains(patch, "targetRevision")
}

// generatedPath matches the expressions with which a Git generator hands on the folder that it found.
var generatedPath = regexp.MustCompile(`^\{\{\s*(path|\.path\.path)\s*\}\}`)

// pathPrefixes returns how the folders begin that a path with a template in it may stand for.
func (a application) pathPrefixes(path string) (prefixes []string) {
	generators := field(a.set, "generators")
	if !generatedPath.MatchString(path) || len(yamledit.Items(generators)) == 0 {
		return []string{path[:templateStart(path)]}
	}
	for _, generator := range yamledit.Items(generators) {
		directories := yamledit.Items(field(generator, "git", "directories"))
		if len(directories) == 0 {
			return []string{""}
		}
		for _, directory := range directories {
			pattern := plainText(directory, "path")
			prefixes = append(prefixes, pattern[:strings.IndexAny(pattern+"*", "*?[{$")])
		}
	}
	return prefixes
}

// Argo CD merges these files in an application's folder over its source: first the one for all
// applications, then the one that has its name. As in any JSON merge patch, a list replaces a list.
const (
	sharedOverride = ".argocd-source.yaml"
	overridePrefix = ".argocd-source-"
	overrideSuffix = ".yaml"
)

// overrides are the kustomize settings in a folder's override files.
type overrides struct {
	// shared has one element, or none.
	shared []place
	named  []place
}

func readOverrides(dir string, open func(path string) *file) (o overrides) {
	entries, _ := os.ReadDir(dir) // The walk reports a folder that cannot be read.
	for _, entry := range entries {
		name := entry.Name()
		isNamed := strings.HasPrefix(name, overridePrefix) && strings.HasSuffix(name, overrideSuffix)
		if name != sharedOverride && !isNamed {
			continue
		}
		switch settings := overrideIn(open(filepath.Join(dir, name))); {
		case settings.node == nil:
		case isNamed:
			o.named = append(o.named, settings)
		default:
			o.shared = []place{settings}
		}
	}
	return o
}

func overrideIn(f *file) place {
	if f != nil {
		for _, d := range f.documents() {
			if root := d.outline(); root != nil {
				return place{d, field(root, "kustomize")}
			}
		}
	}
	return place{}
}

// stacks returns each sequence of overrides that an application may get.
func (o overrides) stacks(a application) (stacks [][]place) {
	name, namespace := plainText(a.node, "metadata", "name"), plainText(a.node, "metadata", "namespace")
	for _, settings := range o.named {
		owner := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(settings.doc.file.path), overridePrefix), overrideSuffix)
		if owner == name || owner == namespace+"_"+name || isTemplate(name) {
			stacks = append(stacks, append(slices.Clip(o.shared), settings))
		}
	}
	if len(stacks) == 0 || isTemplate(name) {
		stacks = append(stacks, o.shared)
	}
	return stacks
}
