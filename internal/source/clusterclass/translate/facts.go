package translate

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

// The types of a variable's schema.
const (
	stringType  = "string"
	booleanType = "boolean"
	integerType = "integer"
	numberType  = "number"
	arrayType   = "array"
	objectType  = "object"
)

// facts is what holds for an expression's value in every Cluster.
type facts struct {
	// schema is nil if nothing is known.
	schema capi.Object
	// neverEmpty is set if the value, where there is one, is not "", 0, false, [] or {}.
	neverEmpty bool
	mayBeUnset bool
}

func (f facts) kind() string { return f.schema.Text("type") }

func ofKind(kind string, neverEmpty bool) facts {
	return facts{schema: capi.Object{"type": kind}, neverEmpty: neverEmpty}
}

func ofSchema(schema capi.Object, required bool) facts {
	return facts{schema: schema, neverEmpty: !allowsEmpty(schema), mayBeUnset: !required && schema["default"] == nil}
}

var emptyValues = map[string]any{
	stringType: "", booleanType: false, integerType: int64(0), numberType: 0.0,
	arrayType: []any{}, objectType: map[string]any{},
}

// allowsEmpty asks the validator that Cluster API uses for variables. It does not run CEL rules.
func allowsEmpty(schema capi.Object) bool {
	empty, ok := emptyValues[schema.Text("type")]
	if !ok {
		return true
	}
	for key := range schema.Child("properties") {
		if schema.At("properties", key, "default") != nil {
			return false
		}
	}
	var parsed spec.Schema
	text, err := json.Marshal(schema)
	if err != nil || json.Unmarshal(text, &parsed) != nil || hasPlaceholderLimit(schema) {
		return true
	}
	return validate.AgainstSchema(&parsed, empty, strfmt.Default) == nil
}

// hasPlaceholderLimit reports whether a ${VARIABLE} decides which strings a schema allows.
func hasPlaceholderLimit(schema capi.Object) bool {
	enum, _ := schema["enum"].([]any)
	return slices.ContainsFunc(append(slices.Clip(enum), schema["pattern"]), func(limit any) bool {
		text, _ := limit.(string)
		return placeholder.In(text)
	})
}

// field returns the facts about a property of an object, or an entry of a map.
func (f facts) field(key string) facts {
	child := ofSchema(patching.Property(f.schema, key), patching.IsRequired(f.schema, key))
	child.mayBeUnset = child.mayBeUnset || f.mayBeUnset
	return child
}

// element returns the facts about what a range over the value gives.
func (f facts) element() facts {
	if f.kind() == arrayType {
		return ofSchema(f.schema.Child("items"), true)
	}
	return ofSchema(f.schema.Child("additionalProperties"), true)
}

func variableFacts(class *patching.Class, path []string) facts {
	if len(path) == 0 {
		return facts{}
	}
	if path[0] == "builtin" {
		return builtinFacts(path)
	}
	f := ofSchema(class.Schema(path[:1]), class.Variable(path[0])["required"] == true)
	for _, key := range path[1:] {
		f = f.field(key)
	}
	return f
}

// builtinFacts follows the Builtins type of Cluster API's runtime hooks, which omits what is empty.
func builtinFacts(path []string) facts {
	last := path[len(path)-1]
	switch {
	case last == "labels", last == "annotations":
		return facts{schema: capi.Object{"type": objectType}, neverEmpty: true, mayBeUnset: true}
	case slices.Contains(path, "metadata") && last != "metadata":
		return facts{schema: capi.Object{"type": stringType}, mayBeUnset: true}
	case last == "pods", last == "services":
		return facts{schema: capi.Object{"type": arrayType}, neverEmpty: true, mayBeUnset: true}
	case last == "serviceDomain":
		return facts{schema: capi.Object{"type": stringType}, neverEmpty: true, mayBeUnset: true}
	case last == "replicas":
		return facts{schema: capi.Object{"type": integerType}, mayBeUnset: true}
	case slices.Contains(strings.Fields("name namespace uid version class classNamespace topologyName"), last):
		return ofKind(stringType, true)
	}
	return facts{mayBeUnset: true}
}

