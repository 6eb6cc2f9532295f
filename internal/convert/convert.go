// Package convert runs every kind of source over a tree, in the order that they depend on.
package convert

import (
	"context"
	"fmt"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/contract"
	"github.com/capi-migrate/capi-migrate/internal/dependents"
	"github.com/capi-migrate/capi-migrate/internal/halfway"
	"github.com/capi-migrate/capi-migrate/internal/helm"
	"github.com/capi-migrate/capi-migrate/internal/journal"
	"github.com/capi-migrate/capi-migrate/internal/kustomize"
	"github.com/capi-migrate/capi-migrate/internal/manifest"
	"github.com/capi-migrate/capi-migrate/internal/metrics"
	"github.com/capi-migrate/capi-migrate/internal/plan"
	"github.com/capi-migrate/capi-migrate/internal/terraform"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
)

// Load reads the files below some paths that a run may have to change.
func Load(ctx context.Context, paths, exclude []string) (*workspace.Tree, error) {
	return workspace.Load(ctx, paths, workspace.Options{
		Exclude:    exclude,
		Extensions: slices.Concat([]string{".yaml", ".yml", ".json"}, manifest.TemplateExtensions(), manifest.ScriptExtensions()),
		Mention:    capi.CoreGroup,
		Note:       kustomize.HasController,
		HasWork:    func(text string) bool { return len(manifest.ScanOld(text)) > 0 },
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
func Plan(ctx context.Context, tree *workspace.Tree, opts Options) (*plan.Plan, error) {
	p := plan.New(tree)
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
	helm.Convert(ctx, p, values)
	editedTemplates := kustomize.Convert(ctx, p)
	holdOverlaid(p)
	plain := p.Unclaimed()
	p.ConvertManifests(ctx)
	halfway.Finish(ctx, p)
	clusterclass.Run(ctx, p, plain, editedTemplates...)
	metrics.Convert(ctx, p)
	terraform.Hold(ctx, p)
	contract.CheckFiles(ctx, p)
	dependents.Find(ctx, p)
	return p, ctx.Err()
}
