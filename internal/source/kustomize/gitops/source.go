package gitops

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// Kind is how a source relates to the files here. Each is further from local than the one before.
type Kind int

const (
	// Local is a checkout here, at a revision that moves with it.
	Local Kind = iota
	// Conventional is local if Flux was set up by `flux bootstrap`.
	Conventional
	// Assumed is taken to be local, since nothing says otherwise.
	Assumed
	// Unclear may be local or remote.
	Unclear
	// Pinned is a checkout here, at a revision that the conversion does not change.
	Pinned
	// Remote is another repository, an OCI artifact or a bucket.
	Remote
)

// Source is what is known about a controller's source.
type Source struct {
	Kind Kind
	// Root is the checkout that its paths start at. It is empty outside Git.
	Root string
	// Why gives the reason for any kind but Local.
	Why string
	// Fix says how to settle an Unclear source.
	Fix string
	// Ignore is the spec.ignore of a Flux GitRepository.
	Ignore string
}

// IsElsewhere reports whether the conversion surely does not change what the controller fetches.
func (s Source) IsElsewhere() bool { return s.Kind >= Pinned }

// AtLeast moves a source to another kind, unless it is further from local already.
func (s Source) AtLeast(kind Kind, why string) Source {
	if kind > s.Kind {
		s.Kind, s.Why = kind, why
	}
	return s
}

func (s Source) unclear(why, fix string) Source {
	if s.Kind < Unclear {
		s.Kind, s.Why, s.Fix = Unclear, why, fix
	}
	return s
}

func (s Source) pinnedTo(revision string) Source {
	return s.AtLeast(Pinned, "its source is pinned to "+revision)
}

func (s Source) inRepository(other gitrepo.Address) Source {
	return s.AtLeast(Remote, fmt.Sprintf("its source is another repository, %s", other))
}

// silenceFix ends the fix for an unclear source. The comment makes the source count as remote.
const silenceFix = "If not, put `# capi-migrate: ignore source-unclear` into this document."

// Checkouts finds the checkout that a URL names, among those of a run.
type Checkouts struct {
	// givenRoots returns the checkouts that hold the run's files.
	givenRoots func() []string
	opened     map[string]openedCheckout
}

type openedCheckout struct {
	gitrepo.Checkout
	err error
}

// NewCheckouts reads nothing until it is asked.
func NewCheckouts(given *workspace.Tree) *Checkouts {
	givenRoots := func() (roots []string) {
		var dirs []string
		for _, f := range given.Files {
			dirs = append(dirs, filepath.Dir(f.Path))
		}
		for _, dir := range values.Distinct(dirs) {
			roots = append(roots, gitrepo.Root(dir))
		}
		return values.Distinct(roots)
	}
	return &Checkouts{givenRoots: sync.OnceValue(givenRoots), opened: map[string]openedCheckout{"": {}}}
}

func (c *Checkouts) open(root string) openedCheckout {
	if _, known := c.opened[root]; !known {
		checkout, err := gitrepo.Open(root)
		c.opened[root] = openedCheckout{checkout, err}
	}
	return c.opened[root]
}

// IsHere reports whether a URL in a file is known to name one of the run's checkouts.
func (c *Checkouts) IsHere(file, url string) bool {
	return c.locate(gitrepo.Root(file), url).Kind == Local
}

// locate compares a URL with the remotes of the checkout at root, and then of the run's others.
func (c *Checkouts) locate(root, url string) Source {
	s := Source{Root: root}
	address, isHosted := gitrepo.ParseAddress(url)
	switch {
	case strings.HasPrefix(url, "oci://"):
		return s.AtLeast(Remote, "its source is an OCI artifact")
	case url == "":
		return s.AtLeast(Assumed, "it names no repository")
	case IsTemplate(url):
		return s.AtLeast(Assumed, "the repository's URL is a template")
	case !isHosted:
		return s.AtLeast(Assumed, "the repository's URL names no host")
	}
	for _, candidate := range append([]string{root}, c.givenRoots()...) {
		if slices.Contains(c.open(candidate).Remotes, address) {
			return Source{Root: candidate}
		}
	}
	own := c.open(root)
	similar := slices.IndexFunc(own.Remotes, address.Resembles)
	switch {
	case own.err != nil:
		return s.AtLeast(Assumed, fmt.Sprintf("the Git remotes cannot be read: %v", own.err))
	case len(own.Remotes) == 0:
		return s.AtLeast(Assumed, fmt.Sprintf("there is no Git remote to compare %s with", address))
	case similar >= 0:
		return s.unclear(
			fmt.Sprintf("%s is no Git remote here, but %s may be its fork or mirror", address, own.Remotes[similar]),
			"If that is this repository, add its URL with `git remote add`, and convert again. "+silenceFix)
	}
	return s.inRepository(address)
}
