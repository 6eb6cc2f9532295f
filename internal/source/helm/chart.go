package helm

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

// chart is the conversion of a chart and its subcharts. A file's "name" is its path below the chart's folder.
type chart struct {
	plan       *plan.Plan
	migrations *rules.Set
	pool       *render.Pool

	path string
	// hasParent is set for a subchart whose parent is not among the paths given.
	hasParent bool
	// claimed are the plan's files in templates folders, and others its remaining files in the chart.
	claimed, others []*workspace.File
	// silent are the templates that name no known group, and so are not among the plan's files.
	silent    []*workspace.File
	hasPacked bool

	templates []*templateFile
	objects   []*chartObject
	loaded    *render.Chart
	// files holds the text of every file that Helm loads, and parsed every template among them, by name.
	files  map[string]string
	parsed map[string]*gotemplate.Template
	// named holds the named templates.
	named source.Named
	// documents holds each document of the templates under its file's name, or under "" if it is in a named template.
	documents map[string][]*chartObject
	// trials are the sets of values with which the original renders.
	trials []*trial
	// classes holds the final text of each template in which a ClusterClass's references moved.
	classes map[string]string
	// newValues is the final text of values.yaml, if that changes.
	newValues string
	// findings are all but those that say why an object is not converted.
	findings []report.Finding
	reported map[report.Finding]bool
	// counted holds, by template, the objects whose version and kind are not written out.
	counted map[string][]manifest.Outcome

	// These hold what was worked out for the texts of rendered objects.
	decoded  parallel.Memo[string, document]
	broken   parallel.Memo[string, bool]
	compared parallel.Memo[comparison, []problem]
}

func newChart(p *plan.Plan, dir string) *chart {
	return &chart{
		plan: p, migrations: p.Migrations, path: dir, named: source.Named{}, documents: map[string][]*chartObject{},
		reported: map[report.Finding]bool{}, counted: map[string][]manifest.Outcome{},
	}
}

// templateFile is a file that the chart renders or reads.
type templateFile struct {
	*workspace.File
	// name is the path below the chart's folder, and owner that of its own subchart, with a slash.
	name, owner string
	// parsed is nil for a file outside the templates folder, and for one that does not parse.
	parsed  *source.File
	queries []query
	// isSilent is set for a template that names no known group.
	isSilent bool
	// parts are its YAML documents, once they are needed.
	parts []yamledit.Part
}

// chartObject is converted whole or not at all. It is a document in a template, or else a manifest
// that templates read with .Files, which has no document and no conversion.
type chartObject struct {
	*templateFile
	document   *source.Document
	conversion *source.Conversion
	// manifestText is the new text of a manifest.
	manifestText string
	// skipped is set once the object is not to be converted, and reasons say why.
	skipped bool
	reasons []report.Finding
	// exempt is set if the chart's author wants the object skipped.
	exempt bool
	// isPatched is set if a ClusterClass of the chart may patch it.
	isPatched bool
	tries     int
}

func (c *chart) convert(ctx context.Context, given []Values) {
	failure := c.read()
	if failure == nil {
		failure = c.renderOriginal(ctx, given)
	}
	if failure != nil {
		c.skipAll(*failure)
	} else {
		c.adoptComputedVersions()
		c.makeUpValues(ctx)
		c.adoptComputedVersions() // Some are only rendered now.
		c.addManifests()
		c.skipUnsafe()
		c.convertUntilProved(ctx)
		c.moveClasses(ctx)
		c.raiseUnusedVersions(ctx)
		c.excuseReferences(ctx)
		c.reportConverted()
	}
	c.reportUnrendered()
}

// read finds the objects in the templates. It returns a finding if one of them does not parse.
func (c *chart) read() (failure *report.Finding) {
	files := slices.Concat(c.claimed, c.silent)
	for _, f := range files {
		if !strings.Contains(f.Text, "define") {
			continue
		}
		if parsed, err := gotemplate.Parse(f.Text); err == nil {
			c.addNamed(parsed)
		}
	}
	for i, f := range files {
		if filepath.Base(f.Path) == "NOTES.txt" {
			continue
		}
		t := c.newFile(f)
		parsed, err := source.Open(c.migrations, c.named, f.Text)
		if t.isSilent = i >= len(c.claimed); t.isSilent && err != nil {
			continue // Helm reports it, unless it ignores the file.
		}
		c.templates = append(c.templates, t)
		if err != nil {
			failure = syntaxFinding(f.Name, err)
			continue
		}
		t.parsed, t.queries = parsed, c.findQueries(parsed)
		c.addNamed(parsed.Template) // These are the trees that its actions belong to.
		for _, d := range parsed.Documents {
			o, file := &chartObject{templateFile: t, document: d}, t.name
			if d.Define != "" {
				file = ""
			}
			c.documents[file] = append(c.documents[file], o)
			if d.Migration != nil {
				o.exempt = t.isIgnored(d.Line)
				o.skipped = o.exempt
				c.objects = append(c.objects, o)
			}
		}
	}
	return failure
}

func (c *chart) addNamed(parsed *gotemplate.Template) {
	maps.Copy(c.named, parsed.Trees)
	delete(c.named, "")
}

// syntaxError splits off the line, which text/template gives only in its message.
var syntaxError = regexp.MustCompile(`(?s)^(?:template: :(\d+): )?(.*)`)

