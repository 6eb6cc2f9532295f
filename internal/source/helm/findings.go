package helm

import (
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

// add reports a finding, unless other values gave it already.
func (c *chart) add(finding report.Finding) {
	if !c.reported[finding] {
		c.findings, c.reported[finding] = append(c.findings, finding), true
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
		if t.origin == fromUser {
			finding.Severity, finding.Fix = report.Warning, "Give each chart its own values, in a run of its own."
		}
		if c.firstObject() != nil {
			c.add(finding)
		}
	}
	if missing := strings.Join(c.loaded.Missing(), ", "); missing != "" && c.firstObject() != nil {
		finding := newFinding(catalog.ChartNotRendered, fetchFix,
			"the charts folder lacks the dependency %s, so what that renders was not examined", missing)
		finding.File, finding.Severity = c.displayName(chartFile), report.Warning
		c.add(finding)
	}
}

// reportConverted reports what the last proof showed, and what it could not.
func (c *chart) reportConverted() {
	lost := map[*trial][]source.FieldFinding{}
	for _, t := range c.atHand() {
		lost[t] = c.lostValues(t)
	}
	for _, o := range c.activeDocuments() {
		c.reportUnreached(o)
		for _, line := range o.conversion.RenderTimeLines {
			const message = "these fields keep their %s form here, and are converted as the chart renders"
			c.addAt(o, line, catalog.ConvertedAtRender.Findingf(message, o.document.Migration.From))
		}
		c.reportAssumed(o)
		c.reportVersion(o)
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

// reportVersion says what the change means for the chart's version, and for values that chose the object's.
func (c *chart) reportVersion(o *chartObject) {
	finding := newFinding(catalog.ChartVersion, "Raise `version` in it before you publish the chart.",
		"the chart changes, and needs a new version")
	if finding.File = c.displayName(o.owner + chartFile); finding.File != "" {
		c.add(finding)
	}
	if d := o.document; d.ComputedVersion != "" {
		c.addAt(o, 0, newFinding(catalog.ValueAssumed, "Take out the values and templates that only chose the version.",
			"the apiVersion was %s, which gave %s, and is now written out", d.ComputedVersion, d.APIVersion))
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
	for _, t := range c.atHand() {
		for _, finding := range lost[t] {
			isSubject := func(old capi.Object) bool { return old.Identity() == finding.Object }
			isFromObject := func(f output) bool {
				return t.mayHaveRendered(o, f.Source, finding.Object.Kind) && slices.ContainsFunc(f.objects, isSubject)
			}
			if finding.Object.Kind != o.document.Kind || !slices.ContainsFunc(t.before, isFromObject) {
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
