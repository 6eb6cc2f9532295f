package releases_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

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
