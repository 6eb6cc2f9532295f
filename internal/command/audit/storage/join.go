package storage

import (
	"fmt"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/report"
)

const controlPlaneLabel = capi.CoreGroup + "/control-plane"

// CheckJoin reports the KubeadmConfig of a Machine that joined a control plane and does not say so.
func CheckJoin(raw capi.Object, o *fleet.Object) []report.Finding {
	if !o.Is("KubeadmConfig") || raw.At("metadata", "labels", controlPlaneLabel) == nil || !o.Deleted.IsZero() {
		return nil
	}
	// The first Machine may have a joinConfiguration too, for its timeouts, but nothing to discover.
	join := raw.Child("spec", "joinConfiguration")
	hasJoined := join.At("discovery", "bootstrapToken") != nil || join.At("discovery", "file") != nil
	if !hasJoined || join["controlPlane"] != nil {
		return nil
	}
	who := "releases from v1.12 take"
	if join.At("nodeRegistration", "kubeletExtraArgs") != nil {
		who = "v1.12, and releases before " + capi.FirstDetectingJoin113 + " and " + capi.FirstDetectingJoin114 +
			" of the next two, take"
	}
	f := catalog.JoinWithoutControlPlane.Findingf(
		"has no joinConfiguration.controlPlane, so %s it for an init configuration, and may replace its Machine", who)
	fix := fmt.Sprintf("kubectl patch kubeadmconfigs.%s --namespace=%s --type=merge --patch='%s' -- %s", o.Group,
		shell.Quote(o.Namespace), `{"spec":{"joinConfiguration":{"controlPlane":{}}}}`, shell.Quote(o.Name))
	return []report.Finding{o.About(f, fix)}
}
