package manifest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

// BenchmarkConvert is for profiling. `make bench` gives the figures.
func BenchmarkConvert(b *testing.B) {
	example, err := os.ReadFile("../../../examples/convert/workers.yaml")
	if err != nil {
		b.Fatal(err)
	}
	deployment, _, _ := strings.Cut(os.Expand(string(example), func(string) string { return "a" }), "---")
	stream := strings.Repeat("---\n"+strings.Replace(deployment, "replicas: a", "replicas: 3", 1), 1000)
	for b.Loop() {
		if result := manifest.Convert(providers.Builtin(), "a.yaml", stream, manifest.Options{}); len(result.Findings) > 0 {
			b.Fatal(result.Findings[0])
		}
	}
}
