// Package gitops tells whether the source that Flux or Argo CD builds from is the files here.
//
// A controller's patch belongs to a local folder only if its source is this repository, at a
// revision that moves with it. The answer is a [Source], which also says how certain that is.
package gitops

import (
	"bytes"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// controllerGroups hold the objects that have a GitOps controller apply patches.
var controllerGroups = []string{"kustomize.toolkit.fluxcd.io", "helm.toolkit.fluxcd.io", "argoproj.io"}

// IsControllerGroup reports whether an API group is one whose objects may hold patches.
func IsControllerGroup(group string) bool { return slices.Contains(controllerGroups, group) }

// IsController reports whether an object is in such a group.
func IsController(object files.Place) bool { return IsControllerGroup(groupOf(object)) }

func groupOf(object files.Place) string {
	group, _ := values.SplitAPIVersion(object.Masked("apiVersion"))
	return group
}

// Hints are words of which a file that passes [MayHoldController] has one.
var Hints = slices.Concat(controllerGroups, []string{"/patches", fluxSourceGroup, fluxInstanceKind, fluxInstanceChart})

// MayHoldController reports whether a file may hold an object of Flux or Argo CD with patches, a
// JSON patch that gives it some, or the source that it builds from.
func MayHoldController(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	hasEdits := slices.ContainsFunc(controllerGroups, has) && (has("patches") || has("components"))
	givesPatches := has("/spec/patches") || has("/kustomize/patches")
	hasSource := has(fluxSourceGroup) && has(GitRepositoryKind) || has(fluxInstanceKind) || has(fluxInstanceChart)
	return hasEdits || givesPatches || hasSource
}

// TemplatePrefix returns a text up to its first ApplicationSet expression or variable.
func TemplatePrefix(text string) string {
	prefix, _, _ := strings.Cut(strings.ReplaceAll(text, "${", "{{"), "{{")
	return prefix
}

// IsTemplate reports whether a text has an ApplicationSet expression or a variable.
func IsTemplate(text string) bool { return TemplatePrefix(text) != text }
