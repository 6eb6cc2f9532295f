package helm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

// add reports a finding, unless other values gave it already.
func (c *chart) add(finding report.Finding) {
	if !slices.Contains(c.findings, finding) {
		c.findings = append(c.findings, finding)
	}
}

func (c *chart) addAt(o *chartObject, line int, finding report.Finding) {
	finding.Line, finding.Column = line, 0
	c.add(o.locate(finding))
}

// reportFailedValues is only a note for the chart's own values: defaults often lack required ones.
func (c *chart) reportFailedValues(failed []*trial) {
	for _, t := range failed {
		finding := catalog.ChartNotRendered.Findingf("the chart does not render with %s, which proved nothing: %s",
			t.name, oneLine(t.err))
		finding.File, finding.Severity = c.displayName(chartFile), report.Info
		if t.fromUser {
			finding.Severity, finding.Fix = report.Warning, "Give each chart its own values, in a run of its own."
		}
		if len(c.active()) > 0 {
			c.add(finding)
		}
	}
}

// reportConverted reports what the last proof showed, and what it could not.
func (c *chart) reportConverted() {
	lost := map[*trial][]source.FieldFinding{}
	for _, t := range c.trials {
		lost[t] = c.lostValues(t)
	}
	for _, o := range c.activeDocuments() {
		c.reportUnreached(o)
		for _, line := range o.conversion.RenderTimeLines {
			const message = "these fields keep their %s form here, and are converted as the chart renders"
			c.addAt(o, line, catalog.ConvertedAtRender.Findingf(message, o.document.Migration.From))
		}
		c.reportAssumed(o)
		c.reportLostValues(o, lost)
	}
	for _, t := range c.trials {
		for _, warning := range t.warnings {
			if len(warning.suspects) > 0 {
				c.add(warning.suspects[0].locate(warning.Finding))
			}
		}
		c.reportStillOld(t)
	}
}

func (c *chart) reportUnreached(o *chartObject) {
	const fix = "Read the change, or convert the original again with --values that reach it."
	if !c.isReached(o) {
		c.addAt(o, 0, newFinding(catalog.BranchNotRendered, fix,
			"no values render this object, so its conversion was not proved"))
		return
	}
	ran := func(a *gotemplate.Action) bool {
		return slices.ContainsFunc(c.trials, func(t *trial) bool { return t.ran(o.templateFile, a) })
	}
	for _, opener := range o.document.Unreached(ran) {
		action := strings.Join(strings.Fields(o.parsed.Source(opener)), " ")
		c.addAt(o, o.parsed.LineAt(opener.Start), newFinding(catalog.BranchNotRendered, fix,
			"no values reach %s, so its conversion was not proved", action))
	}
}

func (c *chart) reportAssumed(o *chartObject) {
	var pipelines []string
	for _, assumed := range o.conversion.Assumed {
		if !slices.Contains(pipelines, assumed.Pipeline) {
			pipelines = append(pipelines, assumed.Pipeline)
		}
	}
	if len(pipelines) > 0 {
		const fix = "If some release does, convert the original again with its --values."
		c.addAt(o, o.conversion.Assumed[0].Line, newFinding(catalog.ValueAssumed, fix,
			"%s may refuse the object if other values leave %s empty",
			o.document.Migration.To, strings.Join(pipelines, " or ")))
	}
}

// lostValues returns the findings on dropped fields and truncated values that the original's output
// would get as a plain file.
func (c *chart) lostValues(t *trial) (found []source.FieldFinding) {
	text := encode(slices.DeleteFunc(objectsOf(t.before), func(o capi.Object) bool {
		return c.migrations.ForKind(o.Group(), o.Kind()) == nil
	})...)
	fields := sync.OnceValue(func() source.FieldIndex { return source.IndexFields(text) })
	for _, f := range manifest.Convert(c.migrations, "", text, manifest.Options{SkipProof: true}).Findings {
		if f.Rule == catalog.FieldRemoved.Name || f.Rule == catalog.DurationTruncated.Name {
			found = append(found, fields().Locate(f))
		}
	}
	return found
}

// reportLostValues prefers a finding on the output, which knows the value, to the one on the same
// field in the template, which knows the line.
func (c *chart) reportLostValues(o *chartObject, lost map[*trial][]source.FieldFinding) {
	inTemplate := o.conversion.Findings
	remaining := slices.Clone(inTemplate)
	for _, t := range c.trials {
		for _, finding := range lost[t] {
			isSubject := func(old capi.Object) bool { return old.Identity() == finding.Object }
			isFromObject := slices.ContainsFunc(t.before, func(f output) bool {
				return t.mayHaveRendered(o, f.Source, finding.Object.Kind) && slices.ContainsFunc(f.objects, isSubject)
			})
			if !isFromObject {
				continue
			}
			isSame := func(f source.FieldFinding) bool { return f.Rule == finding.Rule && f.Field == finding.Field }
			line := 0
			if i := slices.IndexFunc(inTemplate, isSame); i >= 0 {
				line = inTemplate[i].Line
			}
			c.addAt(o, line, finding.Finding)
			remaining = slices.DeleteFunc(remaining, isSame)
		}
	}
	for _, finding := range remaining {
		c.addAt(o, finding.Line, finding.Finding)
	}
}

