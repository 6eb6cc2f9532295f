package testprovider

import (
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"
)

// sketch is the CRDs of some kinds, in short. Old and New show an object with a type in the place of each value:
//
//	{spec: {name: string!, size: integer=3, ports: [{open: boolean}], labels: map, rest: any, $required: [name]}}
//
// A ! refuses the empty value, a = gives a default, and a key with $ goes into the schema as it is.
type sketch struct {
	Group    string
	Kinds    []string
	From, To string
	// Template adds a template for each kind.
	Template bool
	// Old is nil for a CRD that has only the new version.
	Old, New fields
}

type fields = map[string]any

// CRDs turns a YAML list of sketches into a List of CRDs, as JSON.
func CRDs(text []byte) ([]byte, error) {
	var sketches []sketch
	if err := yaml.Unmarshal(text, &sketches); err != nil {
		return nil, err
	}
	var items []fields
	for _, s := range sketches {
		for _, kind := range s.Kinds {
			items = append(items, s.crd(kind, func(object fields) fields { return object }))
			if s.Template {
				items = append(items, s.crd(kind+"Template", func(object fields) fields {
					return fields{"spec": fields{"template": fields{"spec": object["spec"], "$required": []string{"spec"}}}}
				}))
			}
		}
	}
	return json.Marshal(fields{"apiVersion": "v1", "kind": "List", "items": items})
}

func (s sketch) crd(kind string, place func(fields) fields) fields {
	version := func(name string, object fields) fields {
		return fields{"name": name, "served": true, "schema": fields{"openAPIV3Schema": expand(place(object))}}
	}
	versions := []fields{version(s.To, s.New)}
	if s.Old != nil {
		versions = append(versions, version(s.From, s.Old))
	}
	return fields{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": fields{"name": strings.ToLower(kind) + "s." + s.Group},
		"spec":     fields{"group": s.Group, "names": fields{"kind": kind}, "versions": versions},
	}
}

func expand(short any) fields {
	switch short := short.(type) {
	case fields:
		properties := fields{}
		full := fields{"type": "object", "properties": properties}
		for key, value := range short {
			if raw, isRaw := strings.CutPrefix(key, "$"); isRaw {
				full[raw] = value
			} else {
				properties[key] = expand(value)
			}
		}
		return full
	case []any:
		return fields{"type": "array", "items": expand(short[0])}
	}
	name, value, hasDefault := strings.Cut(fmt.Sprint(short), "=")
	full := fields{"type": strings.TrimSuffix(name, "!")}
	switch name {
	case "any":
		full = fields{"x-kubernetes-preserve-unknown-fields": true}
	case "map":
		full = fields{"type": "object", "additionalProperties": fields{"type": "string"}}
	case "string!":
		full["minLength"] = 1
	case "integer!":
		full["minimum"] = 1
	}
	if hasDefault && full["type"] == "string" {
		full["default"] = value
	} else if hasDefault {
		full["default"] = json.RawMessage(value)
	}
	return full
}
