// Command genpages writes the reference pages into the folder that it is given.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/explain"
)

func main() {
	for name, text := range explain.Pages(providers.Described()) {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
