package helm

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

// chart is the conversion of a chart and its subcharts.
type chart struct {
	*folder
	plan         *plan.Plan
	migrations   *rules.Set
	versionAlone *regexp.Regexp
	pool         *render.Pool
	loaded       *render.Chart
	// files holds each file's text on disk, by its path below the chart's folder.
	files   map[string]string
	sources []*template
	objects []*object
	trials  []*trial
	// classes holds the final text of each template in which a ClusterClass's references moved.
	classes map[string]string
	// findings are those that belong to no one object.
	findings []report.Finding
}

// template is a file that the chart renders or reads.
type template struct {
	*workspace.File
	// name is the path below the chart's folder, and owner that of its own chart, with a slash.
	name, owner string
	// parsed is nil for a file outside the templates folder, and for one that does not parse.
	parsed  *source.File
	queries []query
}

// object is what is converted or left as one: a document in a template, or a file that one reads.
type object struct {
	*template
	document   *source.Document
	conversion *source.Conversion
	// whole is the new text of a file that is no template.
	whole string
	// left says why the object stays as it is. exempt is set if that is what its author wants.
	left   []report.Finding
	exempt bool
	tries  int
}

func (o *object) isActive() bool { return o.left == nil && !o.exempt }

// place gives a finding the object's file, and its line unless it has one.
func (o *object) place(finding report.Finding) report.Finding {
	if finding.File = o.Name; o.document != nil {
		if finding.Object = o.document.Object; finding.Line == 0 {
			finding.Line = o.document.Line
		}
	}
	return finding
}

func (o *object) leave(findings ...report.Finding) {
	for _, finding := range findings {
		o.left = append(o.left, o.place(finding))
	}
}

func (c *chart) convert(ctx context.Context, given []Values) {
	broken := c.read()
	if !c.hasWork() {
		return
	}
	if broken == nil {
		broken = c.prepare(ctx, given)
	}
	if broken != nil {
		c.leaveAll(*broken)
		c.describeUnseen()
		return
	}
	c.addReadFiles()
	for _, o := range c.objects {
		if o.document != nil && o.isActive() {
			c.refuse(o)
		}
	}
	c.settle(ctx)
	c.moveClasses(ctx)
	c.describe()
}

func (c *chart) newTemplate(f *workspace.File) *template {
	t := &template{File: f, name: filepath.ToSlash(strings.TrimPrefix(f.Path, c.path+string(filepath.Separator)))}
	for rest := t.name; strings.HasPrefix(rest, subchartsDir+"/") && strings.Count(rest, "/") > 1; rest = t.name[len(t.owner):] {
		t.owner += strings.Join(strings.SplitAfter(rest, "/")[:2], "")
	}
	return t
}

// read finds the objects in the templates. It returns a finding if one of them does not parse.
func (c *chart) read() (broken *report.Finding) {
	for _, f := range c.templates {
		if filepath.Base(f.Path) == "NOTES.txt" {
			continue
		}
		t := c.newTemplate(f)
		c.sources = append(c.sources, t)
		var err error
		if t.parsed, err = source.Open(c.migrations, f.Text); err != nil {
			finding := templateError(f.Name, err)
			broken = &finding
			continue
		}
		t.queries = findQueries(c.migrations, t.parsed)
		for _, d := range t.parsed.Documents {
			if d.Migration != nil {
				c.objects = append(c.objects, &object{template: t, document: d, exempt: manifest.Ignored(t.partAt(d.Line))})
			}
		}
	}
	return broken
}

// hasWork reports whether the chart has to be rendered.
func (c *chart) hasWork() bool {
	return slices.ContainsFunc(c.objects, (*object).isActive) ||
		slices.ContainsFunc(c.sources, func(t *template) bool {
			return len(t.queries) > 0 || t.parsed == nil && len(manifest.ScanOld(c.migrations, t.Text)) > 0
		}) ||
		slices.ContainsFunc(slices.Concat(c.templates, c.others), func(f *workspace.File) bool { return c.mayHideOld(f.Text) })
}

// mayHideOld reports whether a text names an old version and one of its kinds, or computes the
// version of one of Cluster API's kinds.
func (c *chart) mayHideOld(text string) bool {
	return slices.ContainsFunc(c.migrations.All(), func(t *rules.Migration) bool {
		return mentionsOld(text, t) || strings.Contains(text, t.Group+"/{{")
	}) || c.versionAlone.MatchString(text)
}

