package terraform

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// pathFields are the fields of a kustomization, at any depth, that name files and folders.
var pathFields = []string{
	"resources", "bases", "components", "crds", "configurations", "generators", "transformers",
	"patches", "patchesstrategicmerge", "path", "files",
}

// addBuildInputs adds a file, or all that goes into the build of a folder.
func addBuildInputs(path string, inputs map[string]bool) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || inputs[path] {
		return
	}
	inputs[path] = true
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		f, err := workspace.ReadOnly(filepath.Join(path, name))
		if err != nil {
			continue
		}
		addBuildInputs(f.Path, inputs)
		for _, named := range pathsIn(skim.Read(f.Text)) {
			addBuildInputs(filepath.Join(path, named), inputs)
		}
	}
}

func pathsIn(kustomization *yaml.Node) []string {
	if kustomization == nil {
		return nil
	}
	var paths []string
	yamledit.Walk(kustomization, func(n *yaml.Node) {
		for key, field := range yamledit.Entries(n) {
			if !slices.Contains(pathFields, strings.ToLower(key.Value)) {
				continue
			}
			for _, entry := range append(slices.Clip(yamledit.Items(field)), field) {
				if entry.Kind == yaml.ScalarNode {
					// A generator takes KEY=PATH.
					paths = append(paths, entry.Value[strings.Index(entry.Value, "=")+1:])
				}
			}
		}
	})
	return paths
}
