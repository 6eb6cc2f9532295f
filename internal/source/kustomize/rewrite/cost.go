package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/translate"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// What a candidate costs, in units of one added operation. The package comment has an example.
const (
	// entryEditCost is for giving an entry a target, or for removing one that has become needless.
	entryEditCost = 1
	// sortingFixupCost is for a fix-up patch that only sorts.
	sortingFixupCost = 4
	// parentPatchCost is for a patch that adds an empty list before the shared one.
	parentPatchCost = 5
	// omissionCost is for each follow-up that holds arguments which the shared patch used to hold.
	omissionCost = 8
	// undoCost is for each argument that a follow-up removes or changes again.
	undoCost = 10
	// fixupCost is for a fix-up patch that does more than sort. Its operations count too.
	fixupCost = 30
	// rolloutCost is for an object whose arguments end up in another order, so that its Machines roll.
	rolloutCost = 1000
)

// followUpCost is for a follow-up patch and its text, in which an operation takes about four lines.
func followUpCost(patch *yaml.Node, text string) int {
	count := map[string]int{}
	for _, op := range yamledit.Items(patch) {
		count[yamledit.Text(op, "op")]++
	}
	// A test comes before each operation that removes, changes or moves an argument.
	return strings.Count(text, "\n")/4 + 1 + undoCost*(count["test"]-count["move"])
}

// cheapest returns the best of some candidates and an earlier best. It returns nil if none serves all uses.
func (r *rewriter) cheapest(best *candidate, p *tree.Patch, uses []patchUse, candidates ...*candidate) *candidate {
	for _, c := range candidates {
		c.entries = r.traced.Entries
		c.results = map[*trace.Step]capi.Object{}
		c.componentTexts = maps.Clone(r.Components)
		if c.complete(p, uses) && (best == nil || c.cost < best.cost) {
			best = c
		}
	}
	return best
}

// alternatives returns the candidates for a patch whose direct rewrite, for its first use, is not right for all.
func alternatives(p *tree.Patch, uses []patchUse, first patchUse, direct *translate.Result) []*candidate {
	differing := values.Filter(first.Converter.ArgumentPaths(first.Before), func(path fieldpath.Path) bool {
		return slices.ContainsFunc(uses, func(u patchUse) bool {
			return !reflect.DeepEqual(u.Before.List(path), first.Before.List(path))
		})
	})
	without := translate.Patch(p, first.Goal, translate.Options{Omit: differing})
	candidates := commonest(uses, func(u patchUse) *translate.Result {
		return translate.Patch(p, u.Goal, translate.Options{})
	})
	candidates = append(candidates,
		&candidate{Result: without, omitsArguments: without.Text != direct.Text},
		&candidate{Result: translate.Patch(p, first.Goal, translate.Options{Appends: true})})
	// A JSON patch sets arguments without repeating those of any base.
	if without.IsEmpty() && mayBecomeJSON(p) {
		candidates = append(candidates, commonest(uses, func(u patchUse) *translate.Result { return asJSON(p, u) })...)
	}
	return candidates
}

// maxCommonest bounds the work, since each candidate is tried on all uses.
const maxCommonest = 4

// commonest rewrites a patch for each use, and returns the texts that come out most often.
func commonest(uses []patchUse, rewriteFor func(patchUse) *translate.Result) (candidates []*candidate) {
	count, textFor := map[string]int{}, map[string]string{}
	for _, u := range uses {
		key := fmt.Sprint(u.Migration != nil, values.Body(u.Before), values.Body(u.Want))
		if textFor[key] == "" {
			t := rewriteFor(u)
			textFor[key] = t.Text
			if count[t.Text] == 0 {
				candidates = append(candidates, &candidate{Result: t})
			}
		}
		count[textFor[key]]++
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(count[b.Text], count[a.Text]) })
	return candidates[:min(len(candidates), maxCommonest)]
}

// mayBecomeJSON reports whether a merge patch stands alone, has no comment to lose, and is only used
// in lists that also take a JSON patch.
func mayBecomeJSON(p *tree.Patch) bool {
	return !p.IsJSON() && len(files.WithContent(p.Doc.Siblings())) == 1 && !strings.Contains(p.Doc.Part.Text, "#") &&
		!slices.ContainsFunc(p.Entries, func(e *tree.Entry) bool { return e.Form != tree.AnyPatch })
}

func asJSON(p *tree.Patch, u patchUse) *translate.Result {
	old := p.Doc.Part.Text
	operations := translate.Difference(u.Before, u.Goal, translate.Options{})
	text, err := p.Doc.PrintNew(operations)
	if err != nil || len(operations.Content) == 0 {
		return &translate.Result{Root: p.Node, Text: old}
	}
	if strings.HasSuffix(old, "\n") {
		text += "\n"
	}
	return &translate.Result{Root: operations, Text: withLineEndingOf(old, text)}
}
