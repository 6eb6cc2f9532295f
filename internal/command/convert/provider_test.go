package convert_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/command/explain"
	"github.com/capi-migrate/capi-migrate/report"
)

// This file is all that the program knows of the Orchard provider. It has a group of its own, moves
// from v1beta2 to v1beta3, and has no converter.

const orchardCRD = `
metadata: {name: orchardmachinetemplates.machines.orchard.example}
spec:
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              template:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      image: {type: string}
                      diskGiB: {type: integer}
                      bootTimeout: {type: string}
  - name: v1beta3
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              template:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      image: {type: string}
                      disk:
                        type: object
                        properties:
                          sizeGiB: {type: integer}
                      bootTimeoutSeconds: {type: integer}
`

// withOrchard returns the built-in migrations and Orchard's.
func withOrchard(t *testing.T) *rules.Set {
	var definition apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict([]byte(orchardCRD), &definition); err != nil {
		t.Fatal(err)
	}
	orchard := &rules.Migration{
		Group:     "machines.orchard.example",
		Kind:      "OrchardMachineTemplate",
		From:      "v1beta2",
		To:        "v1beta3",
		OldSchema: must(crd.New(&definition, "v1beta2", crd.Hints{Durations: []string{"spec.template.spec.bootTimeout"}})),
		NewSchema: must(crd.New(&definition, "v1beta3", crd.Hints{})),
		Rules: rules.Rules(rules.Under("spec.template.spec",
			rules.Move("diskGiB", "disk.sizeGiB", "The disk's settings are grouped."),
			rules.Convert(changes.Seconds, "bootTimeout", "bootTimeoutSeconds", "Durations are seconds."),
		)),
	}
	return rules.NewSet(append(slices.Clone(providers.Builtin().All()), orchard)...)
}

func orchardTemplate(version, fields string) string {
	return `apiVersion: machines.orchard.example/` + version + `
kind: OrchardMachineTemplate
metadata:
  name: small
spec:
  template:
    spec:
      image: pear
` + fields
}

var (
	oldOrchard = orchardTemplate("v1beta2", "      diskGiB: 20\n      bootTimeout: 5m\n")
	newOrchard = orchardTemplate("v1beta3", "      disk:\n        sizeGiB: 20\n      bootTimeoutSeconds: 300\n")
	// patchedOrchard is what the overlay and the chart give for other values.
	patchedOrchard = orchardTemplate("v1beta3", "      disk:\n        sizeGiB: 80\n      bootTimeoutSeconds: 90\n")
)

func TestANewProviderConvertsInAPlainFile(t *testing.T) {
	convertWithOrchard(t, "-- template.yaml --\n"+oldOrchard)
	wantFile(t, "template.yaml", newOrchard)
}

func TestANewProviderConvertsInAClass(t *testing.T) {
	const class = `apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: orchard
spec:
  infrastructure:
    templateRef: {apiVersion: example.com/v1, kind: OtherClusterTemplate, name: a}
  controlPlane:
    templateRef: {apiVersion: example.com/v1, kind: OtherControlPlaneTemplate, name: a}
    machineInfrastructure:
      templateRef: {apiVersion: machines.orchard.example/%[1]s, kind: OrchardMachineTemplate, name: small}
  variables:
  - name: disk
    required: true
    schema:
      openAPIV3Schema: {type: integer, minimum: 1}
  patches:
  - name: size
    definitions:
    - selector:
        apiVersion: machines.orchard.example/%[1]s
        kind: OrchardMachineTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: replace
        path: /spec/template/spec/%[2]s
        valueFrom:
          variable: disk
      - op: replace
        path: /spec/template/spec/%[3]s
        value: %[4]s
`
	convertWithOrchard(t, "-- template.yaml --\n"+oldOrchard+
		"-- class.yaml --\n"+fmt.Sprintf(class, "v1beta2", "diskGiB", "bootTimeout", "90s"))
	wantFile(t, "template.yaml", newOrchard)
	wantFile(t, "class.yaml", fmt.Sprintf(class, "v1beta3", "disk/sizeGiB", "bootTimeoutSeconds", "90"))
}

func TestANewProviderConvertsInAnOverlay(t *testing.T) {
	convertWithOrchard(t, "-- base/template.yaml --\n"+oldOrchard+`-- base/kustomization.yaml --
resources: [template.yaml]
-- large/kustomization.yaml --
resources: [../base]
patches:
- path: disk.yaml
- target: {kind: OrchardMachineTemplate, version: v1beta2}
  patch: |
    - {op: replace, path: /spec/template/spec/bootTimeout, value: 90s}
-- large/disk.yaml --
`+orchardTemplate("v1beta2", "      diskGiB: 80\n"))
	wantRendered(t, newOrchard, "kustomize", "build", "base")
	wantRendered(t, patchedOrchard, "kustomize", "build", "large")
}

