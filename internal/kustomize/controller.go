package kustomize

import (
	"bytes"
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

const (
	fluxGroup = "kustomize.toolkit.fluxcd.io/"
	argoGroup = "argoproj.io/"
)

// HasController reports whether a file may hold a Flux Kustomization or an Argo CD Application
// with patches. Such a file need not mention Cluster API.
func HasController(text []byte) bool {
	return (bytes.Contains(text, []byte(fluxGroup)) || bytes.Contains(text, []byte(argoGroup))) &&
		(bytes.Contains(text, []byte("patches")) || bytes.Contains(text, []byte("components")))
}

func isController(root *yaml.Node) bool {
	version, kind := fieldText(root, "apiVersion"), fieldText(root, "kind")
	return strings.HasPrefix(version, fluxGroup) && kind == "Kustomization" || strings.HasPrefix(version, argoGroup) && kind == "Application"
}

// readControllers adds the objects in a file that build a folder with patches of their own.
func (t *tree) readControllers(path string) {
	f := t.open(path)
	if f == nil {
		return
	}
	for _, d := range f.documents() {
		if !isController(d.root) {
			continue
		}
		spec := field(d.root, "spec")
		if fieldText(d.root, "kind") == "Kustomization" {
			t.addController(d, spec, fieldText(spec, "path"))
			continue
		}
		for _, source := range append(slices.Clone(yamledit.Items(field(spec, "sources"))), field(spec, "source")) {
			t.addController(d, field(source, "kustomize"), fieldText(source, "path"))
		}
	}
}

func (t *tree) addController(d *document, settings *yaml.Node, path string) {
	k := &kustomization{place: place{d, settings}, skipped: map[string]bool{}}
	if !k.edits() && field(settings, "components") == nil {
		return
	}
	path = placeholder.Restore(path)
	if k.dir = t.sourceFolder(d.file.path, path); k.dir == "" {
		k.unseen = "the path " + path + " is not in this repository"
	} else {
		k.extends = cmp.Or(t.kustomizationIn(k.dir), t.generated(d, k.dir))
		k.include(k.extends)
		t.addInputs(k, "components")
	}
	t.all = append(t.all, k)
}

// sourceFolder finds a path that starts at the root of a repository. Without one, it tries each
// folder above the file.
func (t *tree) sourceFolder(from, path string) string {
	var starts []string
	if root := repositoryOf(from); root != "" {
		starts = []string{root}
	} else if filepath.Join("/", path) == string(filepath.Separator) {
		starts = t.plan.Roots
	} else {
		for dir := filepath.Dir(from); filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
			starts = append(starts, dir)
		}
	}
	for _, start := range starts {
		if dir, isDir := t.resolve(start, filepath.Join(".", path)); isDir {
			return dir
		}
	}
	return ""
}

// generated is the kustomization that Flux writes for a folder without one.
func (t *tree) generated(d *document, dir string) *kustomization {
	k := &kustomization{place: place{doc: d}, dir: dir, size: 1}
	if t.kustomizationIn(dir) != nil {
		return nil
	}
	// The function passes over what it cannot read, so the walk has no error to return.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() && t.kustomizationIn(path) != nil:
			k.include(t.kustomizationIn(path))
			return fs.SkipDir
		case entry.Type().IsRegular() && workspace.HasExtension(path, ".yaml", ".yml"):
			k.inputs = append(k.inputs, input{path: path})
		}
		return nil
	})
	t.all = append(t.all, k)
	return k
}

func (k *kustomization) isGenerated() bool { return k.node == nil && k.doc.err == nil }
