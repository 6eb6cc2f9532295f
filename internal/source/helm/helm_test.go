package helm_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/helm"
	"github.com/capi-migrate/capi-migrate/report"
)

var update = flag.Bool("update", false, "rewrite the outcome in testdata/charts")

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(path, text string) { must(0, os.WriteFile(path, []byte(text), 0o644)) }

// TestCharts converts each archive under testdata/charts. Its last file, "outcome", holds the
// findings and the changed templates. The real Helm 3 and 4 then render both sides with each file
// under unseen/, which the conversion knows nothing of.
func TestCharts(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/charts/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive := must(txtar.ParseFile(path))
			before, after := unpack(t, archive), unpack(t, archive)
			got, want := outcome(convertChart(t, after), after), &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = []byte(got)
				must(0, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("-want +got (-update rewrites it):\n%s", diff)
			}
			for _, f := range convertChart(t, after).Changed() {
				t.Errorf("a second run changed %s", f.Name)
			}
			compareRenderings(t, before, after, must(filepath.Glob(filepath.Join(before, "unseen", "*")))...)
		})
	}
}

// The API server drops a null from v1beta1's map, and refuses an item of v1beta2's list without a value.
func TestNullArgumentsAreDropped(t *testing.T) {
	dir := unpack(t, must(txtar.ParseFile("testdata/charts/assumed.txtar")))
	convertChart(t, dir)
	values := filepath.Join(dir, "bare.yaml")
	must(0, os.WriteFile(values, []byte(`pools: [{name: a, labels: ""}]`), 0o644))
	objects := template(t, "helm", dir, values)
	config := firstOfKind(objects, "KubeadmConfigTemplate")
	got := config.Children("spec", "template", "spec", "joinConfiguration", "nodeRegistration", "kubeletExtraArgs")
	if diff := cmp.Diff([]capi.Object{{"name": "v", "value": "1"}}, got); diff != "" {
		t.Error(diff)
	}
}

// A parent may hash or edit what a subchart's named template gives.
func TestSubchartAloneKeepsItsNamedTemplates(t *testing.T) {
	dir := unpack(t, txtar.Parse([]byte(`-- charts/sub/Chart.yaml --
{apiVersion: v2, name: sub, version: 1.0.0}
-- charts/sub/templates/cluster.yaml --
{{- define "sub.cluster" }}
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: a}
spec: {paused: true}
{{- end }}
{{- include "sub.cluster" . }}
-- outcome --
`)))
	p := convertChart(t, filepath.Join(dir, "charts", "sub"))
	findings := p.Findings()
	if len(p.Changed()) > 0 || len(findings) != 1 || findings[0].Rule != catalog.TemplateTangled.Name {
		t.Errorf("the object was not skipped:\n%s", outcome(p, dir))
	}
}

func TestGoldensRenderWithRealHelm(t *testing.T) {
	for name, values := range map[string][]string{
		"helm":       {"values.yaml", "ci/flipped-values.yaml"},
		"helm-class": {"values.yaml"},
	} {
		before := filepath.Join("../../../testdata/before", name)
		for _, file := range values {
			compareRenderings(t, before, filepath.Join("../../../testdata/after", name), filepath.Join(before, file))
		}
	}
}

// TestRenderingStaysOffTheNetwork offers a server as the cluster, and as the home of a schema.
func TestRenderingStaysOffTheNetwork(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("got %s", r.URL)
	}))
	defer server.Close()
	dir := unpack(t, txtar.Parse([]byte(strings.ReplaceAll(`-- kubeconfig --
{clusters: [{name: a, cluster: {server: "URL"}}], contexts: [{name: a, context: {cluster: a}}], current-context: a}
-- values.schema.json --
{"$ref": "URL/schema.json"}
-- templates/cluster.yaml --
{{- if or (getHostByName "localhost") (lookup "v1" "Namespace" "" "default") }}{{ fail "got an answer" }}{{ end }}
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: a}
spec: {paused: true}
-- outcome --
`, "URL", server.URL))))
	t.Setenv("KUBECONFIG", filepath.Join(dir, "kubeconfig"))
	if p := convertChart(t, dir); len(p.Changed()) != 1 || len(p.Findings()) > 0 {
		t.Errorf("the chart was not converted:\n%s", outcome(p, dir))
	}
}

func firstOfKind(objects []capi.Object, kind string) capi.Object {
	return objects[slices.IndexFunc(objects, func(o capi.Object) bool { return o.Kind() == kind })]
}

