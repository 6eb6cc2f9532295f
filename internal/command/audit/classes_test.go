package audit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/dump"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

// TestAPredictedFailureComes holds the prediction against the real topology controller.
func TestAPredictedFailureComes(t *testing.T) {
	s := startServer(t)
	s.InstallOld(t)
	items, err := dump.Read("testdata/classes.yaml", nil)
	must(t, err)
	for _, item := range items {
		o, err := item.Object()
		must(t, err)
		if o.Name() == "family" || o.Name() == "dual" {
			continue // the class lacks a template
		}
		manifest, err := json.Marshal(o)
		must(t, err)
		s.MustApply(t, gitops, string(manifest))
	}
	s.auditAll(t).want(t, "class-will-fail", "error ClusterClass a/shared: will fail for Cluster verbose: ")

	s.Upgrade(t)
	s.Migrate(t)
	topology := s.NewTopology(t)
	must(t, topology.ReconcileClasses(t, "a"))
	must(t, topology.ReconcileCluster(t, "a", "quiet"))
	err = topology.ReconcileCluster(t, "a", "verbose")
	if err == nil || !strings.Contains(err.Error(), "kubeletExtraArgs") {
		t.Fatalf("the patch did not fail: %v", err)
	}
	testcluster.Eventually(t, func() error {
		return s.audit(t, audit.Options{SkipDryRun: true}).differs("topology-failing", "error Cluster a/verbose: ReconcileFailed")
	})
}
