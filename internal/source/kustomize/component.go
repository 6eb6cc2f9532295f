package kustomize

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// newComponent is a kustomization.yaml in a new folder below a component's own.
type newComponent struct {
	parent       *kustomization
	folder, text string
}

const kustomizationFile = "kustomization.yaml"

func (c newComponent) dir() string { return filepath.Join(c.parent.dir, c.folder) }

// folderFor returns the name of the new component with a text, which several uses may share.
func (s *solution) folderFor(parent *kustomization, text string) string {
	c := newComponent{parent, preludeFolder, text}
	for n := 2; ; n++ {
		known := slices.Concat(s.components, slices.Collect(maps.Values(parent.added)))
		i := slices.IndexFunc(known, func(other newComponent) bool { return other.dir() == c.dir() })
		if _, err := os.Lstat(c.dir()); err != nil && (i < 0 || known[i] == c) {
			s.components = append(s.components, c)
			return c.folder
		}
		c.folder = fmt.Sprintf("%s-%d", preludeFolder, n)
	}
}

// addedAt returns the new component in a folder, if there is one.
func (t *tree) addedAt(dir string) (c newComponent, found bool) {
	if parent := t.byDir[filepath.Dir(dir)]; parent != nil {
		c, found = parent.added[filepath.Base(dir)]
	}
	return c, found
}

// createComponents adds to the plan the new components that are used.
func (t *tree) createComponents() {
	created := map[string]bool{}
	for _, change := range t.changes {
		for _, c := range change.components {
			if change.dropped || created[c.dir()] {
				continue
			}
			f, err := t.plan.Create(c.parent.doc.file.writable, path.Join(c.folder, kustomizationFile))
			if err != nil {
				panic(err) // The folder was seen not to exist.
			}
			f.Text, created[c.dir()] = c.text, true
		}
	}
}
