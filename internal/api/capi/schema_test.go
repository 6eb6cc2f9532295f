package capi_test

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/capi/crds"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

func TestEmbeddedSchemasAreCurrent(t *testing.T) {
	want, err := crds.Schemas()
	if err != nil {
		t.Fatal(err)
	}
	if len(want) != len(capi.Types()) {
		t.Errorf("the CRDs have %d versions, but %d types are registered", len(want), len(capi.Types()))
	}
	for name, data := range want {
		if got, _ := os.ReadFile("schemas/" + name); !bytes.Equal(got, data) {
			t.Errorf("schemas/%s is stale: run go generate ./...", name)
		}
	}
	for _, typ := range capi.Types() {
		if typ.Shape().Field("spec") == nil {
			t.Errorf("%s %s has no spec", typ.APIVersion(), typ.Kind)
		}
	}
}

func TestAdmitNamesUnknownFieldsAndRepeatedArguments(t *testing.T) {
	var o capi.Object
	if err := yaml.Unmarshal([]byte(`
spec:
  typo: 1
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs: [{name: v, value: "1"}, {name: v, value: "2"}]`), &o); err != nil {
		t.Fatal(err)
	}
	a := capi.Lookup(capi.BootstrapGroup+"/v1beta2", "KubeadmConfig").Admit(o)
	if len(a.Unknown) != 1 || a.Unknown[0] != "spec.typo" {
		t.Errorf("unknown = %v, want spec.typo", a.Unknown)
	}
	if len(a.Invalid) != 1 || !strings.Contains(a.Invalid[0].Error(), "kubeletExtraArgs[1]: Duplicate") {
		t.Errorf("invalid = %v, want the second argument as a duplicate", a.Invalid)
	}
}

// The shapes come from the CRDs and the generated hints. The Go types must say the same.
func TestShapesAgreeWithTheGoTypes(t *testing.T) {
	compared := 0
	var compare func(path string, goType reflect.Type, shape *crd.Shape, depth int)
	compare = func(path string, goType reflect.Type, shape *crd.Shape, depth int) {
		compared++
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		isDuration := goType.String() == "v1.Duration"
		if want := formOfKind[goType.Kind()]; isDuration != (shape.Form == crd.Duration) || !slices.Contains(want, shape.Form) {
			t.Errorf("%s is a %s, but has the form %d", path, goType, shape.Form)
		}
		if shape.Schema == nil && depth > 10 {
			return // A variable's schema is recursive.
		}
		if shape.Elem != nil {
			compare(path+"[]", goType.Elem(), shape.Elem, depth+1)
		}
		if shape.Form != crd.Struct {
			return
		}
		count := 0
		for name, field := range crds.JSONFields(goType) {
			inner := shape.Fields[name]
			if inner == nil && strings.HasPrefix(goType.PkgPath(), "k8s.io/") {
				continue // Our Kubernetes types are newer than those that the CRDs were generated from.
			}
			count++
			mayOmit := strings.Contains(field.Tag.Get("json"), ",omit")
			if inner == nil || inner.IsPointer != (field.Type.Kind() == reflect.Pointer) || inner.OmitsEmpty && !mayOmit {
				t.Fatalf("%s.%s is %s `%s`, but has the shape %+v", path, name, field.Type, field.Tag, inner)
			}
			compare(path+"."+name, field.Type, inner, depth+1)
		}
		if count != len(shape.Fields) {
			t.Errorf("%s has %d fields, but its shape has %d", path, count, len(shape.Fields))
		}
	}
	for _, typ := range capi.Types() {
		compare(typ.Version+" "+typ.Kind, reflect.TypeOf(typ.New()), typ.Shape(), 0)
	}
	if compared < 1000 {
		t.Errorf("only %d fields were compared", compared)
	}
}

var formOfKind = map[reflect.Kind][]crd.Form{
	reflect.String: {crd.String},
	reflect.Bool:   {crd.Boolean},
	reflect.Int:    {crd.Integer},
	reflect.Int32:  {crd.Integer},
	reflect.Int64:  {crd.Integer},
	reflect.Slice:  {crd.List, crd.Bytes},
	reflect.Map:    {crd.Map},
	reflect.Struct: {crd.Struct, crd.Opaque, crd.Duration, crd.Time, crd.IntOrString, crd.String},
}