func syntaxFinding(file string, err error) *report.Finding {
	match := syntaxError.FindStringSubmatch(err.Error())
	finding := newFinding(catalog.ParseError, "Fix it, and convert again. The chart is unchanged.",
		"not a valid template: %s", match[2])
	finding.File = file
	finding.Line, _ = strconv.Atoi(match[1]) // Without a line it is 0.
	return &finding
}

func (c *chart) newFile(f *workspace.File) *templateFile {
	name := filepath.ToSlash(strings.TrimPrefix(f.Path, c.path+string(filepath.Separator)))
	return &templateFile{File: f, name: name, owner: subchartFolder.FindString(name)}
}

var subchartFolder = regexp.MustCompile(`^(?:` + subchartsDir + `/[^/]+/)*`)

// isIgnored reports whether the YAML document around a line has a comment that exempts it.
func (t *templateFile) isIgnored(line int) bool {
	if t.parts == nil {
		t.parts = yamledit.Split(t.Text)
	}
	next, _ := slices.BinarySearchFunc(t.parts, line+1, func(p yamledit.Part, line int) int { return p.Line - line })
	return manifest.Ignored(t.parts[max(next-1, 0)].Text)
}

// firstObject returns a document that is, or may be, of a known kind and is not exempt, or nil.
func (c *chart) firstObject() *chartObject {
	for _, file := range slices.Sorted(maps.Keys(c.documents)) {
		for _, o := range c.documents[file] {
			d := o.document
			status, _ := c.migrations.Classify(d.APIVersion, d.Kind)
			if (status != rules.Foreign || c.mayBeOld(d)) && !o.isIgnored(d.Line) {
				return o
			}
		}
	}
	return nil
}

// mentionsOld does not take the end of a longer group for the migration's.
func mentionsOld(text string, m *rules.Migration) bool {
	version := m.OldAPIVersion()
	return strings.Count(text, version) > strings.Count(text, "."+version) && strings.Contains(text, m.Kind)
}

// addManifests includes in the proof the manifests that templates may read. Those that pass are
// converted later, as any other file.
func (c *chart) addManifests() {
	readsFiles := func(text string) bool { return strings.Contains(text, ".Files") }
	if !slices.ContainsFunc(slices.Collect(maps.Values(c.files)), readsFiles) {
		return
	}
	for _, f := range c.others {
		if text := manifest.Convert(c.migrations, f.Name, f.Text, manifest.Options{}).Text; text != f.Text {
			c.objects = append(c.objects, &chartObject{templateFile: c.newFile(f), manifestText: text})
		}
	}
}

// active returns the objects that are not skipped.
func (c *chart) active() []*chartObject {
	return slices.DeleteFunc(slices.Clone(c.objects), func(o *chartObject) bool { return o.skipped })
}

// activeDocuments returns those of them that are in templates.
func (c *chart) activeDocuments() []*chartObject {
	return slices.DeleteFunc(c.active(), func(o *chartObject) bool { return o.document == nil })
}

// locate gives a finding the object's file, and its line unless it has one.
func (o *chartObject) locate(finding report.Finding) report.Finding {
	finding.File = o.Name
	if o.document != nil {
		start, end := o.document.Extent()
		finding = withHookNote(finding, o.parsed.Text[start:end])
		finding.Object, finding.Line = o.document.Object, cmp.Or(finding.Line, o.document.Line)
	}
	return finding
}

func (o *chartObject) skip(reasons ...report.Finding) {
	o.skipped = true
	for _, finding := range reasons {
		o.reasons = append(o.reasons, o.locate(finding))
	}
}

// skipAll converts nothing, and reports one finding: in its own file, or else at the first object. A chart that
// does not seem to have any gets none.
func (c *chart) skipAll(finding report.Finding) {
	active := c.active()
	for _, o := range active {
		o.skip()
	}
	first := c.firstObject()
	if len(active) > 0 {
		first = active[0]
	} else if !c.plan.Has(c.pathOf(chartFile)) {
		finding.Severity = report.Warning // A hook that checks the changed files must not fail on each template.
	}
	if finding.File == "" && first != nil {
		finding = first.locate(finding)
		finding.Object = report.Object{}
	}
	mayHoldObject := func(t *templateFile) bool { return t.parsed == nil && c.migrations.Mentions(t.Text) }
	if first != nil || finding.File != "" && slices.ContainsFunc(c.templates, mayHoldObject) {
		c.add(finding)
	}
	for _, t := range c.templates {
		for i := range t.queries {
			t.queries[i].obstacle = cmp.Or(t.queries[i].obstacle, "the chart is not converted")
		}
	}
}

func (c *chart) pathOf(name string) string { return filepath.Join(c.path, filepath.FromSlash(name)) }

// displayName returns the name to show for a file of the chart, or "" if it is not among the paths given.
func (c *chart) displayName(name string) string {
	if f, err := c.plan.Open(c.pathOf(name)); err == nil {
		return f.Name
	}
	return ""
}

// chartName is that of the subchart in a folder, or of the chart for "".
func (c *chart) chartName(owner string) string {
	var metadata struct{ Name string }
	if yaml.Unmarshal([]byte(c.files[owner+chartFile]), &metadata) != nil || metadata.Name == "" {
		return path.Base(owner) // Helm does not load it either.
	}
	return metadata.Name
}
