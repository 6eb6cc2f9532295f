// Package convert runs every kind of source over a tree, in the order that they depend on.
package convert

import (
	"context"
	"fmt"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/contract"
	"github.com/capi-migrate/capi-migrate/internal/check/dependents"
	"github.com/capi-migrate/capi-migrate/internal/check/halfmigrated"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/journal"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/helm"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize"
	"github.com/capi-migrate/capi-migrate/internal/source/metrics"
	"github.com/capi-migrate/capi-migrate/internal/source/terraform"
)

// Load reads the files below some paths that a run may have to change.
func Load(ctx context.Context, migrations *rules.Set, paths, exclude []string) (*workspace.Tree, error) {
	return workspace.Load(ctx, paths, workspace.Options{
		Exclude:    exclude,
		Extensions: slices.Concat([]string{".yaml", ".yml", ".json"}, manifest.TemplateExtensions(), manifest.ScriptExtensions()),
		Mention:    capi.CoreGroup,
		Note:       kustomize.HasController,
		HasWork:    func(text string) bool { return len(manifest.ScanOld(migrations, text)) > 0 },
	})
}

// Options are the user's choices.
type Options struct {
	// Ignore names the rules that are not reported.
	Ignore []string
	// Progress, if set, is told how many files are done.
	Progress func(done, total int)
	// Values are the paths of values files that Helm charts are proved with.
	Values []string
}

// Plan converts a tree in memory.
func Plan(ctx context.Context, migrations *rules.Set, tree *workspace.Tree, opts Options) (*plan.Plan, error) {
	p := plan.New(migrations, tree)
	p.Ignore, p.Progress = opts.Ignore, opts.Progress
	values, err := helm.ReadValues(opts.Values)
	if err != nil {
		return nil, fmt.Errorf("--values: %w", err)
	}
	interrupted, err := journal.Resume(tree)
	if err != nil {
		return nil, err
	}
	p.Report(interrupted...)
	if err := helm.Convert(ctx, p, values); err != nil {
		return nil, err
	}
	editedTemplates := kustomize.Convert(ctx, p)
	holdOverlaid(p)
	plain := p.Unclaimed()
	p.ConvertManifests(ctx)
	halfmigrated.Finish(ctx, p)
	clusterclass.Run(ctx, p, plain, editedTemplates...)
	metrics.Convert(ctx, p)
	terraform.Hold(ctx, p)
	contract.CheckFiles(ctx, p)
	dependents.Find(ctx, p)
	return p, ctx.Err()
}
