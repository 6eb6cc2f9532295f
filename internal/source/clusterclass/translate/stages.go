package translate

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
)

// findStages returns the changes to the planner's template, in the order in which they will run.
func (p *planner) findStages() []*stage {
	var stages []*stage
	for _, patch := range p.class.Patches {
		var changes []*opChange
		for _, d := range patch.Definitions {
			for _, op := range d.Operations {
				if d.Selects(p.target.TemplateRef) && p.changes[op].path != nil {
					changes = append(changes, new(*p.changes[op]))
				}
			}
		}
		own := section{patch: patch, role: ownPatch, when: p.conditions.ofPatch[patch]}
		stages = append(stages, p.split(own, changes)...)
	}
	return stages
}

// split divides a patch into stages, because only a whole patch can have a condition.
//
// A guarded write clears its field where it stood, and sets it in a stage after the patch. A later
// change to the same field must wait for that, and so must one whose parent a guard may leave out.
// Those move to the next level, which is split in the same way.
func (p *planner) split(own section, changes []*opChange) []*stage {
	if len(changes) == 0 {
		return nil
	}
	stages := []*stage{{section: own}}
	var waiting []*opChange
	var pending []write
	for i, c := range changes {
		writes := append([]write{c.write}, c.movedOut...)
		if slices.ContainsFunc(pending, c.touches) {
			waiting = append(waiting, c)
			pending = append(pending, writes...)
			continue
		}
		stages[0].changes = append(stages[0].changes, c)
		for j, w := range writes {
			if w.isPartial {
				pending = append(pending, w)
				p.guardedPaths = append(p.guardedPaths, w.path)
			}
			if !p.usesGuard(c, w, own.when, changes[i+1:]) {
				writes[j].guard = nil
				continue
			}
			pending = append(pending, w)
			p.guardedPaths = append(p.guardedPaths, w.path)
			skipped := &opChange{Operation: c.Operation, write: w}
			if j == 0 {
				skipped.movedIn = c.movedIn
			}
			stages = addGuarded(stages, own.when.And(w.guard), skipped)
			writes[j].value, writes[j].content = nil, nil
		}
		c.write, c.movedOut = writes[0], writes[1:]
	}
	own.role, own.level = continued, own.level+1
	return append(stages, p.split(own, waiting)...)
}

func (c *opChange) touches(w write) bool {
	overlaps := func(own write) bool { return overlap(own.path, w.path) }
	return overlaps(c.write) || slices.ContainsFunc(c.movedOut, overlaps)
}

func addGuarded(stages []*stage, when *logic.Formula, c *opChange) []*stage {
	i := slices.IndexFunc(stages, func(s *stage) bool { return s.role == guarded && logic.Equal(s.when, when) })
	if i < 0 {
		s := &stage{section: stages[0].section}
		s.role, s.when = guarded, when
		i = len(stages)
		stages = append(stages, s)
	}
	stages[i].changes = append(stages[i].changes, c)
	return stages
}

// usesGuard reports whether a write needs its guard and can have it. It warns if it cannot.
func (p *planner) usesGuard(c *opChange, w write, when *logic.Formula, later []*opChange) bool {
	if w.guard == nil || when.Implies(w.guard) {
		return false
	}
	next := slices.IndexFunc(later, func(other *opChange) bool { return other.touches(w) })
	if next >= 0 && w.value.variable != "" && later[next].addsTo(w) {
		return false
	}
	// Without the template, it is not known what an empty value overwrote.
	if _, fits := p.conditions.enabledIf(when.And(w.guard)); fits && p.target.Template != nil {
		return true
	}
	if !w.onlyNull {
		p.warnIfEmpty(c.Operation, w.path)
	}
	return false
}

// addsTo reports whether a change is sure to put an item into the list that an earlier write made.
func (c *opChange) addsTo(list write) bool {
	return c.value != nil && fieldpath.IsItem(c.path.Last()) && slices.Equal(c.path[:len(c.path)-1], list.path)
}
