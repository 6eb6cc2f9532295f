package embedded

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Where provider-kubernetes' Object has its manifest, and the copy that it has last read.
var (
	desired  = fieldpath.Path{"spec", "forProvider", "manifest"}
	observed = fieldpath.Path{"status", "atProvider", "manifest"}
)

func isObject(n *yaml.Node) bool {
	group, _, _ := strings.Cut(yamledit.Text(n, "apiVersion"), "/")
	return yamledit.Text(n, "kind") == "Object" && strings.HasPrefix(group, "kubernetes.") &&
		strings.HasSuffix(group, ".crossplane.io")
}

// findInCrossplane finds an Object's manifest, or the bases of a Composition in either of its modes.
func findInCrossplane(root *yaml.Node, add func(*yaml.Node, held)) {
	if isObject(root) {
		add(yamledit.Get(root, desired...), inObject(root, nil))
	}
	if yamledit.Text(root, "kind") != "Composition" {
		return
	}
	yamledit.Walk(root, func(n *yaml.Node) {
		for _, resource := range yamledit.Items(yamledit.Get(n, "resources")) {
			base, paths := yamledit.Get(resource, "base"), pathsOfResource(resource, yamledit.Get(n, "patchSets"))
			if isObject(base) {
				add(yamledit.Get(base, desired...), inObject(base, paths))
			} else {
				add(base, held{paths: paths, waitsForReady: waitsForReady(yamledit.Get(resource, "readinessChecks"))})
			}
		}
	})
}

// waitsForReady is also true without any checks, since that is the default.
func waitsForReady(checks *yaml.Node) bool {
	return checks == nil || slices.ContainsFunc(yamledit.Items(checks), func(check *yaml.Node) bool {
		return yamledit.Text(check, "matchCondition", "type") == "Ready"
	})
}

// inObject takes paths that begin at the Object.
func inObject(object *yaml.Node, paths []path) held {
	readiness := yamledit.Get(object, "spec", "readiness")
	policy := yamledit.Text(readiness, "policy")
	h := held{waitsForReady: policy == "DeriveFromObject" || policy == "AllTrue"}
	h.query = yamledit.Text(readiness, "celQuery")
	for _, p := range paths {
		switch {
		case p.enterManifest():
			h.paths = append(h.paths, p)
		case p.writes && desired.HasPrefix(p.steps):
			h.obstacle = "a patch writes all of " + p.node.Value
		}
	}
	for _, reference := range yamledit.Items(yamledit.Get(object, "spec", "references")) {
		if from := yamledit.Get(reference, "patchesFrom", "fieldPath"); from != nil {
			h.paths = append(h.paths, destination(reference, from))
		}
	}
	return h
}

// enterManifest reports whether a path from an Object leads into its manifest, and then makes it begin there.
func (p *path) enterManifest() bool {
	if !p.steps.HasPrefix(desired) && !p.steps.HasPrefix(observed) {
		return false
	}
	p.prefix, p.steps = p.steps[:len(desired)], p.steps[len(desired):]
	return true
}

func pathsOfResource(resource, patchSets *yaml.Node) (paths []path) {
	patches := yamledit.Get(resource, "patches")
	for _, patch := range yamledit.Items(patches) {
		for _, p := range pathsOfPatch(patch) {
			p.remove = func() { yamledit.Remove(patches, slices.Index(patches.Content, patch)) }
			paths = append(paths, p)
		}
		for _, set := range yamledit.Items(patchSets) {
			if yamledit.Text(set, "name") != yamledit.Text(patch, "patchSetName") {
				continue
			}
			for _, shared := range yamledit.Items(yamledit.Get(set, "patches")) {
				for _, p := range pathsOfPatch(shared) {
					p.isShared = true
					paths = append(paths, p)
				}
			}
		}
	}
	paths = append(paths, sources(yamledit.Get(resource, "readinessChecks"), "fieldPath")...)
	return append(paths, sources(yamledit.Get(resource, "connectionDetails"), "fromFieldPath")...)
}

// pathsOfPatch returns those on the side of the composed resource.
func pathsOfPatch(patch *yaml.Node) []path {
	from := yamledit.Get(patch, "fromFieldPath")
	switch kind := yamledit.Text(patch, "type"); {
	case strings.HasPrefix(kind, "CombineTo"):
		return sources(yamledit.Get(patch, "combine", "variables"), "fromFieldPath")
	case cmp.Or(from, yamledit.Get(patch, "toFieldPath")) == nil:
		return nil
	case strings.HasPrefix(kind, "To"):
		p := newPath(cmp.Or(from, yamledit.Get(patch, "toFieldPath")), false)
		p.isShared = yamledit.Get(patch, "toFieldPath") == nil
		return []path{p}
	}
	return []path{destination(patch, from)}
}

// destination is a patch's toFieldPath. Without one, it writes to the path that it reads.
func destination(patch, from *yaml.Node) path {
	p := newPath(cmp.Or(yamledit.Get(patch, "toFieldPath"), from), true)
	p.isShared = p.node == from
	return p
}

func sources(list *yaml.Node, key string) (paths []path) {
	for _, item := range yamledit.Items(list) {
		if n := yamledit.Get(item, key); n != nil {
			paths = append(paths, newPath(n, false))
		}
	}
	return paths
}
