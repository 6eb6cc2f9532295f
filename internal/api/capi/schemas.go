package capi

import (
	"embed"
	"encoding/json"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

//go:generate go run ./genschemas schemas

// schemaFiles holds a [crd.Definition] for each type.
//
//go:embed schemas
var schemaFiles embed.FS

func (t *Type) readDefinition() (definition crd.Definition, err error) {
	data, err := schemaFiles.ReadFile("schemas/" + t.Kind + "." + t.Version + ".json")
	if err != nil {
		return definition, err
	}
	err = json.Unmarshal(data, &definition)
	return definition, err
}