// The functions whose result has a known type.
var (
	integerFunctions = strings.Fields("len int int64 atoi add add1 sub mul div mod max min")
	// casingFunctions give an empty string just for an empty string.
	casingFunctions = strings.Fields("lower upper title b64enc")
	stringFunctions = strings.Fields("print join replace trim trimAll trimPrefix trimSuffix trunc substr cat " +
		"regexReplaceAll regexReplaceAllLiteral regexFind b64dec toString unixEpoch")
)

// passingFunctions may give nil: they return an argument or a part of one, or parse a text.
var passingFunctions = strings.Fields("and or coalesce ternary dig get first last mustFirst mustLast " +
	"fromJson mustFromJson")

// mayBeNil reports whether an expression in the terms of [trace] may have no value where a condition holds.
func (t *trace) mayBeNil(expression string, when *logic.Formula) bool {
	function, arguments := expr.Call(expression)
	switch {
	case when.Implies(t.knownFilled(expression, false)):
		return false
	case function == "default" && len(arguments) > 0:
		return t.mayBeNil(arguments[0], when)
	case function == "" || function == "index":
		f := t.factsOf(expression)
		return f.mayBeUnset || f.schema == nil
	}
	return slices.Contains(passingFunctions, function)
}

// factsOf takes an expression in the terms of [trace].
func (t *trace) factsOf(expression string) facts {
	if chain, ok := expr.AsChain(expression); ok {
		if chain.Root == "." {
			return variableFacts(t.class, chain.Fields)
		}
		f := t.locals[chain.Root]
		for _, key := range chain.Fields {
			f = f.field(key)
		}
		return f
	}
	if text, err := strconv.Unquote(expression); err == nil {
		return ofKind(stringType, text != "")
	}
	if number, err := strconv.Atoi(expression); err == nil {
		return ofKind(integerType, number != 0)
	}
	function, arguments := expr.Call(expression)
	return t.factsOfCall(function, arguments)
}

func (t *trace) factsOfCall(function string, arguments []string) facts {
	isFilled := func(argument string) bool {
		f := t.factsOf(argument)
		return f.neverEmpty && !f.mayBeUnset
	}
	if len(arguments) == 0 {
		return facts{}
	}
	first, last := arguments[0], arguments[len(arguments)-1]
	switch {
	case expr.IsComparison(function):
		return ofKind(booleanType, false)
	case slices.Contains(integerFunctions, function):
		return ofKind(integerType, false)
	case slices.Contains(casingFunctions, function):
		return ofKind(stringType, isFilled(last))
	case function == "replace" && len(arguments) == 3:
		return ofKind(stringType, isFilled(arguments[1]) && isFilled(last))
	case slices.Contains(stringFunctions, function):
		return ofKind(stringType, false)
	}
	switch function {
	case "printf":
		format, _ := strconv.Unquote(first)
		return ofKind(stringType, strings.NewReplacer("%s", "", "%v", "").Replace(format) != "")
	case "default":
		f := t.factsOf(last)
		if f.schema == nil {
			f.schema = t.factsOf(first).schema
		}
		return facts{schema: f.schema, neverEmpty: isFilled(first) || isFilled(last)}
	case "ternary":
		return ofKind(t.factsOf(first).kind(), len(arguments) == 3 && isFilled(first) && isFilled(arguments[1]))
	case "list", "append", "prepend", "splitList":
		return ofKind(arrayType, true)
	case "dict":
		return ofKind(objectType, true)
	case "concat":
		return ofKind(arrayType, slices.ContainsFunc(arguments, isFilled))
	case "merge", "mergeOverwrite":
		return ofKind(objectType, slices.ContainsFunc(arguments, isFilled))
	case "index":
		return t.factsOfIndex(first, arguments[1:])
	}
	return facts{}
}

func (t *trace) factsOfIndex(collection string, keys []string) facts {
	f := t.factsOf(collection)
	for i, key := range keys {
		name, err := strconv.Unquote(key)
		switch {
		case err == nil && i == 0 && collection == ".":
			f = variableFacts(t.class, []string{name})
		case f.kind() == arrayType:
			f = f.element()
		default:
			f = f.field(name)
		}
	}
	return f
}
