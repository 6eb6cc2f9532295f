// Package helm converts Helm charts at the source, so that every values file keeps working.
//
// Each object is rewritten by package source. The chart is then rendered before and after, and an
// object that comes out wrong leaves more of its fields to render time, or stays as it was.
package helm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
)

// Values is a values file to prove charts with.
type Values struct {
	name    string
	content render.Values
	// given is set for one that the user named.
	given bool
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

// Convert claims and converts the templates of every chart that mentions Cluster API.
func Convert(ctx context.Context, p *plan.Plan, values []Values) error {
	folders := findCharts(p)
	if len(folders) == 0 {
		return nil
	}
	pool, err := render.NewPool(p.Migrations)
	if err != nil {
		return err
	}
	defer pool.Close()
	warned, pattern := false, versionAlone(p.Migrations)
	for _, found := range folders {
		c := &chart{folder: found, plan: p, migrations: p.Migrations, versionAlone: pattern, pool: pool}
		p.Guard(func() {
			c.convert(ctx, values)
			err = c.record()
		}, slices.Clone(found.templates)...)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if !warned && len(c.active()) > 0 {
			finding := catalog.HelmDeletes.Findingf("Helm 4.0.0 to 4.1.0 would delete the converted objects in the next upgrade")
			finding.File, finding.Fix = c.nameOf(chartFile), "Upgrade each release with Helm 3, or with Helm 4.1.1 or later."
			p.Report(finding)
			warned = true
		}
	}
	return nil
}
