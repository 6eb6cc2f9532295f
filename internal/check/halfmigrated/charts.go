package halfmigrated

import (
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/helm"
)

// CheckRendered reports the old fields in what charts render, unless [Finish] saw them in the template.
func CheckRendered(p *plan.Plan, objects []helm.Rendered) {
	if len(objects) == 0 {
		return
	}
	reported := map[[2]string]bool{}
	for _, f := range p.Findings() {
		reported[[2]string{f.File, f.Message}] = true
	}
	for _, rendered := range objects {
		root, _ := yamledit.Read(rendered.Text) // It was encoded from an object.
		for _, o := range manifest.Objects(p.Migrations, root) {
			for _, f := range CheckObject(p.Migrations, o) {
				f.File, f.Line, f.Column = rendered.File, rendered.Line, 0
				if key := [2]string{f.File, f.Message}; !reported[key] {
					reported[key] = true
					p.Report(f)
				}
			}
		}
	}
}
