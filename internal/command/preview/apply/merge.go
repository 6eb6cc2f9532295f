package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
)

// Merge returns the object that an apply would hand to admission, worked out without a dry run.
func (a Applier) Merge(ctx context.Context, s *server.Server, live, source capi.Object) (capi.Object, error) {
	if live == nil {
		return source.Clone(), nil
	}
	if a.ServerSide {
		return a.mergeServerSide(ctx, s, live, source, entriesOf(live))
	}
	patch, err := a.mergePatch(live, source)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(live)
	if err != nil {
		return nil, err
	}
	data, err = jsonpatch.MergePatch(data, patch)
	if err != nil {
		return nil, err
	}
	var merged map[string]any
	err = kjson.Unmarshal(data, &merged)
	return merged, err
}

// mergeServerSide runs the API server's own merge with the live CRD's schema. It removes the fields
// that the entries give to this applier alone and that the source lacks.
func (a Applier) mergeServerSide(ctx context.Context, s *server.Server, live, source capi.Object, entries []entry) (
	capi.Object, error) {
	types, err := s.Types(ctx, server.KindOf(source))
	if err != nil {
		return nil, err
	}
	liveValue, err := types.ObjectToTyped(&unstructured.Unstructured{Object: live}, typed.AllowDuplicates)
	if err != nil {
		return nil, fmt.Errorf("reading the live object with its CRD's schema: %w", err)
	}
	sourceValue, err := types.ObjectToTyped(&unstructured.Unstructured{Object: source})
	if err != nil {
		return nil, &server.RefusedError{Cause: err}
	}
	version := fieldpath.APIVersion(source.APIVersion())
	managers := fieldpath.ManagedFields{}
	for i, e := range entries {
		set := &fieldpath.Set{}
		if err := set.FromJSON(bytes.NewReader(e.FieldsV1.GetRawBytes())); err != nil {
			return nil, err
		}
		name := fmt.Sprint("entry ", i)
		if e.Manager == a.Manager && e.isApply() && e.Subresource == "" {
			name = a.Manager
		}
		managers[name] = fieldpath.NewVersionedSet(set, version, e.isApply())
	}
	updater := merge.Updater{Converter: sameVersion{}}
	merged, _, err := updater.Apply(liveValue, sourceValue, version, managers, a.Manager, true)
	if err != nil {
		return nil, err
	}
	if merged == nil { // Nothing changes.
		return live.Clone(), nil
	}
	object, _ := merged.AsValue().Unstructured().(map[string]any)
	return capi.Object(object).Clone(), nil
}

// sameVersion reads the paths of every entry as paths of the source's version.
type sameVersion struct{}

func (sameVersion) Convert(value *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return value, nil
}

func (sameVersion) IsMissingVersionError(error) bool { return false }
