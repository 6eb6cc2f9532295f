package live_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
	"github.com/capi-migrate/capi-migrate/live"
	"github.com/capi-migrate/capi-migrate/report"
)

func TestOnlyAWholeAuditSaysSafe(t *testing.T) {
	server := testcluster.Start(t)
	server.InstallOld(t)
	server.MustApply(t, "test", `{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDrainRule,
  metadata: {name: skip, namespace: default}, spec: {drain: {behavior: Skip}}}`)

	findings, safe, err := live.Audit(t.Context(), server.Config, live.Options{})
	if err != nil || !safe {
		t.Errorf("got %v, %v, %v", findings, safe, err)
	}
	for want, opts := range map[string]live.Options{
		"outside namespace default": {Namespace: "default"},
		"the dry run was skipped":   {SkipDryRun: true},
	} {
		findings, safe, err := live.Audit(t.Context(), server.Config, opts)
		saysSo := slices.ContainsFunc(findings, func(f report.Finding) bool { return strings.Contains(f.Message, want) })
		if err != nil || safe || !saysSo {
			t.Errorf("%+v: got %v, %v, %v", opts, findings, safe, err)
		}
	}
	for _, opts := range []live.Options{{Cluster: "absent"}, {Grace: -time.Second}} {
		if _, safe, err := live.Audit(t.Context(), server.Config, opts); err == nil || safe {
			t.Errorf("%+v: got %v, %v", opts, safe, err)
		}
	}
}
