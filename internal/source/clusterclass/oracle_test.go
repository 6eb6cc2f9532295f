package clusterclass_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	jsonpatch "github.com/evanphx/json-patch/v5"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/report"
)

// The tests apply patches with this file, which shares no code with the product's proof.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func convert(text string) clusterclass.Result {
	plain := manifest.Convert(providers.Builtin(), "class.yaml", text, manifest.Options{})
	result := clusterclass.Convert("class.yaml", plain.Text, clusterclass.NewLibrary(providers.Builtin(), clusterclass.Source{Name: "class.yaml", Text: plain.Text}))
	result.Findings = slices.DeleteFunc(append(plain.Findings, result.Findings...), func(f report.Finding) bool {
		return f.Rule == catalog.ClassClustersUnseen.Name // Most tests have no Cluster.
	})
	return result
}

func parse(stream string) []capi.Object {
	var objects []capi.Object
	for _, part := range yamledit.Split(stream) {
		var o map[string]any
		must(0, kjson.Unmarshal(must(yaml.YAMLToJSON([]byte(part.Text))), &o))
		objects = append(objects, o)
	}
	return objects
}

var functions = sprig.HermeticTxtFuncMap()

func run(text string, variables map[string]any) ([]byte, error) {
	var out strings.Builder
	if err := template.Must(template.New("").Funcs(functions).Parse(text)).Execute(&out, capi.Object(variables).Clone()); err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON([]byte(out.String()))
}

func selects(selector, target capi.Object) bool {
	names, _ := selector.At("matchResources", "machineDeploymentClass", "names").([]any)
	return selector.APIVersion() == target.APIVersion() && selector.Kind() == target.Kind() &&
		(names == nil || slices.Contains(names, "*") || slices.Contains(names, any(target.Name())))
}

// patch applies a class to a template that is named after its worker class.
func patch(class, target capi.Object, variables map[string]any) (capi.Object, error) {
	document := must(json.Marshal(must(target.Type().Normalize(target))))
	for _, p := range class.Children("spec", "patches") {
		if condition := p.Text("enabledIf"); condition != "" && string(must(run(condition, variables))) != "true" {
			continue
		}
		for _, definition := range p.Children("definitions") {
			if !selects(definition.Child("selector"), target) {
				continue
			}
			for _, op := range definition.Children("jsonPatches") {
				value, err := json.Marshal(op["value"])
				if name := op.Text("valueFrom", "variable"); name != "" {
					value, err = json.Marshal(variables[name])
				} else if text := op.Text("valueFrom", "template"); text != "" {
					value, err = run(text, variables)
				}
				if err == nil {
					one := fmt.Sprintf(`[{"op": %q, "path": %q, "value": %s}]`, op["op"], op["path"], value)
					document, err = must(jsonpatch.DecodePatch([]byte(one))).Apply(document)
				}
				if err != nil {
					return nil, err
				}
			}
		}
	}
	var patched map[string]any
	must(0, kjson.Unmarshal(document, &patched))
	if capi.Object(patched).At("spec", "template", "spec") == nil {
		return target, nil // The controller only copies a spec that is there.
	}
	return patched, nil
}
