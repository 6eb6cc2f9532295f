package helm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

// This file reports the objects that a chart gives without writing out their version and kind.

// Rendered is an object that a chart gave at the new version before the run. Its fields may still be old.
type Rendered struct {
	// File and Line are those of its template.
	File string
	Line int
	Text string
}

// current returns the objects at a new version in the output for the values at hand.
func (c *chart) current() (found []Rendered) {
	seen := map[string]bool{}
	for _, t := range c.atHand() {
		for _, f := range t.before {
			for i, o := range f.objects {
				if c.migrations.ForCurrent(o.APIVersion(), o.Kind()) == nil || seen[f.texts[i]] ||
					manifest.Ignored(f.texts[i]) {
					continue
				}
				seen[f.texts[i]] = true
				source := c.sourceOf(t, f.Source, o)
				if place := c.placeOf(source, f.Source, o); place.File != "" {
					found = append(found, Rendered{place.File, place.Line, encode(o)})
				}
				if source == nil || source.isComputed() {
					c.count(source, f.Source, o, manifest.Current)
				}
			}
		}
	}
	return found
}

func (o *chartObject) isComputed() bool {
	return isComputed(o.document.APIVersion) || isComputed(o.document.Kind)
}

// sourceOf returns the document that most likely gave an object in a template's output, or nil.
func (c *chart) sourceOf(t *trial, file string, rendered capi.Object) *chartObject {
	fits := func(written, value string) bool {
		prefix, _, hasAction := strings.Cut(written, "{{")
		return written == value || hasAction && strings.HasPrefix(value, prefix)
	}
	for _, o := range slices.Concat(c.documents[file], c.documents[""]) {
		d := o.document
		if fits(d.APIVersion, rendered.APIVersion()) && fits(d.Kind, rendered.Kind()) &&
			cmp.Or(d.Name, rendered.Name()) == rendered.Name() && t.reaches(o) {
			return o
		}
	}
	return nil
}

// placeOf returns a finding with only a file and a line. It has no file if that is not among the paths given.
func (c *chart) placeOf(source *chartObject, file string, rendered capi.Object) report.Finding {
	if source != nil {
		return report.Finding{File: source.Name, Line: source.document.Line}
	}
	if strings.Contains(file, ".tgz/") {
		return report.Finding{File: c.displayName(chartFile), Line: 1}
	}
	before, _, found := strings.Cut(c.files[file], "kind: "+rendered.Kind())
	if !found {
		before = ""
	}
	return report.Finding{File: c.displayName(file), Line: max(strings.Count(before, "\n"), 1)}
}

// count adds an object to the summary: once for its document, or once for each name if it has none.
func (c *chart) count(source *chartObject, file string, o capi.Object, state manifest.State) {
	outcome := manifest.Outcome{Object: o.Identity(), Line: c.placeOf(source, file, o).Line, Column: 1, State: state}
	if source != nil {
		file, outcome.Object = source.name, report.Object{APIVersion: o.APIVersion(), Kind: o.Kind()}
	}
	if !slices.ContainsFunc(c.templates, func(t *templateFile) bool { return t.name == file }) {
		file = c.firstTemplate()
	}
	if !slices.Contains(c.counted[file], outcome) {
		c.counted[file] = append(c.counted[file], outcome)
	}
}

// firstTemplate is where the objects of packed dependencies are counted.
func (c *chart) firstTemplate() string {
	if len(c.templates) == 0 {
		return ""
	}
	return c.templates[0].name
}

