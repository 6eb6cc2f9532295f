package source

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

const repository = `
-- base/kustomization.yaml --
resources: [workers.yaml]
-- base/workers.yaml --
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      preKubeadmCommands: [date]
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {v: "1"}
-- base/unused.yaml --
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: unused}}
-- prod/kustomization.yaml --
namePrefix: prod-
resources: [../base]
patches: [{path: verbose.yaml}]
-- prod/verbose.yaml --
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {v: "5"}
-- plain/list.json --
{"apiVersion": "v1", "kind": "List", "items": [
  {"apiVersion": "example.com/v1", "kind": "Pool", "metadata": {"name": "listed"}}]}
-- plain/notes.yaml --
{{ not YAML, and nothing of ours
-- remote/kustomization.yaml --
resources: ["https://127.0.0.1:1/cluster.yaml"]
-- chart/Chart.yaml --
{apiVersion: v2, name: chart, version: 1.0.0}
-- chart/templates/a.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: in-chart}}
`

func load(t *testing.T, paths ...string) Input {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(repository)), "."); err != nil {
		t.Fatal(err)
	}
	in, err := Load(t.Context(), providers.Builtin(), paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestOverlayIsConvertedWithItsBase(t *testing.T) {
	in := load(t, "prod")
	if len(in.Objects) != 1 || len(in.Originals) != 1 || len(in.Problems) > 0 {
		t.Fatalf("got %+v", in)
	}
	args := fieldpath.Parse("spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs")
	o := in.Objects[0]
	got := fmt.Sprintln(o.Name(), in.Originals[0].At(args...), o.At(args...), o.Place(args.Child("0", "value")),
		o.Place(fieldpath.Parse("spec.template.spec.preKubeadmCommands[0]")), o.Place(nil))
	want := "prod-workers map[v:5] [map[name:v value:5]] prod/verbose.yaml:9 base/workers.yaml:7 base/workers.yaml:1\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if text, err := os.ReadFile("base/workers.yaml"); err != nil || !strings.Contains(repository, string(text)) {
		t.Errorf("the base was written: %v\n%s", err, text)
	}
}

func TestFolderGivesWhatWouldBeApplied(t *testing.T) {
	in := load(t, ".")
	var got []string
	for _, o := range in.Objects {
		got = append(got, o.Name())
	}
	for _, problem := range in.Problems {
		got = append(got, problem.File)
	}
	if want := "[prod-workers listed chart/Chart.yaml remote/kustomization.yaml]"; fmt.Sprint(got) != want {
		t.Fatalf("got %v, want %s", got, want)
	}
	if message := in.Problems[1].Message; !strings.Contains(message, "is remote") {
		t.Errorf("the remote resource gives %q", message)
	}
}

func TestAFailedBuildQuotesNoSecret(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "secretGenerator: [{name: a, literals: [password=swordfish, broken]}]"
	if err := os.WriteFile("kustomization.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	in, err := Load(t.Context(), providers.Builtin(), []string{"."}, nil)
	if err != nil || len(in.Problems) == 0 || strings.Contains(fmt.Sprint(in), "swordfish") {
		t.Errorf("want a problem without the password, got %+v, %v", in, err)
	}
}
