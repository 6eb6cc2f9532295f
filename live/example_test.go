package live_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"k8s.io/client-go/rest"

	"github.com/capi-migrate/capi-migrate/live"
)

func ExampleAudit() {
	// A real program gets its configuration from clientcmd or rest.InClusterConfig.
	server := unfinishedMigration()
	defer server.Close()
	config := &rest.Config{Host: server.URL, QPS: 100, Burst: 10}

	findings, safe, err := live.Audit(context.Background(), config, live.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, f := range findings {
		fmt.Printf("%s: %s: %s\n", f.Severity, f.Object.Name, f.Message)
	}
	fmt.Println("safe to upgrade:", safe)
	// Output:
	// error: clusters.cluster.x-k8s.io: storedVersions still has v1beta1 beside the storage version v1beta2
	// safe to upgrade: false
}

// unfinishedMigration stands in for an API server that has one CRD and no objects.
func unfinishedMigration() *httptest.Server {
	const crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	const crd = `{
		"metadata": {"name": "clusters.cluster.x-k8s.io"},
		"spec": {
			"group": "cluster.x-k8s.io",
			"names": {"kind": "Cluster", "plural": "clusters"},
			"versions": [{"name": "v1beta1", "served": true}, {"name": "v1beta2", "served": true, "storage": true}]
		},
		"status": {"storedVersions": ["v1beta1", "v1beta2"]}
	}`
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case crds:
			fmt.Fprintf(w, `{"items": [%s]}`, crd)
		case crds + "/clusters.cluster.x-k8s.io":
			fmt.Fprint(w, crd)
		default:
			fmt.Fprint(w, `{"items": []}`)
		}
	}))
}
