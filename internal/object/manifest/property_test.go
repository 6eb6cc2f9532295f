package manifest_test

import (
	"flag"
	"strings"
	"testing"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/testutil/randomtest"
)

var seeds = flag.Uint64("seeds", 60, "random objects to try for each type")

// asKubectlReads uses another YAML library than the converter does.
func asKubectlReads(t *testing.T, text string) capi.Object {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	var o map[string]any
	if err := kjson.Unmarshal(data, &o); err != nil {
		t.Fatal(err)
	}
	return o
}

// The proof is off during the conversion, so a missing rule shows as a wrong result.
func TestRandomObjectsConvertAsTheWebhookDoes(t *testing.T) {
	for _, typ := range capi.Types() {
		if !typ.IsOld() {
			continue
		}
		t.Run(typ.Kind+"."+typ.Version, func(t *testing.T) {
			t.Parallel()
			for seed := range *seeds {
				source := randomtest.New(seed)
				before, comments := source.YAML(source.Object(typ))
				if fault := checkConversion(t, before, comments); fault != "" {
					t.Fatalf("seed %d: %s", seed, fault)
				}
			}
		})
	}
}

func checkConversion(t *testing.T, before string, comments []string) string {
	t.Helper()
	result := manifest.Convert(providers.Builtin(), "a.yaml", before, manifest.Options{SkipProof: true})
	if len(result.Objects) != 1 || result.Objects[0].State != manifest.Converted {
		t.Log(result.Findings)
		return "not converted"
	}
	old := asKubectlReads(t, before)
	migration := providers.Builtin().For(old.APIVersion(), old.Kind())
	for _, problem := range verify.Compare(migration, old, asKubectlReads(t, result.Text)) {
		// Random values break the schema's limits, which is no fault of the conversion.
		if problem.Rule == catalog.NotProved.Name || problem.Rule == catalog.UnknownField.Name {
			return problem.Message
		}
	}
	for _, comment := range comments {
		if strings.Count(result.Text, comment) != 1 {
			return "lost or repeated " + comment
		}
	}
	if strings.Contains(before, "\r\n") && strings.Count(result.Text, "\n") != strings.Count(result.Text, "\r\n") {
		return "mixed line endings"
	}
	if manifest.Convert(providers.Builtin(), "a.yaml", result.Text, manifest.Options{}).Text != result.Text {
		return "a second run changes it"
	}
	return ""
}
