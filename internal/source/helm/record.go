package helm

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

var parserMessage = regexp.MustCompile(`(?s)^template: :(\d+): (.*)`)

func templateError(file string, err error) report.Finding {
	finding := catalog.ParseError.Findingf("not a valid template: %v", err)
	if match := parserMessage.FindStringSubmatch(err.Error()); match != nil {
		finding.Message = "not a valid template: " + match[2]
		finding.Line, _ = strconv.Atoi(match[1])
	}
	finding.File, finding.Fix = file, "Mend it, and convert again. The chart is unchanged."
	return finding
}

// partAt returns the text between the separators round a line.
func (t *template) partAt(line int) string {
	parts := yamledit.Split(t.Text)
	i, found := slices.BinarySearchFunc(parts, line, func(p yamledit.Part, line int) int { return p.Line - line })
	if !found {
		i--
	}
	return parts[i].Text
}

// leaveAll leaves the whole chart, with one finding. A chart that only may hide an old object is
// not complained about.
func (c *chart) leaveAll(finding report.Finding) {
	active := c.active()
	for _, o := range active {
		o.left = []report.Finding{}
	}
	for _, t := range c.sources {
		for i := range t.queries {
			t.queries[i].obstacle = cmp.Or(t.queries[i].obstacle, "the chart is left as it is")
		}
	}
	if finding.File == "" && len(active) > 0 {
		finding = active[0].place(finding)
		finding.Object = report.Object{}
	}
	if finding.File != "" {
		c.findings = append(c.findings, finding)
	}
}

// nameOf returns the name to show for a file of the chart, or "" if the paths given lack it.
func (c *chart) nameOf(name string) string {
	if f, err := c.plan.Open(c.pathOf(name)); err == nil {
		return f.Name
	}
	return ""
}

// noteFailed tells of values that prove nothing. Defaults often lack required values.
func (c *chart) noteFailed(failed []*trial) {
	for _, t := range failed {
		finding := catalog.ChartNotRendered.Findingf("the chart does not render with %s, which proved nothing: %s", t.name, oneLine(t.err))
		if finding.File, finding.Severity = c.nameOf(chartFile), report.Info; t.given {
			finding.Severity, finding.Fix = report.Warning, "Give each chart its own values, in a run of its own."
		}
		if len(c.active()) > 0 {
			c.findings = append(c.findings, finding)
		}
	}
}

// record puts the outcome into the plan.
func (c *chart) record() error {
	overlay := c.overlay(c.active())
	var group []string
	for _, t := range c.sources {
		group = append(group, t.Path)
		result := manifest.Result{Text: cmp.Or(overlay[t.name], t.Text), Findings: c.queryFindings(t)}
		if t.parsed == nil {
			result.Objects = manifest.ScanOld(c.migrations, t.Text)
		} else {
			for _, d := range t.parsed.Documents {
				c.recordDocument(t, d, &result)
			}
		}
		c.plan.Record(t.File, result)
	}
	for _, o := range c.active() {
		if o.document == nil || !o.conversion.NeedsHelpers {
			continue
		}
		f, err := c.helpersFile(o)
		if err != nil {
			return err
		}
		f.Text = overlay[o.helpersName()]
		if !slices.Contains(group, f.Path) {
			group = append(group, f.Path)
		}
	}
	c.plan.Tie(group...)
	for _, o := range c.objects {
		if o.document == nil && !o.isActive() {
			c.plan.Record(o.File, manifest.Result{Text: o.Text, Findings: o.left, Objects: manifest.ScanOld(c.migrations, o.Text)})
		}
	}
	c.plan.Report(c.findings...)
	return nil
}

func (c *chart) recordDocument(t *template, d *source.Document, result *manifest.Result) {
	outcome := manifest.Outcome{Object: d.Object, Line: d.Line, Column: 1, State: manifest.Left}
	group, version, _ := strings.Cut(d.APIVersion, "/")
	i := slices.IndexFunc(c.objects, func(o *object) bool { return o.document == d })
	switch {
	case i >= 0:
		o := c.objects[i]
		if result.Findings = append(result.Findings, o.left...); o.exempt {
			return
		}
		if o.isActive() {
			outcome.State = manifest.Converted
		}
	case c.migrations.ForKind(group, d.Kind) == nil, version == "", strings.Contains(version, "{{"):
		return // See [chart.describeUnseen].
	case c.migrations.ForCurrent(d.APIVersion, d.Kind) != nil:
		outcome.State = manifest.Current
	default:
		finding, _ := manifest.UnsupportedVersion(c.migrations, d.Object)
		finding.File, finding.Line, finding.Object = t.Name, d.Line, d.Object
		result.Findings = append(result.Findings, finding)
	}
	result.Objects = append(result.Objects, outcome)
}

// helpersFile opens or makes the file that [chart.canWriteHelpers] has vouched for.
func (c *chart) helpersFile(o *object) (*workspace.File, error) {
	name := o.helpersName()
	if f, err := c.plan.Open(c.pathOf(name)); err == nil {
		return f, nil
	}
	shown := path.Join(strings.TrimSuffix(o.Name, o.name), name)
	return c.plan.Create(&workspace.File{Name: shown, Path: c.pathOf(name)}, path.Base(name))
}
