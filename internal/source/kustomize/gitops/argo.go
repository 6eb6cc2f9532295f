package gitops

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// Application is an Argo CD Application, or the template of an ApplicationSet.
type Application struct {
	files.Place
	// Set is the spec of the ApplicationSet, if any.
	Set files.Place
}

// Sources returns the places that name a repository and a path.
func (a Application) Sources() []files.Place {
	sources := append(a.Items("spec", "sources"), a.Get("spec", "source"))
	if len(sources) == 1 {
		sources = append(sources, a.Get("spec", "sourceHydrator", "drySource"))
	}
	return values.Filter(sources, func(source files.Place) bool { return source.Has() })
}

var commitHash = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// Resolve tells what one of the application's sources is.
func (a Application) Resolve(c *Checkouts, source files.Place) Source {
	s := c.locate(gitrepo.Root(source.File().Path), source.Text("repoURL"))
	if a.mayOverrideSource() {
		s = s.AtLeast(Assumed, "a generator's template or the templatePatch may set another source")
	}
	// One field holds a branch, a tag, a commit or a range of versions.
	revision, refs := source.Text("targetRevision"), c.open(s.Root)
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
	return s.AtLeast(Assumed, "the revision "+revision+" is taken for a branch")
}

func (a Application) mayOverrideSource() bool {
	for _, generator := range a.Set.Get("generators").All() {
		for _, source := range (Application{Place: generator.Get("template")}).Sources() {
			if source.Text("repoURL") != "" || source.Text("targetRevision") != "" {
				return true
			}
		}
	}
	patch := a.Set.Text("templatePatch")
	return strings.Contains(patch, "repoURL") || strings.Contains(patch, "targetRevision")
}

// generatedPath matches the expressions with which a Git generator passes on the folder that it found.
var generatedPath = regexp.MustCompile(`^\{\{\s*(path|\.path\.path)\s*\}\}`)

// PathPrefixes returns how the folders begin that a path with a template in it may stand for.
func (a Application) PathPrefixes(path string) (prefixes []string) {
	generators := a.Set.Items("generators")
	if !generatedPath.MatchString(path) || len(generators) == 0 {
		return []string{TemplatePrefix(path)}
	}
	for _, generator := range generators {
		directories := generator.Items("git", "directories")
		if len(directories) == 0 {
			return []string{""}
		}
		for _, directory := range directories {
			pattern := directory.Text("path")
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

// Overrides are the kustomize settings in a folder's override files.
type Overrides struct {
	// Shared has one element, or none.
	Shared []files.Place
	Named  []files.Place
}

// ReadOverrides reads the override files in a folder.
func ReadOverrides(set *files.Set, dir string) (o Overrides) {
	entries, _ := os.ReadDir(dir) // The walk reports a folder that cannot be read.
	for _, entry := range entries {
		name := entry.Name()
		isNamed := strings.HasPrefix(name, overridePrefix) && strings.HasSuffix(name, overrideSuffix)
		if name != sharedOverride && !isNamed {
			continue
		}
		switch settings := overrideIn(set.Open(filepath.Join(dir, name))); {
		case !settings.Has():
		case isNamed:
			o.Named = append(o.Named, settings)
		default:
			o.Shared = []files.Place{settings}
		}
	}
	return o
}

func overrideIn(f *files.File) files.Place {
	for _, d := range f.Documents() {
		if root := d.Outline(); root.Has() {
			return root.Get("kustomize")
		}
	}
	return files.Place{}
}

// Stacks returns each sequence of overrides that an application may get.
func (o Overrides) Stacks(a Application) (stacks [][]files.Place) {
	name, namespace := a.Text("metadata", "name"), a.Text("metadata", "namespace")
	for _, settings := range o.Named {
		owner := strings.TrimPrefix(filepath.Base(settings.File().Path), overridePrefix)
		owner = strings.TrimSuffix(owner, overrideSuffix)
		if owner == name || owner == namespace+"_"+name || IsTemplate(name) {
			stacks = append(stacks, append(slices.Clip(o.Shared), settings))
		}
	}
	if len(stacks) == 0 || IsTemplate(name) {
		stacks = append(stacks, o.Shared)
	}
	return stacks
}
