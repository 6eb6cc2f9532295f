// Package helm converts the templates of Helm charts.
package helm

import (
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/manifest"
	"github.com/capi-migrate/capi-migrate/internal/plan"
)

// Convert claims the templates of every chart, and reports the old objects in them.
func Convert(p *plan.Plan) {
	for _, chart := range findCharts(p) {
		for _, f := range chart.templates {
			result := manifest.Result{Text: f.Text, Objects: manifest.ScanOld(f.Text)}
			for _, o := range result.Objects {
				finding := catalog.UnsupportedTemplate.Findingf("the object is in a template of a Helm chart")
				finding.Fix, finding.File, finding.Line, finding.Object = "Use `capi-migrate convert -` as a post-renderer.", f.Name, o.Line, o.Object
				result.Findings = append(result.Findings, finding)
			}
			p.Record(f, result)
		}
	}
}
