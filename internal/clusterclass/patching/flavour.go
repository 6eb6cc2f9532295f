package patching

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
)

// flavour says how a value is made up from its schema.
type flavour struct {
	// optional sets the fields that need not be set, and overrides empty defaults.
	optional bool
	flag     bool
	// text is every string's value, if not empty.
	text string
}

var (
	plain         = flavour{}
	fullFlavours  = []flavour{{optional: true, flag: true}, {optional: true}, {optional: true, flag: true, text: madeUpDuration}}
	durationName  = regexp.MustCompile(`(?i)timeout|ttl|period|duration`)
	durationValue = regexp.MustCompile(`^(\d+[hms])+$`)
	versionLimit  = regexp.MustCompile(`\b1\.\d+`)
)

func (f flavour) value(name string, schema capi.Object, required bool) any {
	fallback, kind := schema["default"], schema.Text("type")
	enum, _ := schema["enum"].([]any)
	switch {
	case !f.optional && fallback == nil && !required:
		return nil
	case !f.optional && fallback != nil:
		return withDefaults(fallback, schema)
	case len(enum) > 0 && f.flag:
		return enum[0]
	case len(enum) > 0:
		return enum[len(enum)-1]
	case kind == "boolean":
		return f.flag
	case kind == "object":
		return f.object(name, schema)
	case kind == "array":
		return []any{f.value(name, schema.Child("items"), true)}
	case f.text == "" && f.flag && fallback != nil && fallback != "" && fallback != int64(0):
		return fallback
	case kind == "integer" || kind == "number" || schema["x-kubernetes-int-or-string"] == true:
		least, _ := schema["minimum"].(int64)
		return max(madeUpNumber, least)
	case durationName.MatchString(name) || durationValue.MatchString(schema.Text("default")):
		return cmp.Or(f.text, madeUpDuration)
	}
	return cmp.Or(f.text, madeUp+strings.ToLower(name))
}

func (f flavour) object(name string, schema capi.Object) map[string]any {
	fields := map[string]any{}
	required, _ := schema["required"].([]any)
	for key := range schema.Child("properties") {
		if value := f.value(key, schema.Child("properties", key), slices.Contains(required, any(key))); value != nil {
			fields[key] = value
		}
	}
	if more := schema.Child("additionalProperties"); more != nil && f.optional {
		fields["a-"+madeUp+name], fields["z-"+madeUp+name] = f.value(name, more, true), f.value(name, more, true)
	}
	return fields
}

// withDefaults fills in what the Cluster's webhook would.
func withDefaults(value any, schema capi.Object) any {
	switch value := value.(type) {
	case map[string]any:
		fields := maps.Clone(value)
		for key := range schema.Child("properties") {
			property := schema.Child("properties", key)
			if fields[key] == nil && property["default"] != nil {
				fields[key] = property["default"]
			}
			if fields[key] != nil {
				fields[key] = withDefaults(fields[key], property)
			}
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withDefaults(item, schema.Child("items"))
		}
		return items
	}
	return value
}
