package audit_test

import (
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

// TestFaults provokes each way in which the migration fails, or passes and should not.
func TestFaults(t *testing.T) {
	s := startServer(t)
	s.InstallOld(t)
	var arguments []string
	for i := range 101 {
		arguments = append(arguments, fmt.Sprintf("a%d: x", i))
	}
	fill := strings.NewReplacer("LONG_VALUE", strings.Repeat("x", 1025), "MANY_ARGUMENTS", strings.Join(arguments, ", "))
	for _, name := range []string{"fleet", "invalid", "blockers"} {
		s.MustApply(t, gitops, fill.Replace(read(t, "testdata/"+name+".yaml")))
	}
	invalid := []string{
		"error Cluster invalid/empty-cidrs: spec.clusterNetwork.pods",
		"error Cluster invalid/empty-spec: spec",
		"error Cluster invalid/upper-case: spec.infrastructureRef.name",
		"error MachineSet invalid/no-version: infrastructureRef.apiGroup",
		"error Machine invalid/empty-reference: spec.infrastructureRef",
		"error Machine invalid/negative-timeout: nodeDrainTimeoutSeconds",
		"error KubeadmConfig invalid/empty-mount: spec.mounts[0]",
		"error KubeadmConfig invalid/long-argument: kubeletExtraArgs[0].value",
		"error KubeadmConfig invalid/many-arguments: kubeletExtraArgs",
	}

	t.Run("predicted before the upgrade", func(t *testing.T) {
		got := s.auditAll(t)
		got.want(t, "invalid-stored", invalid...)
		got.want(t, "unconvertible", "error MachineSet blockers/unconvertible: a/b/c")
	})

	s.Upgrade(t)
	t.Run("invalid values pass the dry run", func(t *testing.T) {
		got := s.audit(t, audit.Options{Namespace: "invalid"})
		got.want(t, "invalid-stored", invalid...)
		got.wantProgress(t, "KubeadmConfig", "pending not-seen 3 3 3 0")
	})

	t.Run("blockers", func(t *testing.T) {
		got := s.audit(t, audit.Options{Namespace: "blockers"})
		got.want(t, "dry-run-failed",
			"error Cluster blockers/refused: clean-up was refused: admission webhook",
			"error Cluster blockers/no-crd: wiped all managedFields")
		got.want(t, "dry-run-changed", "warning Machine blockers/defaulted: spec.version")
	})

	t.Run("an object that breaks a list is named, and the rest are audited", func(t *testing.T) {
		got := s.audit(t, audit.Options{})
		got.want(t, "unconvertible", "error MachineSet blockers/unconvertible: a/b/c")
		got.want(t, "invalid-stored", invalid...)
		got.want(t, "not-checked")
		if first := got.Findings[0]; first.Rule != "unconvertible" {
			t.Errorf("the first thing to fix is %v", first)
		}
	})

	fleet := audit.Options{Namespace: "fleet"}
	const scope = "info: outside namespace fleet"
	t.Run("admission webhook down", func(t *testing.T) {
		s.AdmissionDown.Store(true)
		defer s.AdmissionDown.Store(false)
		got := s.audit(t, audit.Options{Namespace: "fleet", Cluster: "prod"})
		const down = ": clean-up was refused: Internal error occurred: failed calling webhook"
		got.want(t, "dry-run-failed", "error Cluster fleet/prod"+down, "error KubeadmControlPlane fleet/prod"+down, "error Machine fleet/standalone"+down)
		got.want(t, "not-checked", "info: outside Cluster fleet/prod", "error: could not dry-run Cluster, KubeadmControlPlane, Machine: a webhook is down")
		got.wantProgress(t, "TestCluster", "done not-seen 1 0 0 0")
	})

	t.Run("conversion webhook down", func(t *testing.T) {
		s.ConversionDown.Store(true)
		defer s.ConversionDown.Store(false)
		got := s.audit(t, fleet)
		got.wantVerdict(t, audit.Upgraded, audit.NotSafe)
		got.want(t, "unconvertible")
		if gaps := got.NotChecked(); !strings.Contains(gaps[0].Message, "a webhook is down") {
			t.Errorf("not checked: %v", gaps)
		}
		got.want(t, "condition-missing", "error Cluster fleet/prod", "warning ClusterClass fleet/standard", "error KubeadmControlPlane fleet/prod", "error Machine fleet/standalone")
		got.wantProgress(t, "TestCluster", "done not-seen 1 0 0 0")
	})

	t.Run("a policy's 403 is a refusal, not a missing right", func(t *testing.T) {
		s.MustApply(t, gitops, read(t, "testdata/policy.yaml"))
		defer func() { must(t, s.Client.DeleteAllOf(t.Context(), &admissionv1.ValidatingAdmissionPolicyBinding{})) }()
		var got outcome
		testcluster.Eventually(t, func() error {
			got = s.audit(t, fleet)
			return got.differs("dry-run-failed", "error Machine fleet/standalone: storage rewrite was refused", "error MachineDrainRule fleet/skip: change freeze")
		})
		got.want(t, "not-checked", scope)
	})
}
