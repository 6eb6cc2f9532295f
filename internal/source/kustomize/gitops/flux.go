package gitops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

const (
	// GitRepositoryKind is the only kind of Flux source that can be local.
	GitRepositoryKind = "GitRepository"
	fluxSourceGroup   = "source.toolkit.fluxcd.io"
	// The Flux Operator makes a GitRepository of a FluxInstance's sync, which its chart takes as values.
	fluxInstanceKind  = "FluxInstance"
	fluxInstanceChart = "flux-instance"
	// bootstrapName is what `flux bootstrap` calls the GitRepository of the repository that it writes to.
	bootstrapName = "flux-system"
)

// Overlaid returns an object of a file, followed by each form that overlays may give it. The file is
// nil for an object that is defined elsewhere. If an edit cannot be followed, unknown says where it is.
type Overlaid func(f *files.File, o capi.Object) (forms []capi.Object, unknown string)

// Flux resolves the sourceRef of Flux Kustomizations.
type Flux struct {
	checkouts    *Checkouts
	overlaid     Overlaid
	repositories []*gitRepository
}

// gitRepository is the definition of a GitRepository.
type gitRepository struct {
	capi.Object
	file *files.File
	// root is the checkout that holds the file.
	root string
	// forms returns the object as it is written, and as overlays change it.
	forms func() (forms []capi.Object, unknown string)
}

// NewFlux finds the GitRepositories that some files define: at the top of a document, or at any
// depth, as in a List or a ResourceSet.
func NewFlux(checkouts *Checkouts, in []*files.File, overlaid Overlaid) *Flux {
	f := &Flux{checkouts: checkouts, overlaid: overlaid}
	for _, file := range in {
		for _, d := range file.Documents() {
			for _, at := range d.Top().All() {
				// An object without a URL is a patch.
				switch kind := at.Text("kind"); {
				case kind == GitRepositoryKind && groupOf(at) == fluxSourceGroup && at.Text("spec", "url") != "",
					kind == fluxInstanceKind && at.Text("spec", "sync", "url") != "",
					kind == "HelmRelease" && at.Text("spec", "values", "instance", "sync", "url") != "":
					f.define(file, values.DecodeObject(at.Node))
				}
			}
		}
	}
	return f
}

func (f *Flux) define(file *files.File, definer capi.Object) {
	r := &gitRepository{Object: repositoryOf(definer), file: file, root: gitrepo.Root(file.Path)}
	r.forms = sync.OnceValues(func() ([]capi.Object, string) {
		forms, unknown := f.overlaid(file, r.Object)
		if definer.Kind() == GitRepositoryKind {
			return forms, unknown
		}
		definers, unknownDefiner := f.overlaid(file, definer)
		for _, form := range definers {
			forms = append(forms, repositoryOf(form))
		}
		return forms, cmp.Or(unknown, unknownDefiner)
	})
	f.repositories = append(f.repositories, r)
}

// repositoryOf returns the GitRepository that an object is, or that the Flux Operator makes of it.
func repositoryOf(o capi.Object) capi.Object {
	if o.Kind() == GitRepositoryKind {
		return o
	}
	settings := o.Child("spec", "sync")
	if o.Kind() != fluxInstanceKind {
		settings = o.Child("spec", "values", "instance", "sync")
	}
	name := cmp.Or(settings.Text("name"), o.Namespace(), bootstrapName)
	return newRepository(name, o.Namespace(), settings.Text("url"), settings.Text("ref"))
}

func newRepository(name, namespace, url, ref string) capi.Object {
	return capi.Object{
		"apiVersion": fluxSourceGroup + "/v1",
		"kind":       GitRepositoryKind,
		"metadata":   map[string]any{"name": name, "namespace": namespace},
		"spec":       map[string]any{"url": url, "ref": map[string]any{"name": ref}},
	}
}

// textOf returns a field as it was written, even if that is a number, as a tag may be.
func textOf(o capi.Object, keys ...string) string {
	if value := o.At(keys...); value != nil {
		return placeholder.Restore(fmt.Sprint(value))
	}
	return ""
}

// Resolve tells what the source of a Flux Kustomization is.
func (f *Flux) Resolve(kustomization files.Place) Source {
	s := Source{Root: gitrepo.Root(kustomization.File().Path)}
	ref := kustomization.Get("spec", "sourceRef")
	kind, name := ref.Text("kind"), ref.Text("name")
	switch {
	case kind != "" && kind != GitRepositoryKind && !IsTemplate(kind):
		return s.AtLeast(Remote, fmt.Sprintf("its source is the %s %s", kind, name))
	case name == "":
		return s.AtLeast(Assumed, "it has no sourceRef")
	}
	named := values.Filter(f.repositories, func(r *gitRepository) bool {
		return textOf(r.Object, "metadata", "name") == name && r.root == s.Root
	})
	if len(named) == 0 {
		return f.resolveUndefined(s, name)
	}
	candidates := nearest(kustomization.File(), f.inNamespaceOf(kustomization, named))
	if len(candidates) == 0 {
		return s.unclear("the GitRepository "+name+" is only defined in another namespace",
			"If that is the one, write its namespace into sourceRef, and convert again. "+silenceFix)
	}
	var sources []Source
	for _, r := range candidates {
		forms, unknown := r.forms()
		for _, form := range forms {
			sources = append(sources, f.locate(s.Root, form).editedAt(unknown, name))
		}
	}
	return combine(sources, name)
}

