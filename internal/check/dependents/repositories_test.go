package dependents_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testarrows"
)

func TestRepositories(t *testing.T) { testarrows.Run(t, "testdata/repositories.txtar") }

func TestNamedCodeIsNeverParsedAsYAML(t *testing.T) {
	const code = "run(:\n\tx = [\napiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nspec: {}\n"
	for _, name := range []string{"a.py", "justfile", "Dockerfile.dev", "a.sh.j2", "a.unknown"} {
		findings := testarrows.Plan(t, map[string]string{name: code}, name).Check()
		if len(findings) != 1 || findings[0].Rule != "embedded-object" || findings[0].Line != 3 {
			t.Errorf("%s: got %v", name, findings)
		}
	}
}

func TestWhatIsNotText(t *testing.T) {
	const code = `get("cluster.x-k8s.io/v1beta1")`
	utf16 := strings.Join(strings.Split(code, ""), "\x00") + "\x00"
	p := testarrows.Plan(t, map[string]string{
		"binary":     "\x7fELF\x00" + code,
		"long.py":    strings.Repeat("\n", 100_000) + code,
		"marked.ps1": "\xff\xfe" + utf16,
		"plain.ps1":  utf16,
	}, ".")
	var got []string
	for _, f := range p.Check() {
		got = append(got, f.File)
	}
	if diff := cmp.Diff([]string{"long.py", "marked.ps1"}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	skipped := []workspace.Skipped{{Path: "plain.ps1", Reason: workspace.Undecodable}}
	if diff := cmp.Diff(skipped, p.Skipped); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestTheAdviceToWaitForAvailableWarnsOfTheCNI(t *testing.T) {
	findings := find(t, "a.yaml", "healthChecks: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster}]\n")
	if len(findings) != 1 || !strings.Contains(findings[0].Fix, "deadlocks") {
		t.Errorf("got %v", findings)
	}
}

func TestHeldObjectsAreCounted(t *testing.T) {
	const old = `apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\n---\n`
	const box = `apiVersion: infrastructure.cluster.x-k8s.io/v1\nkind: BoxCluster\nmetadata: {name: a}\n`
	const task = "- k8s:\n    definition:\n      apiVersion: infrastructure.cluster.x-k8s.io/v1\n" +
		"      kind: BoxCluster\n      metadata: {name: a}\n"
	p := testarrows.Plan(t, map[string]string{
		"map.yaml":  "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: \"" + old + old + box + "\"\n",
		"tasks.yml": task + task,
		"a.jsonnet": "{ apiVersion: 'cluster.x-k8s.io/v1beta1', kind: 'Cluster', spec: {} }\n",
	}, ".")
	summary := p.SummarizeCheck(p.Check())
	if providers := summary.Unexamined.Providers; summary.NotConverted != 3 || len(providers) != 1 ||
		providers[0].Count != 3 {
		t.Errorf("got %+v", summary)
	}
}
