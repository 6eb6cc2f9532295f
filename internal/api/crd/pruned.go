package crd

import structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

// certainlyPruned is true of an object with no unknown field and no null. Most are such, and the API
// server's pruning copies a schema for each field to find that out.
func certainlyPruned(object map[string]any, root *structuralschema.Structural) bool {
	for key, value := range object {
		property, isKnown := root.Properties[key]
		if !isKnown || !hasOnlyKnown(value, &property, key == "metadata") {
			return false
		}
	}
	return true
}

// hasOnlyKnown lets a mapping have any other fields if it is open.
func hasOnlyKnown(value any, s *structuralschema.Structural, isOpen bool) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if !isKnownField(key, child, s, isOpen) {
				return false
			}
		}
	case []any:
		for _, item := range value {
			if s.Items == nil || !hasOnlyKnown(item, s.Items, false) {
				return false
			}
		}
	}
	return value != nil
}

func isKnownField(key string, value any, parent *structuralschema.Structural, isOpen bool) bool {
	if property, isKnown := parent.Properties[key]; isKnown {
		return hasOnlyKnown(value, &property, false)
	}
	if more := parent.AdditionalProperties; more != nil {
		return more.Structural != nil && hasOnlyKnown(value, more.Structural, false)
	}
	return isOpen || parent.XPreserveUnknownFields
}
