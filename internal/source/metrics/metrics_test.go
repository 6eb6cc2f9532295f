package metrics

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// resolve follows a path as kube-state-metrics documents it.
func resolve(value any, path fieldpath.Path) any {
	for _, step := range path {
		items, _ := value.([]any)
		fields, _ := value.(map[string]any)
		value = fields[step]
		key, wanted, selects := strings.Cut(strings.Trim(step, "[]"), "=")
		for i, item := range items {
			if step == strconv.Itoa(i) || selects && resolve(item, fieldpath.Path{key}) == wanted {
				value = item
			}
		}
	}
	return value
}

func leaves(value any, path fieldpath.Path) []fieldpath.Path {
	var found []fieldpath.Path
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, leaves(value[key], join(path, fieldpath.Path{key}))...)
		}
	case []any:
		for i, item := range value {
			found = append(found, leaves(item, join(path, fieldpath.Path{strconv.Itoa(i)}))...)
		}
	case string, bool, int64:
		if value != "" && value != false && value != int64(0) { // The webhook drops these.
			found = append(found, path)
		}
	}
	return found
}

// Each value of each golden is read by a metric. The converted metric must read the same from the
// webhook's result, unless there is a warning that it does not.
func TestMetricsReadTheSameValues(t *testing.T) {
	moved := 0
	for _, name := range slices.Concat(must(filepath.Glob("../../../testdata/before/manifests/*.yaml")), []string{"../../../testdata/before/dumps/list.yaml"}) {
		for _, part := range yamledit.Split(string(must(os.ReadFile(name)))) {
			for _, o := range manifest.Objects(providers.Builtin(), skim.Read(part.Text)) {
				old := capi.Object(must(yamledit.Decode(o.Node)).(map[string]any))
				if old.Type() == nil || !old.Type().IsOld() {
					continue
				}
				converted, err := old.Type().Up(old.Clone())
				if err != nil {
					continue
				}
				for _, path := range leaves(map[string]any{"spec": old["spec"], "status": old["status"]}, nil) {
					if compareMetric(t, old, converted, path) {
						moved++
					}
				}
			}
		}
	}
	if moved < 50 {
		t.Errorf("only %d moved values were compared", moved)
	}
}

func changesTheValue(f report.Finding) bool {
	isHarmless := func(words string) bool { return strings.Contains(f.Message, words) }
	return !slices.ContainsFunc([]string{"keeps its meaning", VersionLabel, "may be absent"}, isHarmless)
}

func compareMetric(t *testing.T, old, converted capi.Object, path fieldpath.Path) (moved bool) {
	if old.Type().Shape().At(path) == nil {
		return false
	}
	list := func(p fieldpath.Path) []byte { return must(json.Marshal(p)) }
	for _, each := range []string{
		fmt.Sprintf("gauge: {path: %s}", list(path)),
		fmt.Sprintf("info: {path: [%s], labelsFromPath: {a: %s}}", path[0], list(path[1:])),
	} {
		revision := convertText(providers.Builtin(), nil, fmt.Sprintf("groupVersionKind: {group: %s, version: %s, kind: %s}\nmetrics:\n- each: {%s}\n",
			old.Group(), old.Type().Version, old.Kind(), each), true)
		if revision.Text == "" {
			t.Errorf("%s %s was not converted: %v", old.Kind(), each, revision.Findings)
			continue
		}
		if slices.ContainsFunc(revision.Done, changesTheValue) {
			continue
		}
		metric := yamledit.Get(yamledit.Get(skim.Read(revision.Text), "metrics").Content[0], "each").Content[1]
		now := join(steps(yamledit.Get(metric, "path")), steps(yamledit.Get(metric, "labelsFromPath", "a")))
		if want, got := resolve(map[string]any(old), path), resolve(map[string]any(converted), now); got != want {
			t.Errorf("%s: %s was %v, and %s is %v", old.Kind(), path, want, now, got)
		}
		moved = moved || !slices.Equal(now, path)
	}
	return moved
}

