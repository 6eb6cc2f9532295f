package apply

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
)

// DryRun returns the object as it would be once repeated applies change nothing more. The live
// object is at the source's version, or nil.
func (a Applier) DryRun(ctx context.Context, s *server.Server, live, source capi.Object) (capi.Object, error) {
	options := metav1.PatchOptions{FieldManager: a.Manager, FieldValidation: metav1.FieldValidationStrict}
	if !a.ServerSide && live != nil {
		patch, err := a.mergePatch(live, source)
		if err != nil || string(patch) == "{}" {
			return live, err
		}
		return s.DryRun(ctx, source, kube.Patch{Type: types.MergePatchType, Body: patch, Options: options})
	}
	body, err := json.Marshal(source)
	if err != nil {
		return nil, err
	}
	options.Force = &a.Force
	first, err := s.DryRun(ctx, source, kube.Patch{Type: types.ApplyPatchType, Body: body, Options: options})
	if err != nil || !isManagedAtOtherVersion(live) {
		return first, err
	}
	return a.applyAgain(ctx, s, first, source)
}

func isManagedAtOtherVersion(live capi.Object) bool {
	return slices.ContainsFunc(live.Children("metadata", "managedFields"), func(entry capi.Object) bool {
		return entry.APIVersion() != live.APIVersion()
	})
}

// applyAgain predicts the second apply. The first passes the object through the versions at which it
// was last managed, and so loses what those cannot hold, such as the order of arguments. A dry run
// cannot build on another, so the second merge is made here and the server is asked about its result.
func (a Applier) applyAgain(ctx context.Context, s *server.Server, first, source capi.Object) (capi.Object, error) {
	merged, err := a.mergeServerSide(ctx, s, first, source, nil)
	if err != nil || reflect.DeepEqual(merged["spec"], first["spec"]) {
		return first, err
	}
	second, err := a.Replace(ctx, s, merged)
	if err != nil {
		return nil, err
	}
	server.Meta(second).SetManagedFields(server.Meta(first).GetManagedFields())
	return second, nil
}

// Replace returns what the server would make of a live object that is given these labels, annotations and spec.
func (a Applier) Replace(ctx context.Context, s *server.Server, o capi.Object) (capi.Object, error) {
	type operation struct {
		Op    string         `json:"op"`
		Path  string         `json:"path"`
		Value map[string]any `json:"value"`
	}
	body, err := json.Marshal([]operation{
		{"add", "/metadata/labels", o.Child("metadata", "labels")},
		{"add", "/metadata/annotations", o.Child("metadata", "annotations")},
		{"add", "/spec", o.Child("spec")},
	})
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{FieldManager: a.Manager, FieldValidation: metav1.FieldValidationStrict}
	return s.DryRun(ctx, o, kube.Patch{Type: types.JSONPatchType, Body: body, Options: options})
}

// mergePatch returns what a client-side apply sends.
func (a Applier) mergePatch(live, source capi.Object) ([]byte, error) {
	modified, err := json.Marshal(source)
	if err != nil {
		return nil, err
	}
	if a.annotates {
		source = source.Clone()
		path := []string{"metadata", "annotations", corev1.LastAppliedConfigAnnotation}
		if err := unstructured.SetNestedField(source, string(modified)+"\n", path...); err != nil {
			return nil, err
		}
	}
	modified, modifiedErr := json.Marshal(source)
	current, currentErr := json.Marshal(live)
	var original []byte
	var originalErr error
	if a.previous != nil {
		original, originalErr = json.Marshal(a.previous)
	}
	if err := errors.Join(modifiedErr, currentErr, originalErr); err != nil {
		return nil, err
	}
	return jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
}
