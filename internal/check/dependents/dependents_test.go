package dependents_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/check/dependents"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

func find(t *testing.T, name, text string) []report.Finding {
	tree, err := workspace.FromReader(name, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	p := plan.New(providers.Builtin(), tree)
	dependents.Find(t.Context(), p)
	return p.Findings()
}

func cases(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

var wanted = regexp.MustCompile(` +<- (.*)`)

func TestFind(t *testing.T) {
	for _, file := range cases(t) {
		t.Run(file.Name, func(t *testing.T) {
			var want, got []string
			for i, line := range strings.Split(string(file.Data), "\n") {
				if match := wanted.FindStringSubmatch(line); match != nil {
					for finding := range strings.SplitSeq(match[1], ", ") {
						want = append(want, fmt.Sprint(i+1, " ", finding))
					}
				}
			}
			for _, f := range find(t, file.Name, wanted.ReplaceAllString(string(file.Data), "")) {
				got = append(got, fmt.Sprint(f.Line, " ", f.Severity, " ", f.Rule))
				t.Logf("%d: %s. %s", f.Line, f.Message, f.Fix)
			}
			slices.Sort(want)
			slices.Sort(got)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func FuzzFind(f *testing.F) {
	for _, file := range cases(f) {
		f.Add(wanted.ReplaceAllString(string(file.Data), ""))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, finding := range slices.Concat(find(t, "a.yaml", text), find(t, "a.py", text)) {
			if finding.Rule == "internal-error" {
				t.Error(finding.Message)
			}
		}
	})
}

// Following the fix must not make the next plan destroy the object.
func TestTheFixForTerraformKeepsTheObject(t *testing.T) {
	const version, kind = "apiVersion = \"cluster.x-k8s.io/v1beta1\"\n", "kind = \"Cluster\"\n"
	for name, text := range map[string]string{
		"object.tf":    version + kind + "spec = {}\n",
		"reference.tf": version + kind,
		"heredoc.tf":   "yaml_body = <<END\napiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nspec: {}\nEND\n",
		"a.tf.json":    `{"manifest": {"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster", "spec": {}}}`,
	} {
		if findings := find(t, name, text); len(findings) != 1 || !strings.Contains(findings[0].Fix, "terraform import") {
			t.Errorf("%s: got %v", name, findings)
		}
	}
}
