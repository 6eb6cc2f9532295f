package audit_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
	"github.com/capi-migrate/capi-migrate/report"
)

// TestStages follows a healthy fleet from v1.10 to a release without v1beta1.
func TestStages(t *testing.T) {
	s := startServer(t)
	s.InstallProvider(t, capi.V1Beta1, "OldCluster")
	s.InstallOld(t)
	s.MustApply(t, gitops, read(t, "testdata/fleet.yaml"))
	applied := []string{
		"Cluster fleet/prod", "ClusterClass fleet/standard", "KubeadmConfigTemplate fleet/worker",
		"KubeadmControlPlane fleet/prod", "Machine fleet/standalone", "MachineDrainRule fleet/skip",
	}
	owned := []string{"Machine fleet/standalone", "Secret fleet/prod-ca", "ConfigMap fleet/prod-lock"}
	const provider = " CustomResourceDefinition oldclusters.infrastructure.cluster.x-k8s.io: infrastructure-test has 1 CRD"

	t.Run("before the upgrade", func(t *testing.T) {
		got := s.auditAll(t)
		got.wantVerdict(t, audit.BeforeUpgrade, audit.NotSafe) // no controller has set conditions
		got.wantProgress(t, "Cluster", "not-started not-seen 1 1 1 0")
		got.wantProgress(t, "TestCluster", "done not-seen 1 0 0 0")
		got.want(t, "old-writer", each("info", applied)...)
		got.want(t, "old-provider-contract", "info"+provider)
		got.want(t, "value-dropped", "warning KubeadmControlPlane fleet/prod: networking.podSubnet: 10.9.0.0/16")
		for _, rule := range []string{"stored-version", "dry-run-failed", "not-checked", "invalid-stored", "old-owner-reference", "argument-ownership"} {
			got.want(t, rule)
		}
	})

	s.Upgrade(t)
	t.Run("upgraded", func(t *testing.T) {
		got := s.auditAll(t)
		got.wantVerdict(t, audit.Upgraded, audit.NotSafe)
		if n := len(got.of("stored-version")); n != 17 {
			t.Errorf("%d CRDs have an old stored version, want all 17 of Cluster API's, with objects or without", n)
		}
		got.wantProgress(t, "Machine", "pending not-seen 1 1 1 0")
		got.wantProgress(t, "MachineDrainRule", "pending not-seen 1 ? 1 0") // it has no status, and no mark of conversion
		got.wantProgress(t, "MachinePool", "pending not-seen 0 0 0 0")
		got.want(t, "old-writer", each("warning", applied)...)
		got.want(t, "old-owner-reference", each("warning", owned)...)
		got.want(t, "old-class-reference", "warning ClusterClass fleet/standard: KubeadmControlPlaneTemplate standard at v1beta1")
		for _, rule := range []string{"dry-run-failed", "dry-run-changed", "not-checked", "invalid-stored", "argument-ownership"} {
			got.want(t, rule)
		}
	})

	t.Run("one object is rewritten", func(t *testing.T) {
		s.MustApply(t, "labeller", "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {name: standalone, namespace: fleet, labels: {a: b}}}")
		s.auditAll(t).wantProgress(t, "Machine", "pending not-seen 1 0 1 0")

		// It now needs no conversion to be read, but does for its managers at two versions.
		s.ConversionDown.Store(true)
		defer s.ConversionDown.Store(false)
		wiped := func(f report.Finding) bool {
			return f.Object.Kind == "Machine" && strings.Contains(f.Message, "wiped all managedFields")
		}
		if failed := s.audit(t, audit.Options{}).of("dry-run-failed"); !slices.ContainsFunc(failed, wiped) {
			t.Errorf("the loss of the Machine's managedFields is not among %v", failed)
		}
	})

	t.Run("a reconciler sets conditions", func(t *testing.T) {
		s.audit(t, audit.Options{Cluster: "prod"}).want(t, "condition-missing",
			"error Cluster fleet/prod: has no conditions", "error KubeadmControlPlane fleet/prod", "error Machine fleet/standalone")
		defer s.StartReconciler(t)()
		testcluster.Eventually(t, func() error {
			return s.audit(t, audit.Options{Cluster: "prod", SkipDryRun: true}).differs("condition-missing",
				"error KubeadmControlPlane fleet/prod", "error Machine fleet/standalone")
		})
	})

	s.Migrate(t)
	t.Run("migrated", func(t *testing.T) {
		got := s.auditAll(t)
		got.wantVerdict(t, audit.Migrated, audit.NotSafe)
		got.wantProgress(t, "Cluster", "done finished 1 0 1 0")
		got.want(t, "old-provider-contract", "warning"+provider)
		old := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "controlplane.cluster.x-k8s.io/v1beta1", "kind": "KubeadmControlPlane"}}
		must(t, s.Client.Get(t.Context(), client.ObjectKey{Namespace: "fleet", Name: "prod"}, old))
		if subnet := capi.Object(old.Object).Text("spec", "kubeadmConfigSpec", "clusterConfiguration", "networking", "podSubnet"); subnet != "" {
			t.Errorf("the audit predicted the loss of the subnet, but it is still %s", subnet)
		}
		for _, rule := range []string{"stored-version", "migrator-behind", "dry-run-failed", "condition-malformed"} {
			got.want(t, rule)
		}
	})

	s.StopServingOld(t)
	t.Run("v1beta1 not served", func(t *testing.T) {
		got := s.auditAll(t)
		got.wantVerdict(t, audit.NotServed, audit.NotSafe)
		got.wantProgress(t, "Cluster", "pending behind 1 0 1 0")
		got.want(t, "old-writer", each("error", applied)...)
		got.want(t, "old-owner-reference", each("error", owned)...)
		got.want(t, "old-class-reference", "error ClusterClass fleet/standard: not served")
		got.want(t, "old-provider-contract", "error"+provider)
		got.want(t, "old-managed-fields", each("warning", kindsOf(applied))...)
	})

	s.RemoveOld(t)
	t.Run("v1beta1 removed too soon", func(t *testing.T) {
		got := s.auditAll(t)
		got.wantVerdict(t, audit.Removed, audit.NotSafe)
		got.want(t, "old-managed-fields", each("error", kindsOf(applied))...)
	})

	s.StopServingOld(t)
	s.Migrate(t)
	t.Run("the migrator cleans up", func(t *testing.T) {
		got := s.auditAll(t)
		for _, rule := range []string{"old-managed-fields", "old-writer", "migrator-behind", "dry-run-failed"} {
			got.want(t, rule)
		}
		got.want(t, "argument-ownership", "warning KubeadmConfigTemplate fleet/worker: no field manager", "warning KubeadmControlPlane fleet/prod: no field manager owns the arguments apiServer v")
	})
}

func each(severity string, objects []string) (lines []string) {
	for _, object := range objects {
		lines = append(lines, severity+" "+object)
	}
	return lines
}

func kindsOf(objects []string) (kinds []string) {
	for _, object := range objects {
		kinds = append(kinds, strings.Fields(object)[0])
	}
	return kinds
}
