package kubectl

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
)

const script = `cd a &&
sudo /bin/kubectl -nfleet --context hub get -A a,b c --ignore-not-found -o json | jq -r .d
kubectl wait --all --for condition=E=False --for=jsonpath='{.f}'=1 g/h i/j
kubectl delete k
`

func TestInScript(t *testing.T) {
	want := []Command{
		{Line: 2, Namespace: "fleet", Resources: []Resource{{"a", "c"}, {"b", "c"}},
			Queries: []string{"json", "-r", ".d"}},
		{Line: 3, Resources: []Resource{{"g", "h"}, {"i", "j"}},
			Conditions: []string{"E"}, Queries: []string{"{.f}=1"}},
	}
	for _, text := range []string{script, script + "this is no shell (\n"} {
		if diff := cmp.Diff(want, InScript(text)); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func FuzzInProgram(f *testing.F) {
	f.Add("a.sh", script)
	f.Add("a.py", "'''a'''\nrun(['kubectl', 'get', kind, 'a' + b + 'c']) # d")
	f.Add("a.go", "/* a */ run(`kubectl get a`, \"\\\"\")")
	f.Fuzz(func(t *testing.T, name, text string) {
		code := sourcecode.Scan(name, text)
		if len(code.Text) != len(text) || strings.Count(code.Text, "\n") != strings.Count(text, "\n") {
			t.Fatalf("the text became %q", code.Text)
		}
		for _, c := range InProgram(code) {
			if c.Line < 1 {
				t.Errorf("%v has no line", c)
			}
		}
	})
}
