package translate

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

// The new version refuses an empty mapping or list, and `add` needs its parent. So each parent must be
// there exactly when something is written into it.

const simplerConditionsFix = "Write the enabledIf of the patches that touch it as `{{ if … }}true{{ end }}`, " +
	"and convert again."

// emptyAt returns an empty list or mapping, whichever belongs at a path.
func (p *planner) emptyAt(path fieldpath.Path) *yaml.Node {
	if p.destinationAt(path).form() == crd.List {
		return yamledit.Sequence()
	}
	return yamledit.Mapping()
}

// itemDepth returns the length of a path up to its last list index, or 0. No parent of that length or less
// is ever made: the old operation failed too if the item was not there.
func itemDepth(path fieldpath.Path) int {
	for i, step := range slices.Backward(path) {
		if fieldpath.IsItem(step) {
			return i + 1
		}
	}
	return 0
}

// needs returns the parents that a change's writes must find.
func (p *planner) needs(c *opChange) []fieldpath.Path {
	var parents []fieldpath.Path
	for _, w := range append([]write{c.write}, c.movedOut...) {
		parent := w.path[:len(w.path)-1]
		switch {
		case w.value == nil, c.Op == patching.Replace && !p.mayNowBeAbsent(c.Operation):
		case c.when != nil,
			w.isArgument && p.positionOf(parent, w.path.Last(), p.conditions.ofPatch[c.Definition.Patch]) == within:
			parents = append(parents, parent[:len(parent)-1])
		default:
			parents = append(parents, parent)
		}
	}
	return parents
}

// laterNeeds returns the conditions of the changes after the current one that write below a path,
// up to the first that overwrites it.
func (p *planner) laterNeeds(path fieldpath.Path) []*logic.Formula {
	var cases []*logic.Formula
	passed := false
	needsPath := func(parent fieldpath.Path) bool { return parent.HasPrefix(path) && len(path) > itemDepth(parent) }
	for _, s := range p.stages {
		for _, c := range s.changes {
			switch {
			case !passed:
				passed = c == p.at
			case c.done:
			case path.HasPrefix(c.path):
				return cases
			case slices.ContainsFunc(p.needs(c), needsPath):
				cases = append(cases, s.when)
			}
		}
	}
	return cases
}

func (p *planner) neededLater(path fieldpath.Path) *logic.Formula { return anyOf(p.laterNeeds(path)) }

// fillsLater reports whether the empty collection that a change writes is sure to be added to.
func (p *planner) fillsLater(c *opChange) bool {
	return c.Op != patching.Remove && c.Variable == "" && c.Template == "" && p.when().Implies(p.neededLater(c.path))
}

// addSharedParents adds a patch, before the current one, for the parents that several patches share.
// A parent that is sure to be missing, and that no other patch needs, is left to [planner.set].
func (p *planner) addSharedParents() {
	var overwritten []fieldpath.Path
	for _, c := range p.stages[0].changes {
		p.at = c
		for _, parent := range p.needs(c) {
			for depth := itemDepth(parent) + 1; depth <= len(parent); depth++ {
				if slices.ContainsFunc(overwritten, parent[:depth].HasPrefix) || !p.ensureParent(parent[:depth]) {
					break
				}
			}
		}
		overwritten = append(overwritten, c.path)
	}
}

// ensureParent reports whether the parent is there afterwards.
func (p *planner) ensureParent(path fieldpath.Path) bool {
	present := p.conditions.assume(p.field(path).present, true)
	if p.when().Implies(present) {
		return true
	}
	possible := p.conditions.assume(p.field(path[:len(path)-1]).present, true).Without(present)
	if itemDepth(path) > 0 && !possible.Overlaps(p.when()) {
		return true // It is there whenever its item is.
	}
	cases := []*logic.Formula{possible.And(p.when())}
	for _, later := range p.laterNeeds(path) {
		cases = append(cases, possible.And(later))
	}
	parts := p.conditions.cover(cases)
	if !present.Overlaps(p.when()) && (parts == nil || logic.Equal(cases[0], anyOf(cases))) {
		return false
	}
	if parts == nil {
		parts = p.conditions.cover(cases[:1])
	}
	if parts == nil {
		p.giveUp(simplerConditionsFix, "%s is only there when another patch is enabled, and %s refuses an empty one",
			short(path), p.Migration.To)
		return false
	}
	for _, when := range parts {
		p.addParent(path, when)
	}
	if len(parts) > 1 {
		p.round++ // Each part adds the parent anew, so what goes into it must come after them all.
	}
	return true
}

