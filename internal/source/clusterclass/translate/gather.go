package translate

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
)

// mostRestatements is how many patches may each write one argument list again. Every one repeats those
// before it, so the class would grow with the square of their number. Beyond this, the list is gathered: the
// arguments leave their patches, and one new patch writes the list, with an `if` around each.
const mostRestatements = 8

// countRestatement stops the plan if it has to be made again, with this list gathered.
func (p *planner) countRestatement(list fieldpath.Path) {
	key := list.Pointer()
	p.restatements[key]++
	isGathered := func(other fieldpath.Path) bool { return slices.Equal(other, list) }
	if p.restatements[key] > mostRestatements && !slices.ContainsFunc(p.gathered, isGathered) {
		p.toGather = list
	}
}

// gather moves the changes to single arguments of a list into stages of their own. It takes those that no
// other kind of change to the list follows, so their order among all changes to it stays the same.
func (p *planner) gather(list fieldpath.Path) {
	isArgument := func(c *opChange) bool { return c.isArgument && c.path.HasPrefix(list) }
	isOther := func(c *opChange) bool { return !isArgument(c) && c.touches(write{path: list}) }
	from := 0
	for i, s := range p.stages {
		if slices.ContainsFunc(s.changes, isOther) {
			from = i + 1
		}
	}
	// A list that is sure to be there can be written whether or not any of the patches is enabled.
	isThere := p.conditions.assume(p.field(list).present, false) == logic.True && from == 0
	var stages []*stage
	last := map[*stage]*stage{} // the last old stage that each new one takes from
	for _, s := range p.stages[from:] {
		for _, c := range s.changes {
			if !isArgument(c) {
				continue
			}
			if len(stages) == 0 || !p.widen(stages[len(stages)-1], s.when) {
				stages = append(stages, &stage{section: section{role: gathering, when: s.when}})
			}
			into := stages[len(stages)-1]
			if isThere {
				into.when = logic.True
			}
			c.when, into.changes, last[into] = s.when, append(into.changes, c), s
		}
		s.changes = slices.DeleteFunc(s.changes, isArgument)
	}
	for _, s := range stages {
		p.insertAfterPatch(s, last[s])
	}
}

// widen makes a stage run under one more condition too, if that fits its enabledIf.
func (p *planner) widen(s *stage, when *logic.Formula) bool {
	wider := s.when.Or(when)
	_, fits := p.conditions.enabledIf(wider)
	if fits {
		s.when = wider
	}
	return fits
}

// insertAfterPatch puts a stage after all that come from the same patch as another.
func (p *planner) insertAfterPatch(s, other *stage) {
	at := slices.Index(p.stages, other)
	for s.patch = other.patch; at < len(p.stages) && p.stages[at].patch == s.patch; at++ {
		s.level = max(s.level, p.stages[at].level+1)
	}
	p.stages = slices.Insert(p.stages, at, s)
}
