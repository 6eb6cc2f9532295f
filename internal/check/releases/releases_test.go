package releases_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testarrows"
)

func TestRepositories(t *testing.T) { testarrows.Run(t, "testdata/repositories.txtar") }

func TestACopyOfSourceCodeIsOneFindingAndIsNotConverted(t *testing.T) {
	const cluster = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\nspec: {paused: true}\n"
	files := map[string]string{
		"capi/go.mod":                  "module sigs.k8s.io/cluster-api\n",
		"capi/test/cluster.yaml":       cluster,
		"cluster.yaml":                 cluster,
		"ours/go.mod":                  "module example.com/cluster-api-provider-ours\n",
		"ours/cluster.yaml":            cluster,
		"third_party/box/go.mod":       "module example.com/cluster-api-provider-box/v2\n",
		"third_party/box/cluster.yaml": cluster,
		"vendor/modules.txt":           "",
		"vendor/sigs.k8s.io/cluster-api/api/core/v1beta2/a.go": "package v1beta2\n",
	}
	for path, want := range map[string][]string{
		".": {
			"capi error vendored-copy", "cluster.yaml error not-converted", "ours/cluster.yaml error not-converted",
			"third_party/box warning vendored-copy", "vendor/sigs.k8s.io/cluster-api info vendored-copy",
		},
		"capi": {"capi/test/cluster.yaml error not-converted"},
	} {
		var got []string
		for _, f := range testarrows.Plan(t, files, path).Check() {
			got = append(got, fmt.Sprint(f.File, " ", f.Severity, " ", f.Rule))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", path, diff)
		}
	}
}

func TestAProvidersOwnSourceDoesNotPassUnseen(t *testing.T) {
	const module = "module sigs.k8s.io/cluster-api-provider-box"
	const cluster = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\nspec: {paused: true}\n"
	testarrows.Plan(t, map[string]string{
		"box/go.mod": module + "\n", "box/metadata.yaml": "contract: v1beta2\n", "box/cluster.yaml": cluster,
		"clone/go.mod": module + "\n", "clone/.git/HEAD": "", "clone/cluster.yaml": cluster,
		"vm/go.mod": module + "/vm\n", "vm/cluster.yaml": cluster,
	}, ".")
	if err := os.Remove(".git"); err != nil {
		t.Fatal(err)
	}
	tree, err := convert.Load(t.Context(), providers.Builtin(), []string{"."}, nil)
	if err != nil {
		t.Fatal(err)
	}
	p, err := convert.Plan(t.Context(), providers.Builtin(), tree, convert.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range p.Check() {
		got = append(got, fmt.Sprint(f.File, " ", f.Severity, " ", f.Rule))
	}
	want := []string{
		"box warning vendored-copy", "clone/cluster.yaml error not-converted", "vm/cluster.yaml error not-converted",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
