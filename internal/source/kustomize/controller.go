package kustomize

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

const (
	fluxGroup     = "kustomize.toolkit.fluxcd.io"
	fluxHelmGroup = "helm.toolkit.fluxcd.io"
	argoGroup     = "argoproj.io"
)

// controllerGroups hold the objects that have a GitOps controller apply patches.
var controllerGroups = []string{fluxGroup, fluxHelmGroup, argoGroup}

// HasController reports whether a file may hold an object of Flux or Argo CD with patches, a JSON
// patch that gives it some, or the source that it builds from. Such a file need not mention Cluster API.
func HasController(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return slices.ContainsFunc(controllerGroups, has) && (has("patches") || has("components")) ||
		has("/patches") && (has("/spec/patches") || has("/kustomize/patches")) || hasGitRepository(text)
}

func isController(root *yaml.Node) bool {
	group, _ := splitVersion(fieldText(root, "apiVersion"))
	return slices.Contains(controllerGroups, group)
}

// controller is what sets a Flux or Argo CD object apart from a kustomization file.
type controller struct {
	// layers hold its settings. A field of a later one replaces that of an earlier one.
	layers []place
	source gitSource
	// reach is set if the folder that it builds is not followed.
	reach reach
}

// layerWith returns the settings that decide a field, or else the kustomization's own.
func (k *kustomization) layerWith(name string) place {
	if k.controller != nil {
		for _, layer := range slices.Backward(k.controller.layers) {
			if field(layer.node, name) != nil {
				return layer
			}
		}
	}
	return k.place
}

// merged returns the settings of all layers, for reading with field.
func (k *kustomization) merged() *yaml.Node {
	if k.controller == nil {
		return k.node
	}
	all := yamledit.Mapping()
	for _, layer := range k.controller.layers {
		for key, value := range yamledit.Entries(layer.node) {
			all.Content = append(all.Content, key, value)
		}
	}
	return all
}

// ownChanges returns the changes to a kustomization's list of patches.
func (k *kustomization) ownChanges() (changes []*change) {
	for _, step := range slices.Concat(k.early, k.late) {
		switch step := step.(type) {
		case *entry:
			for _, p := range step.patches {
				changes = append(changes, p.change)
			}
		case *completion:
			if step.change != nil {
				changes = append(changes, step.change)
			}
		}
	}
	return changes
}

// qualify puts what is known about a controller's source on the changes to its patches.
func (s gitSource) qualify(changes []*change) {
	for _, c := range changes {
		switch {
		case s.isRemote() && c.failure != nil:
			c.failure.Fix = s.remoteFix()
		case len(c.edits) == 0 || s.kind == localSource:
		case s.isRemote():
			c.fail(c.on(unseenFinding("patch", s.why), s.remoteFix()))
		case s.kind == unclearSource:
			c.fail(c.on(catalog.SourceUnclear.Findingf("the patch may or may not be for the folder here: %s", s.why), s.fix))
		default:
			finding := c.on(catalog.SourceAssumed.Findingf("the patch is assumed to be for the folder here: %s", s.why), s.fix)
			if s.kind == conventionalSource {
				finding.Severity = report.Info
			}
			c.findings = append(c.findings, finding)
		}
	}
}

func (s gitSource) remoteFix() string {
	if s.kind == pinnedSource {
		return "Rewrite the patch for v1beta2 in the commit that moves the pin to a converted revision. " +
			"A range of versions moves by itself, so narrow it until then."
	}
	return "Rewrite the patch for v1beta2 when its source moves. If that is a Git repository of yours, " +
		"convert both checkouts in one run instead."
}

// failRerouted leaves the patches of a controller that an overlay points at another folder or source,
// since they were only rewritten for the one that its own file names.
func (t *tree) failRerouted(roots []*kustomization) {
	for _, k := range roots {
		for _, o := range k.traced.objects {
			if !slices.Contains(controllerGroups, o.Group()) {
				continue
			}
			written := routeOf(objectOf(o.origin.node))
			moved := slices.DeleteFunc(routeOf(o.Object), func(part string) bool { return slices.Contains(written, part) })
			if len(moved) == 0 {
				continue
			}
			finding := catalog.OverlayNotConverted.Findingf("%s has this patch applied elsewhere, with %s",
				k.name(), strings.Join(moved, " and "))
			for _, c := range t.changes {
				if c.doc.host == o.origin.doc && len(c.edits) > 0 {
					c.fail(c.on(finding, "Move the patch into a component that each folder lists, and convert again."))
				}
			}
		}
	}
}

// routeOf returns the settings that decide which files a controller's object builds.
func routeOf(o capi.Object) (route []string) {
	for _, spec := range []capi.Object{o.Child("spec"), o.Child("spec", "template", "spec")} {
		for _, source := range append(spec.Children("sources"), spec.Child("source"), spec) {
			for _, name := range []string{"path", "repoURL", "targetRevision", "sourceRef.kind", "sourceRef.name"} {
				if value := source.Text(strings.Split(name, ".")...); value != "" {
					route = append(route, name+" "+value)
				}
			}
		}
	}
	return route
}
