// Package coverage lists what a run came across and did not examine, so that its verdict claims no
// more than it covers: providers' objects, sources that are not among the files, and skipped paths.
package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// ignoreComment is the reason for a file in which a comment turns off every rule, or the conversion.
const ignoreComment workspace.SkipReason = "ignore-comment"

// Unexamined looks through the files of a plan whose other stages have run.
func Unexamined(p *plan.Plan) plan.Unexamined {
	return plan.Unexamined{
		Providers:    providerObjects(p),
		Remote:       remoteSources(p),
		Skipped:      skippedPaths(p),
		IgnoredRules: slices.Compact(slices.Sorted(slices.Values(p.Ignore))),
	}
}

// providerObjects counts the objects in Cluster API's domain that the run has no migration for.
func providerObjects(p *plan.Plan) []plan.ProviderObjects {
	found := make([][]manifest.Outcome, len(p.Files))
	parallel.Each(len(found), func(i int) { found[i] = manifest.Scan(p.Migrations, p.Files[i].Original) })
	counts := map[plan.ProviderObjects]int{}
	for _, o := range slices.Concat(found...) {
		group, _, _ := strings.Cut(o.APIVersion, "/")
		if status, _ := p.Migrations.Classify(o.APIVersion, o.Kind); status == rules.Foreign &&
			p.Migrations.Mentions(group) && !strings.HasSuffix(o.Kind, "List") {
			counts[plan.ProviderObjects{APIVersion: o.APIVersion, Kind: o.Kind}]++
		}
	}
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b plan.ProviderObjects) int {
		return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
	})
	for i, kind := range kinds {
		offer, _ := p.Migrations.Offer(schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind))
		kinds[i].Count = counts[kind]
		kinds[i].MovesTo, kinds[i].Since, kinds[i].Converter = offer.To, offer.Since, offer.Tool
	}
	return kinds
}

func skippedPaths(p *plan.Plan) []workspace.Skipped {
	skipped := slices.Clone(p.Skipped)
	for _, f := range p.Files {
		if manifest.Ignored(f.Original) {
			skipped = append(skipped, workspace.Skipped{Path: f.Name, Reason: ignoreComment})
		}
	}
	slices.SortFunc(skipped, func(a, b workspace.Skipped) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Path, b.Path))
	})
	return slices.Compact(skipped)
}
