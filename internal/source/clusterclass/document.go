package clusterclass

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/translate"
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
	return opened, manifest.Objects(providers.Builtin(), opened.Root)[index], nil
}

func (d *document) convert() {
	original, err := manifest.Open(d.file, d.part, d.layout)
	if err != nil {
		return // The conversion of manifests has reported it.
	}
	for i, o := range manifest.Objects(providers.Builtin(), original.Root) {
		if o.APIVersion != capi.CoreGroup+"/"+capi.V1Beta2 || o.Kind != capi.ClassKind {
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

func failure(path fieldpath.Path, err error) patching.Problem {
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
	if problems = append(problems, external...); verify.Blocks(external) {
		return problems
	}
	for _, g := range c.groups {
		g.Targets = d.withTemplates(o, g.Targets)
	}
	c.renderings, err = render(o.Node, c.groups, d.library.clusters(o), &d.library.proofs)
	if err != nil {
		return append(problems, failure(nil, err))
	}
	c.leaveUnprovable()
	d.part.Text = c.run()
	for _, g := range c.groups {
		problems = slices.Concat(problems, g.left, g.notes)
	}
	if slices.ContainsFunc(c.groups, func(g *group) bool { return g.left == nil && len(g.Definitions) > 0 }) {
		problems = append(problems, c.renderings[0].trial.Coverage()...)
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
			d.TemplateSources = append(d.TemplateSources, e.source.Name)
			target.Template, target.OtherFile = e.Node, e.source.Name != d.file
			targets = append(targets, target)
		}
	}
	return targets
}
