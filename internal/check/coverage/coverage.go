// Package coverage lists what a run came across and did not examine, so that its verdict claims no
// more than it covers: providers' objects, sources that are not among the files, and skipped paths.
package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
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
	parallel.Each(len(found), func(i int) { found[i] = objectsIn(p, p.Files[i].Original, 0) })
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

// deepestString is how many strings inside strings are read as YAML.
const deepestString = 2

// objectsIn also returns the objects that other tools' documents hold, as nodes or in strings.
func objectsIn(p *plan.Plan, text string, depth int) (all []manifest.Outcome) {
	for _, part := range yamledit.Split(text) {
		if !p.Migrations.Mentions(part.Text) || manifest.Ignored(part.Text) {
			continue
		}
		found := manifest.Scan(p.Migrations, part.Text)
		isPlain := len(found) > 1 || len(found) == 1 && found[0].Column == 1 &&
			(p.Migrations.Mentions(found[0].APIVersion) || found[0].Kind == capi.CRDKind)
		if !isPlain {
			if held := heldObjects(p, part.Text, depth); len(held) > 0 {
				found = held
			}
		}
		all = append(all, found...)
	}
	return all
}

func heldObjects(p *plan.Plan, document string, depth int) (held []manifest.Outcome) {
	root := skim.ReadCached(p.Cache, document)
	if root == nil || root.Kind == yaml.ScalarNode {
		return nil
	}
	yamledit.Walk(root, func(n *yaml.Node) {
		if depth < deepestString && strings.Contains(n.Value, "\nkind: ") {
			held = append(held, objectsIn(p, skim.Text(n), depth+1)...)
		}
		if kind := yamledit.Text(n, "kind"); kind != "" && yamledit.Get(n, "metadata") != nil {
			held = append(held, manifest.Outcome{Object: report.Object{APIVersion: yamledit.Text(n, "apiVersion"), Kind: kind}})
		}
	})
	return held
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
