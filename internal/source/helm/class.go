package helm

import (
	"cmp"
	"context"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

func isClass(d *source.Document) bool { return patching.IsClass(d.APIVersion, d.Kind) }

func (c *chart) hasClass() bool {
	return slices.ContainsFunc(c.sources, func(t *template) bool { return slices.ContainsFunc(t.parsed.Documents, isClass) })
}

// moveClasses moves the template references and the patches of each ClusterClass that is now at
// v1beta2, and keeps what the proof allows.
func (c *chart) moveClasses(ctx context.Context) {
	if !c.hasClass() {
		return
	}
	c.classes = map[string]string{}
	library := c.library()
	for _, t := range c.sources {
		for i, original := range t.parsed.Documents {
			if isClass(original) && !manifest.Ignored(t.partAt(original.Line)) {
				class := &object{template: t, document: original}
				for _, finding := range c.moveClass(ctx, class, i, library) {
					finding.Line, finding.Column = 0, 0
					c.add(class.place(finding))
				}
			}
		}
	}
	c.prove(ctx, c.active()) // The trials show the final text again.
}

// reopen parses a template as it now stands, or returns nil.
func (c *chart) reopen(t *template) *source.File {
	file, err := source.Open(c.migrations, cmp.Or(c.overlay(c.active())[t.name], t.Text))
	if err != nil || len(file.Documents) != len(t.parsed.Documents) {
		return nil
	}
	return file
}

// library holds the chart's objects for its classes to find.
type library struct {
	*clusterclass.Library
	documents []*source.Plain
}

// library leaves out a template whose fields depend on values: a patch must not be fitted to what
// some values give.
func (c *chart) library() (l library) {
	var sources []clusterclass.Source
	for _, t := range c.sources {
		if file := c.reopen(t); file != nil {
			for _, d := range slices.DeleteFunc(file.Documents, func(d *source.Document) bool { return !d.IsSteady() }) {
				plain := d.Plain()
				l.documents, sources = append(l.documents, plain), append(sources, clusterclass.Source{Name: t.Name, Text: plain.Text})
			}
		}
	}
	l.Library = clusterclass.NewLibrary(c.migrations, sources...)
	return l
}

func (c *chart) moveClass(ctx context.Context, class *object, index int, library library) []report.Finding {
	file := c.reopen(class.template)
	if file == nil || file.Documents[index].Migration != nil {
		return nil // It is left at v1beta1, with a finding.
	}
	left := func(why string) []report.Finding {
		if !c.rendersOldReference(class) {
			return nil
		}
		finding := catalog.ClassPatchLeft.Findingf("the class still refers to templates at v1beta1: %s", why)
		finding.Fix = "Move each reference, its selectors and their operations to v1beta2 by hand, or use `capi-migrate convert -` as a post-renderer."
		return []report.Finding{finding}
	}
	d := file.Documents[index]
	plain := d.Plain()
	if d.Tangled || slices.Contains(plain.Hidden, "patches") {
		return left("its patches depend on values or on other templates")
	}
	if !c.isReached(class) {
		return left("no values render it, so its patches cannot be proved")
	}
	for _, other := range library.documents {
		plain.Learn(other)
	}
	result := clusterclass.Convert(class.Name, plain.Text, library.Library)
	for i, f := range result.Findings {
		result.Findings[i].Message, result.Findings[i].Fix = plain.Restore(f.Message), plain.Restore(f.Fix)
		if f.Rule == catalog.ClassTemplateUnseen.Name {
			result.Findings[i].Message += ". A template of the chart counts only if values do not decide which mappings and arguments it has"
		}
	}
	if result.Text == plain.Text {
		if slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Severity == report.Error }) {
			return result.Findings
		}
		return append(result.Findings, left("its references are not written out")...)
	}
	start, end := d.Extent()
	earlier, hadEarlier := c.classes[class.name]
	c.classes[class.name] = file.Apply([]source.Edit{{Start: start, End: end, Text: plain.Template(result.Text)}}, "")
	if faults := c.prove(ctx, c.active()); len(faults) > 0 {
		if c.classes[class.name] = earlier; !hadEarlier {
			delete(c.classes, class.name)
		}
		return left(faults[0].Message)
	}
	if plain.Branched {
		finding := catalog.BranchNotRendered.Findingf("values decide which lines the class has, and its patches were proved only with those at hand")
		finding.Fix = "Convert the original again with --values for each way in which the class is used."
		result.Findings = append(result.Findings, finding)
	}
	return result.Findings
}

// rendersOldReference goes by a class's text where no values render it.
func (c *chart) rendersOldReference(class *object) bool {
	if !c.isReached(class) {
		start, end := class.document.Extent()
		return slices.ContainsFunc(c.migrations.All(), func(t *rules.Migration) bool {
			return t.Group != capi.CoreGroup && mentionsOld(class.parsed.Text[start:end], t)
		})
	}
	return slices.ContainsFunc(c.trials, func(t *trial) bool {
		return slices.ContainsFunc(t.before, func(f output) bool {
			return (f.Source == class.name || class.document.Define != "") &&
				slices.ContainsFunc(f.objects, func(o capi.Object) bool { return oldReferences(c.migrations, o) > 0 })
		})
	})
}

func oldReferences(migrations *rules.Set, o capi.Object) int {
	if !patching.IsClass(o.APIVersion(), o.Kind()) {
		return 0
	}
	refs := patching.Read(migrations, o).Refs
	return len(slices.DeleteFunc(refs, func(s patching.TemplateRef) bool { return s.Migration == nil }))
}

// hasMoved reports whether two objects are a class before and after its references moved.
func hasMoved(migrations *rules.Set, old, converted capi.Object) bool {
	return oldReferences(migrations, converted) < oldReferences(migrations, old)
}

func (t *trial) compareClasses() []fault {
	stream := func(outputs []output) (objects []capi.Object) {
		for _, f := range outputs {
			objects = append(objects, f.objects...)
		}
		return objects
	}
	var faults []fault
	for _, problem := range patching.Prove(t.migrations, stream(t.before), stream(t.after)) {
		if problem.Severity == report.Error {
			faults = append(faults, fault{Finding: problem.Finding})
		}
	}
	return faults
}
