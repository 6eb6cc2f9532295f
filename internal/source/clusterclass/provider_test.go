package clusterclass_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

const boxCRD = `
spec:
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema: {type: object, properties: {metadata: {type: object}, spec: {type: object, properties: {
        template: {type: object, properties: {spec: {type: object, properties: {
          image: {type: string}, size: {type: string}, bootTimeout: {type: string},
          flags: {type: object, additionalProperties: {type: string}}}}}}}}}}
  - name: v1beta3
    schema:
      openAPIV3Schema: {type: object, properties: {metadata: {type: object}, spec: {type: object, properties: {
        template: {type: object, properties: {spec: {type: object, properties: {
          image: {type: string}, flavor: {type: string},
          boot: {type: object, properties: {timeoutSeconds: {type: integer},
            flags: {type: array, items: {type: object, required: [name, value],
              properties: {name: {type: string}, value: {type: string}}}}}}}}}}}}}}
`

// boxMigrations adds a provider without a converter, whose timeout undergoes the given change.
func boxMigrations(timeout *changes.Change) *rules.Set {
	var definition apiextensionsv1.CustomResourceDefinition
	must(0, yaml.Unmarshal([]byte(boxCRD), &definition))
	box := &rules.Migration{
		Group: "boxes.example.com", Kind: "BoxMachineTemplate", From: "v1beta2", To: "v1beta3",
		OldSchema: must(crd.New(&definition, "v1beta2", crd.Hints{})),
		NewSchema: must(crd.New(&definition, "v1beta3", crd.Hints{})),
		Rules: rules.Rules(rules.Under("spec.template.spec",
			rules.Move("size", "flavor", ""),
			rules.Convert(timeout, "bootTimeout", "boot.timeoutSeconds", ""),
			rules.Convert(changes.Arguments, "flags", "boot.flags", ""))),
	}
	return rules.NewSet(append(slices.Clone(providers.Builtin().All()), box)...)
}

// boxClass is a class at a version, with some operations and the template that they patch.
func boxClass(version string, operations ...string) string {
	key := map[string]string{"v1beta1": "ref", "v1beta2": "templateRef"}[version]
	return fmt.Sprintf(`apiVersion: cluster.x-k8s.io/%s
kind: ClusterClass
metadata: {name: demo}
spec:
  infrastructure:
    %[2]s: {apiVersion: example.com/v1, kind: OtherTemplate, name: other}
  controlPlane:
    %[2]s: {apiVersion: example.com/v1, kind: OtherTemplate, name: other}
    machineInfrastructure:
      %[2]s: {apiVersion: boxes.example.com/v1beta2, kind: BoxMachineTemplate, name: box}
  variables:
  - {name: size, required: true, schema: {openAPIV3Schema: {type: string, enum: [small, large]}}}
  - {name: minutes, required: true, schema: {openAPIV3Schema: {type: integer, minimum: 1}}}
  patches:
  - name: box
    definitions:
    - selector: {apiVersion: boxes.example.com/v1beta2, kind: BoxMachineTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - %s
---
apiVersion: boxes.example.com/v1beta2
kind: BoxMachineTemplate
metadata: {name: box}
spec:
  template:
    spec:
      image: base
      bootTimeout: 1m
      flags:
        quiet: "yes"
`, version, key, strings.Join(operations, "\n      - "))
}

// convertBoxes gives the library the converted template if the class is old, and otherwise the original.
func convertBoxes(migrations *rules.Set, text string) clusterclass.Result {
	plain := manifest.Convert(migrations, "", text, manifest.Options{})
	source := clusterclass.Source{Text: text}
	if strings.HasPrefix(text, "apiVersion: cluster.x-k8s.io/v1beta1") {
		source.Text = plain.Text
	}
	return clusterclass.Convert("", plain.Text, clusterclass.NewLibrary(migrations, source))
}

var boxOperations = []string{
	"{op: add, path: /spec/template/spec/size, valueFrom: {variable: size}}",
	write("/spec/template/spec/bootTimeout", "{{ .minutes }}m"),
	set("/spec/template/spec/flags/debug", "x"),
}

func TestAProviderWithoutAConverter(t *testing.T) {
	for _, version := range []string{"v1beta1", "v1beta2"} {
		result := convertBoxes(boxMigrations(changes.Seconds), boxClass(version, boxOperations...))
		if found := rulesOf(result.Findings); found != nil || strings.Contains(result.Text, "boxes.example.com/v1beta2") {
			t.Fatalf("a class at %s: %v in\n%s", version, result.Findings, result.Text)
		}
		for _, want := range []string{
			"path: /spec/template/spec/flavor, valueFrom: {variable: size}",
			`/spec/template/spec/boot/timeoutSeconds", valueFrom: {template: "{{ mulf .minutes 60 | int }}"}`,
			`/spec/template/spec/boot/flags/0", value: {name: debug, value: x}`,
		} {
			if !strings.Contains(result.Text, want) {
				t.Errorf("a class at %s: want %s in\n%s", version, want, result.Text)
			}
		}
	}
}

func TestAWrongRewriteIsRefusedWithoutAConverter(t *testing.T) {
	migrations, before := boxMigrations(changes.Seconds), boxClass("v1beta2", boxOperations...)
	after := convertBoxes(migrations, before).Text
	if problems := patching.Prove(migrations, parse(before), parse(after)); len(problems) > 0 {
		t.Fatalf("the good conversion: %v", problems)
	}
	for name, c := range map[string]struct{ right, wrong string }{
		"an unknown field":   {"spec/flavor", "spec/size"},
		"another field":      {"spec/flavor", "spec/image"},
		"another unit":       {".minutes 60", ".minutes 1"},
		"another type":       {"mulf .minutes 60 | int", ".size"},
		"a selector left":    {"selector: {apiVersion: boxes.example.com/v1beta3", "selector: {apiVersion: boxes.example.com/v1beta2"},
		"a list overwritten": {`flags/0", value: {name: debug, value: x}`, `flags", value: [{name: debug, value: x}]`},
	} {
		spoiled := strings.Replace(after, c.right, c.wrong, 1)
		if problems := patching.Prove(migrations, parse(before), parse(spoiled)); !verify.Blocks(problems) {
			t.Errorf("%s: got %v, want an error", name, problems)
		}
	}
}

func TestAChangeWithoutAClassPart(t *testing.T) {
	change := *changes.Seconds
	change.ClassTemplate = nil
	const path = "/spec/template/spec/bootTimeout"
	for operation, isRefused := range map[string]bool{
		set(path, "2m"):                false,
		write(path, "2m"):              false,
		write(path, "{{ .minutes }}m"): true,
		write("/spec/template/spec", "bootTimeout: {{ .minutes }}m"): true,
		"{op: add, path: " + path + ", valueFrom: {variable: size}}": true,
	} {
		result := convertBoxes(boxMigrations(&change), boxClass("v1beta2", operation))
		isLeft := strings.Contains(result.Text, "boxes.example.com/v1beta2")
		hasHandEdit := slices.ContainsFunc(result.Findings, func(f report.Finding) bool {
			return f.Severity == report.Error && strings.Contains(f.Fix, change.HandEdit)
		})
		if isLeft != isRefused || hasHandEdit != isRefused {
			t.Errorf("%s: %v in\n%s", operation, result.Findings, result.Text)
		}
	}
}
