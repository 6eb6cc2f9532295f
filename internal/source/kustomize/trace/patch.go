package trace

import (
	"cmp"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// Step is one patch applied to one object.
type Step struct {
	Entry  *tree.Entry
	Patch  *tree.Patch
	Before *Object
	// After is nil if the patch deletes the object.
	After capi.Object
	// IsOld is set if there is something to convert in the object, before or after.
	IsOld bool
	// Among holds the objects that the entry chose from.
	Among []*Object
	// Via is the outermost component through which the entry came, if any.
	Via *Inclusion
	// HasFixup is set if the kustomization that lists that component can correct the result.
	HasFixup bool
	// FixupIn is set, instead of Entry and Patch, for such a correction. The old tree has no patch
	// there, so the step changes nothing.
	FixupIn *tree.Kustomization
}

// EntryUse is what was seen of an entry in all builds.
type EntryUse struct {
	// Unreadable says why it may also apply to objects that cannot be read here.
	Unreadable string
	// AlreadyCurrent is an object that it would pick, if that were still at the old version.
	AlreadyCurrent *Object
	// AtRisk holds the old objects that a patch which cannot be read may apply to.
	AtRisk []*Origin
}

// Matches is what a selector has picked in all builds.
type Matches struct {
	// Old is the migration of an object that is converted, and HasOther is set for any other object.
	Old      *rules.Migration
	HasOther bool
	// AlreadyCurrent is an object that it would pick, if that were still at the old version.
	AlreadyCurrent *Object
}

// picks reports whether a selector picks an object, and notes that.
func (r *Result) picks(s *tree.Selector, o *Object) bool {
	group, version := values.SplitAPIVersion(o.APIVersion())
	if !s.Kind.Matches(o.Kind()) || !s.Group.Matches(group) || !slices.ContainsFunc(o.Names, s.Name.Matches) ||
		!slices.ContainsFunc(o.namespaces, s.Namespace.Matches) || !s.MatchesLabels(o.Object) {
		return false
	}
	matches, isPicked := r.Selectors[s], s.Version.Matches(version)
	switch current := r.Tree.Converter.ForCurrent(o.APIVersion(), o.Kind()); {
	case isPicked && o.Migration != nil:
		matches.Old = o.Migration
	case isPicked:
		matches.HasOther = true
	case current != nil && s.Version.Matches(current.From):
		matches.AlreadyCurrent = o
	}
	r.Selectors[s] = matches
	return isPicked
}

func (r *Result) applyEntries(out *Output, entries ...*tree.Entry) {
	for _, e := range entries {
		if e.ReadFailure != nil {
			// Without a target, a patch that stands in the entry itself may name its object.
			target := cmp.Or(e.Target, tree.NewSelector(e.Place))
			for _, o := range out.Objects {
				if o.Migration != nil && r.picks(target, o) {
					r.Entries[e].AtRisk = append(r.Entries[e].AtRisk, o.Origin)
				}
			}
		}
		for _, p := range e.Patches {
			r.applyPatch(out, e, p)
		}
	}
}

func (r *Result) applyPatch(out *Output, e *tree.Entry, p *tree.Patch) {
	target, among := e.TargetOf(p), out.Objects
	// A patch that names its one object, and finds it, applies to no other.
	foundByName := false
	out.Objects = make([]*Object, 0, len(among))
	for _, o := range among {
		if r.picks(target, o) {
			foundByName = foundByName || e.Target == nil || target.Name.Text == placeholder.Restore(o.Name())
			out.Edited = append(out.Edited, o.Origin)
			o = r.take(&Step{Entry: e, Patch: p, Before: o, Among: among, Via: out.via})
		}
		if o != nil {
			out.Objects = append(out.Objects, o)
		}
	}
	use := r.Entries[e]
	if !foundByName {
		use.Unreadable = cmp.Or(use.Unreadable, out.Unreadable)
	}
	use.AlreadyCurrent = cmp.Or(r.Selectors[target].AlreadyCurrent, use.AlreadyCurrent)
}

// take completes and records a step. It returns the patched object, or nil if that is deleted.
func (r *Result) take(s *Step) *Object {
	after, err := s.Entry.Apply(s.Patch.Node, s.Before.Object)
	if err != nil {
		r.FailsOn[s.Patch] = s.Before
		return s.Before
	}
	r.Steps[s.Patch] = append(r.Steps[s.Patch], s)
	s.Before.Origin.IsEdited = true
	s.After, s.IsOld = after, s.Before.Migration != nil
	if after == nil {
		return nil
	}
	next := r.changed(s.Before, after)
	next.Last = s
	s.IsOld = s.IsOld || next.Migration != nil
	s.HasFixup = s.Via != nil && s.Via.Owner.IsWritable() && next.Migration != nil && !values.IsClass(after)
	return next
}

// offerFixups adds an empty step to each object that one of a kustomization's components has patched.
func (r *Result) offerFixups(out *Output, k *tree.Kustomization) {
	among := slices.Clone(out.Objects)
	for i, o := range among {
		last := o.Last
		for last != nil && (!last.HasFixup || last.Via.Owner != k) {
			last = last.Before.Last
		}
		if last != nil {
			next := *o
			next.Last = &Step{FixupIn: k, Before: o, After: o.Object, Among: among}
			out.Objects[i] = &next
			r.Fixups[k] = append(r.Fixups[k], next.Last)
		}
	}
}
