package helm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

// describeHidden reports the old objects that the chart still renders, and that no finding is about.
func (c *chart) describeHidden(t *trial) {
	for _, f := range t.after {
		for _, old := range f.objects {
			if c.migrations.For(old.APIVersion(), old.Kind()) == nil || manifest.Ignored(f.Text) || c.isExplained(t, f.Source, old) {
				continue
			}
			finding := catalog.TemplateTangled.Findingf("the template renders a %s at %s, whose version and kind it does not write out", old.Kind(), old.APIVersion())
			finding.File, finding.Fix = c.nameOf(f.Source), "Write them out at the margin and convert again, or use `capi-migrate convert -` as a post-renderer."
			if archive, _, packed := strings.Cut(f.Source, ".tgz/"); packed {
				finding.Message = "the dependency in " + archive + ".tgz renders a " + old.Kind() + " at " + old.APIVersion()
				finding.File, finding.Fix = c.nameOf(chartFile), "Convert that chart at its source and depend on the new version, or use `capi-migrate convert -` as a post-renderer."
			}
			before, _, _ := strings.Cut(c.files[f.Source], "kind: "+old.Kind())
			if len(before) < len(c.files[f.Source]) {
				finding.Line = strings.Count(before, "\n")
			}
			if finding.Line = cmp.Or(finding.Line, 1); finding.File != "" {
				c.add(finding)
			}
		}
	}
}

// isExplained reports whether an old object in a template's output may be one that was left.
func (c *chart) isExplained(t *trial, file string, old capi.Object) bool {
	return slices.ContainsFunc(c.objects, func(o *object) bool {
		if o.isActive() || o.document == nil {
			return !o.isActive()
		}
		return cmp.Or(o.document.Name, old.Name()) == old.Name() && len(t.suspects([]*object{o}, file, old.Kind())) > 0
	})
}

// describeUnseen reports the objects that may be old, are not converted at the source, and show
// in no rendering: those with a computed version, and the items of a List.
func (c *chart) describeUnseen() {
	for _, t := range c.sources {
		if t.parsed == nil || slices.ContainsFunc(c.findings, func(f report.Finding) bool { return f.File == t.Name && f.Rule == catalog.ChartNotRendered.Name }) {
			continue
		}
		for _, d := range t.parsed.Documents {
			if o := (&object{template: t, document: d}); c.mayBeOld(d) && !c.isReached(o) && !manifest.Ignored(t.partAt(d.Line)) {
				finding := catalog.ChartNotRendered.Findingf("the object's version or kind is computed, and no values at hand render it")
				finding.Fix = "Write them out, or name a values file that renders the object: --values FILE."
				c.add(o.place(finding))
			}
		}
		isReported := func(f report.Finding) bool { return f.File == t.Name && f.Rule == catalog.TemplateTangled.Name }
		if items := c.oldItems(t); len(items) > 0 && !slices.ContainsFunc(c.findings, isReported) {
			finding := catalog.TemplateTangled.Findingf("the template holds an old object as an item of a list")
			finding.File, finding.Line, finding.Fix = t.Name, items[0], "Make it a document of its own and convert again, or use `capi-migrate convert -` as a post-renderer."
			c.add(finding)
		}
	}
}

// mayBeOld reports whether an object has a computed version or kind that may be one of Cluster API's old ones.
func (c *chart) mayBeOld(d *source.Document) bool {
	written, _, isComputed := strings.Cut(d.APIVersion, "{{")
	return slices.ContainsFunc(c.migrations.All(), func(t *rules.Migration) bool {
		if isComputed {
			return t.Kind == d.Kind && strings.HasPrefix(t.OldAPIVersion(), written)
		}
		return strings.Contains(d.Kind, "{{") && t.OldAPIVersion() == d.APIVersion && t.Group != capi.InfrastructureGroup
	})
}

// listItem is the opening of an object in a list. A reference has no metadata.
var listItem = regexp.MustCompile(`(?m)^ *- apiVersion: *["']?([\w./-]+)["']?\s+kind: *(\w+)\s+metadata:`)

// oldItems returns the lines of the old objects that a template writes as items.
func (c *chart) oldItems(t *template) (lines []int) {
	for _, at := range listItem.FindAllStringSubmatchIndex(t.Text, -1) {
		if line := t.parsed.LineAt(at[0]); c.migrations.For(t.Text[at[2]:at[3]], t.Text[at[4]:at[5]]) != nil && !manifest.Ignored(t.partAt(line)) {
			lines = append(lines, line)
		}
	}
	return lines
}