// reportStillOld reports the old objects that the chart still renders, and that no finding is about.
func (c *chart) reportStillOld(t *trial) {
	for _, f := range t.after {
		for _, old := range f.objects {
			isOld := c.migrations.For(old.APIVersion(), old.Kind()) != nil
			if !isOld || manifest.Ignored(f.Text) || c.mayBeSkipped(t, f.Source, old) {
				continue
			}
			what := "a " + old.Kind() + " at " + old.APIVersion()
			finding := newFinding(catalog.TemplateTangled,
				"Write them out as top-level fields and convert again, "+orPostRender,
				"the template renders %s, whose version and kind it does not write out", what)
			finding.File, finding.Line = c.displayName(f.Source), 1
			if archive, _, isPacked := strings.Cut(f.Source, ".tgz/"); isPacked {
				finding.File = c.displayName(chartFile)
				finding.Message = fmt.Sprintf("the dependency in %s.tgz renders %s", archive, what)
				finding.Fix = "Convert that chart at its source and depend on the new version, " + orPostRender
			}
			if before, _, found := strings.Cut(c.files[f.Source], "kind: "+old.Kind()); found {
				finding.Line = max(strings.Count(before, "\n"), 1)
			}
			if finding.File != "" {
				c.add(finding)
			}
		}
	}
}

// mayBeSkipped reports whether an old object in a template's output may be one that was skipped.
func (c *chart) mayBeSkipped(t *trial, file string, old capi.Object) bool {
	return slices.ContainsFunc(c.objects, func(o *chartObject) bool {
		return o.skipped && (o.document == nil ||
			cmp.Or(o.document.Name, old.Name()) == old.Name() && t.mayHaveRendered(o, file, old.Kind()))
	})
}

// listItem is the start of an object in a list. A reference has no metadata.
var listItem = regexp.MustCompile(`(?m)^ *- apiVersion: *["']?([\w./-]+)["']?\s+kind: *(\w+)\s+metadata:`)

// reportUnrendered reports the objects that may be old, cannot be converted in the template, and are in
// no output: those with a computed version, and the items of a List.
func (c *chart) reportUnrendered() {
	for _, t := range c.templates {
		isReported := func(rule *catalog.Rule) bool {
			isSame := func(f report.Finding) bool { return f.File == t.Name && f.Rule == rule.Name }
			return slices.ContainsFunc(c.findings, isSame)
		}
		if t.parsed == nil || isReported(catalog.ChartNotRendered) {
			continue
		}
		for _, d := range t.parsed.Documents {
			o := &chartObject{templateFile: t, document: d}
			if c.mayBeOld(d) && !c.isReached(o) && !t.isIgnored(d.Line) {
				const fix = "Write them out, or name a values file that renders the object: --values FILE."
				c.addAt(o, 0, newFinding(catalog.ChartNotRendered, fix,
					"the object's version or kind is computed, and no values at hand render it"))
			}
		}
		for _, at := range listItem.FindAllStringSubmatchIndex(t.Text, -1) {
			line, apiVersion, kind := t.parsed.LineAt(at[0]), t.Text[at[2]:at[3]], t.Text[at[4]:at[5]]
			if c.migrations.For(apiVersion, kind) != nil && !t.isIgnored(line) && !isReported(catalog.TemplateTangled) {
				c.addAt(&chartObject{templateFile: t}, line, newFinding(catalog.TemplateTangled,
					"Make it a document of its own and convert again, "+orPostRender,
					"the template holds an old object as an item of a list"))
			}
		}
	}
}

// mayBeOld reports whether an object has a computed version or kind that may be an old one. A computed
// kind in the infrastructure group is most likely another provider's.
func (c *chart) mayBeOld(d *source.Document) bool {
	written, _, isComputed := strings.Cut(d.APIVersion, "{{")
	return slices.ContainsFunc(c.migrations.All(), func(m *rules.Migration) bool {
		if isComputed {
			return m.Kind == d.Kind && strings.HasPrefix(m.OldAPIVersion(), written)
		}
		return strings.Contains(d.Kind, "{{") && m.OldAPIVersion() == d.APIVersion &&
			m.Group != capi.InfrastructureGroup
	})
}
