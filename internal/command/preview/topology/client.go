package topology

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/apply"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
)

// dryRunClient is the client that the reconcilers get. It reads from the overlay, turns applies into
// dry runs, and keeps every other write in the [pass] that the context carries. A method that it
// lacks panics, which makes the outcome unknown.
type dryRunClient struct{ client.Client }

func (dryRunClient) Scheme() *runtime.Scheme          { return scheme }
func (dryRunClient) RESTMapper() meta.RESTMapper      { return nil }
func (dryRunClient) Status() client.SubResourceWriter { return statusWriter{} }

func (dryRunClient) Get(ctx context.Context, name client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	p := passOf(ctx)
	gvk, err := apiutil.GVKForObject(into, scheme)
	if err != nil {
		return p.fail(err)
	}
	key := server.Key{GroupKind: gvk.GroupKind(), Namespace: name.Namespace, Name: name.Name}
	o, err := p.get(ctx, key, gvk.Version)
	if err != nil {
		return p.fail(err)
	}
	if o == nil {
		return apierrors.NewNotFound(schema.GroupResource{Group: gvk.Group, Resource: gvk.Kind}, name.Name)
	}
	return p.fail(fill(into, o))
}

func (dryRunClient) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	p := passOf(ctx)
	gvk, err := apiutil.GVKForObject(into, scheme)
	if err != nil {
		return p.fail(err)
	}
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	options := (&client.ListOptions{LabelSelector: labels.Everything()}).ApplyOptions(opts)
	objects, err := p.overlay.List(ctx, gvk, options.Namespace, options.LabelSelector)
	if err != nil {
		return p.fail(err)
	}
	items := make([]any, len(objects))
	for i, o := range objects {
		if gvk.Kind != "Machine" {
			p.read[server.KeyOf(o)] = o
			o = o.Clone()
			delete(o.Child("status"), "nodeRefs") // A MachinePool's Nodes are in the workload cluster.
		}
		items[i] = map[string]any(o)
	}
	return p.fail(fill(into, capi.Object{"items": items}))
}

func (dryRunClient) Apply(ctx context.Context, config runtime.ApplyConfiguration, opts ...client.ApplyOption) error {
	p, options := passOf(ctx), (&client.ApplyOptions{}).ApplyOptions(opts)
	object := config.(runtime.Unstructured)
	desired := capi.Object(object.UnstructuredContent())
	key := server.KeyOf(desired)
	applier := apply.Applier{Manager: options.FieldManager, ServerSide: true, Force: true}
	result, err := applier.DryRun(ctx, p.overlay.Server, p.read[key], desired)
	if err != nil {
		return p.fail(fmt.Errorf("%s: %w", desired.Kind(), err))
	}
	if len(options.DryRun) == 0 {
		p.written[key] = overlay.Update{Before: p.read[key], After: result.Clone()}
	}
	object.SetUnstructuredContent(result)
	return nil
}

// Patch serves the changes to a Cluster, a class or an owner reference. The server would check those
// against the live class, so it is not asked.
func (dryRunClient) Patch(ctx context.Context, object client.Object, patch client.Patch,
	_ ...client.PatchOption) error {
	p := passOf(ctx)
	key, err := keyOf(object)
	if err != nil {
		return p.fail(err)
	}
	if patch.Type() != types.MergePatchType {
		return p.fail(fmt.Errorf("%s has lost its managedFields, which Cluster API has yet to repair", key))
	}
	changes, err := patch.Data(object)
	if err != nil {
		return p.fail(err)
	}
	patched, err := mergePatch(p.read[key], changes)
	if err != nil {
		return p.fail(err)
	}
	p.read[key], p.own[key] = patched, patched
	return nil
}

// Create serves the empty Secret that owns a new Cluster's objects at first. It is never sent.
func (dryRunClient) Create(ctx context.Context, object client.Object, _ ...client.CreateOption) error {
	if _, isSecret := object.(*corev1.Secret); !isSecret {
		return passOf(ctx).fail(fmt.Errorf("the reconciler would create %s, which is not simulated", object.GetName()))
	}
	object.SetUID(uuid.NewUUID())
	return nil
}

func (dryRunClient) Delete(ctx context.Context, object client.Object, _ ...client.DeleteOption) error {
	p := passOf(ctx)
	key, err := keyOf(object)
	if live := p.read[key]; live != nil {
		p.written[key] = overlay.Update{Before: live}
	}
	return p.fail(err)
}

type statusWriter struct{ client.SubResourceWriter }

func (statusWriter) Patch(ctx context.Context, object client.Object, patch client.Patch,
	_ ...client.SubResourcePatchOption) error {
	return dryRunClient{}.Patch(ctx, object, patch)
}

func keyOf(object client.Object) (server.Key, error) {
	gvk, err := apiutil.GVKForObject(object, scheme)
	return server.Key{GroupKind: gvk.GroupKind(), Namespace: object.GetNamespace(), Name: object.GetName()}, err
}

func fill(into runtime.Object, o capi.Object) error {
	if u, ok := into.(*unstructured.Unstructured); ok {
		u.Object = o.Clone()
		return nil
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(o, into)
}

func mergePatch(o capi.Object, patch []byte) (capi.Object, error) {
	data, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	data, err = jsonpatch.MergePatch(data, patch)
	if err != nil {
		return nil, err
	}
	var patched map[string]any
	err = kjson.Unmarshal(data, &patched)
	return patched, err
}

var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(clusterv1.AddToScheme(s))
	utilruntime.Must(runtimev1.AddToScheme(s))
	s.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{})
	return s
}()
