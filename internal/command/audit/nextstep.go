package audit

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
)

// mostMinors is how many minor releases Cluster API may go up in one upgrade.
const mostMinors = 3

var (
	firstNewMinor      = version.MustParseGeneric(capi.FirstWithV1Beta2).Minor()
	firstUnservedMinor = version.MustParseGeneric(capi.FirstWithoutV1Beta1).Minor()
)

const (
	stopServing = capi.FirstWithoutV1Beta1 + " (v1beta1 not served)"

	noWayBack = "There is no way back: Cluster API supports no downgrade, " +
		"and a backup from before an upgrade may not restore over it."
	avoidRollouts = "To avoid known rollouts of control planes, skip v1.12, and take " + capi.FirstIgnoringTimeouts +
		", " + capi.FirstDetectingJoin113 + ", " + capi.FirstDetectingJoin114 + " or a later patch release."
	restartCollector = "Restart kube-controller-manager once v1beta1 is not served, " +
		"or garbage collection may miss objects."
)

// nextStep completes "safe to".
func nextStep(stage Stage, installed *version.Version) string {
	switch {
	case stage == Removed:
		return "carry on with v1beta2 alone"
	case stage == NotServed:
		return "upgrade to a release whose CRDs lack v1beta1"
	case installed == nil && stage == BeforeUpgrade:
		return "upgrade to Cluster API " + capi.FirstWithV1Beta2 + " or later"
	case installed == nil:
		return "upgrade to " + stopServing
	}
	furthest := installed.Minor() + mostMinors
	switch {
	case stage != BeforeUpgrade && installed.Minor() >= firstUnservedMinor:
		return "stop serving v1beta1 again"
	case stage != BeforeUpgrade && furthest >= firstUnservedMinor:
		return "upgrade to " + stopServing
	case stage != BeforeUpgrade:
		return "upgrade to " + releaseName(furthest) + ", and from there to " + stopServing
	case furthest < firstNewMinor+2:
		// This avoids v1.12, and stays on a release that reports the new conditions before v1beta2 comes.
		return fmt.Sprintf("upgrade to Cluster API v1.%d, and audit again", min(furthest, firstNewMinor-1))
	}
	return "upgrade to Cluster API " + releaseName(furthest)
}

// releaseName names a minor release by its first patch release that rolls no control plane, if some do.
func releaseName(minor uint) string {
	for _, patch := range []string{capi.FirstDetectingJoin113, capi.FirstDetectingJoin114} {
		if version.MustParseGeneric(patch).Minor() == minor {
			return patch + " or a later patch release"
		}
	}
	return fmt.Sprintf("v1.%d", minor)
}

// cautions says what to know before the next step, whatever the verdict.
func cautions(stage Stage, f *fleet.Fleet) []string {
	if stage == Removed {
		return nil
	}
	limit := "An upgrade may go up at most three minor releases. The installed release is not known."
	if f.Release != nil {
		limit = fmt.Sprintf("An upgrade may go up at most three minor releases: from the installed v%s to v1.%d.",
			f.Release, f.Release.Minor()+mostMinors)
	}
	all := []string{limit}
	if stage != NotServed && (f.Release == nil || f.RunsBefore(capi.FirstDetectingJoin114)) {
		all = append(all, avoidRollouts)
	}
	all = append(all, noWayBack)
	if stage != BeforeUpgrade {
		all = append(all, restartCollector)
	}
	return all
}
