package dependents

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// An Object of provider-kubernetes holds a manifest, and shows the live object in its status.
var (
	heldManifest = fieldpath.Path{"spec", "forProvider", "manifest"}
	liveManifest = fieldpath.Path{"status", "atProvider", "manifest"}
)

// crossplane looks at the paths into a composed object, and into the manifest of an Object.
func (s *search) crossplane(n *yaml.Node) {
	for _, resource := range yamledit.Items(yamledit.Get(n, "resources")) {
		if yamledit.Get(resource, "base") != nil {
			s.composed(resource, yamledit.Items(yamledit.Get(n, "patchSets")))
		}
	}
	about, _ := s.typeOf(yamledit.Get(n, heldManifest...))
	if about.migration == nil {
		return
	}
	for _, reference := range yamledit.Items(yamledit.Get(n, "spec", "references")) {
		s.fieldPath(yamledit.Get(reference, "toFieldPath"), about, nil)
	}
	readiness := yamledit.Get(n, "spec", "readiness")
	if policy := yamledit.Get(readiness, "policy"); policy != nil && policy.Value == "DeriveFromObject" {
		s.wait("Ready", about, policy.Line)
	}
	if query := yamledit.Get(readiness, "celQuery"); query != nil {
		s.text("celQuery", query, []subject{about})
	}
}

func (s *search) composed(resource *yaml.Node, patchSets []*yaml.Node) {
	base := yamledit.Get(resource, "base")
	about, _ := s.typeOf(base)
	var prefixes []fieldpath.Path
	if about.migration == nil {
		about, _ = s.typeOf(yamledit.Get(base, heldManifest...))
		prefixes = []fieldpath.Path{heldManifest, liveManifest}
	}
	if about.migration == nil {
		return
	}
	patches := yamledit.Items(yamledit.Get(resource, "patches"))
	for _, set := range patchSets {
		name := yamledit.Text(set, "name")
		isUsed := func(patch *yaml.Node) bool { return yamledit.Text(patch, "patchSetName") == name }
		if slices.ContainsFunc(patches, isUsed) {
			patches = slices.Concat(patches, yamledit.Items(yamledit.Get(set, "patches")))
		}
	}
	for _, patch := range patches {
		for _, path := range pathsInResource(patch) {
			s.fieldPath(path, about, prefixes)
		}
	}
	for _, detail := range yamledit.Items(yamledit.Get(resource, "connectionDetails")) {
		s.fieldPath(yamledit.Get(detail, "fromFieldPath"), about, prefixes)
	}
	for _, check := range yamledit.Items(yamledit.Get(resource, "readinessChecks")) {
		s.fieldPath(yamledit.Get(check, "fieldPath"), about, prefixes)
		if condition := yamledit.Get(check, "matchCondition", "type"); condition != nil && prefixes == nil {
			s.wait(condition.Value, about, condition.Line)
		}
	}
}

// pathsInResource leaves out a patch's paths in the composite or the environment.
func pathsInResource(patch *yaml.Node) []*yaml.Node {
	from := yamledit.Get(patch, "fromFieldPath")
	if kind := yamledit.Text(patch, "type"); !strings.HasPrefix(kind, "To") && !strings.HasPrefix(kind, "CombineTo") {
		if to := yamledit.Get(patch, "toFieldPath"); to != nil {
			return []*yaml.Node{to}
		}
		return []*yaml.Node{from}
	}
	paths := []*yaml.Node{from}
	for _, variable := range yamledit.Items(yamledit.Get(patch, "combine", "variables")) {
		paths = append(paths, yamledit.Get(variable, "fromFieldPath"))
	}
	return paths
}

// fieldPath reports an old path. If there are prefixes, the object is below one of them.
func (s *search) fieldPath(n *yaml.Node, about subject, prefixes []fieldpath.Path) {
	if n == nil {
		return
	}
	path := fieldpath.Parse(skim.Text(n))
	if i := slices.IndexFunc(prefixes, path.HasPrefix); i >= 0 {
		path = path[len(prefixes[i]):]
	} else if prefixes != nil {
		return
	}
	if len(path) > 0 {
		s.field(path, about, n.Line, false, "")
	}
}