// mentionsOld does not take the end of a provider's group for the core group.
func mentionsOld(text string, t *rules.Migration) bool {
	return strings.Count(text, t.OldAPIVersion()) > strings.Count(text, "."+t.OldAPIVersion()) && strings.Contains(text, t.Kind)
}

// prepare loads the chart and renders it as it is. It returns a finding if that cannot be done.
func (c *chart) prepare(ctx context.Context, given []Values) *report.Finding {
	refusal := func(fix, format string, args ...any) *report.Finding {
		finding := catalog.ChartNotRendered.Findingf(format, args...)
		finding.Fix = fix
		return &finding
	}
	if !c.plan.Has(filepath.Join(c.path, chartFile)) {
		return refusal("Name the folder that holds "+chartFile+".", "the file is part of a Helm chart, which is converted as a whole")
	}
	var err error
	if c.loaded, err = render.Load(c.path); err != nil {
		return refusal("Mend what `helm lint` reports, and convert again.", "Helm cannot load the chart: %s", oneLine(err))
	}
	c.files = c.loaded.Files()
	failed := c.renderOriginal(ctx, given)
	if i := slices.IndexFunc(failed, func(t *trial) bool { return errors.Is(t.err, render.ErrLimit) }); i >= 0 {
		finding := catalog.LimitExceeded.Findingf("with %s, %v", failed[i].name, failed[i].err)
		finding.Fix = "Mend the loop or recursion, or leave the chart out with --exclude."
		return &finding
	}
	if len(c.trials) > 0 {
		c.noteFailed(failed)
		return nil
	}
	fix := "Name a values file that it renders with: --values FILE."
	if missing := c.loaded.Missing(); len(missing) > 0 {
		fix = "Run `helm dependency build` to fetch " + strings.Join(missing, ", ") + ". If it needs values too, name them with --values FILE."
	}
	last := failed[len(failed)-1]
	return refusal(fix, "the chart does not render with %s: %s", last.name, oneLine(last.err))
}

// addReadFiles puts the manifests that templates may read under the chart's proof. Those that pass
// are converted later, as any other file.
func (c *chart) addReadFiles() {
	if !slices.ContainsFunc(slices.Collect(maps.Values(c.files)), func(text string) bool { return strings.Contains(text, ".Files") }) {
		return
	}
	for _, f := range c.others {
		if whole := manifest.Convert(c.migrations, f.Name, f.Text, manifest.Options{}).Text; whole != f.Text {
			c.objects = append(c.objects, &object{template: c.newTemplate(f), whole: whole})
		}
	}
}

// chartName is that of the chart or subchart in a folder.
func (c *chart) chartName(owner string) string {
	var metadata struct{ Name string }
	if yaml.Unmarshal([]byte(c.files[owner+chartFile]), &metadata) != nil || metadata.Name == "" {
		return path.Base(owner) // Helm does not load it either.
	}
	return metadata.Name
}

// helpersName is the path of the helpers file that the object's conversion may need.
func (o *object) helpersName() string {
	return o.owner + templatesDir + "/" + helpers.FileName(o.document.Migration)
}

// overlay returns the files that change when some objects are converted.
func (c *chart) overlay(objects []*object) map[string]string {
	files, sites := map[string]string{}, map[string][]helpers.Site{}
	users := map[string]*object{}
	for _, t := range c.sources {
		edits, defines := c.queryEdits(t), ""
		for _, o := range objects {
			if o.template == t {
				edits, defines = append(edits, o.conversion.Edit), defines+o.conversion.Defines
				if o.conversion.NeedsHelpers {
					users[o.helpersName()] = o
					sites[o.helpersName()] = append(sites[o.helpersName()], o.conversion.Sites...)
				}
			}
		}
		if len(edits) > 0 {
			files[t.name] = t.parsed.Apply(edits, defines)
		}
	}
	for _, o := range objects {
		if o.document == nil {
			files[o.name] = o.whole
		}
	}
	maps.Copy(files, c.classes)
	for name, o := range users {
		files[name] = helpers.File(c.files[name], c.chartName(o.owner), o.document.Migration, sites[name])
	}
	return files
}

func (c *chart) active() []*object {
	return slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return !o.isActive() })
}
