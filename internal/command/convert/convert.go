// Package convert is the flow of a run: [Load] reads the files, [Plan] runs every stage on them in
// memory, and [Write] puts the result on disk. The convert and check commands, the KRM function and
// transform.Filter all go through [Plan].
package convert

import (
	"context"
	"fmt"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/contract"
	"github.com/capi-migrate/capi-migrate/internal/check/coverage"
	"github.com/capi-migrate/capi-migrate/internal/check/dependents"
	"github.com/capi-migrate/capi-migrate/internal/check/halfmigrated"
	"github.com/capi-migrate/capi-migrate/internal/check/releases"
	"github.com/capi-migrate/capi-migrate/internal/run/journal"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/embedded"
	"github.com/capi-migrate/capi-migrate/internal/source/helm"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize"
	"github.com/capi-migrate/capi-migrate/internal/source/markdown"
	"github.com/capi-migrate/capi-migrate/internal/source/metrics"
	"github.com/capi-migrate/capi-migrate/internal/source/template"
	"github.com/capi-migrate/capi-migrate/internal/source/terraform"
)

// Options are the user's choices.
type Options struct {
	// Ignore names the rules that are not reported.
	Ignore []string
	// Progress, if set, is told how many files are done.
	Progress func(done, total int)
	// Values are the paths of values files that Helm charts are proved with.
	Values []string
	// SkipContract does not check providers' CRDs, which have no bearing on a converted stream.
	SkipContract bool
	// Terraform also converts what Terraform applies, which must then be imported again.
	Terraform bool
}

// Plan converts a tree in memory. Its body is the list of stages, in the order that they run.
//
// A stage gives its new texts and findings to the plan, and sees the texts that the stages before it
// left. A document is parsed once, and later stages get a copy of its nodes from the plan. The stages
// that need folders find nothing to do in a stream.
func Plan(ctx context.Context, migrations *rules.Set, tree *workspace.Tree, opts Options) (*plan.Plan, error) {
	p := plan.New(migrations, tree)
	p.Ignore, p.Progress = opts.Ignore, opts.Progress
	values, err := helm.ReadValues(opts.Values)
	if err != nil {
		return nil, fmt.Errorf("--values: %w", err)
	}

	// 1. Take over the texts that an interrupted run did not get to write.
	interrupted, err := journal.Resume(tree)
	if err != nil {
		return nil, err
	}
	p.Report(interrupted...)

	// 2. Convert the files that only make sense together with others. Each stage claims its files.
	rendered, err := helm.Convert(ctx, p, values)
	if err != nil {
		return nil, err
	}
	patchedTemplates, err := kustomize.Convert(ctx, p)
	if err != nil {
		return nil, err
	}
	skipUnderYttOverlays(p)

	// 3. Convert each of the other files on its own: those in another language, and then the plain ones.
	tf := terraform.New(ctx, p, terraform.Options{Convert: opts.Terraform, Check: halfmigrated.CheckObject})
	tf.ConvertSources(ctx)
	markdown.Convert(ctx, p)
	template.ConvertJinja(ctx, p)
	plainFiles := p.Unclaimed()
	p.ConvertManifests(ctx)
	embedded.Convert(ctx, p, plainFiles)

	// 4. Revise single documents, now that their objects are at the new version.
	halfmigrated.Finish(ctx, p)
	halfmigrated.CheckRendered(p, rendered)
	clusterclass.Run(ctx, p, plainFiles, patchedTemplates...)
	metrics.Convert(ctx, p)

	// 5. Take back the changes to files that Terraform applies, since it would re-create their objects.
	tf.Hold()

	// 6. Report what still depends on an old version. These stages change nothing.
	if !opts.SkipContract {
		contract.CheckFiles(ctx, p)
	}
	embedded.CheckReferences(ctx, p)
	dependents.Find(ctx, p)
	releases.Find(ctx, p)
	p.Unexamined = coverage.Unexamined(p)
	return p, ctx.Err()
}
