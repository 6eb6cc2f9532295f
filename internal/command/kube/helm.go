package kube

import (
	"context"
	"net/http"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

const helmRecords = "type=helm.sh/release.v1"

type helmRecordsAllowed struct{}

// ListHelmSecrets is [Client.List] for the Secrets in which Helm keeps its releases. It is the only
// way to a Secret's data.
func (c *Client) ListHelmSecrets(ctx context.Context, l Listing, visit func(o capi.Object, remaining int)) error {
	l.FieldSelector = helmRecords
	return c.List(context.WithValue(ctx, helmRecordsAllowed{}, true), l, visit)
}

func listsHelmSecrets(r *http.Request) bool {
	isAllowed := r.Context().Value(helmRecordsAllowed{}) != nil
	return isAllowed && slices.Equal(r.URL.Query()["fieldSelector"], []string{helmRecords})
}
