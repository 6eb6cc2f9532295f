package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

const (
	fluxSourceGroup   = "source.toolkit.fluxcd.io"
	gitRepositoryKind = "GitRepository"
	// bootstrapName is what `flux bootstrap` calls the GitRepository of the repository that it writes to.
	bootstrapName = "flux-system"
)

func hasGitRepository(text []byte) bool {
	return bytes.Contains(text, []byte(fluxSourceGroup)) && bytes.Contains(text, []byte(gitRepositoryKind))
}

// gitRepository is a Flux GitRepository.
type gitRepository struct {
	file                         *file
	name, namespace, url, ignore string
	// root is the checkout that holds the file.
	root string
	// ref is spec.ref.
	ref *yaml.Node
}

func gitRepositoriesIn(f *file) (found []gitRepository) {
	for _, d := range f.documents() {
		group, _ := splitVersion(fieldText(d.root, "apiVersion"))
		r := gitRepository{
			file: f, name: plainText(d.root, "metadata", "name"), namespace: plainText(d.root, "metadata", "namespace"),
			url: plainText(d.root, "spec", "url"), ignore: plainText(d.root, "spec", "ignore"),
			ref: field(d.root, "spec", "ref"),
		}
		// One without a URL is a patch.
		if group == fluxSourceGroup && fieldText(d.root, "kind") == gitRepositoryKind && r.url != "" {
			r.root = gitrepo.Root(f.path)
			found = append(found, r)
		}
	}
	return found
}

// pin describes the fixed revision that the repository is at, or is "" on a branch. Flux takes the
// first of these fields that is set.
func (r gitRepository) pin() string {
	for _, key := range []string{"commit", "name", "semver", "tag"} {
		switch value := plainText(r.ref, key); {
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

// patched returns the repository with the URL and the revision that a patch gives it.
func (r gitRepository) patched(patch *yaml.Node) gitRepository {
	set := func(key string, value *yaml.Node) {
		ref := yamledit.Mapping()
		for oldKey, oldValue := range yamledit.Entries(r.ref) {
			ref.Content = append(ref.Content, oldKey, oldValue)
		}
		ref.Content = append(ref.Content, yamledit.String(key), cmp.Or(value, yamledit.String("")))
		r.ref = ref // Of two equal keys, field takes the later.
	}
	r.url = cmp.Or(plainText(patch, "spec", "url"), r.url)
	for key, value := range yamledit.Entries(field(patch, "spec", "ref")) {
		set(key.Value, value)
	}
	for _, op := range yamledit.Items(patch) {
		switch path := fieldText(op, "path"); {
		case fieldText(op, "op") == "test":
		case path == "/spec/url":
			r.url = plainText(op, "value")
		case path == "/spec/ref":
			r.ref = field(op, "value")
		case strings.HasPrefix(path, "/spec/ref/"):
			set(strings.TrimPrefix(path, "/spec/ref/"), field(op, "value"))
		}
	}
	return r
}

// fluxSources resolves the sourceRef of a Flux Kustomization.
type fluxSources struct {
	checkouts    *checkouts
	repositories []gitRepository
	// patchesOn returns the patches of each overlay on a GitRepository.
	patchesOn func(gitRepository) [][]*yaml.Node
}

func (f *fluxSources) resolve(at *file, object *yaml.Node) gitSource {
	s := gitSource{root: gitrepo.Root(at.path)}
	ref := field(object, "spec", "sourceRef")
	kind, name := plainText(ref, "kind"), plainText(ref, "name")
	namespace := cmp.Or(plainText(ref, "namespace"), plainText(object, "metadata", "namespace"))
	candidates := f.nearest(at, name, namespace)
	switch {
	case kind != "" && kind != gitRepositoryKind && !isTemplate(kind):
		return s.lessLocal(remoteSource, fmt.Sprintf("its source is the %s %s", kind, name), "")
	case name == "":
		return s.lessLocal(assumedSource, "it has no sourceRef", assumedFix)
	case len(candidates) == 0 && name == bootstrapName:
		return s.byConvention()
	case len(candidates) == 0:
		return s.lessLocal(assumedSource, "the GitRepository "+name+" is not in this repository", assumedFix)
	}
	var sources []gitSource
	for _, r := range candidates {
		sources = append(sources, f.locate(s.root, r))
		for _, patches := range f.patchesOn(r) {
			variant := r
			for _, patch := range patches {
				variant = variant.patched(patch)
			}
			sources = append(sources, f.locate(s.root, variant))
		}
	}
	byKind := func(a, b gitSource) int { return cmp.Compare(a.kind, b.kind) }
	most, least := slices.MinFunc(sources, byKind), slices.MaxFunc(sources, byKind)
	if least.isRemote() && !most.isRemote() {
		why := fmt.Sprintf("the GitRepository %s follows this repository in one place, and in another %s", name, least.why)
		return most.lessLocal(unclearSource, why,
			"Give each source a name and a Kustomization of its own, and convert again.")
	}
	return least
}

func (s gitSource) byConvention() gitSource {
	return gitSource{kind: conventionalSource, root: s.root, fix: assumedFix,
		why: "its source is " + bootstrapName + ", as `flux bootstrap` names this repository"}
}

func (f *fluxSources) locate(root string, r gitRepository) gitSource {
	s := f.checkouts.locate(root, r.url)
	address, isHosted := gitrepo.ParseAddress(r.url)
	if s.kind == assumedSource && isHosted && !isTemplate(r.url) {
		// Without Git remotes, the bootstrap's source tells which repository this is.
		switch own := f.bootstrapped(root); {
		case slices.Contains(own, address):
			s = s.byConvention()
		case len(own) > 0:
			s = s.lessLocal(remoteSource, fmt.Sprintf("its source is another repository, %s", address), "")
		}
	}
	if pin := r.pin(); pin != "" {
		s = s.pinnedTo(pin)
	}
	s.ignore = r.ignore
	return s
}

func (f *fluxSources) bootstrapped(root string) (addresses []gitrepo.Address) {
	for _, r := range f.repositories {
		address, isHosted := gitrepo.ParseAddress(r.url)
		if r.name == bootstrapName && isHosted && !isTemplate(r.url) && r.root == root {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// nearest returns the GitRepositories of a name that share the most folders with a file, since each
// cluster's folder may have its own. A namespace that is not written out is set by an overlay.
func (f *fluxSources) nearest(at *file, name, namespace string) []gitRepository {
	root := gitrepo.Root(at.path)
	named := slices.DeleteFunc(slices.Clone(f.repositories), func(r gitRepository) bool {
		return r.name != name || r.root != root
	})
	inNamespace := slices.DeleteFunc(slices.Clone(named), func(r gitRepository) bool {
		return namespace != "" && r.namespace != "" && r.namespace != namespace
	})
	if len(inNamespace) > 0 {
		named = inNamespace
	}
	for dir := filepath.Dir(at.path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		below := slices.DeleteFunc(slices.Clone(named), func(r gitRepository) bool {
			return !workspace.IsBelow(r.file.path, dir)
		})
		if len(below) > 0 {
			return below
		}
	}
	return named
}
