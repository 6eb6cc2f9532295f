package helm

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/report"
)

// trial is the chart under one set of values.
type trial struct {
	Values
	migrations *rules.Set
	err        error
	reached    map[render.Branch]bool
	// before is the original's output, and after that of the latest proof.
	before, after []output
	// notes are what the latest proof found and does not block on.
	notes []fault
	// aboutValues caches [trial.valueFindings].
	aboutValues []report.Finding
}

// output is what one template rendered.
type output struct {
	render.File
	objects []capi.Object
}

var (
	ciValues      = regexp.MustCompile(`^(?:ci/[^/]*values|ci-values)\.ya?ml$`)
	separatorLine = regexp.MustCompile(`(?m)^---`)
)

// renderOriginal keeps the trials in which the chart renders, and returns the others.
func (c *chart) renderOriginal(ctx context.Context, given []Values) (failed []*trial) {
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
		trials[i].migrations = c.migrations
		if t := trials[i]; t.err == nil {
			t.before, t.reached, t.err = c.render(ctx, t, nil)
			t.after = t.before
		}
	})
	for _, t := range trials {
		if t.err == nil {
			c.trials = append(c.trials, t)
		} else {
			failed = append(failed, t)
		}
	}
	return failed
}

func (c *chart) render(ctx context.Context, t *trial, overlay map[string]string) ([]output, map[render.Branch]bool, error) {
	rendering, err := c.pool.Render(ctx, c.loaded, t.content, overlay)
	if err != nil {
		return nil, nil, err
	}
	outputs := make([]output, len(rendering.Files))
	for i, f := range rendering.Files {
		if i < len(t.before) && t.before[i].File == f {
			outputs[i] = t.before[i]
			continue
		}
		if outputs[i].objects, err = decode(f.Text); err != nil {
			return nil, nil, fmt.Errorf("the output of %s is not YAML: %w", f.Source, err)
		}
		outputs[i].File = f
	}
	return outputs, rendering.Reached, nil
}

// decode reads a template's output as Helm does, which trims each document.
func decode(text string) ([]capi.Object, error) {
	var objects []capi.Object
	for _, document := range separatorLine.Split(text, -1) {
		data, err := yaml.YAMLToJSON([]byte(strings.TrimSpace(document) + "\n"))
		var fields map[string]any
		if err == nil {
			err = kjson.Unmarshal(data, &fields)
		}
		if err != nil {
			return nil, err
		}
		if o := capi.Object(fields); strings.HasSuffix(o.Kind(), "List") && o["items"] != nil {
			objects = append(objects, o.Children("items")...)
		} else if len(o) > 0 {
			objects = append(objects, o)
		}
	}
	return objects, nil
}
