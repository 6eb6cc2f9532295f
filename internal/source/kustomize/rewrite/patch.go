package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/translate"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// rewritePatch works out a patch's change, once.
func (r *rewriter) rewritePatch(p *tree.Patch) {
	if r.patches[p] != nil {
		return
	}
	c := r.newChange(p.Place)
	r.patches[p] = c
	steps := r.traced.Steps[p]
	for _, s := range steps {
		if s.IsOld {
			c.Origins = append(c.Origins, s.Before.Origin)
		}
	}
	var uses []patchUse
	if len(c.Origins) > 0 {
		for _, s := range steps {
			uses = append(uses, r.useOf(s, c))
		}
	}
	for _, e := range p.Entries {
		c.Edits = append(c.Edits, r.raiseVersion(e.Target)...)
	}
	switch {
	case c.Failure != nil && !c.IsSilent:
		// If the fault is in the patch alone, its translation knows the line.
		alone := translate.Patch(p, translate.Goal{Migration: steps[0].Before.Migration}, translate.Options{})
		if failure := values.FirstError(alone.Findings); failure != nil {
			c.Failure.Line = failure.Line
		}
	case c.Failure != nil:
	case len(uses) > 0:
		r.rewriteFor(p, uses)
	case len(steps) == 0:
		r.rewriteUnused(p)
	}
	r.checkEntries(p)
}

// raiseVersion returns the edit with which a selector that names a version keeps picking the same objects.
func (r *rewriter) raiseVersion(s *tree.Selector) []files.Edit {
	matches := r.traced.Selectors[s]
	migration := matches.Old
	if s != nil && matches == (trace.Matches{}) {
		migration = s.Named(r.converter.Set)
	}
	switch {
	case migration == nil || s.Version.Matches(migration.To):
		return nil
	case s.Has("apiVersion"):
		return []files.Edit{s.Get("apiVersion").SetValue(s.Group.Text + "/" + migration.To)}
	case matches.HasOther:
		return []files.Edit{s.Get("version").SetValue(s.Version.Text + "|" + migration.To)}
	}
	return []files.Edit{s.Get("version").SetValue(migration.To)}
}

// rewriteFor finds the cheapest rewrite that is right for all uses of a patch.
func (r *rewriter) rewriteFor(p *tree.Patch, uses []patchUse) {
	c := r.patches[p]
	first := uses[slices.IndexFunc(uses, func(u patchUse) bool { return u.step.IsOld })]
	direct := translate.Patch(p, first.Goal, translate.Options{})
	if failure := values.FirstError(direct.Findings); failure != nil {
		c.fail(*failure)
		return
	}
	if p.IsJSON() && r.rewriteIntermediateClasses(p, uses) {
		return
	}
	asResource := r.asResource(p)
	best := r.cheapest(nil, p, uses, &candidate{Result: cmp.Or(asResource, direct)})
	if asResource == nil && (best == nil || best.cost > 0) {
		best = r.cheapest(best, p, uses, alternatives(p, uses, first, direct)...)
	}
	if best == nil {
		c.failf("Make a copy for each kustomization that uses it, or for each kind that it targets, and convert again.",
			"the patch has %d uses, and no single rewrite is right for all of them", len(uses))
		return
	}
	if best.omitsArguments && p.Node.Style&yaml.FlowStyle == 0 {
		best.Text = withNote(best.Text, omittedNote)
	}
	c.adopt(best.Result)
	c.Edits = append(c.Edits, best.additions...)
	c.Components = best.components
	maps.Copy(r.Components, best.componentTexts)
	for s, result := range best.results {
		r.setResult(s, result)
	}
}

const omittedNote = "# Arguments are set by other patches where this one is used, " +
	"since its objects have different ones.\n"

// withNote puts a comment line at the top of a document.
func withNote(text, note string) string {
	note = withLineEndingOf(text, note)
	if marker, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(marker, "---") {
		return marker + "\n" + note + rest
	}
	return note + text
}

// adopt makes a translation the new text of the change's patch.
func (c *Change) adopt(t *translate.Result) {
	c.Findings = t.Findings
	if t.Text != c.Doc.Part.Text {
		c.Edits = append(c.Edits, files.Edit{Doc: c.Doc, Text: t.Text})
	}
	if t.Repeats {
		c.Findings = append(c.Findings, c.Findingf(catalog.ArgumentsRepeated,
			"When the base's arguments change, change them here too.",
			"the patch now repeats its base's arguments, since a merge patch replaces a list"))
	}
}

