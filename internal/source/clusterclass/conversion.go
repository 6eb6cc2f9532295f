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

// conversion is that of one class. A failed try leaves the nodes half edited, so each begins with the text.
type conversion struct {
	*document
	index      int
	class      *patching.Class
	groups     []*group
	renderings []rendering
	// converted is the migration of the first reference that was converted, or nil.
	converted *rules.Migration
}

var errTryAgain = errors.New("a group failed")

// leaveUnprovable comes before any rewrite, which may run the class's templates too.
func (c *conversion) leaveUnprovable() {
	for _, g := range c.groups {
		for _, r := range c.renderings {
			for _, target := range g.Targets {
				if problems := r.trial.Unprovable(r.trial.RefAt(target.Path)); problems != nil {
					g.leave(problems)
				}
			}
		}
	}
}

func (c *conversion) run() string {
	for {
		moving := slices.DeleteFunc(slices.Clone(c.groups), func(g *group) bool { return g.left != nil })
		if len(moving) == 0 {
			return c.part.Text
		}
		text, err := c.try(moving)
		if err == nil {
			c.converted = moving[0].Migration
			return text
		}
		if !errors.Is(err, errTryAgain) {
			c.blameForPrinting(moving, err)
		}
	}
}

// blameForPrinting leaves the first group whose edits, added to those before it, cannot be printed.
func (c *conversion) blameForPrinting(moving []*group, cause error) {
	n := 1
	for ; n < len(moving); n++ {
		if _, err := c.edit(moving[:n]); err != nil {
			break
		}
	}
	moving[n-1].leave([]patching.Problem{failure(moving[n-1].Targets[0].Path, cause)})
}

func (c *conversion) edit(moving []*group) (string, error) {
	opened, o, err := c.open(c.part.Text, c.index)
	if err != nil {
		return "", err
	}
	editor := translate.NewEditor(o.Node, c.class)
	for _, g := range moving {
		if g.notes = editor.Move(g.Group); verify.Blocks(g.notes) {
			g.leave(g.notes)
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
		if violation := c.addedViolation(r.trial.Object, rendered); violation != nil {
			return "", violation
		}
		for _, g := range moving {
			for _, target := range g.Targets {
				if g.notes = append(g.notes, r.check(target, converted)...); verify.Blocks(g.notes) {
					g.leave(g.notes)
					return "", errTryAgain
				}
			}
		}
	}
	return text, nil
}

// addedViolation finds a limit of the schema, such as a template's length, that the edits went past.
func (c *conversion) addedViolation(before, after capi.Object) error {
	schema := c.library.migrations.ForCurrent(after.APIVersion(), after.Kind()).NewSchema
	violations := schema.Violations(after)
	if len(violations) > 0 && len(violations) > len(schema.Violations(before)) {
		return violations.ToAggregate()
	}
	return nil
}
