package clusterclass

import (
	"errors"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass/translate"
	"github.com/capi-migrate/capi-migrate/internal/manifest"
	"github.com/capi-migrate/capi-migrate/internal/proof"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// document is one that may hold classes. Its part's text changes as each is converted.
type document struct {
	*Result
	file    string
	part    yamledit.Part
	layout  yamledit.Layout
	library *Library
}

func (d *document) open(text string, index int) (*manifest.Document, manifest.Object, error) {
	opened, err := manifest.Open(d.file, yamledit.Part{Text: text, Line: d.part.Line}, d.layout)
	if err != nil {
		return nil, manifest.Object{}, err
	}
	return opened, manifest.Objects(opened.Root)[index], nil
}

func (d *document) convert() {
	original, err := manifest.Open(d.file, d.part, d.layout)
	if err != nil {
		return // The conversion of manifests has reported it.
	}
	for i, o := range manifest.Objects(original.Root) {
		if o.APIVersion != capi.CoreGroup+"/"+capi.V1Beta2 || o.Kind != patching.ClassKind {
			continue
		}
		before := d.part.Text
		problems := d.convertClass(i, o, yamledit.Get(original.Root, "sops") != nil)
		for _, problem := range problems {
			if finding := original.Place(problem.Finding, o.Object, manifest.NodeAt(o.Node, problem.Path)); !slices.Contains(d.Findings, finding) {
				d.Findings = append(d.Findings, finding)
			}
		}
		if d.part.Text != before {
			d.Moved = append(d.Moved, original.Place(moved(), o.Object, o.Node))
		}
	}
}

func failure(path rules.Path, err error) patching.Problem {
	problem := patching.Problem{Finding: catalog.ClassPatchLeft.Findingf("the patches cannot be moved: %v", err), Path: path}
	problem.Fix = "Write them in plain block style, with comments on lines of their own, and convert again. " + patching.ByHand
	return problem
}

func (d *document) convertClass(index int, o manifest.Object, encrypted bool) []patching.Problem {
	decoded, err := yamledit.Decode(o.Node)
	if err != nil {
		return []patching.Problem{failure(nil, err)}
	}
	c := &conversion{document: d, index: index, class: patching.Read(decoded.(map[string]any))}
	problems := builtinProblems(c.class)
	if c.groups = findGroups(c.class); len(c.groups) == 0 {
		return problems
	}
	if encrypted {
		problem := patching.Problem{Finding: catalog.EncryptedFile.Findingf("the class refers to templates at v1beta1, and any edit would break its SOPS signature")}
		problem.Fix = "Decrypt the file, convert it, and encrypt it again."
		return append(problems, problem)
	}
	external := externalProblems(c.class, c.groups)
	if problems = append(problems, external...); proof.Blocks(external) {
		return problems
	}
	for _, g := range c.groups {
		g.Targets = d.withTemplates(o, g.Targets)
	}
	if c.renderings, err = render(o.Node, c.groups, d.library.clusters(o)); err != nil {
		return append(problems, failure(nil, err))
	}
	d.part.Text = c.run()
	for _, g := range c.groups {
		problems = slices.Concat(problems, g.left, g.notes)
	}
	return problems
}

func (d *document) withTemplates(class manifest.Object, slots []translate.Target) []translate.Target {
	var targets []translate.Target
	for _, target := range slots {
		templates := d.library.templates(d.file, class, target.Slot)
		if len(templates) == 0 {
			targets = append(targets, target)
		}
		for _, e := range templates {
			target.Template, target.OtherFile = e.Node, e.source.Name != d.file
			targets = append(targets, target)
		}
	}
	return targets
}

// conversion is that of one class. A failed try leaves the nodes half edited, so each begins with the text.
type conversion struct {
	*document
	index      int
	class      *patching.Class
	groups     []*group
	renderings []rendering
}

var errTryAgain = errors.New("a group failed")

func (c *conversion) run() string {
	for {
		moving := slices.DeleteFunc(slices.Clone(c.groups), func(g *group) bool { return g.left != nil })
		if len(moving) == 0 {
			return c.part.Text
		}
		text, err := c.try(moving)
		if err == nil {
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
	editor := translate.NewEditor(o.Node, c.class, c.renderings[0].trial)
	for _, g := range moving {
		if g.notes = editor.Move(g.Group, g.guards); proof.Blocks(g.notes) {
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
		converted := patching.Read(rendered)
		if violation := addedViolation(r.trial.Object, rendered); violation != nil {
			return "", violation
		}
		for _, g := range moving {
			for _, target := range g.Targets {
				if g.notes = append(g.notes, r.check(target, converted)...); proof.Blocks(g.notes) {
					g.failed()
					return "", errTryAgain
				}
			}
		}
	}
	return text, nil
}

// addedViolation finds a limit of the schema, such as a template's length, that the edits went past.
func addedViolation(before, after capi.Object) error {
	violations := after.Type().Violations(after)
	if len(violations) > 0 && len(violations) > len(before.Type().Violations(before)) {
		return violations.ToAggregate()
	}
	return nil
}

func (g *group) failed() {
	if g.guards {
		g.leave(g.notes)
	}
	g.guards = true
}

// leave keeps the errors only: the rest is about edits that will not be written.
func (g *group) leave(problems []patching.Problem) {
	g.left, g.notes = slices.DeleteFunc(problems, func(p patching.Problem) bool { return p.Severity != report.Error }), nil
	for i := range g.left {
		g.left[i].Message = "the reference to " + g.Table.Kind + " stays at v1beta1: " + strings.ReplaceAll(g.left[i].Message, "spec.template.spec.", "")
	}
}
