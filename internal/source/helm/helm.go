// Package helm converts Helm charts at the source, so that every values file keeps working.
//
// [chart.convert] lists the steps. Package source rewrites the text of each object. Package render
// then renders the chart before and after with each set of values at hand, and the two outputs are
// compared. An object that comes out wrong is tried again with more of its fields converted at render
// time, by the templates that package helpers generates. If that does not help, it is not converted.
package helm

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/report"
)

// Values is a values file to prove charts with.
type Values struct {
	name    string
	content render.Values
	// fromUser is set for a file that the user named.
	fromUser bool
}

// ReadValues reads the values files that the user named.
func ReadValues(paths []string) ([]Values, error) {
	var all []Values
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		content, err := render.ReadValues(string(data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, Values{path, content, true})
	}
	return all, nil
}

// ServeIfWorker must be the first call in the main, or TestMain, of a program that converts charts.
// Charts are rendered in copies of the program, and in such a copy it does not return.
func ServeIfWorker() { render.ServeIfWorker() }

// Convert claims and converts the templates of every chart that mentions one of the plan's kinds.
func Convert(ctx context.Context, p *plan.Plan, values []Values) error {
	charts := findCharts(p)
	if len(charts) == 0 {
		return nil
	}
	pool, err := render.NewPool(p.Migrations)
	if err != nil {
		return err
	}
	defer pool.Close()
	warned, pattern := false, bareOldVersion(p.Migrations)
	for _, c := range charts {
		c.pool, c.bareOldVersion = pool, pattern
		p.Guard(func() {
			c.convert(ctx, values)
			err = ctx.Err()
			if err == nil {
				err = c.record()
			}
		}, slices.Clone(c.claimed)...)
		if err != nil {
			return err
		}
		if !warned && len(c.active()) > 0 {
			finding := newFinding(catalog.HelmDeletes, "Upgrade each release with Helm 3, or with Helm 4.1.1 or later.",
				"Helm 4.0.0 to 4.1.0 would delete the converted objects in the next upgrade")
			finding.File = c.displayName(chartFile)
			p.Report(finding)
			warned = true
		}
	}
	return nil
}

const (
	orPostRender = "or use `capi-migrate convert -` as a post-renderer."
	byHandFix    = "Convert it by hand, " + orPostRender
)

func newFinding(rule *catalog.Rule, fix, format string, args ...any) report.Finding {
	finding := rule.Findingf(format, args...)
	finding.Fix = fix
	return finding
}

// oneLine keeps both ends of a long error: Helm names every include on the way to the cause.
func oneLine(err error) string {
	const end = 180
	text := []rune(strings.Join(strings.Fields(err.Error()), " "))
	if len(text) > 2*end {
		return string(text[:end]) + " … " + string(text[len(text)-end:])
	}
	return string(text)
}
