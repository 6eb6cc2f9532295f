// Package rewrite works out the edits that a traced tree needs: one [Change] for each patch and for
// each replacement, variable or field spec.
//
// # Choosing between rewrites
//
// Package translate rewrites a patch for one object. A patch that is applied to several has a
// problem: arguments were a map, which patches merge, and become a sorted list, which a merge patch
// replaces and a JSON patch indexes. So the right text depends on the base, and there is one text.
//
// Such a patch gets several candidate texts: the rewrites that suit the most objects, one without the
// argument lists that differ between them, one that appends, and, for a merge patch that only sets
// arguments, JSON patches. Each candidate is applied to every object. Where the result is not what
// is wanted, the candidate must make up for it with a small extra patch:
//
//   - a follow-up patch, after the entry that uses the shared one;
//   - a parent patch, before it, which adds an empty list that the converted base has lost;
//   - a fix-up patch, in the kustomization that lists a component, if the shared patch is in that
//     component and so cannot tell its bases apart.
//
// A candidate that cannot be completed in this way is out. Each of the others has a cost: roughly
// the number of operations that a reviewer must read, with penalties for what is hard to maintain
// or would roll Machines. (A list that stays out of order survives, at a very high cost, with a warning.)
// The prices are in cost.go. The cheapest candidate wins, and of equals the first.
// If none is left, the patch and its objects are not converted.
//
// # An example
//
// One merge patch sets the argument v. Overlay A uses it on a base with the argument a, and overlay
// B on a base with the arguments w and x. So A needs the list [a, v], and B needs [v, w, x].
//
//	shared patch            for A                  for B                       cost
//	merge [a, v]            right                  remove a, add w, add x      14
//	merge [v, w, x]         remove w and x, add a  right                       24
//	merge without the list  add v                  add v                       20
//	JSON: add v at the end  right                  move v to the front          2
//	JSON: add v at index 0  move a to the front    right                        2
//
// A follow-up costs about 1 for each operation, and 10 more for each argument that it takes out
// again. In the third row each costs 8 more, because the setting now lives in two places. So the
// patch becomes a JSON patch that appends, and overlay B gets a follow-up that sorts its list. (If
// the entries have no target yet, a JSON patch needs one, at 1 each.)
package rewrite

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/classes"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// Change is the edits that one patch or reference needs. It ties the objects that it applies to
// into a group: they are all converted with it, or none is. A change without edits ties nothing.
type Change struct {
	files.Place
	Origins    []*trace.Origin
	Edits      []files.Edit
	Components []Component
	// Findings are reported if the change is made.
	Findings []report.Finding
	// Failure says why it cannot be made. With IsSilent, that is not worth a finding of its own.
	Failure  *report.Finding
	IsSilent bool
}

func (c *Change) fail(finding report.Finding) { c.Failure = cmp.Or(c.Failure, &finding) }

func (c *Change) failf(fix, format string, args ...any) {
	c.fail(c.Findingf(catalog.OverlayNotConverted, fix, format, args...))
}

// Component is a new kustomization.yaml, in a new folder below another component's.
type Component struct {
	Parent       *tree.Kustomization
	Folder, Text string
}

// Dir is the new folder's path.
func (c Component) Dir() string { return filepath.Join(c.Parent.Dir, c.Folder) }

// Result is all that a tree needs.
type Result struct {
	Changes []*Change
	// Refusals holds the kustomizations in which nothing may be converted.
	Refusals []Refusal
	// Components holds the text of each new component, by its folder.
	Components map[string]string
}

// Refusal is a kustomization that cannot be followed, and the reason.
type Refusal struct {
	Kustomization *tree.Kustomization
	Why           report.Finding
}

type rewriter struct {
	Result
	traced    *trace.Result
	converter *values.Converter
	classes   map[*trace.Origin]*classes.Class

	// These two hold each change from the moment that work on it begins.
	patches map[*tree.Patch]*Change
	fixups  map[*tree.Kustomization]*Change
	// ideal holds the conversion of what each step made in the old tree. Actual holds what the new
	// tree has there, if that differs: arguments that a later patch sorts, or a class on its way.
	ideal, actual map[*trace.Step]capi.Object
	// isLastOnClass holds the steps that are the last to change a class in some build.
	isLastOnClass map[*trace.Step]bool
}

