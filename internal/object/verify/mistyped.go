package verify

import (
	"maps"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// dropMistyped takes out the values that the Go types cannot hold, and the parents that held nothing else.
func dropMistyped(o capi.Object, shape *capi.Shape) {
	text := &capi.Shape{Form: capi.String}
	texts := &capi.Shape{Form: capi.Map, Elem: text}
	metadata := map[string]*capi.Shape{"name": text, "namespace": text, "labels": texts, "annotations": texts}
	makeFit(map[string]any(o), shape)
	makeFit(o["metadata"], &capi.Shape{Form: capi.Struct, Fields: metadata})
}

// makeFit reports whether the value itself can stay.
func makeFit(value any, shape *capi.Shape) bool {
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

func hasForm(value any, form capi.Form) bool {
	var forms []capi.Form
	switch value.(type) {
	case map[string]any:
		forms = []capi.Form{capi.Struct, capi.Map}
	case []any:
		forms = []capi.Form{capi.List}
	case string:
		forms = []capi.Form{capi.String, capi.IntOrString, capi.Duration, capi.Time, capi.Bytes}
	case int64:
		forms = []capi.Form{capi.Integer, capi.IntOrString}
	case bool:
		forms = []capi.Form{capi.Boolean}
	}
	return form == capi.Opaque || slices.Contains(forms, form)
}
