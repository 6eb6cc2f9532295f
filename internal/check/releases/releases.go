// Package releases finds the releases of Cluster API and of providers that a repository pins, or holds a
// copy of. An old one is upgraded and not edited.
package releases

import (
	"context"

	"github.com/Masterminds/semver/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
)

const (
	// coreName is Cluster API's name as a provider, and kubeadmName that of the providers that it is released with.
	coreName    = "cluster-api"
	kubeadmName = "kubeadm"
	coreProject = "Cluster API"
)

// Find runs after the other checks, since it replaces their findings in a copy.
func Find(ctx context.Context, p *plan.Plan) {
	if p.Migrations.ForKind(capi.CoreGroup, "Cluster") == nil {
		return
	}
	p.SearchFiles(ctx, p.Searched(), findPins)
	foldManifests(p)
	for _, folder := range p.Copies {
		p.Report(sourceFinding(folder))
	}
}

// isOld reports whether a version is that of a release that does not serve v1beta2.
func isOld(version string) bool {
	v, err := semver.NewVersion(version)
	return err == nil && v.LessThan(semver.MustParse(capi.FirstWithV1Beta2+".0-0"))
}