// asResource returns the one rewrite that a patch can have if it is also a resource, and else nil.
func (r *rewriter) asResource(p *tree.Patch) *translate.Result {
	for _, o := range r.traced.Resources[p.File()] {
		if o.Origin.Node != p.Node || values.IsClass(o.Object) {
			continue
		}
		r.patches[p].Origins = append(r.patches[p].Origins, o.Origin)
		text := placeholder.MaskVariables(r.converter.ConvertText(p.Doc.Part.Text))
		if root, _ := yamledit.Read(text); root != nil {
			return &translate.Result{Root: root, Text: text}
		}
	}
	return nil
}

func lastStepsOnClasses(traced *trace.Result) map[*trace.Step]bool {
	isLast := map[*trace.Step]bool{}
	for _, out := range traced.Roots {
		for _, o := range out.Objects {
			for s := o.Last; s != nil && values.IsClass(o.Object); s = s.Before.Last {
				if !values.SameBody(s.Before.Object, s.After) {
					isLast[s] = true
					break
				}
			}
		}
	}
	return isLast
}

// rewriteIntermediateClasses only moves a patch's own operations if later patches change its classes again.
// How one of a class's patches moves depends on the others, so only the last form has to be exact.
func (r *rewriter) rewriteIntermediateClasses(p *tree.Patch, uses []patchUse) (isDone bool) {
	if slices.ContainsFunc(uses, func(u patchUse) bool { return u.Class == nil || r.isLastOnClass[u.step] }) {
		return false
	}
	t := translate.Patch(p, uses[0].Goal, translate.Options{LeavesGap: true})
	results := map[*trace.Step]capi.Object{}
	for _, u := range uses {
		results[u.step], _ = u.step.Entry.Apply(t.Root, u.Before)
		if results[u.step] == nil || values.FirstError(t.Findings) != nil {
			return false
		}
	}
	maps.Copy(r.actual, results)
	r.patches[p].adopt(t)
	return true
}

// rewriteUnused rewrites a patch that applies to nothing, so that it is right if it ever does.
func (r *rewriter) rewriteUnused(p *tree.Patch) {
	migration := r.converter.For(p.Text("apiVersion"), p.Text("kind"))
	for _, e := range p.Entries {
		if e.Target != nil {
			migration = cmp.Or(e.Target.Named(r.converter.Set), migration)
		}
	}
	if migration == nil || translate.IsCurrent(p, migration) {
		return
	}
	c, failsOn := r.patches[p], r.traced.FailsOn[p]
	t := translate.Patch(p, translate.Goal{Migration: migration}, translate.Options{})
	switch failure := values.FirstError(t.Findings); {
	case failure != nil:
		c.fail(*failure)
	case t.NeedsObject && failsOn != nil:
		c.failf("See what `kustomize build` says, and fix the patch for the "+migration.To+" object.",
			"the patch fails on %s even at %s, so it is not known what it should give",
			failsOn.Identity(), migration.From)
	case t.NeedsObject:
		c.failf("Take the patch out or fix its target, and convert again.",
			"the patch applies to no object, and its arguments cannot be converted without one")
	}
	c.adopt(t)
}

// checkEntries keeps a patch as it is where it may apply to objects that this run does not convert.
func (r *rewriter) checkEntries(p *tree.Patch) {
	c := r.patches[p]
	for _, e := range p.Entries {
		var finding report.Finding
		switch use := r.traced.Entries[e]; {
		case use.AlreadyCurrent != nil && len(r.traced.Steps[p]) == 0:
			o := use.AlreadyCurrent
			m := r.converter.ForKind(o.Group(), o.Kind())
			fix := fmt.Sprintf("Rewrite it for %s, or put the object back to %s and convert both in one run.",
				m.To, m.From)
			finding = e.Findingf(catalog.StalePatch, fix,
				"the patch is for %s, but %s is at %s, so it does not apply", m.From, o.Identity(), m.To)
		case use.Unreadable != "" && (len(c.Edits) > 0 || c.Failure != nil):
			finding = unreadableFinding(e.Place, "patch", use.Unreadable, UnreadableFix)
		default:
			continue
		}
		c.Failure = &finding
	}
}