// resolveUndefined is for a GitRepository that no file here defines, but that one may still patch.
func (f *Flux) resolveUndefined(s Source, name string) Source {
	assumed := s.AtLeast(Assumed, "the GitRepository "+name+" is not in this repository")
	if name == bootstrapName {
		assumed = byConvention(s.Root)
	}
	forms, unknown := f.overlaid(nil, newRepository(name, "", "", ""))
	sources := []Source{assumed.editedAt(unknown, name)}
	for _, form := range forms {
		if textOf(form, "spec", "url") != "" || pinOf(form) != "" {
			sources = append(sources, f.locate(s.Root, form))
		}
	}
	return combine(sources, name)
}

// editedAt makes a source unclear if there is a place where it is edited in an unknown way.
func (s Source) editedAt(place, name string) Source {
	if place == "" {
		return s
	}
	return s.unclear(fmt.Sprintf("%s may give the GitRepository %s another URL or revision", place, name),
		"If the source is this repository, write its URL and its ref out there, and convert again. "+silenceFix)
}

// combine returns the source that is furthest from local, or an unclear one if they disagree.
func combine(sources []Source, name string) Source {
	byKind := func(a, b Source) int { return cmp.Compare(a.Kind, b.Kind) }
	closest, furthest := slices.MinFunc(sources, byKind), slices.MaxFunc(sources, byKind)
	if closest.IsElsewhere() || !furthest.IsElsewhere() {
		return furthest
	}
	return closest.unclear(
		fmt.Sprintf("the GitRepository %s follows this repository in one place, and in another %s", name, furthest.Why),
		"Give each source a name and a Kustomization of its own, and convert again.")
}

func byConvention(root string) Source {
	const why = "its source is " + bootstrapName + ", as `flux bootstrap` names this repository"
	return Source{Kind: Conventional, Root: root, Why: why}
}

func (f *Flux) locate(root string, repository capi.Object) Source {
	s := f.checkouts.locate(root, textOf(repository, "spec", "url"))
	if address, isKnown := addressOf(repository); isKnown && s.Kind == Assumed {
		// Without Git remotes, the bootstrap's source tells which repository this is.
		switch own := f.bootstrapped(root); {
		case slices.Contains(own, address):
			s = byConvention(s.Root)
		case len(own) > 0:
			s = s.inRepository(address)
		}
	}
	if pin := pinOf(repository); pin != "" {
		s = s.pinnedTo(pin)
	}
	if folder := coveredFolder(s.Root, repository); folder != "" {
		s = s.unclear("its source includes another repository at "+folder+", which is a folder here too",
			"Include that repository at a path of its own, and convert again. "+silenceFix)
	}
	s.Ignore = textOf(repository, "spec", "ignore")
	return s
}

// coveredFolder returns a folder of the checkout onto which a GitRepository maps another one, or "".
func coveredFolder(root string, repository capi.Object) string {
	for _, include := range repository.Child("spec").Children("include") {
		folder := cmp.Or(include.Text("toPath"), include.Text("repository", "name"))
		if _, err := os.Stat(filepath.Join(root, folder)); err == nil {
			return folder
		}
	}
	return ""
}

func addressOf(repository capi.Object) (address gitrepo.Address, isKnown bool) {
	url := textOf(repository, "spec", "url")
	address, isHosted := gitrepo.ParseAddress(url)
	return address, isHosted && !IsTemplate(url)
}

// pinOf describes the fixed revision that a repository is at, or is "" on a branch. Flux takes the
// first of these fields that is set.
func pinOf(repository capi.Object) string {
	for _, key := range []string{"commit", "name", "semver", "tag"} {
		switch value := textOf(repository, "spec", "ref", key); {
		case value == "":
		case key != "name":
			return key + " " + value
		case strings.HasPrefix(value, "refs/tags/"):
			return value
		default:
			return ""
		}
	}
	return ""
}

func (f *Flux) bootstrapped(root string) (addresses []gitrepo.Address) {
	for _, r := range f.repositories {
		if address, isKnown := addressOf(r.Object); isKnown && r.Name() == bootstrapName && r.root == root {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// inNamespaceOf returns the repositories that may be in the namespace where a Kustomization looks.
func (f *Flux) inNamespaceOf(kustomization files.Place, repositories []*gitRepository) []*gitRepository {
	wanted := []string{kustomization.Text("spec", "sourceRef", "namespace")}
	if wanted[0] == "" {
		forms, _ := f.overlaid(kustomization.File(), values.DecodeObject(kustomization.Node))
		wanted = namespacesOf(forms)
	}
	isUnknown := func(namespaces []string) bool {
		return len(namespaces) == 0 || slices.ContainsFunc(namespaces, IsTemplate)
	}
	return values.Filter(repositories, func(r *gitRepository) bool {
		forms, _ := r.forms()
		own := namespacesOf(forms)
		return isUnknown(wanted) || isUnknown(own) ||
			slices.ContainsFunc(own, func(namespace string) bool { return slices.Contains(wanted, namespace) })
	})
}

func namespacesOf(forms []capi.Object) (namespaces []string) {
	for _, form := range forms {
		if form.Namespace() != "" {
			namespaces = append(namespaces, textOf(form, "metadata", "namespace"))
		}
	}
	return namespaces
}

// nearest keeps, of the repositories in each namespace, those that share the most folders with a
// file, since each cluster's folder may have its own.
func nearest(from *files.File, repositories []*gitRepository) []*gitRepository {
	sharedFolder := func(r *gitRepository) string {
		dir := filepath.Dir(from.Path)
		for dir != filepath.Dir(dir) && !workspace.IsBelow(r.file.Path, dir) {
			dir = filepath.Dir(dir)
		}
		return dir
	}
	return values.Filter(repositories, func(r *gitRepository) bool {
		return !slices.ContainsFunc(repositories, func(other *gitRepository) bool {
			return other.Namespace() == r.Namespace() && len(sharedFolder(other)) > len(sharedFolder(r))
		})
	})
}
