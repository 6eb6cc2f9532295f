package fleet

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// The kinds in which clusterctl and the Cluster API Operator record what they have installed.
var (
	clusterctlProvider = schema.GroupKind{Group: "clusterctl." + capi.CoreGroup, Kind: "Provider"}
	operatorProvider   = schema.GroupKind{Group: "operator." + capi.CoreGroup, Kind: "CoreProvider"}
)

// RecordsRelease reports whether a kind's objects may say which release is installed.
func RecordsRelease(kind schema.GroupKind) bool {
	return kind == clusterctlProvider || kind == operatorProvider
}

// ReadRelease sets [Fleet.Release] if an object records it. Of several records the oldest release counts,
// which gives the most careful next step.
func (f *Fleet) ReadRelease(raw capi.Object) {
	var installed string
	switch kind := (schema.GroupKind{Group: raw.Group(), Kind: raw.Kind()}); {
	case kind == clusterctlProvider && raw.Text("type") == "CoreProvider":
		installed = raw.Text("version")
	case kind == operatorProvider:
		installed = raw.Text("status", "installedVersion")
	}
	release, err := version.ParseSemantic(installed)
	// Development builds are numbered v0.0.0.
	if err == nil && release.Major() == 1 && (f.Release == nil || release.LessThan(f.Release)) {
		f.Release = release
	}
}

// RunsBefore reports whether the installed release is known to be older than the given one.
func (f *Fleet) RunsBefore(release string) bool {
	return f.Release != nil && f.Release.LessThan(version.MustParseGeneric(release))
}
