package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	client, err := New(&rest.Config{Host: server.URL, QPS: -1})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestTransportLetsThroughOnlyReadsAndDryRuns(t *testing.T) {
	const machine = "/apis/cluster.x-k8s.io/v1beta2/namespaces/a/machines/b"
	arrived := make(chan bool, 1)
	client := serve(t, func(http.ResponseWriter, *http.Request) { arrived <- true })
	for _, c := range []struct {
		method, path, header string
		allowed              bool
	}{
		{"GET", machine, "", true},
		{"PATCH", machine + "?dryRun=All", "", true},
		{"PATCH", machine + "/status?dryRun=All", "", true},
		{"PATCH", machine, "", false},
		{"PATCH", machine + "?dryRun=", "", false},
		{"PATCH", machine + "?dryRun=all", "", false},
		{"PATCH", machine + "?x=dryRun%3DAll", "", false},
		{"PUT", machine, "", false},
		{"POST", machine, "", false},
		{"DELETE", machine, "", false},
		{"DELETE", machine + "?dryRun=All", "", false}, // a body would override the query
		{"GET", "/api/v1/namespaces/a/pods/b/exec", "Upgrade: websocket", false},
		{"GET", "/api/v1/secrets", "Accept: " + acceptMetadata, true},
		{"GET", "/api/v1/secrets", "Accept: " + acceptMetadata + ",application/json", false},
		{"GET", "/api/v1/secrets", "", false},
		{"GET", "/api/v1/secrets?fieldSelector=" + helmRecords, "", false}, // only ListHelmSecrets may
		{"GET", "/behind/a/proxy/api/v1/namespaces/a/secrets/b", "", false},
		{"PATCH", "/api/v1/namespaces/a/secrets/b?dryRun=All", "", false},
		{"GET", "/api/v1/namespaces/secrets/configmaps", "", true},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, client.Host+c.path, nil)
		if err != nil {
			t.Fatal(err)
		}
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			request.Header.Set(name, value)
		}
		response, err := client.rest.Client.Do(request)
		if err == nil {
			response.Body.Close()
		}
		sent := len(arrived) > 0 && <-arrived
		if sent != c.allowed || (err == nil) != c.allowed {
			t.Errorf("%v: sent is %v, error %v", c, sent, err)
		}
	}
}

func list(t *testing.T, client *Client) (names []string, err error) {
	t.Helper()
	machines := Resource{GroupVersionResource: schema.GroupVersionResource{Group: capi.CoreGroup, Version: capi.V1Beta2, Resource: "machines"}}
	err = client.List(t.Context(), Listing{Resource: machines}, func(o capi.Object, _ int) { names = append(names, o.Name()) })
	return names, err
}

func page(w http.ResponseWriter, name, next string) {
	fmt.Fprintf(w, `{"metadata": {"continue": %q}, "items": [{"metadata": {"name": %q}}]}`, next, name)
}

func expired(w http.ResponseWriter, next string) {
	w.WriteHeader(http.StatusGone)
	fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 410, "reason": "Expired", "metadata": {"continue": %q}}`, next)
}

func TestListGoesOnAfterAnExpiredToken(t *testing.T) {
	names, err := list(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("continue") {
		case "":
			page(w, "a", "old")
		case "old":
			expired(w, "fresh")
		case "fresh":
			page(w, "b", "")
		}
	}))
	if err != nil || !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("got %v, %v", names, err)
	}
}

func TestListStartsAgainWhenNoFreshTokenIsOffered(t *testing.T) {
	for _, c := range []struct {
		expiries int
		want     []string
	}{{1, []string{"a", "b"}}, {100, []string{"a"}}} {
		names, err := list(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Get("continue") == "" {
				page(w, "a", "next")
			} else if c.expiries--; c.expiries >= 0 {
				expired(w, "")
			} else {
				page(w, "b", "")
			}
		}))
		if !slices.Equal(names, c.want) || (err == nil) != (len(c.want) == 2) {
			t.Errorf("got %v, %v, want %v", names, err, c.want)
		}
	}
}

func TestTooManyRequestsIsRetried(t *testing.T) {
	calls := 0
	names, err := list(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		switch calls++; calls {
		case 1:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			page(w, "a", "")
		}
	}))
	if err != nil || len(names) != 1 {
		t.Errorf("got %v, %v", names, err)
	}
}
