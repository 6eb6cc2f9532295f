// Package testprovider invents a small provider in a group of its own, with no converter.
package testprovider

import (
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// Widget moves the kind Widget in example.com from v1beta2 to v1beta3.
func Widget() *rules.Migration {
	return &rules.Migration{
		Group: "example.com", Kind: "Widget", From: "v1beta2", To: "v1beta3",
		OldSchema: schema(`{size: {type: integer}, zone: {type: string}, legacy: {type: boolean},
  owner: {type: object, properties: {apiVersion: {type: string}}},
  flags: {type: object, additionalProperties: {type: string}}}`),
		NewSchema: schema(`{disks: {type: integer, maximum: 9}, zone: {type: string},
  owner: {type: object, properties: {apiVersion: {type: string}}},
  args: {type: array, items: {type: object, properties: {name: {type: string}, value: {type: string}}}}}`),
		Rules: rules.Rules(rules.Under("spec",
			rules.Move("size", "disks", "It counts disks."),
			rules.Remove("legacy", rules.WhenTrue, "Legacy mode is gone."),
			rules.Convert(changes.Group, "owner.apiVersion", "owner.apiVersion", "The version is looked up."),
			rules.Convert(changes.Arguments, "flags", "args", "An argument may be repeated."),
		)),
	}
}

func schema(specFields string) *crd.Schema {
	return crd.Embedded(func() (d crd.Definition, err error) {
		text := "{type: object, properties: {spec: {type: object, properties: " + specFields + "}}}"
		err = yaml.Unmarshal([]byte("openAPI: "+text), &d)
		return d, err
	})
}
