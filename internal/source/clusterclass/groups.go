package clusterclass

import (
	"fmt"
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
	for _, ref := range class.Refs {
		if ref.Migration != nil {
			alone := translate.Group{Migration: ref.Migration, Targets: []translate.Target{{TemplateRef: ref}}}
			groups = append(groups, &group{Group: alone})
		}
	}
	for _, d := range class.Definitions() {
		isStray := !slices.ContainsFunc(class.Refs, d.Selects)
		var joined *group
		groups = slices.DeleteFunc(groups, func(g *group) bool {
			ofKind := d.Selector.APIVersion() == g.Migration.OldAPIVersion() && d.Selector.Kind() == g.Migration.Kind
			switch {
			case !ofKind || !isStray && !slices.ContainsFunc(g.Targets, func(t translate.Target) bool { return d.Selects(t.TemplateRef) }):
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
		cause := strings.ReplaceAll(g.left[i].Message, "spec.template.spec.", "")
		g.left[i].Message = fmt.Sprintf("the reference to %s stays at %s: %s", g.Migration.Kind, g.Migration.From, cause)
	}
}
