package convert

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// skipUnderYttOverlays does not convert the plain files that a ytt overlay for old objects may apply
// to. Only ytt's command line says which those are, so this takes every file in the overlay's own
// folder, and in the folders above and below it.
func skipUnderYttOverlays(p *plan.Plan) {
	files := p.Unclaimed()
	overlays := slices.DeleteFunc(slices.Clone(files), func(f *workspace.File) bool {
		return !strings.Contains(f.Text, "#@overlay/match") || len(manifest.ScanOld(p.Migrations, f.Text)) == 0
	})
	for _, f := range files {
		i := slices.IndexFunc(overlays, func(overlay *workspace.File) bool {
			return workspace.IsBelow(f.Path, filepath.Dir(overlay.Path)) ||
				workspace.IsBelow(overlay.Path, filepath.Dir(f.Path))
		})
		if i < 0 || manifest.IsUneditable(f.Name, f.Text) {
			continue
		}
		old := manifest.ScanOld(p.Migrations, f.Text)
		if len(old) == 0 {
			continue
		}
		finding := catalog.UnsupportedTemplate.Findingf(
			"the ytt overlay %s may apply to this file, and would not fit it once it is converted", overlays[i].Name)
		finding.Fix = "Convert this file by its name alone, and change the overlays in the same commit."
		finding.File, finding.Line = f.Name, old[0].Line
		p.Record(f, manifest.Result{Text: f.Text, Objects: old})
		p.Report(finding)
	}
}
