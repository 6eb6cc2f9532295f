package dependents_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testprovider"
)

// For this provider v1beta2 is the old version, and Cluster API's kinds are foreign.
func TestEveryCheckKnowsAnotherProvider(t *testing.T) {
	const text = `apiVersion: example.com/v1beta3
kind: Widget
metadata: {name: a}
spec:
  size: 3
  args: {a: b}
---
apiVersion: v1
kind: ConfigMap
data:
  old.yaml: |
    apiVersion: example.com/v1beta2
    kind: Widget
    spec: {}
  half.json: '{"apiVersion": "example.com/v1beta3", "kind": "Widget", "spec": {"legacy": true}}'
  run.sh: |
    kubectl get widgets.v1beta2.example.com
    kubectl get widgets.v1beta3.example.com -o jsonpath={.spec.size}
    curl /apis/example.com/v1beta3/widgets /apis/cluster.x-k8s.io/v1beta1/clusters
---
targetRef: {apiVersion: example.com/v1beta2, kind: Widget}
---
groupVersionKind: {group: example.com, version: v1beta2, kind: Widget}
metrics: [{each: {gauge: {path: [spec, size]}}}]
`
	tree, err := workspace.FromReader("a.yaml", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	p, err := convert.Plan(t.Context(), rules.NewSet(testprovider.Widget()), tree, convert.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range p.Check() {
		got = append(got, fmt.Sprint(f.Line, " ", f.Message))
	}
	want := []string{
		"5 spec.size belongs at spec.disks",
		"6 spec.args must be a list, and not a map",
		"12 holds a Widget at example.com/v1beta2",
		"15 v1beta3 has no spec.legacy",
		"17 a command names Widget at example.com/v1beta2",
		"18 a v1beta3 Widget has no spec.size",
		"21 the entry under targetRef names Widget at example.com/v1beta2",
		"23 the metrics of Widget read example.com/v1beta2, which is replaced by v1beta3",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	for _, converted := range []string{"disks: 3", "path: [spec, disks]"} {
		if !strings.Contains(p.Files[0].Text, converted) {
			t.Errorf("%q is missing from:\n%s", converted, p.Files[0].Text)
		}
	}
}
