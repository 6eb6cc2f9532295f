package convert

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// holdOverlaid leaves the plain files that old ytt overlays may apply to. Which those are is said on
// ytt's command line, so it goes by the folders: the overlay's own, and those above and below it.
func holdOverlaid(p *plan.Plan) {
	files := p.Unclaimed()
	overlays := slices.DeleteFunc(slices.Clone(files), func(f *workspace.File) bool {
		return !strings.Contains(f.Text, "#@overlay/match") || len(manifest.ScanOld(providers.Builtin(), f.Text)) == 0
	})
	for _, f := range files {
		i := slices.IndexFunc(overlays, func(o *workspace.File) bool { return isBelow(f, o) || isBelow(o, f) })
		if i < 0 || manifest.IsUneditable(f.Name, f.Text) {
			continue
		}
		if old := manifest.ScanOld(providers.Builtin(), f.Text); len(old) > 0 {
			finding := catalog.UnsupportedTemplate.Findingf("the ytt overlay %s may apply to this file, and would not fit it at v1beta2", overlays[i].Name)
			finding.Fix = "Convert this file by its name alone, and change the overlays in the same commit."
			finding.File, finding.Line = f.Name, old[0].Line
			p.Record(f, manifest.Result{Text: f.Text, Objects: old})
			p.Report(finding)
		}
	}
}

func isBelow(f, other *workspace.File) bool {
	return strings.HasPrefix(f.Path, filepath.Dir(other.Path)+string(filepath.Separator))
}
