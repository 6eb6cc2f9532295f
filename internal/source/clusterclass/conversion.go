package clusterclass

import (
	"errors"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/translate"
)

// conversion converts one class. It tries all groups at once, and again without each one that fails.
// A failed attempt leaves the nodes half edited, so each attempt parses the text anew.
type conversion struct {
	*classDocument
	index      int
	class      *patching.Class
	groups     []*group
	renderings []rendering
	// converted is the migration of the first reference that was converted, or nil.
	converted *rules.Migration
}

var errTryAgain = errors.New("a group failed")

// refuseUnverifiable refuses the groups that no rewrite could be verified for, before any is tried.
func (c *conversion) refuseUnverifiable() {
	for _, g := range c.groups {
		for _, r := range c.renderings {
			for _, target := range g.Targets {
				if problems := r.verifier.Unverifiable(r.verifier.RefAt(target.Path)); problems != nil {
					g.refuse(problems)
				}
			}
		}
	}
}

func (c *conversion) run() string {
	for {
		moving := slices.DeleteFunc(slices.Clone(c.groups), func(g *group) bool { return g.refusals != nil })
		if len(moving) == 0 {
			return c.part.Text
		}
		text, err := c.try(moving)
		if err == nil {
			c.converted = moving[0].Migration
			return text
		}
		if !errors.Is(err, errTryAgain) {
			c.refuseUnprintable(moving, err)
		}
	}
}

// refuseUnprintable refuses the first group whose edits, added to those before it, cannot be printed.
func (c *conversion) refuseUnprintable(moving []*group, cause error) {
	n := 1
	for ; n < len(moving); n++ {
		if _, err := c.edit(moving[:n]); err != nil {
			break
		}
	}
	moving[n-1].refuse([]patching.Problem{failure(moving[n-1].Targets[0].Path, cause)})
}

func (c *conversion) edit(moving []*group) (string, error) {
	opened, o, err := c.open(c.part.Text, c.index)
	if err != nil {
		return "", err
	}
	editor := translate.NewEditor(o.Node, c.class)
	for _, g := range moving {
		g.notes = editor.Convert(g.Group)
		if verify.Blocks(g.notes) {
			g.refuse(g.notes)
			return "", errTryAgain
		}
	}
	return opened.Print()
}

func (c *conversion) try(moving []*group) (string, error) {
	text, err := c.edit(moving)
	if err != nil {
		return "", err
	}
	_, printed, err := c.open(text, c.index)
	if err != nil {
		return "", err
	}
	for _, r := range c.renderings {
		rendered, err := r.Render(printed.Node)
		if err != nil {
			return "", err
		}
		converted := patching.Read(c.library.migrations, rendered)
		if violation := c.addedViolation(r.verifier.Object, rendered); violation != nil {
			return "", violation
		}
		for _, g := range moving {
			for _, target := range g.Targets {
				g.notes = append(g.notes, r.check(target, converted)...)
				if verify.Blocks(g.notes) {
					g.refuse(g.notes)
					return "", errTryAgain
				}
			}
		}
	}
	return text, nil
}

// addedViolation finds a limit of the class's schema, such as a template's length, that the edits exceed.
func (c *conversion) addedViolation(before, after capi.Object) error {
	schema := c.library.migrations.ForCurrent(after.APIVersion(), after.Kind()).NewSchema
	violations := schema.Violations(after)
	if len(violations) > 0 && len(violations) > len(schema.Violations(before)) {
		return violations.ToAggregate()
	}
	return nil
}
