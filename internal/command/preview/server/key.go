package server

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/report"
)

// Key names an object whatever its version.
type Key struct {
	schema.GroupKind
	Namespace, Name string
}

// KeyOf returns an object's key.
func KeyOf(o capi.Object) Key { return Key{KindOf(o).GroupKind(), o.Namespace(), o.Name()} }

// KindOf returns an object's group, version and kind.
func KindOf(o capi.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion(), o.Kind())
}

// Meta gives access to an object's metadata. Its setters change the object.
func Meta(o capi.Object) metav1.Object { return &unstructured.Unstructured{Object: o} }

// String gives "Kind namespace/name".
func (k Key) String() string {
	return report.Object{Kind: k.Kind, Namespace: k.Namespace, Name: k.Name}.String()
}

// Compare orders keys by namespace, kind and name.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Kind, other.Kind),
		cmp.Compare(k.Name, other.Name), cmp.Compare(k.Group, other.Group))
}
