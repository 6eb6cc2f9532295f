package main

import (
	"encoding/base64"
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

// The audit itself is tested against a real server in internal/command/audit. This is about choosing the server.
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

// auditOf runs the command against a server, as a user of a kubeconfig.
func auditOf(t *testing.T, server *httptest.Server, user string, flags ...string) error {
	t.Helper()
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf(`
clusters: [{name: a, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: a, user: %s}]
contexts: [{name: a, context: {cluster: a, user: a}}]
current-context: a`, server.URL, user)
	if err := os.WriteFile(kubeconfig, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	root := newRootCommand()
	root.SetArgs(append([]string{"audit", "--kubeconfig", kubeconfig}, flags...))
	return root.ExecuteContext(t.Context())
}

func TestAuditSignsInWithAnAuthProvider(t *testing.T) {
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp": 32503680000}`)) + ".x"
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, "{}")
	}))
	user := fmt.Sprintf("{auth-provider: {name: oidc, config: {idp-issuer-url: %q, client-id: a, id-token: %q}}}", server.URL, token)
	if err := auditOf(t, server, user); err == nil || !strings.Contains(err.Error(), "has no Cluster API") {
		t.Errorf("got %v", err)
	}
}

func TestAuditNamesATimeoutThatTheRateLimitCauses(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }))
	err := auditOf(t, server, "{token: a}", "--qps", "0.001", "--concurrency", "1", "--timeout", "100ms")
	if err == nil || !strings.Contains(err.Error(), "timed out") {
		t.Errorf("got %v", err)
	}
}

func TestAuditDoesNotFallBackOnADefaultServer(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	empty := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	a := &connection{kubectl: genericclioptions.NewConfigFlags(false)}
	a.kubectl.KubeConfig = &empty
	if config, err := a.client(); err == nil || !strings.Contains(err.Error(), "no cluster is configured") {
		t.Errorf("got %v, %v", config, err)
	}
}
