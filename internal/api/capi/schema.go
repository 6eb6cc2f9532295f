package capi

import (
	"embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

//go:generate go run ./genschemas schemas

//go:embed schemas
var schemaFiles embed.FS

type schema struct {
	structural *structuralschema.Structural
	validator  func() validation.SchemaValidator
}

func (t *Type) loadSchema() *schema {
	var external apiextensionsv1.JSONSchemaProps
	var props apiextensions.JSONSchemaProps
	data, err := schemaFiles.ReadFile("schemas/" + t.Kind + "." + t.Version + ".json")
	mustLoad(err)
	mustLoad(json.Unmarshal(data, &external))
	mustLoad(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil))
	structural, err := structuralschema.NewStructural(&props)
	mustLoad(err)
	return &schema{structural: structural, validator: sync.OnceValue(func() validation.SchemaValidator {
		validator, _, err := validation.NewSchemaValidator(&props)
		mustLoad(err)
		return validator
	})}
}

// mustLoad guards the embedded schemas, all of which a test loads.
func mustLoad(err error) {
	if err != nil {
		panic("capi: an embedded schema is broken: " + err.Error())
	}
}

// Schema returns the type's CRD schema, without descriptions. It must not be changed.
func (t *Type) Schema() *structuralschema.Structural { return t.schema().structural }

// Prune drops unknown fields and nulls, as an API server does before any webhook sees an object.
// It returns the paths of the unknown fields.
func (t *Type) Prune(o Object) (unknown []string) {
	content, structural := map[string]any(o), t.Schema()
	options := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown = pruning.PruneWithOptions(content, structural, true, options)
	defaulting.PruneNonNullableNullsWithoutDefaults(content, structural)
	return unknown
}

// Admission is what an API server would say to a request to create an object.
// Paths are written like spec.files[0].path.
type Admission struct {
	// Unknown lists the fields that it would prune or refuse.
	Unknown []string
	// Invalid lists what it would refuse in the rest.
	Invalid field.ErrorList
}

// Admit validates an object against the type's schema. The status is ignored, as it is on create.
// Admission webhooks are not run, and of the CEL rules only the one for unique argument names.
func (t *Type) Admit(o Object) Admission {
	s := t.schema()
	rest := make(Object, len(o))
	for key, value := range o {
		if key != "status" {
			rest[key] = value
		}
	}
	content := map[string]any(rest.Clone())

	a := Admission{Unknown: t.Prune(content)}
	defaulting.Default(content, s.structural)
	a.Invalid = append(validation.ValidateCustomResource(nil, content, s.validator()), listtype.ValidateListSetsAndMaps(nil, s.structural, content)...)
	slices.SortFunc(a.Invalid, func(x, y *field.Error) int { return strings.Compare(x.Error(), y.Error()) })
	return a
}
