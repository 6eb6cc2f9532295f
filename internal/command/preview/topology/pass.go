package topology

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-logr/logr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
)

// pass is what one call of a reconciler has read and would have written.
type pass struct {
	*Simulator
	read    map[server.Key]capi.Object
	written map[server.Key]overlay.Update
	// own holds the objects that this pass sees in place of the overlay's.
	own map[server.Key]capi.Object
	// shared holds the objects that other passes read too: the templates of the class.
	shared map[server.Key]bool
	// failure is the first error that says nothing of the topology, such as a missing right.
	failure error
}

type passKey struct{}

func passOf(ctx context.Context) *pass { return ctx.Value(passKey{}).(*pass) }

func (s *Simulator) newPass() *pass {
	return &pass{
		Simulator: s,
		read:      map[server.Key]capi.Object{},
		written:   map[server.Key]overlay.Update{},
		own:       map[server.Key]capi.Object{},
		shared:    map[server.Key]bool{},
	}
}

// run calls Cluster API's code. An error of its own is a refusal; one that the client caused is not.
// The client's errors are recorded on the side, since the reconcilers reword and drop what they wrap.
func (p *pass) run(ctx context.Context, work func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the simulation of Cluster API's reconciler failed: %v", cause)
		}
	}()
	err = work(logr.NewContext(context.WithValue(ctx, passKey{}, p), logr.Discard()))
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case p.failure != nil:
		return p.failure
	case err != nil:
		return &server.RefusedError{Cause: err}
	}
	return nil
}

// fail records and returns an error, which may be nil.
func (p *pass) fail(err error) error {
	if p.failure == nil && !server.IsRefused(err) {
		p.failure = err
	}
	return err
}

func (p *pass) get(ctx context.Context, key server.Key, version string) (o capi.Object, err error) {
	switch own := p.own[key]; {
	case own != nil && strings.HasSuffix(own.APIVersion(), "/"+version):
		o = own
	case key.Kind == "CustomResourceDefinition":
		return p.overlay.Server.CRD(key.Name), nil
	case key.GroupKind == classKind.GroupKind():
		o, err = p.Class(ctx, key)
		p.share(o)
	case p.shared[key]:
		o, err = p.overlay.GetShared(ctx, key, version)
	default:
		o, err = p.overlay.Get(ctx, key, version)
	}
	if o != nil {
		p.read[key] = o
	}
	return o, err
}

func (p *pass) share(class capi.Object) {
	for _, template := range Templates(class) {
		p.shared[template] = true
	}
}

// resumed returns an object as its reconciler will see it once it is no longer paused. A new object
// gets the resourceVersion that a dry run leaves out.
func resumed(o capi.Object) capi.Object {
	o = o.Clone()
	delete(o.Child("spec"), "paused")
	delete(o.Child("metadata", "annotations"), clusterv1.PausedAnnotation)
	if server.Meta(o).GetResourceVersion() == "" {
		server.Meta(o).SetResourceVersion("1")
	}
	return o
}
