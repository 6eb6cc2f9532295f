package helm

import (
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
)

func TestTheProofRefusesAFieldThatIsWrittenTwice(t *testing.T) {
	const cluster = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\nspec:\n  paused: true\n"
	rendered := func(text string) []output {
		d := decode(text)
		return []output{{objects: d.objects, texts: d.texts}}
	}
	converted := strings.Replace(cluster, "v1beta1", "v1beta2", 1)
	for after, want := range map[string]int{converted: 0, converted + "  paused: true\n": 1} {
		c := &chart{migrations: providers.Builtin()}
		if got := c.compare(&trial{before: rendered(cluster), after: rendered(after)}, nil); len(got) != want {
			t.Errorf("%s has the problems %v, want %d", after, got, want)
		}
	}
}
