package tree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

var (
	yamlExtensions = []string{".yaml", ".yml", ".json"}
	namesOwnKind   = regexp.MustCompile(`kind"?: *["']?` + ownKinds).MatchString
)

// editingClusterAPI returns the kustomizations whose builds have Cluster API's objects, edits, and
// some file inside the paths given.
func (t *Tree) editingClusterAPI() []*Kustomization {
	isKnownToMention := map[string]bool{}
	for _, f := range t.Plan.Files {
		isKnownToMention[f.Path] = true
	}
	patchesOwnKinds := map[string]bool{}
	for _, f := range t.ControllerFiles {
		patchesOwnKinds[f.Path] = namesOwnKind(f.Text)
	}
	mentions := func(path string) bool {
		switch {
		case patchesOwnKinds[path]:
			return true
		case t.Plan.Has(path) && workspace.HasExtension(path, yamlExtensions...):
			return isKnownToMention[path]
		}
		f := t.Files.Open(path)
		return f != nil && t.Converter.Mentions(f.Text)
	}
	editsMention := func(k *Kustomization) bool {
		return t.Converter.Mentions(k.Doc.Part.Text) || namesOwnKind(k.Doc.Part.Text) ||
			slices.ContainsFunc(k.editPaths(), func(path string) bool { return isKnownToMention[path] })
	}
	hasObjects := t.Including(func(k *Kustomization) bool {
		return k.listsFile(mentions) || k.HasEdits() && editsMention(k)
	})
	hasEdits := t.Including((*Kustomization).HasEdits)
	isGiven := t.Including(func(k *Kustomization) bool {
		return k.IsWritable() || slices.ContainsFunc(k.editPaths(), t.Plan.Has) || k.listsFile(t.Plan.Has)
	})
	return values.Filter(t.All, func(k *Kustomization) bool { return hasObjects[k] && hasEdits[k] && isGiven[k] })
}

// loadSurroundings loads the kustomizations outside the paths given, which may build on what is
// inside. It returns the files, inside and outside, that may hold a controller.
func (t *Tree) loadSurroundings(ctx context.Context) (controllers []string) {
	controllers = slices.Concat(t.Plan.Noted, t.includeNamedFiles())
	hasOld := slices.ContainsFunc(t.Plan.Files, func(f *workspace.File) bool { return t.Converter.MentionsOld(f.Text) })
	if !hasOld && len(controllers) == 0 {
		return nil
	}
	for _, dir := range surroundings(t.Plan.Roots) {
		controllers = append(controllers, t.loadBelow(ctx, dir)...)
		controllers = append(controllers, t.includeNamedFiles()...)
	}
	slices.Sort(controllers)
	return slices.Compact(controllers)
}

// includeNamedFiles adds to the run the resources and patches that the walk skipped for their
// extension: to kustomize, a file's name means nothing. It returns those that may hold a controller.
func (t *Tree) includeNamedFiles() (controllers []string) {
	for _, k := range t.All {
		paths := k.editPaths()
		for _, in := range k.Inputs {
			paths = append(paths, in.Path)
		}
		for _, path := range paths {
			if !t.Plan.Has(path) || workspace.HasExtension(path, yamlExtensions...) {
				continue
			}
			f, err := t.Plan.Open(path)
			if err != nil {
				continue // The build fails on it too, and says so.
			}
			if t.Converter.Mentions(f.Text) {
				t.Plan.Include(f)
			}
			if gitops.MayHoldController([]byte(f.Text)) {
				controllers = append(controllers, path)
			}
		}
	}
	return controllers
}

// Outside a Git repository, the search goes this far up, and looks at this many entries.
const (
	levelsWithoutGit  = 2
	entriesWithoutGit = 20_000
)

// surroundings returns the folders in which others may build on the paths given.
func surroundings(roots []string) (dirs []string) {
	home, _ := os.UserHomeDir()
	temporary, _ := filepath.EvalSymlinks(os.TempDir())
	for _, root := range roots {
		dir := gitrepo.Root(root)
		if dir == "" {
			dir = root
			for range levelsWithoutGit {
				parent := filepath.Dir(dir)
				if parent != home && parent != temporary && parent != filepath.Dir(parent) {
					dir = parent
				}
			}
		}
		dirs = append(dirs, dir)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// loadBelow loads the kustomizations that the run was not given, and returns such files of controllers.
func (t *Tree) loadBelow(ctx context.Context, dir string) (controllers []string) {
	seen, isRepository := 0, gitrepo.Root(dir) != ""
	// The function skips what it cannot read, so the walk has no error to return.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || t.Plan.Has(path) {
			return nil
		}
		seen++
		switch name := entry.Name(); {
		case ctx.Err() != nil || seen > entriesWithoutGit && !isRepository:
			return fs.SkipAll
		case entry.IsDir() && path != dir && (strings.HasPrefix(name, ".") || name == "node_modules"):
			return fs.SkipDir
		case slices.Contains(konfig.RecognizedKustomizationFileNames(), name):
			t.load(filepath.Dir(path))
		}
		if isYAMLFile(path, entry) && workspace.Glimpse(path, gitops.MayHoldController) {
			controllers = append(controllers, path)
		}
		return nil
	})
	return controllers
}

func isYAMLFile(path string, entry fs.DirEntry) bool {
	return entry.Type().IsRegular() && workspace.HasExtension(path, ".yaml", ".yml")
}
