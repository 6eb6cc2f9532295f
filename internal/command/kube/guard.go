package kube

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

var secretsPath = regexp.MustCompile(`/api/v1/(watch/)?(namespaces/[^/]+/)?secrets(/|$)`)

// guard is the transport through which every request passes, so that no bug in the code above it
// can write to a cluster or fetch a Secret's data, other than by [Client.ListHelmSecrets].
type guard struct{ next http.RoundTripper }

func (g guard) RoundTrip(r *http.Request) (*http.Response, error) {
	if reason := refusal(r); reason != "" {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, fmt.Errorf("refused to send %s %s: %s", r.Method, r.URL.Path, reason)
	}
	return g.next.RoundTrip(r)
}

func refusal(r *http.Request) string {
	reads := r.Method == http.MethodGet && r.Header.Get("Upgrade") == ""
	dryRun := r.Method == http.MethodPatch && slices.Equal(r.URL.Query()["dryRun"], []string{"All"})
	readsMetadata := reads && slices.Equal(r.Header.Values("Accept"), []string{acceptMetadata})
	switch {
	case !reads && !dryRun:
		return "only reads and dry runs of patches are sent"
	case secretsPath.MatchString(r.URL.Path) && !readsMetadata && !listsHelmSecrets(r):
		return "only the metadata of Secrets is read"
	}
	return ""
}

// retryThrottled makes client-go retry every 429. By itself it retries only those with a Retry-After
// header, which proxies in front of an API server leave out.
type retryThrottled struct{ next http.RoundTripper }

func (p retryThrottled) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := p.next.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "" {
		response.Header.Set("Retry-After", "1")
	}
	return response, err
}
