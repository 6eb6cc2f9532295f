package helm_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/report"
)

const kilnCRD = `
spec:
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              size: {type: integer}
              cooldown: {type: string}
              door: {type: object, properties: {closed: {type: boolean}}}
  - name: v1beta3
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              shelves: {type: integer, maximum: 9}
              cooldownSeconds: {type: integer}
              door: {type: object, properties: {open: {type: boolean}}}
`

// kilns adds an invented provider to the built-in ones. It has a change of its own, with the given part.
func kilns(part *changes.Chart) *rules.Set {
	var definition apiextensionsv1.CustomResourceDefinition
	must(0, yaml.Unmarshal([]byte(kilnCRD), &definition))
	negate := &changes.Change{
		Name: "negate", Form: "the opposite", HandEdit: "Swap true and false.", Chart: part,
		Node: func(e *changes.Edit) { e.Value.Value = fmt.Sprint(e.Value.Value != "true") },
	}
	return rules.NewSet(append(slices.Clone(providers.Builtin().All()), &rules.Migration{
		Group: "pottery.example.com", Kind: "Kiln", From: "v1beta2", To: "v1beta3",
		OldSchema: must(crd.New(&definition, "v1beta2", crd.Hints{})),
		NewSchema: must(crd.New(&definition, "v1beta3", crd.Hints{})),
		Rules: rules.Rules(rules.Under("spec",
			rules.Move("size", "shelves", "It counts shelves."),
			rules.Convert(changes.Seconds, "cooldown", "cooldownSeconds", "It is a number."),
			rules.Convert(negate, "door.closed", "door.open", "It is positive."))),
	})...)
}

var negateInChart = &changes.Chart{Statements: "{{- $value = not $value }}"}

// kilnChart writes a chart whose one Kiln has a spec, and perhaps more documents.
func kilnChart(t *testing.T, spec string) string {
	return unpack(t, txtar.Parse([]byte(`-- values.yaml --
{size: 3, cooldown: 2m, door: {closed: true}}
-- templates/kiln.yaml --
{{- if .Capabilities.APIVersions.Has "pottery.example.com/v1beta2/Kiln" | or .Values.offline }}
apiVersion: pottery.example.com/v1beta2
kind: Kiln
metadata: {name: a}
spec:
`+spec+`
{{- end }}
-- outcome --
`)))
}

func TestAnotherProviderIsConverted(t *testing.T) {
	for name, spec := range map[string]string{
		"scalars": `  size: {{ .Values.size }}
  cooldown: {{ .Values.cooldown }}
  door:
    closed: {{ .Values.door.closed }}`,
		"flow mapping": `  size: {{ .Values.size }}
  cooldown: {{ .Values.cooldown }}
  door: {closed: {{ .Values.door.closed }} }`,
		"printed lines beside a built-in kind": `  {{- toYaml (omit .Values "offline") | nindent 2 }}
{{- end }}
{{- if .Values.cooldown }}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata: {name: a}
spec:
  clusterName: a
  selector: {}
  nodeStartupTimeout: {{ .Values.cooldown }}`,
	} {
		t.Run(name, func(t *testing.T) {
			dir, set := kilnChart(t, spec), kilns(negateInChart)
			p := convertWith(t, set, dir)
			if !slices.ContainsFunc(p.Check(), func(f report.Finding) bool { return f.Object.Kind == "Kiln" }) {
				t.Error("check does not report the old Kiln")
			}
			if slices.ContainsFunc(p.Findings(), func(f report.Finding) bool { return f.Severity != report.Info }) {
				t.Fatal(outcome(p, dir))
			}
			values := filepath.Join(t.TempDir(), "other.yaml")
			write(values, "{offline: true, size: 5, cooldown: 1h, door: {closed: false}}")
			got := firstOfKind(template(t, "helm", dir, values), "Kiln")
			door := map[string]any{"open": true}
			want := capi.Object{"shelves": int64(5), "cooldownSeconds": int64(3600), "door": door}
			diff := cmp.Diff(want, got.Child("spec"))
			if diff != "" || got.APIVersion() != "pottery.example.com/v1beta3" {
				t.Errorf("got %s, -want +got:\n%s", got.APIVersion(), diff)
			}
			if again := convertWith(t, set, dir); len(again.Changed())+len(again.Check()) > 0 {
				t.Errorf("a second run has work:\n%s", outcome(again, dir))
			}
		})
	}
}

func TestAnotherProviderIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		part *changes.Chart
		spec string
		rule *catalog.Rule
		fix  string
	}{
		"new schema":      {negateInChart, "  size: {{ add .Values.size 10 }}", catalog.InvalidResult, ""},
		"no part, scalar": {nil, "  door:\n    closed: {{ .Values.door.closed }}", catalog.VariableValue, "Swap"},
		"no part, flow":   {nil, "  door: {closed: {{ .Values.door.closed }} }", catalog.VariableValue, "Swap"},
		"no part, lines":  {nil, "  door: {{- toYaml .Values.door | nindent 4 }}", catalog.VariableValue, "Swap"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := kilnChart(t, c.spec)
			p := convertWith(t, kilns(c.part), dir)
			if len(p.Changed()) > 0 || !slices.ContainsFunc(p.Findings(), func(f report.Finding) bool {
				return f.Severity == report.Error && f.Rule == c.rule.Name && strings.Contains(f.Fix, c.fix)
			}) {
				t.Errorf("want %s and no change, got:\n%s", c.rule.Name, outcome(p, dir))
			}
		})
	}
}

func TestWrittenOutValueNeedsNoChartPart(t *testing.T) {
	dir := kilnChart(t, "  cooldown: {{ .Values.cooldown }}\n  door:\n    closed: true")
	if got := outcome(convertWith(t, kilns(nil), dir), dir); !strings.Contains(got, "open: false") {
		t.Error(got)
	}
}

// Helpers that were generated before a change existed gain it.
func TestHelpersThatLackAChangeAreExtended(t *testing.T) {
	dir := kilnChart(t, "  size: 1\n  cooldown: {{ .Values.cooldown }}")
	convertWith(t, kilns(nil), dir)
	const second = `{{- if .Values.second }}
apiVersion: pottery.example.com/v1beta2
kind: Kiln
metadata: {name: b}
spec: {{- toYaml .Values.second | nindent 2 }}
{{- end }}
`
	write(filepath.Join(dir, "templates", "second.yaml"), second)
	convertWith(t, kilns(negateInChart), dir)
	values := filepath.Join(t.TempDir(), "second.yaml")
	write(values, "second: {door: {closed: true}}")
	got := firstOfKind(template(t, "helm", dir, values), "Kiln").Child("spec")
	if diff := cmp.Diff(capi.Object{"door": map[string]any{"open": false}}, got); diff != "" {
		t.Error(diff)
	}
}