// reportStillOld reports the old objects that the chart still renders, and that no finding is about.
func (c *chart) reportStillOld(t *trial) {
	for _, f := range t.after {
		for i, old := range f.objects {
			status, _ := c.migrations.Classify(old.APIVersion(), old.Kind())
			if status != rules.Old && (status != rules.Unsupported || t.isMadeUp()) {
				continue
			}
			source := c.sourceOf(t, f.Source, old)
			isWritten := source != nil && !source.isComputed()
			if manifest.Ignored(f.texts[i]) || status == rules.Unsupported && isWritten ||
				c.mayBeSkipped(t, f.Source, old) {
				continue
			}
			what, place := "a "+old.Kind()+" at "+old.APIVersion(), c.placeOf(source, f.Source, old)
			finding := newFinding(catalog.TemplateTangled,
				"Write them out as top-level fields and convert again, "+orPostRender,
				"the template renders %s, whose version and kind it does not write out", what)
			finding.File, finding.Line = place.File, place.Line
			if archive, _, isPacked := strings.Cut(f.Source, ".tgz/"); isPacked {
				finding.Message = fmt.Sprintf("the dependency in %s.tgz renders %s", archive, what)
				finding.Fix = "Convert that chart at its source and depend on the new version, " + orPostRender
			}
			if finding = withHookNote(finding, f.texts[i]); finding.File == "" {
				continue
			}
			if !t.isMadeUp() || !c.reported[finding] {
				c.count(source, f.Source, old, manifest.NotConverted)
			}
			c.add(finding)
		}
	}
}

// withHookNote warns off the post-renderer for an object whose text makes it a hook.
func withHookNote(finding report.Finding, text string) report.Finding {
	if strings.HasSuffix(finding.Fix, orPostRender) && strings.Contains(text, "helm.sh/hook") {
		finding.Fix += " That needs Helm 4 here: Helm 3 does not post-render hooks."
	}
	return finding
}

// mayBeSkipped reports whether an old object in a template's output may be one that was skipped.
func (c *chart) mayBeSkipped(t *trial, file string, old capi.Object) bool {
	return slices.ContainsFunc(c.objects, func(o *chartObject) bool {
		return o.skipped && (o.document == nil && strings.Contains(o.Text, old.Kind()) ||
			t.mayHaveRendered(o, file, old.Kind()) && cmp.Or(o.document.Name, old.Name()) == old.Name())
	})
}

// listItem is the start of an object in a list. A reference has no metadata.
var listItem = regexp.MustCompile(`(?m)^ *- apiVersion: *["']?([\w./-]+)["']?\s+kind: *(\w+)\s+metadata:`)

// reportUnrendered reports the objects that may be old, cannot be converted in the template, and are in
// no output: those with a computed version, and the items of a List.
func (c *chart) reportUnrendered() {
	isTangled := map[string]bool{}
	for _, f := range c.findings {
		isTangled[f.File] = isTangled[f.File] || f.Rule == catalog.TemplateTangled.Name
	}
	for _, t := range c.templates {
		if t.parsed == nil {
			continue
		}
		for _, d := range t.parsed.Documents {
			o := &chartObject{templateFile: t, document: d}
			if len(c.trials) > 0 && c.mayBeOld(d) && !c.isReached(o) && !t.isIgnored(d.Line) {
				const fix = "Write them out, or name a values file that renders the object: --values FILE."
				c.addAt(o, 0, newFinding(catalog.ChartNotRendered, fix,
					"the object's version or kind is computed, and no values at hand render it"))
			}
		}
		for _, at := range listItem.FindAllStringSubmatchIndex(t.Text, -1) {
			line, apiVersion, kind := t.parsed.LineAt(at[0]), t.Text[at[2]:at[3]], t.Text[at[4]:at[5]]
			if c.migrations.For(apiVersion, kind) != nil && !t.isIgnored(line) && !isTangled[t.Name] {
				c.addAt(&chartObject{templateFile: t}, line, newFinding(catalog.TemplateTangled,
					"Make it a document of its own and convert again, "+orPostRender,
					"the template holds an old object as an item of a list"))
				c.counted[t.name] = append(c.counted[t.name], manifest.Outcome{
					Object: report.Object{APIVersion: apiVersion, Kind: kind}, Line: line, State: manifest.NotConverted,
				})
			}
		}
	}
}
