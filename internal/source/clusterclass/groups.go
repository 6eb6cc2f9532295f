package clusterclass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/translate"
	"github.com/capi-migrate/capi-migrate/report"
)

// group is the references that are converted together, and what was found about them.
type group struct {
	translate.Group
	// refusals are why the group is not converted.
	refusals []patching.Problem
	// notes are the findings about a group that is converted.
	notes []patching.Problem
}

// findGroups joins the old references that a definition selects together. A definition that selects
// nothing may be meant for a worker that an overlay adds, so it joins all references of its kind.
func findGroups(class *patching.Class) []*group {
	var groups []*group
	for _, ref := range class.Refs {
		if ref.Migration != nil {
			alone := translate.Group{Migration: ref.Migration, Targets: []translate.Target{{TemplateRef: ref}}}
			groups = append(groups, &group{Group: alone})
		}
	}
	for _, d := range class.Definitions() {
		selectsNothing := !slices.ContainsFunc(class.Refs, d.Selects)
		isSelected := func(t translate.Target) bool { return selectsNothing || d.Selects(t.TemplateRef) }
		var first *group
		groups = slices.DeleteFunc(groups, func(g *group) bool {
			ofKind := d.Selector.APIVersion() == g.Migration.OldAPIVersion() && d.Selector.Kind() == g.Migration.Kind
			switch {
			case !ofKind || !slices.ContainsFunc(g.Targets, isSelected):
				return false
			case first == nil:
				first = g
				g.Definitions = append(g.Definitions, d)
				return false
			}
			first.Targets = append(first.Targets, g.Targets...)
			first.Definitions = append(first.Definitions, g.Definitions...)
			return true
		})
	}
	return groups
}

// refuse keeps the group as it is. It records only the errors: the rest is about edits that will not be written.
func (g *group) refuse(problems []patching.Problem) {
	g.notes = nil
	for _, p := range problems {
		if p.Severity == report.Error {
			cause := strings.ReplaceAll(p.Message, "spec.template.spec.", "")
			p.Message = fmt.Sprintf("the reference to %s stays at %s: %s", g.Migration.Kind, g.Migration.From, cause)
			g.refusals = append(g.refusals, p)
		}
	}
}
