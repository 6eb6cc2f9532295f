package kustomize

import (
	"path/filepath"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// editPaths returns where the patches and transformers of a kustomization may be. It reads nothing.
func (k *kustomization) editPaths() (paths []string) {
	for _, name := range editingFields {
		for _, item := range yamledit.Items(field(k.node, name)) {
			paths = append(paths, filepath.Join(k.dir, placeholder.Restore(item.Value+fieldText(item, "path"))))
		}
	}
	return paths
}

// includeNamedFiles adds to the run the resources and patches that the walk skipped for their
// extension: to kustomize, a file's name means nothing. It returns those with a controller's patches.
func includeNamedFiles(given *workspace.Tree, all []*kustomization) (controllers []string) {
	for _, k := range all {
		paths := k.editPaths()
		for _, in := range k.inputs {
			paths = append(paths, in.path)
		}
		for _, path := range paths {
			if !given.Has(path) || workspace.HasExtension(path, yamlExtensions...) {
				continue
			}
			f, err := given.Open(path)
			if err != nil {
				continue // The build fails on it too, and says so.
			}
			if providers.Builtin().Mentions(f.Text) {
				given.Include(f)
			}
			if HasController([]byte(f.Text)) {
				controllers = append(controllers, path)
			}
		}
	}
	return controllers
}
