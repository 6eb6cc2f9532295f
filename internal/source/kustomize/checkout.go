package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// sourceKind is how the source that a controller builds from relates to the files here.
type sourceKind int

const (
	// localSource is a checkout here, at a revision that moves with it.
	localSource sourceKind = iota
	// conventionalSource is local if Flux was set up by `flux bootstrap`.
	conventionalSource
	// assumedSource is taken to be local, since nothing says otherwise.
	assumedSource
	// unclearSource has signs of being local and of being remote.
	unclearSource
	// pinnedSource is a checkout here, at a revision that the conversion does not change.
	pinnedSource
	// remoteSource is another repository, an OCI artifact or a bucket.
	remoteSource
)

// gitSource is what is known about a controller's source.
type gitSource struct {
	kind sourceKind
	// root is the checkout that its paths start at. It is empty outside Git.
	root string
	// why gives the reason for any kind but localSource, and fix the way to settle a doubt.
	why, fix string
	// ignore is the spec.ignore of a Flux GitRepository.
	ignore string
}

func (s gitSource) isRemote() bool { return s.kind >= pinnedSource }

// lessLocal moves a source to another kind, unless it is further from local already.
func (s gitSource) lessLocal(kind sourceKind, why, fix string) gitSource {
	if kind > s.kind {
		s.kind, s.why, s.fix = kind, why, fix
	}
	return s
}

func (s gitSource) pinnedTo(revision string) gitSource {
	return s.lessLocal(pinnedSource, "its source is pinned to "+revision, "")
}

const (
	assumedFix   = "If that is wrong, undo the change to this patch, and make it when its source moves to v1beta2."
	addRemoteFix = "If that is this repository, add its URL with `git remote add`, and convert again. " +
		"If not, put `# capi-migrate: ignore source-unclear` into this document."
)

// checkouts finds the checkout that a URL names, among those of a run.
type checkouts struct {
	given *workspace.Tree
	// roots are those of the checkouts that hold the run's files.
	roots  []string
	opened map[string]openedCheckout
}

type openedCheckout struct {
	gitrepo.Checkout
	err error
}

func (c *checkouts) open(root string) openedCheckout {
	if c.opened == nil {
		c.opened = map[string]openedCheckout{"": {}}
	}
	if _, known := c.opened[root]; !known {
		checkout, err := gitrepo.Open(root)
		c.opened[root] = openedCheckout{checkout, err}
	}
	return c.opened[root]
}

func (c *checkouts) givenRoots() []string {
	if c.roots == nil {
		var dirs []string
		for _, f := range c.given.Files {
			dirs = append(dirs, filepath.Dir(f.Path))
		}
		for _, dir := range distinct(dirs) {
			c.roots = append(c.roots, gitrepo.Root(dir))
		}
		c.roots = distinct(c.roots)
	}
	return c.roots
}

// locate compares a URL with the remotes of the checkout at root, and then of the run's others.
func (c *checkouts) locate(root, url string) gitSource {
	s := gitSource{root: root}
	address, isHosted := gitrepo.ParseAddress(url)
	switch {
	case strings.HasPrefix(url, "oci://"):
		return s.lessLocal(remoteSource, "its source is an OCI artifact", "")
	case url == "":
		return s.lessLocal(assumedSource, "it names no repository", assumedFix)
	case isTemplate(url):
		return s.lessLocal(assumedSource, "the repository's URL is a template", assumedFix)
	case !isHosted:
		return s.lessLocal(assumedSource, "the repository's URL names no host", assumedFix)
	}
	for _, candidate := range append([]string{root}, c.givenRoots()...) {
		if slices.Contains(c.open(candidate).Remotes, address) {
			return gitSource{root: candidate}
		}
	}
	own := c.open(root)
	similar := slices.IndexFunc(own.Remotes, address.Resembles)
	switch {
	case own.err != nil:
		return s.lessLocal(assumedSource, fmt.Sprintf("the Git remotes cannot be read: %v", own.err), assumedFix)
	case len(own.Remotes) == 0:
		return s.lessLocal(assumedSource, fmt.Sprintf("there is no Git remote to compare %s with", address), assumedFix)
	case similar >= 0:
		why := fmt.Sprintf("%s is no Git remote here, but %s may be its fork or mirror", address, own.Remotes[similar])
		return s.lessLocal(unclearSource, why, addRemoteFix)
	}
	return s.lessLocal(remoteSource, fmt.Sprintf("its source is another repository, %s", address), "")
}

// templateStart returns where a text's first ApplicationSet expression or variable begins, or -1.
func templateStart(text string) int {
	return strings.Index(strings.ReplaceAll(text, "${", "{{"), "{{")
}

func isTemplate(text string) bool { return templateStart(text) >= 0 }
