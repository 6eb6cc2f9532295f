package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/dump"
)

func auditManifest(t testing.TB, manifest string, opts audit.Options) outcome {
	t.Helper()
	items, err := dump.Read("-", strings.NewReader(manifest))
	must(t, err)
	result, err := audit.Dump("dump", items, providers.Builtin(), opts)
	must(t, err)
	return outcome{result}
}

// writtenBy returns an object with entries that are written "manager operation version [fields]", oldest first.
func writtenBy(annotations string, entries ...string) string {
	var managedFields []string
	for i, entry := range entries {
		parts := strings.SplitN(entry, " ", 4)
		parts = append(parts, "{f:spec: {f:drain: {}}}")
		managedFields = append(managedFields, fmt.Sprintf(
			`{manager: %s, operation: %s, apiVersion: cluster.x-k8s.io/%s, fieldsV1: %s, time: "2026-01-0%dT00:00:00Z"}`,
			parts[0], parts[1], parts[2], parts[3], i+1))
	}
	return fmt.Sprintf(`
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDrainRule
metadata: {name: skip, namespace: fleet, annotations: {%s}, managedFields: [%s]}
spec: {drain: {behavior: Skip}}`, annotations, strings.Join(managedFields, ", "))
}

func TestWriters(t *testing.T) {
	const (
		release     = "meta.helm.sh/release-name: demo, meta.helm.sh/release-namespace: charts"
		appliedOld  = `kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion": "cluster.x-k8s.io/v1beta1"}'`
		appliedNew  = `kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion": "cluster.x-k8s.io/v1beta2"}'`
		clientSide  = "kubectl-client-side-apply Update v1beta1"
		placeholder = " {f:metadata: {f:name: {}}}"
	)
	for name, c := range map[string]struct {
		annotations string
		entries     []string
		// blocker is a pattern of the rule, message and fix of the one finding that blocks, with * for any text.
		blocker string
	}{
		"server-side":           {"", []string{"flux Apply v1beta1"}, "old-writer flux last applied it as v1beta1"},
		"client-side":           {appliedOld, []string{clientSide}, "old-writer kubectl-client-side-apply"},
		"Argo CD":               {"", []string{"argocd-controller Update v1beta1"}, "old-writer argocd-controller"},
		"Argo CD, converted":    {"", []string{"argocd-controller Update v1beta1", "argocd-controller Update v1beta2"}, ""},
		"client-side converted": {appliedNew, []string{clientSide}, ""},
		"taken over":            {appliedOld, []string{clientSide, "flux Apply v1beta2"}, ""},
		"only labelled since": {appliedOld, []string{clientSide, "labeller Apply v1beta2 {f:metadata: {f:labels: {}}}"},
			"old-writer kubectl-client-side-apply"},
		"only one field applied since": {appliedOld, []string{
			clientSide + " {f:spec: {f:a: {}, f:b: {f:c: {}, f:d: {}}}}", "bot Apply v1beta2 {f:spec: {f:b: {f:c: {}}}}",
		}, "old-writer kubectl-client-side-apply"},
		"kapp after kubectl":           {appliedNew, []string{"kapp Update v1beta1"}, "old-writer kapp"},
		"named like a controller":      {"", []string{"capi-deployer Apply v1beta1"}, "old-writer capi-deployer"},
		"restored with its annotation": {appliedOld, []string{"velero-server Update v1beta1"}, ""},
		"kubectl-last-applied":         {appliedNew, []string{"kubectl Apply v1beta2", "kubectl-last-applied Apply v1beta1"}, ""},
		"controllers":                  {"", []string{"manager Update v1beta1", "capi-topology Apply v1beta1"}, ""},
		"Terraform": {"", []string{"Terraform Apply v1beta1"}, "old-writer *terraform state rm ADDRESS\nterraform import " +
			"ADDRESS 'apiVersion=cluster.x-k8s.io/v1beta2,kind=MachineDrainRule,namespace=fleet,name=skip'"},
		"Helm 3": {release, []string{"helm Update v1beta1", "manager Update v1beta2"},
			"old-helm-release *charts/demo*helm upgrade demo CHART --namespace charts"},
		"Helm 4":                {release, []string{"helm Apply v1beta1"}, "old-helm-release *charts/demo"},
		"Helm, unnamed":         {"", []string{"helm Update v1beta1"}, "old-helm-release a Helm release"},
		"Helm in Terraform":     {release, []string{"terraform-provider-helm_v3 Update v1beta1"}, "old-helm-release *helm upgrade"},
		"Helm, upgraded":        {release, []string{"helm Update v1beta1", "helm-controller Update v1beta2"}, ""},
		"Helm, rolled back":     {release, []string{"helm Update v1beta2", "helm Update v1beta1"}, "old-helm-release"},
		"Helm, then a labeller": {release, []string{"helm Update v1beta1", "other Apply v1beta2"}, "old-helm-release"},
	} {
		t.Run(name, func(t *testing.T) {
			var blockers []string
			for _, f := range auditManifest(t, writtenBy(c.annotations, c.entries...), audit.Options{}).Findings {
				if f.Blocks {
					blockers = append(blockers, f.Rule+" "+f.Message+" "+f.Fix)
				}
			}
			if len(blockers) != min(len(c.blocker), 1) {
				t.Fatalf("got %q, want %q", blockers, c.blocker)
			}
			for part := range strings.SplitSeq(c.blocker, "*") {
				if !strings.Contains(strings.Join(blockers, ""), part) {
					t.Errorf("%q lacks %q", blockers, part)
				}
			}
		})
	}

	t.Run("the migrator's placeholder clears no release", func(t *testing.T) {
		got := auditManifest(t, writtenBy(release, "helm Update v1beta2"+placeholder), audit.Options{})
		if gaps := fmt.Sprint(got.NotChecked()); !strings.Contains(gaps, "Helm releases: charts/demo") {
			t.Errorf("not checked: %s", gaps)
		}
	})
	t.Run("nor do missing managedFields", func(t *testing.T) {
		got := auditManifest(t, writtenBy(release), audit.Options{})
		if gaps := fmt.Sprint(got.NotChecked()); !strings.Contains(gaps, "Helm releases: charts/demo") {
			t.Errorf("not checked: %s", gaps)
		}
	})
	t.Run("an old entry's manager is named", func(t *testing.T) {
		auditManifest(t, writtenBy("", "velero-server Update v1beta1"), audit.Options{}).
			want(t, "old-managed-fields", "info MachineDrainRule: of velero-server at v1beta1")
	})
}
