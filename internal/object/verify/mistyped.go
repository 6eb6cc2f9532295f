package verify

import (
	"maps"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

// dropMistyped takes out the values that the Go types cannot hold, and the parents that held nothing else.
func dropMistyped(o capi.Object, shape *crd.Shape) {
	text := &crd.Shape{Form: crd.String}
	texts := &crd.Shape{Form: crd.Map, Elem: text}
	metadata := map[string]*crd.Shape{"name": text, "namespace": text, "labels": texts, "annotations": texts}
	makeFit(map[string]any(o), shape)
	makeFit(o["metadata"], &crd.Shape{Form: crd.Struct, Fields: metadata})
}

// makeFit reports whether the value itself can stay.
func makeFit(value any, shape *crd.Shape) bool {
	if shape == nil || value == nil {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		had := len(value)
		maps.DeleteFunc(value, func(key string, child any) bool { return !makeFit(child, shape.Field(key)) })
		if had > 0 && len(value) == 0 {
			return false
		}
	case []any:
		for i, item := range value {
			if !makeFit(item, shape.Elem) {
				value[i] = nil
			}
		}
	}
	return hasForm(value, shape.Form)
}

func hasForm(value any, form crd.Form) bool {
	var forms []crd.Form
	switch value.(type) {
	case map[string]any:
		forms = []crd.Form{crd.Struct, crd.Map}
	case []any:
		forms = []crd.Form{crd.List}
	case string:
		forms = []crd.Form{crd.String, crd.IntOrString, crd.Duration, crd.Time, crd.Bytes}
	case int64:
		forms = []crd.Form{crd.Integer, crd.IntOrString}
	case bool:
		forms = []crd.Form{crd.Boolean}
	}
	return form == crd.Opaque || slices.Contains(forms, form)
}
