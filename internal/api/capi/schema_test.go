package capi

import (
	"bytes"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi/crds"
)

func TestEmbeddedSchemasAreCurrent(t *testing.T) {
	want, err := crds.Schemas()
	if err != nil {
		t.Fatal(err)
	}
	if len(want) != len(Types()) {
		t.Errorf("the CRDs have %d versions, but %d types are registered", len(want), len(Types()))
	}
	for name, data := range want {
		if got, _ := schemaFiles.ReadFile("schemas/" + name); !bytes.Equal(got, data) {
			t.Errorf("schemas/%s is stale: run go generate ./...", name)
		}
	}
	for _, typ := range Types() {
		if typ.Shape().Field("spec") == nil {
			t.Errorf("%s %s has no spec", typ.APIVersion(), typ.Kind)
		}
	}
}

func TestAdmitNamesUnknownFieldsAndRepeatedArguments(t *testing.T) {
	var o Object
	if err := yaml.Unmarshal([]byte(`
spec:
  typo: 1
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs: [{name: v, value: "1"}, {name: v, value: "2"}]`), &o); err != nil {
		t.Fatal(err)
	}
	a := Lookup(BootstrapGroup+"/v1beta2", "KubeadmConfig").Admit(o)
	if len(a.Unknown) != 1 || a.Unknown[0] != "spec.typo" {
		t.Errorf("unknown = %v, want spec.typo", a.Unknown)
	}
	if len(a.Invalid) != 1 || !strings.Contains(a.Invalid[0].Error(), "kubeletExtraArgs[1]: Duplicate") {
		t.Errorf("invalid = %v, want the second argument as a duplicate", a.Invalid)
	}
}
