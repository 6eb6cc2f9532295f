package helm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

func isClass(d *source.Document) bool { return patching.IsClass(d.APIVersion, d.Kind) }

func (c *chart) hasClass() bool {
	return slices.ContainsFunc(c.templates, func(t *templateFile) bool {
		return slices.ContainsFunc(t.parsed.Documents, isClass)
	})
}

// moveClasses moves the template references and the patches of each ClusterClass that is now at the
// new version. Package clusterclass does that on a [source.ManifestView], and the proof decides what is kept.
func (c *chart) moveClasses(ctx context.Context) {
	if !c.hasClass() {
		return
	}
	c.classes = map[string]string{}
	library := c.library()
	for _, t := range c.templates {
		for i, original := range t.parsed.Documents {
			if isClass(original) && !t.isIgnored(original.Line) {
				class := &chartObject{templateFile: t, document: original}
				findings := c.moveClass(ctx, class, i, library)
				if c.raiseChosenReferences(ctx, class, i) && c.oldReference(class) == nil {
					findings = slices.DeleteFunc(findings, isError)
				}
				if !slices.ContainsFunc(findings, isError) && c.isAtNewVersion(class, i) {
					findings = append(findings, c.notMoved(class, "its references are not written out")...)
				}
				for _, finding := range findings {
					c.addAt(class, 0, finding)
				}
			}
		}
	}
}

// converted returns a template with the changes so far, or nil if its documents are no longer the same ones.
func (c *chart) converted(t *templateFile) *source.File {
	text, isChanged := c.changedFiles(c.active())[t.name]
	if !isChanged {
		return t.parsed
	}
	file, err := source.Open(c.migrations, c.named, text)
	if err != nil || len(file.Documents) != len(t.parsed.Documents) {
		return nil
	}
	return file
}

// classLibrary holds the chart's objects for its classes to find.
type classLibrary struct {
	*clusterclass.Library
	views []*source.ManifestView
}

// library leaves out an object whose structure depends on values: a patch must fit it whatever they are.
func (c *chart) library() (l classLibrary) {
	var sources []clusterclass.Source
	for _, t := range c.templates {
		file := c.converted(t)
		if file == nil {
			continue
		}
		for _, d := range file.Documents {
			if d.HasFixedStructure() {
				view := d.AsManifest()
				l.views = append(l.views, view)
				sources = append(sources, clusterclass.Source{Name: t.Name, Text: view.Text})
			}
		}
	}
	l.Library = clusterclass.NewLibrary(c.migrations, sources...)
	return l
}

func (c *chart) moveClass(ctx context.Context, class *chartObject, index int, library classLibrary) []report.Finding {
	file := c.converted(class.templateFile)
	if file == nil || file.Documents[index].Migration != nil {
		return nil // The class itself is not converted, and a finding says why.
	}
	d := file.Documents[index]
	view := d.AsManifest()
	if d.Unclear || slices.Contains(view.Computed, "patches") {
		return c.notMoved(class, "its patches depend on values or on other templates")
	}
	if !c.isReached(class) {
		return c.notMoved(class, "no values render it, so its patches cannot be proved")
	}
	for _, other := range library.views {
		view.AddActions(other)
	}
	result := clusterclass.Convert(class.Name, view.Text, library.Library)
	findings := result.Findings
	for i, f := range findings {
		findings[i].Message, findings[i].Fix = view.Restore(f.Message), view.Restore(f.Fix)
		if f.Rule == catalog.ClassTemplateUnseen.Name {
			findings[i].Message += ". A template of the chart counts only if values do not decide " +
				"which mappings and arguments it has"
		}
	}
	if result.Text == view.Text {
		return findings
	}
	start, end := d.Extent()
	earlier := maps.Clone(c.classes)
	c.classes[class.name] = file.Apply([]source.Edit{{Start: start, End: end, Text: view.Template(result.Text)}}, "")
	if problems := c.prove(ctx, c.trials, c.active()); len(problems) > 0 {
		c.classes = earlier
		c.prove(ctx, c.trials, c.active())
		return c.notMoved(class, problems[0].Message)
	}
	if view.Branched {
		const fix = "Convert the original again with --values for each way in which the class is used."
		findings = append(findings, newFinding(catalog.BranchNotRendered, fix,
			"values decide which lines the class has, and its patches were proved only with those at hand"))
	}
	return findings
}

