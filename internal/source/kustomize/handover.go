package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// handedOverReach returns what the patches may meet that a file's own patches give to controllers:
// every folder that a controller or a patch names in the builds that use the file.
func handedOverReach(t *tree, f *file) reach {
	using := t.including(func(k *kustomization) bool {
		return k.doc.file == f || slices.Contains(k.editPaths(), f.path)
	})
	builds := closure(slices.DeleteFunc(slices.Clone(t.all), func(k *kustomization) bool { return !using[k] })...)
	var folders namedFolders
	for _, k := range builds {
		folders.isUnknown = folders.isUnknown || k.unseen != "" || field(k.node, "replacements") != nil
		folders.addPatches(k.doc)
		for _, path := range k.editPaths() {
			if patches := t.open(path); patches != nil {
				folders.addPatches(patches.documents()...)
			}
		}
		for _, in := range k.inputs {
			if in.base == nil && t.open(in.path) != nil {
				folders.addControllers(t.open(in.path).documents())
			}
		}
	}
	if folders.isUnknown || len(folders.prefixes) == 0 {
		folders.prefixes = []string{""}
	}
	return foldersFrom(gitrepo.Root(f.path), folders.prefixes...)
}

// namedFolders collects the paths that controllers may build.
type namedFolders struct {
	prefixes  []string
	isUnknown bool
}

func (n *namedFolders) add(path string) {
	if isTemplate(path) {
		n.prefixes = append(n.prefixes, path[:templateStart(path)])
	} else {
		n.prefixes = append(n.prefixes, path+"/")
	}
}

func (n *namedFolders) addControllers(docs []*document) {
	for _, d := range docs {
		if !isController(d.root) {
			continue
		}
		switch fieldText(d.root, "kind") {
		case "Kustomization":
			n.add(plainText(d.root, "spec", "path"))
		case "Application", "ApplicationSet":
			n.addPaths(d.root)
		}
	}
}

// addPatches also looks into the patches that a document holds as text.
func (n *namedFolders) addPatches(docs ...*document) {
	for _, d := range withContent(docs) {
		n.addPaths(d.root)
		yamledit.Walk(d.root, func(node *yaml.Node) {
			if strings.Contains(node.Value, "path") && strings.ContainsAny(node.Value, "\n{") {
				n.addPatches(d.inside(node)...)
			}
		})
	}
}

// addPaths takes every field named path, and every operation that sets one. Too many do no harm.
func (n *namedFolders) addPaths(root *yaml.Node) {
	yamledit.Walk(root, func(node *yaml.Node) {
		switch path := plainText(node, "path"); {
		case path == "":
		case field(node, "op") == nil:
			n.add(path)
		case strings.HasSuffix(path, "/path"):
			n.add(plainText(node, "value"))
		}
	})
}