func TestANewProviderConvertsInAChart(t *testing.T) {
	convertWithOrchard(t, `-- Chart.yaml --
{apiVersion: v2, name: orchard, version: 1.0.0}
-- values.yaml --
{disk: 20, timeout: 5m}
-- templates/template.yaml --
`+orchardTemplate("v1beta2", "      diskGiB: {{ .Values.disk }}\n      bootTimeout: {{ .Values.timeout }}\n"))
	wantRendered(t, newOrchard, "helm", "template", ".")
	wantRendered(t, patchedOrchard, "helm", "template", ".", "--set", "disk=80,timeout=90s")
}

func TestAChartsWrongRewriteIsRefusedWithoutAConverter(t *testing.T) {
	wrongInCharts := *changes.Seconds
	wrongInCharts.Chart = &changes.Chart{Statements: `{{- $value = 7 }}`, Pipe: `len`}
	orchard := withOrchard(t).ForKind("machines.orchard.example", "OrchardMachineTemplate")
	rule := rules.Convert(&wrongInCharts, "bootTimeout", "bootTimeoutSeconds", "Durations are seconds.")
	migrations := rules.NewSet(orchard.With(rules.Rules(rules.Under("spec.template.spec", rule))...))
	writeFiles(t, `-- Chart.yaml --
{apiVersion: v2, name: orchard, version: 1.0.0}
-- values.yaml --
timeout: 5m
-- templates/template.yaml --
`+orchardTemplate("v1beta2", "      bootTimeout: {{ .Values.timeout }}\n"))
	p := planWith(t, migrations, ".")
	found := errorsIn(p.Findings())
	if len(p.Changed()) > 0 || len(found) != 1 || !strings.Contains(found[0].Message, "the rule table gives 300") {
		t.Errorf("want no change and one error that names the right value, got %d files and %v", len(p.Changed()), found)
	}
}

func TestCheckFindsANewProvidersHalfMigratedObject(t *testing.T) {
	writeFiles(t, "-- template.yaml --\n"+orchardTemplate("v1beta3", "      diskGiB: 20\n"))
	found := errorsIn(planWith(t, withOrchard(t), ".").Check())
	if len(found) != 1 || found[0].Rule != "half-migrated" || !strings.Contains(found[0].Message, "disk.sizeGiB") {
		t.Errorf("want one half-migrated error that names disk.sizeGiB, got %v", found)
	}
}

func TestExplainKnowsANewProvider(t *testing.T) {
	answer := must(explain.Name(withOrchard(t), "OrchardMachineTemplate.bootTimeout"))
	if len(answer.Topics) != 1 || !strings.Contains(answer.Topics[0].After, "bootTimeoutSeconds: ") {
		t.Errorf("want one topic with an example of bootTimeoutSeconds, got %+v", answer.Topics)
	}
}

// convertWithOrchard converts a txtar archive in a new working directory. `check` must fail before
// that, and pass afterwards.
func convertWithOrchard(t *testing.T, archive string) {
	t.Helper()
	writeFiles(t, archive)
	migrations := withOrchard(t)
	if len(errorsIn(planWith(t, migrations, ".").Check())) == 0 {
		t.Error("check passes before the conversion")
	}
	p := planWith(t, migrations, ".")
	if found := slices.DeleteFunc(p.Findings(), isExpected); len(found) > 0 {
		t.Fatalf("errors or warnings: %v", found)
	}
	if err := convert.Write(t.Context(), p); err != nil {
		t.Fatal(err)
	}
	if found := errorsIn(planWith(t, migrations, ".").Check()); len(found) > 0 {
		t.Errorf("check fails after the conversion: %v", found)
	}
}

func writeFiles(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(archive)), "."); err != nil {
		t.Fatal(err)
	}
}

// isExpected is true of notes, and of the warnings that every converted chart gets.
func isExpected(f report.Finding) bool {
	return f.Severity == report.Info || f.Rule == "helm-deletes" || f.Rule == "chart-version"
}

func errorsIn(findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Severity != report.Error })
}

func wantFile(t *testing.T, name, want string) {
	t.Helper()
	if diff := cmp.Diff(want, string(must(os.ReadFile(name)))); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// wantRendered runs a real program, and compares the one object that it prints.
func wantRendered(t *testing.T, want, program string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not on the PATH", program)
	}
	got, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, got)
	}
	rendered := must(yaml.YAMLToJSONStrict(got)) // A key that is written twice is an error.
	if diff := cmp.Diff(string(must(yaml.YAMLToJSON([]byte(want)))), string(rendered)); diff != "" {
		t.Errorf("%s %v (-want +got):\n%s", program, args, diff)
	}
}
