package manifest_test

import (
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

func TestIgnored(t *testing.T) {
	for comment, want := range map[string]bool{
		"# capi-migrate: ignore":                                true,
		"#capi-migrate:ignore\r":                                true,
		"a: b # capi-migrate: ignore":                           true,
		"# capi-migrate: ignore -- the old fleet needs it":      true,
		"# capi-migrate: ignore (old fleet)":                    true,
		"# capi-migrate: ignore unknown-field, not-converted":   true,
		"# capi-migrate: ignore unknown-field":                  false,
		"# capi-migrate: ignore unknown-field -- not-converted": false,
		"# capi-migrate: ignored":                               false,
		"# run capi-migrate: ignore":                            false,
		`a: "# capi-migrate: ignore"`:                           false,
	} {
		if got := manifest.Ignored("kind: X\n" + comment + "\nc: d\n"); got != want {
			t.Errorf("Ignored(%q) = %v", comment, got)
		}
	}
}

func TestConvertSkipsOnlyTheIgnoredDocument(t *testing.T) {
	const cluster = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\nspec: {paused: true}\n"
	ignored := "# capi-migrate: ignore\n" + cluster + "---\n"
	result := manifest.Convert(providers.Builtin(), "a.yaml", ignored+cluster, manifest.Options{})
	if want := ignored + strings.Replace(cluster, "v1beta1", "v1beta2", 1); result.Text != want || len(result.Objects) != 1 {
		t.Errorf("got %d objects and\n%s", len(result.Objects), result.Text)
	}
}