func (p *planner) addParent(path fieldpath.Path, when *logic.Formula) {
	why := parentsBefore
	if p.stages[0].role == guarded {
		why = parentsAfter
	}
	s, empty := p.section(why, when), p.withDefaults(path, p.emptyAt(path))
	if i := slices.IndexFunc(s.edits, func(e edit) bool { return path.HasPrefix(e.path) }); i >= 0 {
		parent := nodeAt(s.edits[i].value.node, path[len(s.edits[i].path):len(path)-1])
		parent.Content = append(parent.Content, yamledit.String(path.Last()), empty)
	} else {
		s.edits = append(s.edits, edit{op: patching.Add, path: path, value: literal(empty), at: p.at.Operation})
	}
	p.record(path, when, emptyParent())
}

// clear removes a field where it is there, with the parents that would be left empty.
func (p *planner) clear(path fieldpath.Path, from *patching.Operation) {
	// A remove that worked at the old version shows that the field was there.
	present := p.field(path).present
	isRemove := from != nil && from.Op == patching.Remove
	if p.target.Template == nil && !p.conditions.isKnown(present.And(p.when())) {
		p.giveUp("", "%s can only be cleared if it is known what the template has there", short(path))
		return
	}
	present = p.conditions.assume(present, isRemove)
	if isRemove && present.Overlaps(p.when()) && !p.mayNowBeAbsent(from) {
		present = logic.True
	}
	when := present.And(p.when())
	if when == logic.False {
		p.record(path, p.when(), absent)
		return
	}
	for len(path) > 1 {
		parent := path[:len(path)-1]
		if p.field(parent).holdsOther(path.Last()).Overlaps(when) || p.when().Implies(p.neededLater(parent)) {
			break
		}
		path = parent
	}
	e := edit{op: patching.Remove, path: path, at: p.at.Operation}
	if logic.Equal(when, p.when()) {
		e.from = from
		p.write(e)
	} else if p.canWrite(when, path) {
		s := p.section(removalBefore, when)
		s.edits = append(s.edits, e)
	}
	p.record(path, when, absent)
	p.cleared = append(p.cleared, path)
}

// canWrite reports whether a condition fits an enabledIf, and gives up if it does not.
func (p *planner) canWrite(when *logic.Formula, path fieldpath.Path) bool {
	_, ok := p.conditions.enabledIf(when)
	if !ok {
		p.giveUp(simplerConditionsFix, "whether %s must be removed depends on other patches", short(path))
	}
	return ok
}

// removeEmptiedParents adds a patch, after the current one, that removes the parents which it may have emptied.
func (p *planner) removeEmptiedParents() {
	for _, path := range p.cleared {
		for depth := len(path) - 1; depth > 0; depth-- {
			f := p.field(path[:depth])
			isEmpty := p.when().And(f.present).Without(f.holdsOther(""))
			when := p.conditions.assume(isEmpty, true).Without(p.neededLater(path[:depth]))
			if when != logic.False && p.canWrite(when, path[:depth]) {
				s := p.section(removalAfter, when)
				s.edits = append(s.edits, edit{op: patching.Remove, path: path[:depth], at: p.at.Operation})
				p.record(path[:depth], when, absent)
			}
		}
	}
	p.cleared = nil
}

var templateSpec = fieldpath.Path{"spec", "template", "spec"}

// lacksSpec is when the changes so far leave nothing of the template.
func (p *planner) lacksSpec() *logic.Formula {
	return p.conditions.assume(p.field(templateSpec).present, true).Not()
}

// warnOfWholeSpec warns of each new operation on /spec itself, which the ClusterClass webhook once refused.
// There is no other way to write into a template that has nothing in it, and so has no spec.
func (p *planner) warnOfWholeSpec() {
	for _, s := range p.sections {
		for _, e := range s.edits {
			if len(e.path) > 1 || len(e.at.Target()) == 1 {
				continue
			}
			finding := catalog.DependsOnRelease.Findingf("patch %s now needs an operation on /spec, "+
				"and v1.11.0 to v1.11.4, v1.12.0 and v1.12.1 refuse a class that has one", s.patch.Name)
			finding.Fix = "Run Cluster API v1.11.5 or a later v1.11, or v1.12.2 or later, before you apply this. " +
				"Or give the template " + p.target.Name + " a field that no patch takes away, and convert again."
			p.report(e.at.Path, finding)
		}
	}
}

// warnOfEmptySpec warns that the template may be left with no spec. The schema refuses an empty one, and
// the controller takes a missing one for no change.
func (p *planner) warnOfEmptySpec(emptiedBy *patching.Operation) {
	cases := "its patches leave nothing of the template " + p.target.Name
	if expression, ok := p.conditions.expression(p.lacksSpec()); ok {
		cases = "`" + expression + "` holds, so that " + cases
	}
	finding := catalog.ClassValueAssumed.Findingf("the class assumes that there is no Cluster for which %s", cases)
	finding.Fix = "Such a Cluster would get the template unpatched, and its Machines would roll. " +
		"Move what the patches take away out of the template, into a patch of its own."
	finding.Rolls = true
	p.report(emptiedBy.Path, finding)
}