func isError(f report.Finding) bool { return f.Severity == report.Error }

func (c *chart) isAtNewVersion(class *chartObject, index int) bool {
	file := c.converted(class.templateFile)
	return file != nil && file.Documents[index].Migration == nil && !c.mayBeOld(file.Documents[index])
}

// raiseChosenReferences moves the references that a branch or a function chooses among constants, if no patch
// selects their kind. Each line that names an old version is tried by itself. It reports whether any moved.
func (c *chart) raiseChosenReferences(ctx context.Context, class *chartObject, index int) (raised bool) {
	if !c.isReached(class) || !c.isAtNewVersion(class, index) {
		return false
	}
	file := c.converted(class.templateFile)
	start, end := file.Documents[index].Extent()
	lines := slices.Collect(strings.Lines(file.Text[start:end]))
	isPatched := func(m *rules.Migration) bool {
		_, patches, _ := strings.Cut(file.Text[start:end], "patches:")
		return patches != "" && (strings.Contains(patches, m.Kind) || strings.Contains(patches, "{{"))
	}
	for i, line := range lines {
		before := c.renderedReferences(class)
		at := slices.IndexFunc(before, func(m *rules.Migration) bool {
			return strings.Contains(line, "apiVersion:") && strings.Contains(line, m.Group+"/") &&
				strings.Count(line, m.From) == 1 && !isPatched(m)
		})
		if at < 0 {
			continue
		}
		earlier := maps.Clone(c.classes)
		lines[i] = strings.Replace(line, before[at].From, before[at].To, 1)
		c.classes[class.name] = file.Apply([]source.Edit{{Start: start, End: end, Text: strings.Join(lines, "")}}, "")
		if len(c.prove(ctx, c.trials, c.active())) == 0 && len(c.renderedReferences(class)) < len(before) {
			raised = true
			continue
		}
		lines[i], c.classes = line, earlier
		c.prove(ctx, c.trials, c.active())
	}
	return raised
}

// notMoved returns a finding if the class refers to an old template.
func (c *chart) notMoved(class *chartObject, why string) []report.Finding {
	m := c.oldReference(class)
	if m == nil {
		return nil
	}
	fix := "Move each reference, its selectors and their operations to " + m.To + " by hand, " + orPostRender
	return []report.Finding{
		newFinding(catalog.ClassPatchLeft, fix, "the class still refers to templates at %s: %s", m.From, why),
	}
}

// oldReference returns the migration of an old template that a class refers to, or nil. It goes by the
// class's text where no values render it.
func (c *chart) oldReference(class *chartObject) *rules.Migration {
	if !c.isReached(class) {
		start, end := class.document.Extent()
		for _, m := range c.migrations.All() {
			if m.Group != capi.CoreGroup && mentionsOld(class.parsed.Text[start:end], m) {
				return m
			}
		}
		return nil
	}
	return cmp.Or(c.renderedReferences(class)...)
}

// renderedReferences returns the old references in what a class's template gave in the latest proof.
func (c *chart) renderedReferences(class *chartObject) (found []*rules.Migration) {
	for _, t := range c.trials {
		for _, f := range t.after {
			if f.Source != class.name && class.document.Define == "" {
				continue
			}
			for _, o := range f.objects {
				if cmp.Or(class.document.Name, o.Name()) == o.Name() {
					found = append(found, c.oldReferences(o)...)
				}
			}
		}
	}
	return found
}

// oldReferences returns a migration for each reference to an old template in the classes among some objects.
func (c *chart) oldReferences(objects ...capi.Object) (found []*rules.Migration) {
	for _, o := range objects {
		if !patching.IsClass(o.APIVersion(), o.Kind()) {
			continue
		}
		for _, ref := range patching.Read(c.migrations, o).Refs {
			if ref.Migration != nil {
				found = append(found, ref.Migration)
			}
		}
	}
	return found
}

// compareClasses checks that moved patches give the same templates.
func (c *chart) compareClasses(t *trial) (problems []problem) {
	if len(c.classes) == 0 || t.origin == varied {
		return nil
	}
	for _, p := range patching.Prove(c.migrations, objectsOf(t.before), objectsOf(t.after)) {
		if p.Severity == report.Error {
			problems = append(problems, problem{Problem: verify.Problem{Finding: p.Finding}})
		}
	}
	return problems
}
