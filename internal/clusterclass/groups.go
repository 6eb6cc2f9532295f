package clusterclass

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass/translate"
)

// group is the references that move together, and how far they have got.
type group struct {
	translate.Group
	// guards is set for the second try. See [translate.Editor.Move].
	guards bool
	// left holds the errors that keep the group at v1beta1.
	left []patching.Problem
	// notes is for a group that moves.
	notes []patching.Problem
}

// findGroups joins the old references that share a definition. One that selects nothing, and may
// be meant for a worker that an overlay adds, joins all of its kind.
func findGroups(class *patching.Class) []*group {
	var groups []*group
	for _, slot := range class.Slots {
		if table := slot.Table(); table != nil {
			groups = append(groups, &group{Group: translate.Group{Table: table, Targets: []translate.Target{{Slot: slot}}}})
		}
	}
	for _, d := range class.Definitions() {
		isStray := !slices.ContainsFunc(class.Slots, d.Selects)
		var joined *group
		groups = slices.DeleteFunc(groups, func(g *group) bool {
			ofKind := d.Selector.APIVersion() == g.Table.OldAPIVersion() && d.Selector.Kind() == g.Table.Kind
			switch {
			case !ofKind || !isStray && !slices.ContainsFunc(g.Targets, func(t translate.Target) bool { return d.Selects(t.Slot) }):
				return false
			case joined == nil:
				joined, g.Definitions = g, append(g.Definitions, d)
				return false
			}
			joined.Targets, joined.Definitions = append(joined.Targets, g.Targets...), append(joined.Definitions, g.Definitions...)
			return true
		})
	}
	return groups
}
