package capi

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Decode reads an object into the type's Go struct, ignoring unknown fields as a webhook does.
func (t *Type) Decode(o Object) (runtime.Object, error) {
	typed := t.New()
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o, typed); err == nil {
		return typed, nil
	}
	// The slower way through JSON names the field at fault.
	data, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	typed = t.New()
	return typed, kjson.Unmarshal(data, typed)
}

// Encode is the reverse of [Type.Decode].
func (t *Type) Encode(typed runtime.Object) (Object, error) {
	typed.GetObjectKind().SetGroupVersionKind(t.gvk())
	return runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
}

// Normalize passes an object through the type's Go struct, as every webhook and controller does.
func (t *Type) Normalize(o Object) (Object, error) {
	typed, err := t.Decode(o)
	if err != nil {
		return nil, err
	}
	return t.Encode(typed)
}

// NormalizeNew is [Type.Normalize] for the kind at v1beta2.
func (t *Type) NormalizeNew(o Object) (Object, error) { return t.Current.Normalize(o) }

// UpTyped is [Type.Up] with the result left in its Go struct.
func (t *Type) UpTyped(o Object) (runtime.Object, error) { return convert(t, t.Current, t.up, o) }

// Up returns what the conversion webhook makes of an object of this old type.
func (t *Type) Up(o Object) (Object, error) {
	typed, err := t.UpTyped(o)
	if err != nil {
		return nil, err
	}
	return t.Current.Encode(typed)
}

// Down returns the view at this old version of a v1beta2 template.
func (t *Type) Down(o Object) (Object, error) {
	typed, err := convert(t.Current, t, t.down, o)
	if err != nil {
		return nil, err
	}
	return t.Encode(typed)
}

func convert(from, to *Type, webhook func(from, to runtime.Object) error, o Object) (runtime.Object, error) {
	if webhook == nil {
		return nil, fmt.Errorf("no converter for %s from %s to %s", from.Kind, from.Version, to.Version)
	}
	source, err := from.Decode(o)
	if err != nil {
		return nil, err
	}
	result := to.New()
	if err := webhook(source, result); err != nil {
		return nil, err
	}
	result.GetObjectKind().SetGroupVersionKind(to.gvk())
	return result, nil
}

func (t *Type) gvk() runtimeschema.GroupVersionKind {
	return runtimeschema.GroupVersionKind{Group: t.Group, Version: t.Version, Kind: t.Kind}
}
