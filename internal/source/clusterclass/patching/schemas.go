package patching

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// schemas defaults and validates the values of a class's variables, with the Cluster webhook's code.
type schemas struct {
	byName   map[string]capi.Object
	declared map[string]bool
	required map[string]bool
	// withDefaults holds a class for each variable that has a default somewhere in its schema.
	withDefaults map[string]*clusterv1.ClusterClass
	// Both remember answers: by name and value, and by schema and value.
	defaults map[[2]string]string
	allowed  map[[2]string]bool
}

func newSchemas(class *Class) *schemas {
	s := &schemas{
		byName: map[string]capi.Object{}, declared: map[string]bool{}, required: map[string]bool{},
		withDefaults: map[string]*clusterv1.ClusterClass{},
		defaults:     map[[2]string]string{}, allowed: map[[2]string]bool{},
	}
	for _, v := range class.Children("spec", "variables") {
		name, schema := v.Text("name"), v.Child("schema", "openAPIV3Schema")
		s.byName[name], s.declared[name], s.required[name] = schema, true, v["required"] == true
		if text := toJSON(schema); strings.Contains(text, `"default":`) {
			s.withDefaults[name] = classOf(text)
		}
	}
	return s
}

// onlyVariable is the name under which a value is shown to the webhook.
const onlyVariable = "value"

// classOf returns a class with one variable.
func classOf(schema string) *clusterv1.ClusterClass {
	definition := clusterv1.ClusterClassStatusVariableDefinition{From: clusterv1.VariableDefinitionFromInline}
	// A ${VARIABLE} may have left a keyword of the wrong type. The other keywords are still read.
	_ = json.Unmarshal([]byte(schema), &definition.Schema.OpenAPIV3Schema)
	class := &clusterv1.ClusterClass{}
	class.Status.Variables = []clusterv1.ClusterClassStatusVariable{
		{Name: onlyVariable, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{definition}},
	}
	return class
}

func clusterWith(value string) *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{}
	if value != "" {
		cluster.Spec.Topology.Variables = []clusterv1.ClusterVariable{{Name: onlyVariable, Value: rawJSON(value)}}
	}
	return cluster
}

// defaulted fills the defaults into a variable's value. Both are JSON, or "" for an unset variable.
func (s *schemas) defaulted(name, value string) string {
	class, key := s.withDefaults[name], [2]string{name, value}
	if class == nil {
		return value
	}
	if known, ok := s.defaults[key]; ok {
		return known
	}
	cluster := clusterWith(value)
	if len(admission.DefaultVariables(cluster, class)) > 0 {
		// The schema is broken, perhaps only by the values made up for its ${VARIABLES}.
		if fallback := s.byName[name]["default"]; fallback != nil {
			value = cmp.Or(value, toJSON(fallback))
		}
	} else if filled := cluster.Spec.Topology.Variables; len(filled) > 0 {
		value = string(filled[0].Value.Raw)
	}
	s.defaults[key] = value
	return value
}

// unrestrictive are the keywords that cannot refuse a value which was made up to fit the type.
var unrestrictive = []string{
	"type", "description", "default", "example", "items", "properties", "additionalProperties", "required",
	"x-metadata", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string",
}

// allows reports whether a made-up value passes a schema. What a collection holds was checked when
// it was made up, and is not checked again.
func (s *schemas) allows(schema capi.Object, value any) bool {
	own := maps.Clone(schema)
	maps.DeleteFunc(own, func(keyword string, _ any) bool { return slices.Contains(unrestrictive, keyword) })
	if len(own) == 0 {
		return true
	}
	switch value := value.(type) {
	case []any:
		return isWithin(len(value), schema["minItems"], schema["maxItems"])
	case map[string]any:
		return isWithin(len(value), schema["minProperties"], schema["maxProperties"])
	}
	key := [2]string{toJSON(schema), toJSON(value)}
	if _, known := s.allowed[key]; !known {
		errs := (&admission.Cluster{}).DefaultAndValidateVariables(quiet(), clusterWith(key[1]), nil, classOf(key[0]))
		s.allowed[key] = len(errs) == 0
	}
	return s.allowed[key]
}

func isWithin(size int, least, most any) bool {
	minimum, _ := least.(int64)
	maximum, isBounded := most.(int64)
	return int64(size) >= minimum && (!isBounded || int64(size) <= maximum)
}
