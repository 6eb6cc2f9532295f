package rewrite

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/translate"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// addFixups puts patches at the head of a kustomization's own, once. A component cannot tell its
// bases apart, so what only one of them needs goes there: mostly, that its arguments are sorted.
func (r *rewriter) addFixups(k *tree.Kustomization) {
	if r.fixups[k] != nil || len(r.traced.Fixups[k]) == 0 {
		return
	}
	r.fixups[k] = r.newChange(k.Place)
	var uses []patchUse
	for _, s := range r.traced.Fixups[k] {
		// An object that does not convert has its finding where the trouble begins.
		discarded := &Change{Place: k.Place}
		if u := r.useOf(s, discarded); u.Want != nil {
			u.Want = r.ideal[s]
			r.setResult(s, u.Before)
			uses = append(uses, u)
		}
	}
	for _, same := range slices.Backward(byObjectName(uses)) {
		r.addFixup(r.fixups[k], same)
	}
}

// addFixup adds one patch for the objects of one name, if they need it.
func (r *rewriter) addFixup(c *Change, uses []patchUse) {
	i := slices.IndexFunc(uses, func(u patchUse) bool { return r.actual[u.step] != nil })
	if i < 0 {
		return
	}
	patch := translate.Difference(uses[i].Before, uses[i].Goal, translate.Options{})
	text, err := c.Doc.PrintNew(patch)
	servesAll := err == nil
	for _, u := range uses {
		got, err := values.ApplyOperations(u.Before, patch.Content...)
		servesAll = servesAll && err == nil && values.SameBody(got, u.Want)
	}
	for _, u := range uses {
		switch {
		case servesAll:
			delete(r.actual, u.step)
		case values.SameBody(u.sorted(u.Before), u.Want):
			continue // The proof warns of the order.
		default:
			c.failf("Give this kustomization its own copy of the components, and convert again.",
				"no single patch here can complete the components for each %s %s", u.Old.Kind(), u.Old.Name())
		}
		c.Origins = append(c.Origins, u.step.Before.Origin)
	}
	if servesAll {
		const note = "# Completes the components for this base.\n"
		c.Edits = append(c.Edits, c.AddTo("patches", newEntry(targetOf(uses...), text), files.Before, note))
	}
}
