package convert

import (
	"context"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/coverage"
	"github.com/capi-migrate/capi-migrate/internal/check/dependents"
	"github.com/capi-migrate/capi-migrate/internal/check/releases"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize"
)

// Load reads the files below some paths that a run may have to change, or to report on.
func Load(ctx context.Context, migrations *rules.Set, paths, exclude []string) (*workspace.Tree, error) {
	dataExtensions := append(manifest.PageExtensions(), ".yaml", ".yml", ".json")
	return workspace.Load(ctx, paths, workspace.Options{
		Exclude:       exclude,
		Extensions:    slices.Concat(dataExtensions, manifest.TemplateExtensions(), manifest.ScriptExtensions()),
		Domains:       migrations.Domains(),
		Note:          func(text []byte) bool { return kustomize.HasController(text) || coverage.MayNameRemote(text) },
		Search:        func(text []byte) bool { return dependents.MayBeIn(migrations, text) || releases.MayBeIn(text) },
		IsCopy:        releases.IsCopy,
		HasOldObjects: func(text string) bool { return len(manifest.ScanOld(migrations, text)) > 0 },
	})
}
