// Package overlay shows a management cluster as it would be after some objects were applied.
package overlay

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

// Update is an object before and after, at one version. Before is nil for a new object, and After
// for one that is deleted.
type Update struct{ Before, After capi.Object }

// Object returns the latest form that the object has.
func (u Update) Object() capi.Object {
	if u.After == nil {
		return u.Before
	}
	return u.After
}

// Overlay may be read from several goroutines, but not during [Overlay.Put]. The objects that it
// returns are shared, and must not be changed.
type Overlay struct {
	Server     *server.Server
	migrations *rules.Set
	applied    map[server.Key]capi.Object
	live       parallel.Memo[versionedKey, capi.Object]
}

type versionedKey struct {
	server.Key
	version string
}

// New returns an overlay that shows the cluster as it is.
func New(s *server.Server, migrations *rules.Set) *Overlay {
	return &Overlay{Server: s, migrations: migrations, applied: map[server.Key]capi.Object{}}
}

// Put shows an object in place of the live one.
func (o *Overlay) Put(object capi.Object) { o.applied[server.KeyOf(object)] = object }

// Has reports whether an object was put.
func (o *Overlay) Has(key server.Key) bool { return o.applied[key] != nil }

// Get returns an object at a version, or nil.
func (o *Overlay) Get(ctx context.Context, key server.Key, version string) (capi.Object, error) {
	if object := o.applied[key]; object != nil {
		return o.convert(object, version)
	}
	return o.Server.Get(ctx, key, version)
}

// GetShared is [Overlay.Get] for an object that many will ask for. It is read once.
func (o *Overlay) GetShared(ctx context.Context, key server.Key, version string) (capi.Object, error) {
	if o.Has(key) {
		return o.Get(ctx, key, version)
	}
	return o.live.Get(versionedKey{key, version}, func() (capi.Object, error) { return o.Get(ctx, key, version) })
}

// List returns the objects of a kind that match a selector. An empty namespace stands for all.
func (o *Overlay) List(ctx context.Context, gvk schema.GroupVersionKind, namespace string, selector labels.Selector) (
	[]capi.Object, error) {
	all, err := o.Server.List(ctx, gvk, namespace, selector.String())
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(live capi.Object) bool { return o.Has(server.KeyOf(live)) })
	for _, key := range slices.SortedFunc(maps.Keys(o.applied), server.Key.Compare) {
		if key.GroupKind != gvk.GroupKind() || namespace != "" && key.Namespace != namespace {
			continue
		}
		object, err := o.Get(ctx, key, gvk.Version)
		if err != nil {
			return nil, err
		}
		if selector.Matches(labels.Set(server.Meta(object).GetLabels())) {
			all = append(all, object)
		}
	}
	return all, nil
}

// Current returns an update at the version that Cluster API's comparisons are written for. A kind
// without a converter stays as it is.
func (o *Overlay) Current(u Update) (Update, error) {
	m := o.migrations.For(u.Object().APIVersion(), u.Object().Kind())
	if m == nil || m.Converter == nil {
		return u, nil
	}
	for _, object := range []*capi.Object{&u.Before, &u.After} {
		if *object == nil {
			continue
		}
		converted, err := o.convert(*object, m.To)
		if err != nil {
			return u, err
		}
		*object = converted
	}
	return u, nil
}

// convert stands in for the conversion webhook, which cannot be asked about an object that is not stored.
func (o *Overlay) convert(object capi.Object, version string) (capi.Object, error) {
	gvk := server.KindOf(object)
	if gvk.Version == version {
		return object, nil
	}
	if m := o.migrations.For(object.APIVersion(), gvk.Kind); m != nil && m.Converter != nil && m.To == version {
		return m.Converter.Up(object.Clone())
	}
	if m := o.migrations.For(gvk.Group+"/"+version, gvk.Kind); m != nil && m.Converter != nil && m.To == gvk.Version {
		return m.Converter.Down(object.Clone())
	}
	return nil, fmt.Errorf("%s is applied at %s but read at %s, and only its provider can convert between them",
		server.KeyOf(object), gvk.Version, version)
}
