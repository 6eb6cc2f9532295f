package dependents

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

const fluxGroup = "kustomize.toolkit.fluxcd.io"

// lostReady returns the Ready condition of a kind that no longer has one, unless a spec has an expression for the kind.
// Without one Flux goes by kstatus, which takes an object that has no Ready condition for healthy.
func (s *search) lostReady(spec *yaml.Node, migration *rules.Migration) (rules.Condition, bool) {
	expressions := yamledit.Items(yamledit.Get(spec, "healthCheckExprs"))
	hasExpression := slices.ContainsFunc(expressions, func(e *yaml.Node) bool {
		about, _ := s.typeOf(e)
		return about.migration == migration
	})
	i := slices.IndexFunc(migration.RemovedConditions, func(c rules.Condition) bool { return c.Type == "Ready" })
	if hasExpression || i < 0 {
		return rules.Condition{}, false
	}
	return migration.RemovedConditions[i], true
}

func (s *search) doesNotWait(what string, migration *rules.Migration, ready rules.Condition, line int) {
	finding := catalog.MeaningChanged.Findingf("a %s %s has no Ready condition, so %s does not wait for it",
		migration.To, migration.Kind, what)
	s.add(finding, line, "Add healthCheckExprs that read "+ready.Instead+".")
}

func (s *search) fluxChecks(spec *yaml.Node) {
	for _, check := range yamledit.Items(yamledit.Get(spec, "healthChecks")) {
		if about, _ := s.typeOf(check); about.migration != nil {
			if ready, ok := s.lostReady(spec, about.migration); ok {
				s.doesNotWait("this health check", about.migration, ready, check.Line)
			}
		}
	}
}

// fluxWait warns of a Kustomization that checks the health of all that it applies.
func (s *search) fluxWait(kustomization *yaml.Node) {
	spec := yamledit.Get(kustomization, "spec")
	isFlux := strings.HasPrefix(yamledit.Text(kustomization, "apiVersion"), fluxGroup)
	if !isFlux || yamledit.Text(spec, "wait") != "true" {
		return
	}
	applied := map[*rules.Migration]bool{}
	s.collectKinds(s.appliedFolder(spec), applied, map[string]bool{})
	// The first kind is the Cluster, whose health covers that of its parts.
	for _, migration := range s.migrations.All() {
		if !applied[migration] {
			continue
		}
		ready, ok := s.lostReady(spec, migration)
		if ok {
			s.doesNotWait("`wait: true`", migration, ready, yamledit.Get(spec, "wait").Line)
		}
		if ok || migration.Kind == sharedKind {
			return
		}
	}
}

// appliedFolder takes a path that exists here for this repository's. Every source has a top folder, so that
// counts only for a Git repository. It returns "" if there is none.
func (s *search) appliedFolder(spec *yaml.Node) string {
	path := filepath.Clean("/" + yamledit.Text(spec, "path"))
	if s.file.Path == "" || len(path) == 1 && yamledit.Text(spec, "sourceRef", "name") != "flux-system" {
		return ""
	}
	top := gitrepo.Root(s.file.Path)
	for dir := cmp.Or(top, filepath.Dir(s.file.Path)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return filepath.Join(dir, path)
		}
		if top != "" {
			break
		}
	}
	return ""
}

// collectKinds follows a kustomization's resources. Flux gives a folder without one all the files below it.
func (s *search) collectKinds(path string, kinds map[*rules.Migration]bool, seen map[string]bool) {
	if path == "" || seen[path] {
		return
	}
	seen[path] = true
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if f, err := workspace.ReadOnly(filepath.Join(path, name)); err == nil {
			root := skim.Read(f.Text)
			for _, key := range []string{"resources", "bases", "components"} {
				for _, entry := range values(yamledit.Get(root, key)) {
					s.collectKinds(filepath.Join(path, entry), kinds, seen)
				}
			}
			return
		}
	}
	entries, _ := os.ReadDir(path) // A file has none.
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != ".git" || workspace.HasExtension(entry.Name(), ".yaml", ".yml") {
			s.collectKinds(filepath.Join(path, entry.Name()), kinds, seen)
		}
	}
	for _, o := range s.plan.Objects(s.byPath()[path]) {
		_, migration := s.migrations.Classify(o.APIVersion, o.Kind)
		kinds[migration] = true
	}
}