func unpack(t *testing.T, archive *txtar.Archive) string {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	if archive.Files[0].Name != "Chart.yaml" {
		write(filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: demo\nversion: 1.0.0\n")
	}
	must(0, txtar.Write(&txtar.Archive{Files: archive.Files[:len(archive.Files)-1]}, dir))
	return dir
}

func convertChart(t *testing.T, dir string) *plan.Plan {
	return convertWith(t, providers.Builtin(), dir)
}

func convertWith(t *testing.T, migrations *rules.Set, dir string) *plan.Plan {
	tree := must(convert.Load(t.Context(), migrations, []string{dir}, nil))
	ignored := []string{catalog.HelmDeletes.Name, catalog.ChartVersion.Name}
	p := must(convert.Plan(t.Context(), migrations, tree, convert.Options{Ignore: ignored}))
	must(0, convert.Write(t.Context(), p))
	return p
}

func outcome(p *plan.Plan, dir string) string {
	var b strings.Builder
	for _, f := range p.Findings() {
		if f.Severity != report.Info {
			fmt.Fprintf(&b, "%s:%d: %s %s: %s\n", f.File, f.Line, f.Severity, f.Rule, f.Message)
		}
	}
	for _, f := range p.Changed() {
		if f.New {
			fmt.Fprintf(&b, "== %s (%d lines)\n", f.Name, strings.Count(f.Text, "\n"))
		} else {
			fmt.Fprintf(&b, "== %s\n%s", f.Name, f.Text)
		}
	}
	return strings.ReplaceAll(b.String(), filepath.ToSlash(dir)+"/", "")
}

func compareRenderings(t *testing.T, before, after string, valuesFiles ...string) {
	t.Helper()
	for _, program := range []string{"helm", "helm3"} {
		for _, values := range valuesFiles {
			t.Run(program+" "+filepath.Base(values), func(t *testing.T) {
				compareObjects(t, template(t, program, before, values), template(t, program, after, values))
			})
		}
	}
}

func compareObjects(t *testing.T, olds, news []capi.Object) {
	if len(olds) != len(news) || len(olds) == 0 {
		t.Fatalf("%d objects became %d", len(olds), len(news))
	}
	for _, problem := range patching.Prove(providers.Builtin(), olds, news) {
		if problem.Severity == report.Error {
			t.Error(problem.Message)
		}
	}
	for i, old := range olds {
		converted := news[i]
		if old.APIVersion() == converted.APIVersion() {
			if !reflect.DeepEqual(old, converted) {
				t.Errorf("%s kept its version, and changed:\n%s", old.Identity(), cmp.Diff(old, converted))
			}
			continue
		}
		if old.Kind() == capi.ClassKind {
			converted = patching.Aligned(providers.Builtin(), old, converted)
		}
		for _, problem := range verify.Compare(providers.Builtin().For(old.APIVersion(), old.Kind()), old, converted) {
			t.Errorf("%s: %s", old.Identity(), problem.Message)
		}
	}
}

// run runs one of the Helms. `make test` provides both, so there and in CI nothing is skipped.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not on the PATH: see hack/tools.sh", program)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, stderr.String())
	}
	return string(out)
}

func template(t *testing.T, program, chart, values string) []capi.Object {
	var objects []capi.Object
	for _, part := range yamledit.Split(run(t, program, "template", "demo", chart, "--values", values)) {
		var fields map[string]any
		must(0, kjson.Unmarshal(must(yaml.YAMLToJSON([]byte(part.Text))), &fields))
		objects = append(objects, fields)
	}
	return slices.DeleteFunc(objects, func(o capi.Object) bool { return len(o) == 0 })
}

// A chart from the first release is not touched, and its helpers can be added to.
func TestReleasedChartKeepsWorking(t *testing.T) {
	archive := must(txtar.ParseFile("testdata/released.txtar"))
	before, after := unpack(t, archive), unpack(t, archive)
	read := func() string { return string(must(os.ReadFile(after + "/templates/_v1beta2.tpl"))) }
	write(before+"/templates/check.yaml", string(archive.Files[len(archive.Files)-1].Data))
	if got := outcome(convertChart(t, after), after); got != "" {
		t.Fatalf("a second run has work:\n%s", got)
	}
	released := read()

	const added = `apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: a}
spec: {{- dict "clusterConfiguration" (dict "apiServer" (dict "extraArgs" (dict "v" "1"))) | toYaml | nindent 2 }}
`
	write(before+"/templates/added.yaml", added)
	write(after+"/templates/added.yaml", added)
	if p := convertChart(t, after); len(p.Changed()) != 2 {
		t.Fatalf("want changes to the new template and the helpers, got:\n%s", outcome(p, after))
	}
	if extended := read(); !strings.HasPrefix(extended, released) {
		t.Errorf("the released helpers changed:\n%s", extended)
	}
	compareRenderings(t, before, after, filepath.Join(before, "values.yaml"))
}

