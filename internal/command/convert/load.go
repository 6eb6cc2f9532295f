package convert

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/coverage"
	"github.com/capi-migrate/capi-migrate/internal/check/dependents"
	"github.com/capi-migrate/capi-migrate/internal/check/releases"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/embedded"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
)

// Load reads the files below some paths that a run may have to change, or to report on.
func Load(ctx context.Context, migrations *rules.Set, paths, exclude []string) (*workspace.Tree, error) {
	dataExtensions := []string{".yaml", ".yml", ".json"}
	search := func(text []byte) bool {
		return dependents.MayBeIn(migrations, text) || releases.MayBeIn(text) || embedded.MayRefer(text)
	}
	return workspace.Load(ctx, paths, workspace.Options{
		Exclude:       exclude,
		Extensions:    slices.Concat(dataExtensions, manifest.TemplateExtensions(), manifest.ScriptExtensions()),
		Domains:       migrations.Domains(),
		Note:          func(text []byte) bool { return kustomize.HasController(text) || coverage.MayNameRemote(text) },
		Search:        search,
		Hints:         slices.Concat(gitops.Hints, coverage.Hints, dependents.Hints, releases.Hints, embedded.Hints),
		IsCopy:        releases.IsCopy,
		HasOldObjects: func(text string) bool { return len(manifest.ScanOld(migrations, text)) > 0 },
	})
}

// SkipCRDs takes the files that only tell what the user runs out of a tree: those with CRDs and without old
// objects, at or below the paths given for that. A path that is also among the run's own is not skipped.
func SkipCRDs(migrations *rules.Set, tree *workspace.Tree, crds, paths []string) {
	for _, given := range crds {
		root, err := filepath.Abs(given)
		if err == nil {
			root, err = filepath.EvalSymlinks(root)
		}
		if err != nil || slices.Contains(paths, given) {
			continue // A pipe has no place in the tree.
		}
		tree.Files = slices.DeleteFunc(tree.Files, func(f *workspace.File) bool {
			return workspace.IsBelow(f.Path, root) && strings.Contains(f.Text, capi.CRDKind) &&
				len(manifest.ScanOld(migrations, f.Text)) == 0
		})
	}
}
