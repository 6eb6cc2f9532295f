package helm

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

// describe reports what the last proof showed, and what it could not.
func (c *chart) describe() {
	for _, o := range c.active() {
		if o.document == nil {
			continue
		}
		c.describeBranches(o)
		for _, line := range o.conversion.Late {
			finding := catalog.ConvertedAtRender.Findingf("these fields keep their %s form here, and are converted as the chart renders", o.document.Migration.From)
			finding.Line = line
			c.add(o.place(finding))
		}
		c.describeAssumed(o)
		c.describeValues(o)
	}
	for _, t := range c.trials {
		for _, note := range t.notes {
			if len(note.suspects) > 0 {
				c.add(note.suspects[0].place(note.Finding))
			}
		}
		c.describeHidden(t)
	}
	c.describeUnseen()
}

// add skips a finding that other values gave already.
func (c *chart) add(finding report.Finding) {
	if !slices.Contains(c.findings, finding) {
		c.findings = append(c.findings, finding)
	}
}

func (c *chart) describeBranches(o *object) {
	const fix = "Read the change, or convert the original again with --values that reach it."
	if !c.isReached(o) {
		finding := catalog.BranchNotRendered.Findingf("no values render this object, so its conversion was not proved")
		finding.Fix = fix
		c.add(o.place(finding))
		return
	}
	for _, opener := range o.document.Unreached(func(a *gotemplate.Action) bool {
		return slices.ContainsFunc(c.trials, func(t *trial) bool { return t.runs(o.template, a) })
	}) {
		finding := catalog.BranchNotRendered.Findingf("no values reach %s, so its conversion was not proved", strings.Join(strings.Fields(o.parsed.Source(opener)), " "))
		finding.Line, finding.Fix = o.parsed.LineAt(opener.Start), fix
		c.add(o.place(finding))
	}
}

func (c *chart) describeAssumed(o *object) {
	var pipelines []string
	for _, assumed := range o.conversion.Assumed {
		if !slices.Contains(pipelines, assumed.Pipeline) {
			pipelines = append(pipelines, assumed.Pipeline)
		}
	}
	if len(pipelines) > 0 {
		finding := catalog.ValueAssumed.Findingf("%s may refuse the object if other values leave %s empty", o.document.Migration.To, strings.Join(pipelines, " or "))
		finding.Line, finding.Fix = o.conversion.Assumed[0].Line, "If some release does, convert the original again with its --values."
		c.add(o.place(finding))
	}
}

// describeValues tells of dropped fields and truncated durations. What the chart renders says more
// about them than its source, which still gives their lines.
func (c *chart) describeValues(o *object) {
	subject := func(f report.Finding) string { return f.Rule + " " + strings.SplitN(f.Message, " ", 2)[0] }
	written, rendered := o.conversion.Findings, map[string]bool{}
	for _, t := range c.trials {
		for _, finding := range t.valueFindings() {
			if !slices.ContainsFunc(t.before, func(f output) bool {
				return slices.Contains(t.suspects([]*object{o}, f.Source, finding.Object.Kind), o) &&
					slices.ContainsFunc(f.objects, func(old capi.Object) bool { return old.Identity() == finding.Object })
			}) {
				continue
			}
			finding.Line, finding.Column, rendered[subject(finding)] = 0, 0, true
			if i := slices.IndexFunc(written, func(f report.Finding) bool { return subject(f) == subject(finding) }); i >= 0 {
				finding.Line = written[i].Line
			}
			c.add(o.place(finding))
		}
	}
	for _, finding := range written {
		if !rendered[subject(finding)] {
			c.add(o.place(finding))
		}
	}
}

// valueFindings are those of converting the original's output as a plain file.
func (t *trial) valueFindings() []report.Finding {
	if t.aboutValues == nil {
		var old []capi.Object
		for _, f := range t.before {
			old = append(old, slices.DeleteFunc(slices.Clone(f.objects), func(o capi.Object) bool { return t.migrations.ForKind(o.Group(), o.Kind()) == nil })...)
		}
		all := manifest.Convert(t.migrations, "", encode(old), manifest.Options{SkipProof: true}).Findings
		t.aboutValues = append([]report.Finding{}, slices.DeleteFunc(all, func(f report.Finding) bool {
			return f.Rule != catalog.FieldRemoved.Name && f.Rule != catalog.DurationTruncated.Name
		})...)
	}
	return t.aboutValues
}
