package dependents

import (
	"bytes"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/releases"
	"github.com/capi-migrate/capi-migrate/internal/lib/kubectl"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/metrics"
	"github.com/capi-migrate/capi-migrate/report"
)

// hints are words that make a text worth a search, though it names no API group.
var hints = slices.Concat(kubectl.Hints, []string{fluxGroup, metrics.VersionLabel, usualPrefix})

// hintsWithVersion are parts of a Go import, of another project's Cluster, and of a variable such as CAPI_VERSION.
var hintsWithVersion = []string{
	releases.Module, "kind: " + sharedKind, "CAPI", "capi", "CLUSTER", "cluster_api", "clusterA",
}

// queryKeys hold a query, which may read a metric of any name.
var queryKeys = []string{"expr:", `"expr"`}

// Hints are words of which a file that passes [MayBeIn] has one, unless it names an API group.
var Hints = slices.Concat(hints, hintsWithVersion, queryKeys, []string{"target"})

// MayBeIn is a cheap test of whether [Find] needs a file.
func MayBeIn(migrations *rules.Set, text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return slices.ContainsFunc(migrations.Domains(), has) || slices.ContainsFunc(hints, has) ||
		has("v1") && slices.ContainsFunc(hintsWithVersion, has) ||
		slices.ContainsFunc(queryKeys, has) || mayHoldPatch(migrations, string(text))
}

// wants is the same test for a document or a string, once the metrics are known.
func (r *run) wants(text string) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	return r.migrations.Mentions(text) || slices.ContainsFunc(hints, has) || r.mayQuery(text) ||
		has("v1") && versionName.MatchString(text)
}

// includeManifests reports the old objects in files that `convert` passes over in a folder for their
// names, such as cluster.yaml.example.
func includeManifests(p *plan.Plan) {
	for _, f := range slices.Clone(p.Others) {
		isPlain := sourcecode.TypeOf(f.Name, f.Text) == sourcecode.Unknown || strings.HasSuffix(f.Name, ".txt")
		if !isPlain || !sourcecode.OpensAsYAML(f.Text) {
			continue
		}
		result := manifest.Result{Text: f.Text, Objects: manifest.ScanOld(p.Migrations, f.Text)}
		if len(result.Objects) == 0 {
			continue
		}
		finding := catalog.NotConverted.Findingf("the file has objects at an old version, and is not named as YAML")
		finding.File, finding.Line = f.Name, result.Objects[0].Line
		finding.Fix = "Run `capi-migrate convert " + shell.Quote(f.Name) + "`."
		result.Findings = []report.Finding{finding}
		p.Include(f)
		p.Record(f, result)
	}
}
