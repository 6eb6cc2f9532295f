package kustomize

import (
	"encoding/json"
	"errors"
	"maps"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// applyMerge returns nil for an object that the patch deletes.
func applyMerge(o capi.Object, patch *yaml.Node) (capi.Object, error) {
	if !yamledit.IsMapping(patch) {
		return nil, errors.New("a merge patch must be a mapping")
	}
	filter := patchstrategicmerge.Filter{Patch: kyaml.NewRNode(nodeOf(decode(patch)))}
	merged, err := filter.Filter([]*kyaml.RNode{kyaml.NewRNode(nodeOf(map[string]any(o)))})
	if err != nil || len(merged) == 0 || merged[0].IsNilOrEmpty() {
		return nil, err
	}
	value, _ := decode(merged[0].YNode()).(map[string]any)
	return value, nil
}

// applyOperations uses the same JSON patch library as kustomize.
func applyOperations(o capi.Object, operations ...*yaml.Node) (capi.Object, error) {
	text, textErr := json.Marshal(decode(yamledit.Sequence(operations...)))
	data, dataErr := json.Marshal(o)
	patch, err := jsonpatch.DecodePatch(text)
	if err = errors.Join(textErr, dataErr, err); err != nil {
		return nil, err
	}
	if data, err = patch.Apply(data); err != nil {
		return nil, err
	}
	var result map[string]any
	return result, kubejson.Unmarshal(data, &result)
}

// run applies a patch with the entry's options.
func (e *entry) run(body *yaml.Node, o capi.Object) (capi.Object, error) {
	if body.Kind == yaml.SequenceNode {
		return applyOperations(o, body.Content...)
	}
	merged, err := applyMerge(o, body)
	if merged == nil || err != nil {
		return nil, err
	}
	merged["apiVersion"] = o["apiVersion"]
	if fieldText(e.node, "options", "allowKindChange") != "true" {
		merged["kind"] = o["kind"]
	}
	return withMetadata(merged, func(metadata capi.Object) {
		if fieldText(e.node, "options", "allowNameChange") != "true" {
			metadata["name"] = o.Name()
		}
		if metadata["namespace"] = o.Namespace(); o.Namespace() == "" {
			delete(metadata, "namespace")
		}
	}), nil
}

func withMetadata(o capi.Object, change func(metadata capi.Object)) capi.Object {
	metadata := capi.Object{}
	maps.Copy(metadata, o.Child("metadata"))
	change(metadata)
	o = maps.Clone(o)
	o["metadata"] = map[string]any(metadata)
	return o
}
