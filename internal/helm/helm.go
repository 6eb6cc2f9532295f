// Package helm converts Helm charts at the source, so that every values file keeps working.
//
// Each object is rewritten by package source. The chart is then rendered before and after, and an
// object that comes out wrong leaves more of its fields to render time, or stays as it was.
package helm

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/helm/render"
	"github.com/capi-migrate/capi-migrate/internal/plan"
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

// Convert claims and converts the templates of every chart that mentions Cluster API.
func Convert(ctx context.Context, p *plan.Plan, values []Values) {
	// One chart at a time, since the limit on a rendering's memory is read from the whole heap.
	for _, found := range findCharts(p) {
		if ctx.Err() == nil {
			c := &chart{folder: found, plan: p}
			p.Guard(func() { c.convert(ctx, values) }, slices.Clone(found.templates)...)
		}
	}
}
