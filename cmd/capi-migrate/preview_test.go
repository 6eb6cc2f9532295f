package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The preview itself is tested against a real server in internal/command/preview. This is about its exit status.
func TestPreviewFailsWhenItCannotTell(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"items": []}`)
	}))
	defer server.Close()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"kubeconfig": fmt.Sprintf(`{clusters: [{name: a, cluster: {server: %q}}], current-context: a,
			contexts: [{name: a, context: {cluster: a, namespace: fleet}}]}`, server.URL),
		"cluster.yaml": "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: prod}}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var stdout bytes.Buffer
	run := func() error {
		root := newRootCommand()
		root.SetOut(&stdout)
		root.SetArgs([]string{"preview", "--kubeconfig", filepath.Join(dir, "kubeconfig"), "-o", "json", dir})
		return root.ExecuteContext(t.Context())
	}

	if err := run(); !errors.Is(err, errFindings) {
		t.Errorf("without Cluster API: got %v", err)
	}
	var report struct {
		Summary struct {
			Verdict string
			Objects []struct{ Namespace, Name, Outcome string }
		}
	}
	err := json.Unmarshal(stdout.Bytes(), &report)
	if got := fmt.Sprint(report.Summary); err != nil || got != "{unknown [{fleet prod unknown}]}" {
		t.Errorf("got %s, %v", got, err)
	}

	server.Close()
	if err := run(); err == nil || !strings.Contains(err.Error(), "cannot use the API server at "+server.URL) {
		t.Errorf("without a server: got %v", err)
	}
}
