// Command genschemas writes the schemas that package capi embeds into the folder that it is given.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/capi-migrate/capi-migrate/internal/api/capi/crds"
)

func main() {
	files, err := crds.Schemas()
	if err != nil {
		log.Fatal(err)
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), data, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