// Run works out the changes. Moving holds the classes whose references move.
func Run(traced *trace.Result, moving map[*trace.Origin]*classes.Class) Result {
	t := traced.Tree
	r := &rewriter{
		Result: Result{Components: map[string]string{}},
		traced: traced, converter: t.Converter, classes: moving,
		patches:       map[*tree.Patch]*Change{},
		fixups:        map[*tree.Kustomization]*Change{},
		ideal:         map[*trace.Step]capi.Object{},
		actual:        map[*trace.Step]capi.Object{},
		isLastOnClass: lastStepsOnClasses(traced),
	}
	for _, e := range t.Entries {
		if e.ReadFailure != nil {
			c := r.newChange(e.Place)
			c.fail(*e.ReadFailure)
			c.Origins = traced.Entries[e].AtRisk
			c.IsSilent = len(c.Origins) == 0
		}
	}
	for _, p := range t.Patches {
		r.rewritePatch(p)
	}
	for _, k := range t.Relevant {
		r.addFixups(k)
	}
	for _, reference := range t.References {
		r.rewriteReference(reference)
	}
	for _, k := range t.Relevant {
		if k.Controller != nil {
			checkSource(k.Controller.Source, r.changesIn(k))
		}
	}
	r.failRedirected()
	for _, k := range traced.Refused {
		r.refuse(k)
	}
	for _, c := range r.Changes {
		c.checkWritable()
	}
	return r.Result
}

func (r *rewriter) newChange(at files.Place) *Change {
	c := &Change{Place: at}
	r.Changes = append(r.Changes, c)
	return c
}

// changesIn returns the changes to a kustomization's patches.
func (r *rewriter) changesIn(k *tree.Kustomization) (found []*Change) {
	for _, e := range k.Entries() {
		for _, p := range e.Patches {
			found = append(found, r.patches[p])
		}
	}
	if r.fixups[k] != nil {
		found = append(found, r.fixups[k])
	}
	return found
}

// refuse records a kustomization that was not traced, if it may edit old objects of the run.
func (r *rewriter) refuse(k *tree.Kustomization) {
	parts := tree.Closure(k)
	isOld := func(f *files.File) bool { return f.Writable != nil && r.converter.MentionsOld(f.Text) }
	isEditingComponent := func(part *tree.Kustomization) bool { return part.IsComponent && part.HasEdits() }
	hasEdits := k.HasEdits() || slices.ContainsFunc(parts, isEditingComponent)
	isUnexamined := k.IsWritable() && k.File().OverLimit() != nil
	if !isUnexamined && (!hasEdits || !slices.ContainsFunc(r.traced.Tree.FilesOf(parts...), isOld)) {
		return
	}
	first := slices.IndexFunc(parts, func(part *tree.Kustomization) bool { return part.Refusal != nil })
	r.Refusals = append(r.Refusals, Refusal{k, *parts[first].Refusal})
	for _, c := range r.changesIn(k) {
		c.IsSilent = c.IsSilent || len(c.Origins) == 0 // The refusal says why it applied to no object.
	}
}

// checkWritable fails a change if one of the files that must change with it may not.
func (c *Change) checkWritable() {
	if len(c.Edits) == 0 && c.Failure == nil {
		return
	}
	const outsideFix = "Name that path too, or convert a folder that holds both."
	c.Origins = values.Distinct(c.Origins)
	isGiven := c.IsWritable()
	for _, o := range c.Origins {
		isGiven = isGiven || o.IsWritable()
		if !o.IsWritable() {
			c.fail(c.Findingf(catalog.OutsidePaths, outsideFix,
				"this must change together with %s, which is outside the paths given", o.File().Name))
		}
	}
	for _, e := range c.Edits {
		switch start := (files.Place{Doc: e.Doc}); {
		case !start.IsWritable():
			c.fail(start.Findingf(catalog.OutsidePaths, outsideFix,
				"this file is outside the paths given, and would break if what it builds on were converted"))
		case e.Doc.Top().Has("sops", "mac"):
			c.fail(start.Findingf(catalog.OverlayNotConverted, "Decrypt it, convert, and encrypt it again.",
				"the patch is encrypted with SOPS, and any edit breaks its MAC"))
		case e.Doc.IsIgnored():
			c.fail(start.Findingf(catalog.NotConverted, "Take the comment off.",
				"a comment keeps this document as it is"))
		}
	}
	c.IsSilent = c.IsSilent || !isGiven
}

// UnreadableFix is for an edit that may apply to objects that are not here.
const UnreadableFix = "Convert it in one run with a local copy of those objects, " +
	"or rewrite it by hand when they are converted."

func unreadableFinding(at files.Place, what, why, fix string) report.Finding {
	return at.Findingf(catalog.OverlayNotConverted, fix,
		"the %s may apply to objects that cannot be read here: %s", what, why)
}
