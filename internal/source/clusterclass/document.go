package clusterclass

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/translate"
)

// classDocument is a YAML document that may hold classes. Its text changes as each is converted.
type classDocument struct {
	*Result
	file    string
	part    yamledit.Part
	layout  yamledit.Layout
	library *Library
}

func (d *classDocument) open(text string, index int) (*manifest.Document, manifest.Object, error) {
	opened, err := manifest.OpenCached(d.library.cache, d.file, yamledit.Part{Text: text, Line: d.part.Line}, d.layout)
	if err != nil {
		return nil, manifest.Object{}, err
	}
	return opened, manifest.Objects(d.library.migrations, opened.Root)[index], nil
}

func (d *classDocument) convert() {
	original, err := manifest.OpenCached(d.library.cache, d.file, d.part, d.layout)
	if err != nil {
		return // The conversion of manifests has reported it.
	}
	for i, o := range manifest.Objects(d.library.migrations, original.Root) {
		if !patching.IsClass(o.APIVersion, o.Kind) || d.library.migrations.ForCurrent(o.APIVersion, o.Kind) == nil {
			continue
		}
		c := &conversion{classDocument: d, index: i, clustersOf: map[*yaml.Node][]int{}}
		for _, problem := range c.convertClass(o, yamledit.Get(original.Root, "sops") != nil) {
			finding := original.Place(problem.Finding, o.Object, manifest.NodeAt(o.Node, problem.Path))
			if !slices.Contains(d.Findings, finding) {
				d.Findings = append(d.Findings, finding)
			}
		}
		if c.converted != nil {
			d.Moved = append(d.Moved, original.Place(pending(c.converted), o.Object, o.Node))
		}
	}
}

func failure(path fieldpath.Path, err error) patching.Problem {
	finding := catalog.ClassPatchLeft.Findingf("the patches cannot be moved: %v", err)
	finding.Fix = "Write them in plain block style, with comments on lines of their own, and convert again. " +
		patching.ByHand
	if errors.Is(err, errClassLimit) {
		finding.Fix = "Make the patches shorter, and convert again. A patch that writes an argument list holds all " +
			"of its arguments, so move long values into the defaults of variables. " + patching.ByHand
	}
	return patching.Problem{Finding: finding, Path: path}
}

func (c *conversion) convertClass(o manifest.Object, encrypted bool) []patching.Problem {
	decoded, err := yamledit.Decode(o.Node)
	if err != nil {
		return []patching.Problem{failure(nil, err)}
	}
	c.class = patching.Read(c.library.migrations, decoded.(map[string]any))
	c.groups = findGroups(c.class)
	problems := builtinProblems(c.class)
	if len(c.groups) == 0 {
		return problems
	}
	if encrypted {
		finding := catalog.EncryptedFile.Findingf(
			"the class refers to templates at %s, and any edit would break its SOPS signature",
			c.groups[0].Migration.From)
		finding.Fix = "Decrypt the file, convert it, and encrypt it again."
		return append(problems, patching.Problem{Finding: finding})
	}
	problems = append(problems, externalProblems(c.class, c.groups)...)
	if slices.ContainsFunc(c.class.Patches, isExternalGenerator) {
		return problems
	}
	// The library and the text decide which Clusters count.
	inputs := sha256.New()
	fmt.Fprintf(inputs, "%d %v %q", c.index, c.layout, c.part.Text)
	for _, g := range c.groups {
		g.Targets = c.withTemplates(o, g.Targets, inputs)
	}
	moved, _ := c.library.outcomes.Get([sha256.Size]byte(inputs.Sum(nil)), func() (outcome, error) {
		problems := c.moveReferences(o)
		return outcome{c.part.Text, c.converted, problems}, nil
	})
	c.part.Text, c.converted = moved.text, moved.converted
	return append(problems, moved.problems...)
}

// outcome is what became of a class. Its problems have paths, and no lines yet.
type outcome struct {
	text      string
	converted *rules.Migration
	problems  []patching.Problem
}

func (c *conversion) moveReferences(o manifest.Object) (problems []patching.Problem) {
	var err error
	c.renderings, err = c.library.render(o, c.groups)
	if err != nil {
		return []patching.Problem{failure(nil, err)}
	}
	c.refuseUnverifiable()
	c.part.Text = c.run()
	for _, g := range c.groups {
		problems = slices.Concat(problems, g.refusals, g.notes)
	}
	if slices.ContainsFunc(c.groups, func(g *group) bool { return g.refusals == nil && len(g.Definitions) > 0 }) {
		problems = append(problems, c.renderings[0].verifier.Coverage()...)
	}
	return problems
}

// withTemplates returns a target for each template that a reference may mean, and describes those templates to w.
func (c *conversion) withTemplates(class manifest.Object, refs []translate.Target, w io.Writer) []translate.Target {
	var targets []translate.Target
	for _, target := range refs {
		templates := c.library.templates(c.file, class, target.TemplateRef)
		if len(templates) == 0 {
			targets = append(targets, target)
		}
		if len(templates) > 1 {
			for i, clusters := range pairClusters(templates, c.library.clusters(class)) {
				c.clustersOf[templates[i].Node] = clusters
				fmt.Fprint(w, clusters)
			}
		}
		for _, e := range templates {
			c.TemplateSources = append(c.TemplateSources, e.source.Name)
			target.Template, target.OtherFile = e.Node, e.source.Name != c.file
			fmt.Fprintf(w, " %s %d:%d %t %q", target.Path, e.Node.Line, e.Node.Column, target.OtherFile, e.document)
			targets = append(targets, target)
		}
	}
	return targets
}
