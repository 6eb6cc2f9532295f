package convert_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/report"
)

// Each source sets a control plane's nodeDrainTimeout, or a Docker template's failureDomains, in its own way.
var sources = map[string]string{
	"plain": `-- control-plane.yaml --
` + controlPlaneTemplate + `      machineTemplate:
        nodeDrainTimeout: 5m
`,
	"clusterctl template": `-- control-plane.yaml --
` + controlPlaneTemplate + `      machineTemplate:
        nodeDrainTimeout: ${SECONDS}s
`,
	"class patch": `-- control-plane.yaml --
` + controlPlaneTemplate + `-- class.yaml --
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: a}
spec:
  infrastructure:
    ref: {apiVersion: example.com/v1, kind: OtherTemplate, name: a}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: a}
  patches:
  - name: drain
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - {op: add, path: /spec/template/spec/machineTemplate, value: {nodeDrainTimeout: 5m}}
`,
	"kustomize patch": `-- control-plane.yaml --
` + controlPlaneTemplate + `-- kustomization.yaml --
resources: [control-plane.yaml]
patches:
- target: {kind: KubeadmControlPlaneTemplate}
  patch: |
    - {op: add, path: /spec/template/spec/machineTemplate, value: {nodeDrainTimeout: 5m}}
`,
	"chart": `-- Chart.yaml --
{apiVersion: v2, name: a, version: 1.0.0}
-- values.yaml --
drain: 5m
-- templates/control-plane.yaml --
` + controlPlaneTemplate + `      machineTemplate:
        nodeDrainTimeout: {{ .Values.drain }}
`,
	"Docker kind": `-- cluster.yaml --
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerClusterTemplate
metadata: {name: a}
spec:
  template:
    spec:
      failureDomains: {east: {}}
`,
}

const controlPlaneTemplate = `apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata:
  name: a
spec:
  template:
    spec:
      kubeadmConfigSpec:
        verbosity: 2
`

// spoil changes one rule of a kind until the test ends. What the wrong rule writes is valid v1beta2,
// so only the comparison with Cluster API's converter can tell.
func spoil(t *testing.T, group, kind, field string, change func(*rules.Rule)) {
	migration := providers.Builtin().ForKind(group, kind)
	right := *migration
	t.Cleanup(func() { *migration = right })
	spoiled := slices.Clone(migration.Rules)
	i := slices.IndexFunc(spoiled, func(r *rules.Rule) bool { return len(r.To) > 0 && r.To.Last() == field })
	spoiled[i] = new(*spoiled[i])
	change(spoiled[i])
	*migration = *migration.With(spoiled...)
}

func TestAWrongRuleIsRefusedInEverySource(t *testing.T) {
	for name, files := range sources {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := txtar.Write(txtar.Parse([]byte(files)), "."); err != nil {
				t.Fatal(err)
			}
			if written, errs := planHere(t); len(errs) > 0 || !strings.Contains(written, capi.V1Beta2) {
				t.Fatalf("with the right rules it is not converted: %v", errs)
			}

			spoil(t, capi.ControlPlaneGroup, "KubeadmControlPlaneTemplate", "nodeDrainTimeoutSeconds", func(r *rules.Rule) {
				r.To = r.To[:len(r.To)-1].Child("nodeDeletionTimeoutSeconds")
			})
			spoil(t, capi.InfrastructureGroup, "DockerClusterTemplate", "controlPlane", func(r *rules.Rule) { r.Value = "true" })
			written, errs := planHere(t)
			if !strings.Contains(strings.Join(errs, "\n"), "but Cluster API's converter gives") {
				t.Errorf("the verifier did not object: %v", errs)
			}
			if strings.Contains(written, "nodeDeletionTimeoutSeconds") || strings.Contains(written, "name: east") {
				t.Errorf("the wrong rule's result would be written:\n%s", written)
			}
		})
	}
}

// planHere returns the text of the files that would change, and the errors' messages.
func planHere(t *testing.T) (written string, errs []string) {
	p := planWith(t, providers.Builtin(), must(os.Getwd()))
	for _, f := range p.Changed() {
		written += f.Text
	}
	for _, f := range p.Findings() {
		if f.Severity == report.Error {
			errs = append(errs, f.Message)
		}
	}
	return written, errs
}
