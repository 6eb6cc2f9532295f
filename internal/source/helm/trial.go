package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/report"
)

// trial is the chart under one set of values.
type trial struct {
	Values
	// err says why the original does not render, and reached which of its branches ran.
	err     error
	reached map[render.Branch]bool
	// before is the original's output, and after that of the latest proof.
	before, after []output
	// warnings are the problems that the latest proof found and accepted.
	warnings []problem
	// omitted holds "" for each template that is not rendered.
	omitted map[string]string
	// proved holds the changed files that after was rendered with.
	proved map[string]string

	once  sync.Once
	files map[string]bool
}

// output is what one template rendered.
type output struct {
	render.File
	objects []capi.Object
	// texts holds the document of each object.
	texts []string
}

var (
	ciValues      = regexp.MustCompile(`^(?:ci/[^/]*values|ci-values)\.ya?ml$`)
	separatorLine = regexp.MustCompile(`(?m)^---`)
)

// renderOriginal loads the chart and renders it with each set of values. It returns a finding if none works.
func (c *chart) renderOriginal(ctx context.Context, given []Values) *report.Finding {
	failure := func(rule *catalog.Rule, fix, format string, args ...any) *report.Finding {
		finding := newFinding(rule, fix, format, args...)
		return &finding
	}
	if !c.plan.Has(c.pathOf(chartFile)) {
		return failure(catalog.ChartNotRendered, "Name the folder that holds "+chartFile+".",
			"the file is part of a Helm chart, which is converted as a whole")
	}
	loaded, err := render.Load(c.path)
	if err != nil {
		return failure(catalog.ChartNotRendered, "Fix what `helm lint` reports, and convert again.",
			"Helm cannot load the chart: %s", oneLine(err))
	}
	c.loaded, c.files, c.parsed = loaded, loaded.Files(), map[string]*gotemplate.Template{}
	c.parseTemplates()
	trials := c.runTrials(ctx, given)
	failed := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.err == nil })
	for _, t := range failed {
		if errors.Is(t.err, render.ErrLimit) {
			return failure(catalog.LimitExceeded, "Fix the loop or recursion, or skip the chart with --exclude.",
				"with %s, %v", t.name, t.err)
		}
	}
	c.trials = slices.DeleteFunc(trials, func(t *trial) bool { return t.err != nil })
	if len(c.trials) > 0 {
		c.reportFailedValues(failed)
		return nil
	}
	last := failed[len(failed)-1]
	if missing := strings.Join(loaded.Missing(), ", "); missing != "" {
		return failure(catalog.ChartNotRendered, fetchFix,
			"the chart does not render, and its charts folder lacks the dependency %s: %s", missing, oneLine(last.err))
	}
	return failure(catalog.ChartNotRendered, "Correct that, or name values that the chart renders with: --values FILE.",
		"the chart does not render with %s: %s", last.name, oneLine(last.err))
}

const fetchFix = "Run `helm dependency build`, and try again."

// parseTemplates leaves out a template that does not parse, which Helm does not render either.
func (c *chart) parseTemplates() {
	for _, t := range c.templates {
		if t.Text == c.files[t.name] {
			c.parsed[t.name] = t.parsed.Template
		}
	}
	for name, text := range c.files {
		if c.parsed[name] != nil || !strings.Contains("/"+name, "/"+templatesDir+"/") {
			continue
		}
		if parsed, err := gotemplate.Parse(text); err == nil {
			c.parsed[name] = parsed
			for name, tree := range parsed.Trees {
				if name != "" {
					c.named[name] = cmp.Or(c.named[name], tree)
				}
			}
		}
	}
}

