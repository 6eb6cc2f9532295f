package clusterclass

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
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
	// clustersOf has the result of [pairClusters], where a reference may mean several templates.
	clustersOf map[*yaml.Node][]int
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

// refuseUnprintable refuses the first group whose edits, added to those before it, cannot be printed
// or pass a limit.
func (c *conversion) refuseUnprintable(moving []*group, cause error) {
	n := 1
	for ; n < len(moving); n++ {
		if _, _, err := c.rewrite(moving[:n]); err != nil {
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

// rewrite returns the converted text, and the class in it for each rendering.
func (c *conversion) rewrite(moving []*group) (string, []*patching.Class, error) {
	text, err := c.edit(moving)
	if err != nil {
		return "", nil, err
	}
	_, printed, err := c.open(text, c.index)
	if err != nil {
		return "", nil, err
	}
	var converted []*patching.Class
	for _, r := range c.renderings {
		rendered, err := r.Render(printed.Node)
		if err != nil {
			return "", nil, err
		}
		class := patching.Read(c.library.migrations, rendered)
		if violation := c.addedViolation(r.verifier.Object, class); violation != nil {
			return "", nil, violation
		}
		converted = append(converted, class)
	}
	return text, converted, nil
}

func (c *conversion) try(moving []*group) (string, error) {
	text, converted, err := c.rewrite(moving)
	if err != nil {
		return "", err
	}
	for i, r := range c.renderings {
		for _, g := range moving {
			for _, target := range g.Targets {
				g.notes = append(g.notes, c.check(r, target, converted[i])...)
				if verify.Blocks(g.notes) {
					g.refuse(g.notes)
					return "", errTryAgain
				}
			}
		}
	}
	return text, nil
}

// check verifies a target with the Clusters that may be applied with its template.
func (c *conversion) check(r rendering, target translate.Target, converted *patching.Class) []patching.Problem {
	// While that is cheap each template gets all Clusters, which reach more branches.
	const mostPairs = 256
	if own, isPaired := c.clustersOf[target.Template]; isPaired && len(c.clustersOf)*len(r.clusters) > mostPairs {
		// After an error the others get a chance too: only their variables may make a patch work.
		if problems := c.library.narrow(r, own).check(target, converted); !verify.Blocks(problems) {
			return problems
		}
	}
	return r.check(target, converted)
}

// errClassLimit is for a converted class that its schema would refuse.
var errClassLimit = errors.New("the class would pass a limit of its schema")

// addedViolation finds a limit of the class's schema, such as a template's length, that the edits exceed.
func (c *conversion) addedViolation(before capi.Object, after *patching.Class) error {
	schema := c.library.migrations.ForCurrent(after.APIVersion(), after.Kind()).NewSchema
	violations := schema.Violations(after.Object)
	if len(violations) == 0 {
		return nil
	}
	known := schema.Violations(before)
	if len(violations) <= len(known) {
		return nil
	}
	isNew := func(v *field.Error) bool {
		return !slices.ContainsFunc(known, func(old *field.Error) bool { return old.Detail == v.Detail })
	}
	first := violations[max(0, slices.IndexFunc(violations, isNew))]
	path := fieldpath.Parse(first.Field)
	for _, patch := range after.Patches {
		if path.HasPrefix(patch.Path) {
			return fmt.Errorf("%w, in the %s of patch %s: %s", errClassLimit, path.Last(), patch.Name, first.Detail)
		}
	}
	return fmt.Errorf("%w, in %s: %s", errClassLimit, path, first.Detail)
}