func TestAGaugeWhoseValueLeavesItsLabelsIsNotConverted(t *testing.T) {
	revision := convertText(providers.Builtin(), nil, `groupVersionKind: {group: cluster.x-k8s.io, version: v1beta1, kind: MachineDeployment}
metrics:
- each: {gauge: {path: [spec], valueFrom: [minReadySeconds], labelsFromPath: {cluster: [clusterName]}}}
`, true)
	if revision.Text != "" || len(revision.Findings) != 1 {
		t.Errorf("got %+v", revision)
	}
}

func TestAGaugeKeepsItsZero(t *testing.T) {
	const head = "groupVersionKind: {group: cluster.x-k8s.io, version: %s, kind: %s}\nmetrics:\n- %s\n"
	for _, c := range []struct{ kind, metric, want string }{
		{
			"Cluster", "each: {gauge: {path: [status, controlPlaneReady]}}",
			"each: {gauge: {path: [status, initialization, controlPlaneInitialized], nilIsZero: true}}",
		},
		{
			"Machine", "each: {gauge: {path: [status], valueFrom: [bootstrapReady], nilIsZero: false}}",
			"each: {gauge: {path: [status, initialization, bootstrapDataSecretCreated], nilIsZero: true}}",
		},
		{
			"MachineSet", "each: {gauge: {path: [status], valueFrom: [replicas], labelsFromPath: {s: [selector]}}}",
			"each: {gauge: {path: [status, replicas], nilIsZero: true}}\n  labelsFromPath: {s: [status, selector]}",
		},
		// These could be absent at v1beta1 too.
		{"MachineSet", "each: {gauge: {path: [spec, replicas]}}", "each: {gauge: {path: [spec, replicas]}}"},
		{"MachineSet", "each: {gauge: {path: [status, v1beta2, readyReplicas]}}", "each: {gauge: {path: [status, readyReplicas]}}"},
	} {
		revision := convertText(providers.Builtin(), nil, fmt.Sprintf(head, "v1beta1", c.kind, c.metric), true)
		if want := fmt.Sprintf(head, "v1beta2", c.kind, c.want); revision.Text != want {
			t.Errorf("got:\n%swant:\n%s", revision.Text, want)
		}
		if len(revision.Done) != 1 || !strings.Contains(revision.Done[0].Message, "customresource_version") {
			t.Errorf("%s: warnings are %v", c.metric, revision.Done)
		}
		if again := convertText(providers.Builtin(), nil, revision.Text, true); again.Text != "" {
			t.Errorf("a second run gives %s", again.Text)
		}
	}
}

func TestAZeroThatCannotBeKeptIsReported(t *testing.T) {
	const head = "groupVersionKind: {group: cluster.x-k8s.io, version: %q, kind: Cluster}\nmetrics:\n- each: %s\n"
	for _, each := range []string{
		"{info: {labelsFromPath: {ready: [status, controlPlaneReady]}}}",
		"{gauge: {path: [status], valueFrom: [controlPlaneReady], labelFromKey: field}}",
	} {
		revision := convertText(providers.Builtin(), nil, fmt.Sprintf(head, "v1beta1", each), true)
		if len(revision.Done) != 2 || !strings.Contains(revision.Done[0].Message, "may be absent") {
			t.Errorf("%s: got %+v", each, revision)
		}
		if revision := convertText(providers.Builtin(), nil, fmt.Sprintf(head, "*", each), true); revision.Text != "" || len(revision.Findings) != 1 {
			t.Errorf("%s of every version: got %+v", each, revision)
		}
	}
}

// The Go types decide which zeros an API server returns.
func TestAlwaysPresentFieldsAreThoseOfTheGoTypes(t *testing.T) {
	present := 0
	for _, kind := range capi.Types() {
		var empty any
		must(0, json.Unmarshal(must(json.Marshal(kind.New())), &empty))
		var compare func(shape *crd.Shape, path fieldpath.Path)
		compare = func(shape *crd.Shape, path fieldpath.Path) {
			value := resolve(empty, path)
			want := value == false || value == 0.0
			if got := isAlwaysPresent(kind.Shape(), path); got != want {
				t.Errorf("%s %s %s: got %v", kind.Version, kind.Kind, path, got)
			}
			if want {
				present++
			}
			for name, field := range shape.Fields {
				if field.Schema != nil {
					compare(field, path.Child(name))
				}
			}
		}
		compare(kind.Shape(), nil)
	}
	if present < 10 {
		t.Errorf("only %d fields are always present", present)
	}
}