func (c *chart) runTrials(ctx context.Context, given []Values) []*trial {
	trials := []*trial{{Values: Values{name: "the default values", content: render.Values{}}}}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		if ciValues.MatchString(name) {
			content, err := render.ReadValues(c.files[name])
			trials = append(trials, &trial{Values: Values{name: name, content: content}, err: err})
		}
	}
	for _, values := range given {
		trials = append(trials, &trial{Values: values})
	}
	parallel.Each(len(trials), func(i int) {
		if t := trials[i]; t.err == nil {
			t.before, t.reached, t.err = c.render(ctx, t, nil)
			t.after = t.before
		}
	})
	return trials
}

// render renders the chart with some files replaced.
func (c *chart) render(
	ctx context.Context, t *trial, changed map[string]string,
) ([]output, map[render.Branch]bool, error) {
	overlay := map[string]string{}
	maps.Copy(overlay, t.omitted)
	maps.Copy(overlay, changed)
	rendering, err := c.pool.Render(ctx, c.loaded, t.content, overlay)
	if err != nil {
		return nil, nil, err
	}
	var outputs []output
	for i, f := range rendering.Files {
		if i < len(t.before) && t.before[i].File == f {
			outputs = append(outputs, t.before[i])
			continue
		}
		rendered := output{File: f}
		for _, text := range separatorLine.Split(f.Text, -1) {
			d, _ := c.decoded.Get(text, func() (document, error) { return decode(strings.Clone(text)), nil })
			if d.err != nil {
				return nil, nil, fmt.Errorf("the output of %s is not YAML: %w", f.Source, d.err)
			}
			rendered.objects = append(rendered.objects, d.objects...)
			rendered.texts = append(rendered.texts, d.texts...)
		}
		outputs = append(outputs, rendered)
	}
	return outputs, rendering.Reached, nil
}

// document is one object, the items of a List, or nothing.
type document struct {
	objects []capi.Object
	texts   []string
	err     error
}

// decode reads a document as Helm does, which trims it.
func decode(text string) document {
	data, err := yaml.YAMLToJSON([]byte(strings.TrimSpace(text) + "\n"))
	var fields map[string]any
	if err == nil {
		err = kjson.Unmarshal(data, &fields)
	}
	o := capi.Object(fields)
	switch {
	case err != nil, len(o) == 0:
		return document{err: err}
	case !strings.HasSuffix(o.Kind(), "List") || o["items"] == nil:
		return document{objects: []capi.Object{o}, texts: []string{text}}
	}
	list := document{objects: o.Children("items")}
	for _, item := range list.objects {
		if manifest.Ignored(text) {
			list.texts = append(list.texts, text+encode(item))
		} else {
			list.texts = append(list.texts, encode(item))
		}
	}
	return list
}

func encode(objects ...capi.Object) string {
	var b strings.Builder
	for _, o := range objects {
		data, _ := yaml.Marshal(o) // It was decoded from JSON.
		b.WriteString("---\n" + string(data))
	}
	return b.String()
}

func objectsOf(outputs []output) (objects []capi.Object) {
	for _, f := range outputs {
		objects = append(objects, f.objects...)
	}
	return objects
}

// mayHaveRendered reports whether o may be the source of an object of a kind in a template's output.
func (t *trial) mayHaveRendered(o *chartObject, file, kind string) bool {
	return o.document != nil && o.document.Kind == kind && (o.name == file || o.document.Define != "") && t.reaches(o)
}

func (t *trial) reaches(o *chartObject) bool {
	if within := o.document.Within; len(within) > 0 {
		return t.ran(o.templateFile, within[len(within)-1])
	}
	return t.sources()[o.name]
}

func (t *trial) ran(file *templateFile, opener *gotemplate.Action) bool {
	return t.reached[render.Branch{File: file.name, Offset: opener.Start}]
}

func (c *chart) isReached(o *chartObject) bool {
	return slices.ContainsFunc(c.trials, func(t *trial) bool { return t.reaches(o) })
}

// sources returns the templates that ran.
func (t *trial) sources() map[string]bool {
	t.once.Do(func() {
		t.files = map[string]bool{}
		for _, f := range t.before {
			t.files[f.Source] = true
		}
	})
	return t.files
}
