package kustomize

import (
	"bytes"
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

const (
	fluxGroup     = "kustomize.toolkit.fluxcd.io"
	fluxHelmGroup = "helm.toolkit.fluxcd.io"
	argoGroup     = "argoproj.io"
)

// controllerGroups hold the objects that have a GitOps controller apply patches.
var controllerGroups = []string{fluxGroup, fluxHelmGroup, argoGroup}

// HasController reports whether a file may hold an object of Flux or Argo CD with patches, or a
// JSON patch that gives it some. Such a file need not mention Cluster API.
func HasController(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return slices.ContainsFunc(controllerGroups, has) && (has("patches") || has("components")) ||
		has("/patches") && (has("/spec/patches") || has("/kustomize/patches"))
}

func isController(root *yaml.Node) bool {
	group, _ := splitVersion(fieldText(root, "apiVersion"))
	return slices.Contains(controllerGroups, group)
}

// readControllers adds the objects in a file that build a folder with patches of their own.
func (t *tree) readControllers(path string) {
	f := t.open(path)
	if f == nil {
		return
	}
	t.controllerFiles = append(t.controllerFiles, f)
	for _, d := range f.documents() {
		if !isController(d.root) {
			continue
		}
		switch spec := field(d.root, "spec"); fieldText(d.root, "kind") {
		case "Kustomization":
			t.addController(d, spec, fieldText(spec, "path"))
		case "Application":
			t.addApplication(d, spec)
		case "ApplicationSet":
			t.addApplication(d, field(spec, "template", "spec"))
		case "HelmRelease":
			for _, renderer := range yamledit.Items(field(spec, "postRenderers")) {
				at := place{d, field(renderer, "kustomize")}
				t.all = append(t.all, &kustomization{place: at, skipped: map[string]bool{}, unseen: "a Helm chart renders them"})
			}
		}
	}
}

func (t *tree) addApplication(d *document, spec *yaml.Node) {
	for _, source := range append(slices.Clone(yamledit.Items(field(spec, "sources"))), field(spec, "source")) {
		t.addController(d, field(source, "kustomize"), fieldText(source, "path"))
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

// failRerouted leaves the patches of a controller that an overlay points at another folder, since
// they were only rewritten for the one that its own file names.
func (t *tree) failRerouted(roots []*kustomization) {
	for _, k := range roots {
		for _, o := range k.traced.objects {
			if !slices.Contains(controllerGroups, o.Group()) {
				continue
			}
			folders := foldersOf(o.Object)
			if slices.Equal(folders, foldersOf(objectOf(o.origin.node))) {
				continue
			}
			for _, c := range t.changes {
				if c.doc.host == o.origin.doc && len(c.edits) > 0 {
					c.fail(c.on(catalog.OverlayNotConverted.Findingf("%s has this patch applied to another folder, %s", k.name(), strings.Join(folders, " and ")),
						"Move the patch into a component that each folder lists, and convert again."))
				}
			}
		}
	}
}

// foldersOf returns the paths that a controller's object builds.
func foldersOf(o capi.Object) (folders []string) {
	for _, source := range append(o.Children("spec", "sources"), o.Child("spec", "source"), o.Child("spec")) {
		if path := source.Text("path"); path != "" {
			folders = append(folders, path)
		}
	}
	return folders
}

// sourceFolder finds a path that starts at the root of a repository. Without one, it tries each
// folder above the file.
func (t *tree) sourceFolder(from, path string) string {
	var starts []string
	if root := repositoryOf(from); root != "" {
		starts = []string{root}
	} else if filepath.Join("/", path) == string(filepath.Separator) {
		starts = slices.DeleteFunc(slices.Clone(t.plan.Roots), func(root string) bool { return !workspace.IsBelow(from, root) })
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
