package clusterclass

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/translate"
	"github.com/capi-migrate/capi-migrate/report"
)

// group is the references that move together, and how far they have got.
type group struct {
	translate.Group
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
		if migration := slot.Migration(); migration != nil {
			groups = append(groups, &group{Group: translate.Group{Migration: migration, Targets: []translate.Target{{Slot: slot}}}})
		}
	}
	for _, d := range class.Definitions() {
		isStray := !slices.ContainsFunc(class.Slots, d.Selects)
		var joined *group
		groups = slices.DeleteFunc(groups, func(g *group) bool {
			ofKind := d.Selector.APIVersion() == g.Migration.OldAPIVersion() && d.Selector.Kind() == g.Migration.Kind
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

// leave keeps the errors only: the rest is about edits that will not be written.
func (g *group) leave(problems []patching.Problem) {
	g.left, g.notes = slices.DeleteFunc(problems, func(p patching.Problem) bool { return p.Severity != report.Error }), nil
	for i := range g.left {
		g.left[i].Message = "the reference to " + g.Migration.Kind + " stays at v1beta1: " + strings.ReplaceAll(g.left[i].Message, "spec.template.spec.", "")
	}
}
