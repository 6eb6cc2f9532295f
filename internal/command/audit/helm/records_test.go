package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

// Records that Helm itself wrote are read in the command's walk-through. These are the histories that it lacks.
func record(revision int, status, manifest string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprintf(w, `{"name": "demo", "namespace": "fleet", "version": %d, "info": {"status": %q}, "manifest": %q,
		"config": {"password": "hunter2"}, "hooks": [{"manifest": "{kind: Job, metadata: {name: hook}}"}]}`,
		revision, status, manifest)
	w.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

var demo = types.NamespacedName{Namespace: "fleet", Name: "demo"}

func TestCurrent(t *testing.T) {
	for history, want := range map[string][]int{
		"failed deployed":          {2},
		"deployed failed failed":   {1, 3},
		"deployed pending-upgrade": {1, 2},
		"failed failed":            {2},
		"failed uninstalled":       nil,
	} {
		var records Records
		for i, status := range slices.Backward(strings.Fields(history)) {
			if err := records.Add(record(i+1, status, "")); err != nil {
				t.Fatal(err)
			}
		}
		revisions, known := records.Current()[demo]
		var got []int
		for _, revision := range revisions {
			got = append(got, revision.Number)
		}
		if !known || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", history, got, want)
		}
	}
}

func TestOnlyNamesAreKept(t *testing.T) {
	const manifest = `---
# Source: an empty template
---
{apiVersion: v1, kind: Secret, metadata: {name: 1}, stringData: {password: hunter2}}
---
{kind: List, items: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: a, namespace: b}}]}`
	var records Records
	if err := records.Add(record(1, "deployed", manifest)); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(records.Current()[demo][0].Objects); got != "[Secret 1 Cluster b/a List Job hook]" {
		t.Errorf("got %s", got)
	}
	if kept := fmt.Sprintf("%#v", records); strings.Contains(kept, "hunter2") {
		t.Errorf("kept %s", kept)
	}
	for _, broken := range []string{"hunter2", record(2, "deployed", "password: *hunter2")} {
		if err := records.Add(broken); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}
