// Package helm converts Helm charts at the source, so that every values file keeps working.
//
// [chart.convert] lists the steps. Package source rewrites the text of each object. Package render
// then renders the chart before and after with each set of values at hand, and with those that package variant
// makes up, and the two outputs are compared. An object that comes out wrong is tried again with guards, and
// then with more of its fields converted at render time, by the templates that package helpers generates.
// If that does not help, it is not converted.
package helm

import (
	"context"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/report"
)

// ServeIfWorker must be the first call in the main, or TestMain, of a program that converts charts.
// Charts are rendered in copies of the program, and in such a copy it does not return.
func ServeIfWorker() { render.ServeIfWorker() }

// Convert claims and converts the templates of every chart that mentions one of the plan's kinds. It returns
// the objects that the charts gave at a new version already, which it has not examined.
func Convert(ctx context.Context, p *plan.Plan, values []Values) (current []Rendered, err error) {
	charts := findCharts(p, values)
	if len(charts) == 0 {
		return nil, nil
	}
	pool, err := render.NewPool(p.Migrations)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	warned := false
	for _, c := range charts {
		c.pool = pool
		p.Guard(func() {
			c.convert(ctx, values)
			current = append(current, c.current()...)
			err = ctx.Err()
			if err == nil {
				err = c.record()
			}
		}, slices.Clone(c.claimed)...)
		if err != nil {
			return nil, err
		}
		if !warned && len(c.active()) > 0 {
			finding := newFinding(catalog.HelmDeletes, "Upgrade each release with Helm 3, or with Helm 4.1.1 or later.",
				"Helm 4.0.0 to 4.1.0 would delete the converted objects in the next upgrade")
			finding.File = c.displayName(chartFile)
			p.Report(finding)
			warned = true
		}
		*c = chart{} // Its renderings are large.
	}
	return current, nil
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
