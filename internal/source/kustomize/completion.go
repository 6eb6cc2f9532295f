package kustomize

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

const completionNote = "# Completes the components for this base.\n"

// completion is the head of a kustomization's patches. A component cannot tell its bases apart, so
// what only one of them needs goes there: mostly, that its arguments are sorted.
type completion struct {
	owner  *kustomization
	steps  []*step
	change *change
}

func (t *tree) newCompletion(k *kustomization) *completion {
	t.completions = append(t.completions, &completion{owner: k})
	return t.completions[len(t.completions)-1]
}

// isCompleted reports whether a completion follows the step.
func (s *step) isCompleted() bool {
	return s.via != nil && s.via.owner.doc.file.writable != nil && migrationOf(s.after) != nil && !isClass(s.after)
}

func (c *completion) trace(s *scope) {
	among := slices.Clone(s.objects)
	for i, o := range among {
		last := o.last
		for last != nil && (!last.isCompleted() || last.via.owner.node != c.owner.node) {
			last = last.before.last
		}
		if last != nil {
			next := *o
			next.last = &step{completion: c, before: o, after: o.Object, among: among}
			s.objects[i], c.steps = &next, append(c.steps, next.last)
		}
	}
}

func (t *tree) complete(c *completion) {
	if c.change != nil || len(c.steps) == 0 {
		return
	}
	c.change = &change{place: c.owner.place}
	t.changes = append(t.changes, c.change)
	var demands []demand
	for _, s := range c.steps {
		// An object that does not convert has its finding where the trouble begins.
		if d := t.demandOf(s, &change{place: c.owner.place}); d.want != nil {
			d.want = s.ideal
			s.reach(d.before)
			demands = append(demands, d)
		}
	}
	for _, same := range slices.Backward(byObjectName(demands)) {
		c.meet(same)
	}
}

// meet adds one patch for the objects of one name, if they need it.
func (c *completion) meet(demands []demand) {
	i := slices.IndexFunc(demands, func(d demand) bool { return d.actual != nil })
	if i < 0 {
		return
	}
	operations := (&translation{demand: demands[i]}).difference(demands[i].before)
	text, err := printNew(yamledit.Sequence(operations...), c.owner.doc)
	serves := err == nil
	for _, d := range demands {
		got, err := applyOperations(d.before, operations...)
		serves = serves && err == nil && sameBody(got, d.want)
	}
	for _, d := range demands {
		switch {
		case serves:
			d.actual = nil
		case sameBody(withSortedArguments(d.before), d.want):
			continue // The proof warns of the order.
		default:
			c.change.fail(c.owner.on(catalog.OverlayNotConverted.Findingf("no one patch here can complete the components for each %s %s", d.old.Kind(), d.old.Name()),
				"Give this kustomization its own copy of the components, and convert again."))
		}
		c.change.origins = append(c.change.origins, d.step.before.origin)
	}
	if serves {
		c.change.edits = append(c.change.edits, c.owner.addPatch("patches", atStart, inlineEntry(targetOf(demands), text), completionNote))
	}
}