// A helper stops the release rather than lose text, or take it for fields of another mapping.
func TestHelperFailsOnWhatItCannotConvert(t *testing.T) {
	dir := unpack(t, txtar.Parse([]byte(`-- values.yaml --
more: ""
-- templates/check.yaml --
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata: {name: a}
spec:
  clusterName: a
  selector:
    matchLabels:
      a: b
  {{- tpl .Values.more . | nindent 2 }}
-- outcome --
`)))
	convertChart(t, dir)
	for _, more := range []string{`"maxUnhealthy: 1\n---\nkind: Secret"`, `"    c: d"`} {
		values := filepath.Join(t.TempDir(), "more.yaml")
		write(values, "more: "+more)
		run(t, "helm", "template", dir)
		out, err := exec.CommandContext(t.Context(), "helm", "template", dir, "--values", values).CombinedOutput()
		if err == nil || !strings.Contains(string(out), "cannot convert to v1beta2") {
			t.Errorf("with %s: %v\n%s", more, err, out)
		}
	}
}

func TestCheckSeesWhatIsRendered(t *testing.T) {
	const cluster = `-- templates/cluster.yaml --
apiVersion: {{ .Values.group }}/{{ .Values.version }}
kind: {{ .Values.kind }}
metadata: {name: {{ required "set a name" .Values.name }}}
spec: {topology: {class: a, version: v1.33.0}}
`
	const values = "-- values.yaml --\n{group: cluster.x-k8s.io, kind: Cluster, name: a, version: %s}\n"
	const current = "-- templates/a.yaml --\napiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\n"
	const depends = "-- Chart.yaml --\n{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: lib}]}\n"
	for name, c := range map[string]struct {
		chart, rule, message string
		left                 int
	}{
		"old":           {fmt.Sprintf(values, "v1beta1") + cluster, catalog.TemplateTangled.Name, "a Cluster", 1},
		"unsupported":   {fmt.Sprintf(values, "v1alpha4") + cluster, catalog.TemplateTangled.Name, "v1alpha4", 1},
		"half migrated": {fmt.Sprintf(values, "v1beta2") + cluster, catalog.HalfMigrated.Name, "class", 0},
		"no values":     {current + `{{ fail "no name" }}`, catalog.ChartNotRendered.Name, "no name", 0},
		"no dependency": {depends + current + `{{ include "a" . }}`, catalog.ChartNotRendered.Name, "lacks", 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := convertChart(t, unpack(t, txtar.Parse([]byte(c.chart+"\n-- outcome --\n"))))
			findings := p.Check()
			if left := p.Summarize(findings).NotConverted; left != c.left ||
				!slices.ContainsFunc(findings, func(f report.Finding) bool {
					return f.Severity == report.Error && f.Rule == c.rule && strings.Contains(f.Message, c.message)
				}) {
				t.Errorf("%d objects are left, with %v", left, findings)
			}
		})
	}
}

func TestValuesAreLayered(t *testing.T) {
	dir := unpack(t, txtar.Parse([]byte(`-- templates/cluster.yaml --
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: {{ required "a" .Values.name.a }}-{{ required "b" .Values.name.b }}}
spec: {paused: true}
-- a.yaml --
name: {a: one}
-- b.yaml --
name: {b: two}
-- c,d.yaml --
name: {a: one, b: two}
-- outcome --
`)))
	t.Chdir(dir)
	for values, want := range map[string]int{"a.yaml": 0, "a.yaml,b.yaml": 1, "c,d.yaml": 1} {
		tree := must(convert.Load(t.Context(), providers.Builtin(), []string{dir}, nil))
		p := must(convert.Plan(t.Context(), providers.Builtin(), tree, convert.Options{Values: []string{values}}))
		if len(p.Changed()) != want {
			t.Errorf("with %s:\n%s", values, outcome(p, dir))
		}
	}
}
