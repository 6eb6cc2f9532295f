package convert_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
)

// withPoolMigration adds a kind in a group of its own, and without a converter, to the built-in ones.
func withPoolMigration() *rules.Set {
	var definition apiextensionsv1.CustomResourceDefinition
	must(0, yaml.Unmarshal([]byte(`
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
          spec: {type: object, properties: {size: {type: integer}}}
  - name: v1beta3
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec: {type: object, properties: {replicas: {type: integer}}}
`), &definition))
	pool := &rules.Migration{
		Group: "pools.example.com", Kind: "Pool", From: "v1beta2", To: "v1beta3",
		Rules:     rules.Rules(rules.Move("spec.size", "spec.replicas", "It was renamed.")),
		OldSchema: must(crd.New(&definition, "v1beta2", crd.Hints{})),
		NewSchema: must(crd.New(&definition, "v1beta3", crd.Hints{})),
	}
	return rules.NewSet(append(slices.Clone(providers.Builtin().All()), pool)...)
}

func TestAKindWithoutAConverterIsFoundAndCountedAsValidated(t *testing.T) {
	const pool = "apiVersion: pools.example.com/v1beta2\nkind: Pool\nmetadata: {name: a}\nspec:\n  size: 2\n"
	const cluster = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\nspec: {paused: true}\n"
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("pool.yaml", []byte(pool), 0o644))
	must(0, os.WriteFile("cluster.yaml", []byte(cluster), 0o644))

	p := planWith(t, withPoolMigration(), ".")
	want := []string{"Converted 2 objects in 2 files.", "1 proved against a converter, 1 validated against schemas only. " +
		"`capi-migrate preview` asks the providers' own webhooks."}
	if got := p.Summarize(p.Findings()).Lines(); !slices.Equal(got, want) {
		t.Errorf("the summary is %q, with %v", got, p.Findings())
	}

	p = planWith(t, withPoolMigration(), "pool.yaml")
	findings := p.Check()
	if len(findings) != 1 || findings[0].Message != "pools.example.com/v1beta2 is an old version" {
		t.Errorf("check reports %v", findings)
	}
	if got := p.SummarizeCheck(findings).Lines()[0]; got != "Not ready for v1beta3: 1 error, 0 warnings." {
		t.Errorf("check says %q", got)
	}
	must(0, convert.Write(t.Context(), p))
	if got := readTree(t, ".")["pool.yaml"]; got != strings.NewReplacer("beta2", "beta3", "size", "replicas").Replace(pool) {
		t.Errorf("the file is:\n%s", got)
	}
}

func TestAnObjectThatNoValuesRenderIsNotCountedAsProved(t *testing.T) {
	const cluster = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata:\n  name: a\nspec:\n  paused: true\n"
	t.Chdir(t.TempDir())
	must(0, os.Mkdir("templates", 0o755))
	for name, text := range map[string]string{
		"Chart.yaml":            "apiVersion: v2\nname: demo\nversion: 1.0.0\n",
		"templates/always.yaml": cluster,
		"templates/never.yaml":  "{{- if gt (len .Release.Name) 99 }}\n" + cluster + "{{- end }}\n",
	} {
		must(0, os.WriteFile(name, []byte(text), 0o644))
	}
	p := planWith(t, providers.Builtin(), ".")
	if s := p.Summarize(nil); s.Converted != 2 || s.Proved != 1 || s.Validated != 0 {
		t.Errorf("the summary is %+v, with %v", s, p.Findings())
	}
}
