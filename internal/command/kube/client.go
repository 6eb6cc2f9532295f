// Package kube reads from an API server and sends it dry runs. Its transport refuses anything else.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

const (
	// PageSize is how many objects one request lists.
	PageSize = 250
	// acceptMetadata names no second choice, so a server that cannot strip objects sends none.
	acceptMetadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
	maxRestarts    = 3
	userAgent      = "capi-migrate"
)

// Client talks to one API server. It is safe for concurrent use.
type Client struct {
	// Host is the server's address.
	Host string
	rest *rest.RESTClient
}

// New returns a client with the configuration's credentials, rate limit and timeout.
func New(config *rest.Config) (*Client, error) {
	config = dynamic.ConfigFor(config)
	config.UserAgent, config.WarningHandler = userAgent, rest.NoWarnings{}
	config.ContentType, config.AcceptContentTypes = "application/json", "application/json"
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return guard{retryThrottled{next}} })
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, err
	}
	return &Client{Host: config.Host, rest: client}, nil
}

// Resource is a kind at one version, in one namespace or in all.
type Resource struct {
	schema.GroupVersionResource
	Namespace string
}

func (r Resource) address(request *rest.Request) *rest.Request {
	root := "/apis/" + r.Group
	if r.Group == "" {
		root = "/api"
	}
	return request.AbsPath(root, r.Version).NamespaceIfScoped(r.Namespace, r.Namespace != "").Resource(r.Resource)
}

// Listing says what to list.
type Listing struct {
	Resource
	// MetadataOnly leaves out all but the objects' metadata, their kind and version included.
	MetadataOnly  bool
	LabelSelector string
	FieldSelector string
}

// List calls visit with each object once, and with an estimate of how many are still to come.
// It holds one page at a time.
func (c *Client) List(ctx context.Context, l Listing, visit func(o capi.Object, remaining int)) error {
	visited := map[[2]string]bool{}
	for token, restarts := "", 0; ; {
		request := l.address(c.rest.Get()).Param("limit", strconv.Itoa(PageSize))
		if token != "" {
			request.Param("continue", token)
		}
		if l.LabelSelector != "" {
			request.Param("labelSelector", l.LabelSelector)
		}
		if l.FieldSelector != "" {
			request.Param("fieldSelector", l.FieldSelector)
		}
		if l.MetadataOnly {
			request.SetHeader("Accept", acceptMetadata)
		}
		var page struct {
			Metadata metav1.ListMeta
			Items    []json.RawMessage
		}
		err := send(ctx, request, func(body []byte) error { return json.Unmarshal(body, &page) })
		// With its refusal of an expired token the server offers one that goes on from the same key.
		// Where it does not, the list starts again.
		if apierrors.IsResourceExpired(err) && restarts < maxRestarts {
			fresh := statusOf(err).Continue
			if fresh == "" || fresh == token {
				restarts++
			}
			token = fresh
			continue
		}
		if err != nil {
			return err
		}
		later := 0
		if count := page.Metadata.RemainingItemCount; count != nil {
			later = int(*count)
		}
		for i, item := range page.Items {
			var o map[string]any
			err := errors.Join(ctx.Err(), kjson.Unmarshal(item, &o))
			if err != nil {
				return err
			}
			if key := [2]string{capi.Object(o).Namespace(), capi.Object(o).Name()}; !visited[key] {
				visited[key] = true
				visit(o, later+len(page.Items)-1-i)
			}
		}
		token = page.Metadata.Continue
		if token == "" {
			return nil
		}
	}
}

// Get reads one object.
func (c *Client) Get(ctx context.Context, r Resource, name string) (capi.Object, error) {
	return object(ctx, r.address(c.rest.Get()).Name(name))
}

// GetPath reads a document that is not an object, such as one of discovery's.
func (c *Client) GetPath(ctx context.Context, path string) (capi.Object, error) {
	return object(ctx, c.rest.Get().AbsPath(path))
}

// Patch is a patch to an object, or to one of its subresources.
type Patch struct {
	Type        types.PatchType
	Subresource string
	Body        []byte
	// Options are sent as they are, except that DryRun is always set.
	Options metav1.PatchOptions
}

// DryRun returns what the object would be after a patch.
func (c *Client) DryRun(ctx context.Context, r Resource, name string, p Patch) (capi.Object, error) {
	p.Options.DryRun = []string{metav1.DryRunAll}
	request := r.address(c.rest.Patch(p.Type)).Name(name).Body(p.Body)
	request.SpecificallyVersionedParams(&p.Options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
	if p.Subresource != "" {
		request.SubResource(p.Subresource)
	}
	return object(ctx, request)
}

func object(ctx context.Context, request *rest.Request) (capi.Object, error) {
	var o map[string]any
	err := send(ctx, request, func(body []byte) error { return kjson.Unmarshal(body, &o) })
	return o, err
}

func send(ctx context.Context, request *rest.Request, decode func([]byte) error) error {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw() // its error is the one above, without the server's own words
	return decode(body)
}

func statusOf(err error) metav1.Status {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return status.ErrStatus
	}
	return metav1.Status{}
}

var notAllowed = regexp.MustCompile(`forbidden: User ".*" cannot \w+ resource "`)

// IsUnauthorized reports whether the user lacks a right. An admission webhook's refusal can be a 403 too.
func IsUnauthorized(err error) bool {
	return apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) && notAllowed.MatchString(err.Error())
}

// The server reports a webhook that did not answer, and one that answered no, with the same status.
var webhookDown = regexp.MustCompile(
	`failed calling webhook|conversion webhook for .* failed: (Post "|an error on the server|the server )`)

// IsWebhookDown reports whether the server could not get an answer from a webhook.
func IsWebhookDown(err error) bool { return err != nil && webhookDown.MatchString(err.Error()) }

// IsUnanswered reports whether a request failed for a reason that says nothing of its object.
func IsUnanswered(err error) bool {
	switch statusOf(err).Code {
	case 0, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return err != nil
	}
	return false
}
