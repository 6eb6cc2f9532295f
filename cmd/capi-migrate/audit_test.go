package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericclioptions"
)

// The audit itself is tested against a real server in internal/live. This is about choosing the server.
func TestAuditSaysInOneLineWhyItCannotStart(t *testing.T) {
	serve := func(status int, body string) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
		t.Cleanup(server.Close)
		return server
	}
	servers := map[string]*httptest.Server{
		"workload": serve(http.StatusOK, `{"items": []}`),
		"expired":  serve(http.StatusUnauthorized, ""),
		"website":  serve(http.StatusOK, "<html>\n</html>"),
		"stopped":  serve(http.StatusOK, ""),
	}
	servers["stopped"].Close()
	var clusters, contexts []string
	for name, server := range servers {
		clusters = append(clusters, fmt.Sprintf("{name: %s, cluster: {server: %q}}", name, server.URL))
		contexts = append(contexts, fmt.Sprintf("{name: %s, context: {cluster: %[1]s}}", name))
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf("clusters: [%s]\ncontexts: [%s]\n", strings.Join(clusters, ", "), strings.Join(contexts, ", "))
	if err := os.WriteFile(kubeconfig, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}

	for context, want := range map[string]string{
		"workload": servers["workload"].URL + " has no Cluster API",
		"expired":  "does not accept the credentials",
		"website":  "cannot reach a Kubernetes API server at " + servers["website"].URL,
		"stopped":  "cannot reach a Kubernetes API server at " + servers["stopped"].URL,
		"typo":     `context "typo" does not exist`,
	} {
		root := newRootCommand()
		root.SetArgs([]string{"audit", "--kubeconfig", kubeconfig, "--context", context})
		err := root.ExecuteContext(t.Context())
		if err == nil || errors.Is(err, errFindings) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", context, err, want)
		}
	}
}

func TestAuditDoesNotFallBackOnADefaultServer(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	empty := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	a := &auditCommand{kubectl: genericclioptions.NewConfigFlags(false)}
	a.kubectl.KubeConfig = &empty
	if config, err := a.restConfig(); err == nil || !strings.Contains(err.Error(), "no cluster is configured") {
		t.Errorf("got %v, %v", config, err)
	}
}
