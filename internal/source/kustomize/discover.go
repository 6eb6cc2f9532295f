package kustomize

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// discover returns the kustomizations that edit Cluster API's objects or build on one that does,
// with all that they include.
func (t *tree) discover(ctx context.Context) []*kustomization {
	for _, path := range t.plan.Find(konfig.RecognizedKustomizationFileNames()...) {
		t.kustomizationIn(filepath.Dir(path))
	}
	controllers := slices.Concat(t.plan.Noted, includeNamedFiles(t.plan.Tree, t.all))
	hasOld := slices.ContainsFunc(t.plan.Files, func(f *workspace.File) bool { return oldVersion.MatchString(f.Text) })
	if hasOld || len(controllers) > 0 {
		for _, dir := range surroundings(t.plan.Roots) {
			nearPaths, nearControllers := t.neighbours(ctx, dir)
			for _, path := range nearPaths {
				t.kustomizationIn(filepath.Dir(path))
			}
			controllers = slices.Concat(controllers, nearControllers, includeNamedFiles(t.plan.Tree, t.all))
		}
	}
	readControllers(t, slices.Compact(slices.Sorted(slices.Values(controllers))))

	mentioning := map[string]bool{}
	for _, f := range t.plan.Files {
		mentioning[f.Path] = true
	}
	patchesOwnKinds := map[string]bool{}
	for _, f := range t.controllerFiles {
		patchesOwnKinds[f.path] = namesOwnKind.MatchString(f.text)
	}
	mentions := func(path string) bool {
		if patchesOwnKinds[path] {
			return true
		}
		if t.plan.Has(path) && workspace.HasExtension(path, yamlExtensions...) {
			return mentioning[path]
		}
		return t.open(path) != nil && providers.Builtin().Mentions(t.open(path).text)
	}
	concerned := t.including(func(k *kustomization) bool {
		return slices.ContainsFunc(k.inputs, func(in input) bool { return in.base == nil && mentions(in.path) }) ||
			k.edits() && k.namesOwnKinds(mentioning)
	})
	editing := t.including((*kustomization).edits)
	given := t.including(func(k *kustomization) bool {
		return k.doc.file.writable != nil || slices.ContainsFunc(k.editPaths(), t.plan.Has) ||
			slices.ContainsFunc(k.inputs, func(in input) bool { return t.plan.Has(in.path) })
	})
	return closure(slices.DeleteFunc(slices.Clone(t.all), func(k *kustomization) bool { return !concerned[k] || !editing[k] || !given[k] })...)
}

// listingPatches returns the kustomizations that have another's patch file among their resources.
func (t *tree) listingPatches() (users []*kustomization) {
	for _, k := range t.all {
		if !k.isRead && slices.ContainsFunc(k.inputs, func(in input) bool { return t.files[in.path] != nil && t.files[in.path].isPatch }) {
			users = append(users, k)
		}
	}
	return users
}

var (
	yamlExtensions = []string{".yaml", ".yml", ".json"}
	oldVersion     = regexp.MustCompile(regexp.QuoteMeta(capi.CoreGroup) + `/v1(alpha|beta)1`)
	namesOwnKind   = regexp.MustCompile(`kind"?: *["']?` + ownKinds)
)

// including returns the kustomizations that pass a test, and those that include one that does.
func (t *tree) including(test func(*kustomization) bool) map[*kustomization]bool {
	users := map[*kustomization][]*kustomization{}
	var queue []*kustomization
	for _, k := range t.all {
		for _, in := range k.inputs {
			users[in.base] = append(users[in.base], k)
		}
		if test(k) {
			queue = append(queue, k)
		}
	}
	found := map[*kustomization]bool{}
	for len(queue) > 0 {
		k := queue[0]
		if queue = queue[1:]; !found[k] {
			found[k], queue = true, append(queue, users[k]...)
		}
	}
	return found
}

// namesOwnKinds reports whether a kustomization's own text or its patches are about Cluster API.
func (k *kustomization) namesOwnKinds(mentioning map[string]bool) bool {
	return providers.Builtin().Mentions(k.doc.part.Text) || namesOwnKind.MatchString(k.doc.part.Text) ||
		slices.ContainsFunc(k.editPaths(), func(path string) bool { return mentioning[path] })
}

const (
	// levelsWithoutGit is how far above a path its neighbours are looked for outside a repository.
	levelsWithoutGit = 2
	// maxNeighbours is how many entries are looked at there.
	maxNeighbours = 20_000
)

// surroundings returns the folders in which others may build on the paths given.
func surroundings(roots []string) []string {
	var dirs []string
	home, _ := os.UserHomeDir()
	temporary, _ := filepath.EvalSymlinks(os.TempDir())
	for _, root := range roots {
		dir := gitrepo.Root(root)
		if dir == "" {
			dir = root
			for range levelsWithoutGit {
				if parent := filepath.Dir(dir); parent != home && parent != temporary && parent != filepath.Dir(parent) {
					dir = parent
				}
			}
		}
		dirs = append(dirs, dir)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// isOfProject reports whether a file was given, or shares a Git repository with a path that was.
func (t *tree) isOfProject(f *file) bool {
	repository := gitrepo.Root(f.path)
	return f.writable != nil || repository != "" && slices.ContainsFunc(t.plan.Roots, func(root string) bool { return gitrepo.Root(root) == repository })
}

// neighbours finds the kustomizations and the controllers' objects that the run was not given.
func (t *tree) neighbours(ctx context.Context, dir string) (kustomizations, controllers []string) {
	seen, isRepository := 0, gitrepo.Root(dir) != ""
	// The function passes over what it cannot read, so the walk has no error to return.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || t.plan.Has(path) {
			return nil
		}
		switch seen++; {
		case ctx.Err() != nil || seen > maxNeighbours && !isRepository:
			return fs.SkipAll
		case entry.IsDir() && path != dir && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case slices.Contains(konfig.RecognizedKustomizationFileNames(), entry.Name()):
			kustomizations = append(kustomizations, path)
		}
		if entry.Type().IsRegular() && workspace.HasExtension(path, ".yaml", ".yml") && workspace.Glimpse(path, HasController) {
			controllers = append(controllers, path)
		}
		return nil
	})
	return kustomizations, controllers
}
