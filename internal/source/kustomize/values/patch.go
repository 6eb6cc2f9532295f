package values

import (
	"encoding/json"
	"errors"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// ApplyMerge applies a merge patch. It returns nil for an object that the patch deletes.
func ApplyMerge(o capi.Object, patch *yaml.Node) (capi.Object, error) {
	if !yamledit.IsMapping(patch) {
		return nil, errors.New("a merge patch must be a mapping")
	}
	filter := patchstrategicmerge.Filter{Patch: kyaml.NewRNode(Encode(DecodeObject(patch)))}
	merged, err := filter.Filter([]*kyaml.RNode{kyaml.NewRNode(Encode(o))})
	if err != nil || len(merged) == 0 || merged[0].IsNilOrEmpty() {
		return nil, err
	}
	return DecodeObject(merged[0].YNode()), nil
}

// ApplyOperations applies a JSON patch, with the same library as kustomize.
func ApplyOperations(o capi.Object, operations ...*yaml.Node) (capi.Object, error) {
	text, textErr := json.Marshal(Decode(yamledit.Sequence(operations...)))
	data, dataErr := json.Marshal(o)
	patch, patchErr := jsonpatch.DecodePatch(text)
	if err := errors.Join(textErr, dataErr, patchErr); err != nil {
		return nil, err
	}
	data, err := patch.Apply(data)
	if err != nil {
		return nil, err
	}
	var result map[string]any
	return result, kubejson.Unmarshal(data, &result)
}
