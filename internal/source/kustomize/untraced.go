package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// reportUntraced finds the patches of a controller whose folder is not followed: its source is
// remote, its path is a template, or another patch hands them to it. Outside the paths given, only
// those are reported that may meet a file of the run.
func (t *tree) reportUntraced() {
	owners := map[*yaml.Node]*kustomization{}
	for _, k := range t.all {
		for _, list := range []string{"patches", "patchesJson6902"} {
			for _, item := range yamledit.Items(field(k.node, list)) {
				owners[item] = k
			}
		}
	}
	for _, f := range t.controllerFiles {
		if !t.isOfProject(f) {
			continue
		}
		for _, at := range inlineEntries(f.documents()) {
			k := owners[at.node]
			if k != nil && k.dir != "" || at.doc.isIgnored() || !t.mayBreak(at) {
				continue
			}
			if f.writable == nil && !reachOf(t, k, f).meets(t.plan.Tree, t.all) {
				continue
			}
			finding := untracedFinding(at, k)
			isSame := func(f report.Finding) bool { return f.File == finding.File && f.Line == finding.Line }
			if !slices.ContainsFunc(t.findings, isSame) {
				t.findings = append(t.findings, finding)
			}
		}
	}
}

// reachOf is for the patches of a controller in a file, or without a controller, for those that it hands over.
func reachOf(t *tree, k *kustomization, f *file) reach {
	if k == nil {
		return handedOverReach(t, f)
	}
	return k.controller.reach
}

// untracedFinding is about an entry of a controller's patches. The controller is nil if it is not known.
func untracedFinding(entry place, k *kustomization) report.Finding {
	if k == nil || !k.controller.source.isRemote() {
		const message = "the patch is for v1beta1, and it is not known which folder it is applied to"
		return entry.on(catalog.OverlayNotConverted.Findingf(message),
			"Rewrite it by hand in the commit that converts its objects.")
	}
	finding := entry.on(unseenFinding("patch", k.unseen), k.controller.source.remoteFix())
	if entry.doc.file.writable == nil {
		finding.Severity = report.Warning // It was not given, and it works until its pin moves.
	}
	return finding
}

// inlineEntries returns the mappings that hold a patch as text, also from inside such a text.
func inlineEntries(docs []*document) (found []place) {
	for _, d := range withContent(docs) {
		yamledit.Walk(d.root, func(n *yaml.Node) {
			if fieldText(n, "patch") != "" {
				found = append(found, place{d, n})
			}
			if strings.Contains(n.Value, "patches") && strings.ContainsAny(n.Value, "\n{") {
				found = append(found, inlineEntries(d.inside(n))...)
			}
		})
	}
	return found
}

// mayBreak reports whether an entry would have to change for a kind that the run has.
func (t *tree) mayBreak(entry place) bool {
	for _, d := range withContent(entry.doc.inside(field(entry.node, "patch"))) {
		p, own := &patch{doc: d}, newSelector(d, d.root)
		if strings.Contains(own.group.text, ".") && !capi.IsClusterAPIGroup(own.group.text) {
			continue
		}
		target := own
		if n := field(entry.node, "target"); n != nil {
			target = newSelector(entry.doc, n)
		}
		for _, migration := range providers.Builtin().All() {
			// A target without a kind may pick anything. Only kubeadm's fields are not also another project's.
			hasKind := target.kind.text != ""
			if !target.admits(migration) || !hasKind && !strings.HasPrefix(migration.Kind, "Kubeadm") {
				continue
			}
			if (hasKind && !target.version.matches(capi.V1Beta2) || p.dependsOn(migration)) && t.hasKind(migration.Kind) {
				return true
			}
		}
	}
	return false
}

// dependsOn reports whether a patch is written for a kind's old fields.
func (p *patch) dependsOn(migration *rules.Migration) bool {
	if p.isCurrent(migration) {
		return false
	}
	t := (&translation{demand: demand{migration: migration}}).run(p)
	return t.needsBase || t.text != p.doc.part.Text || firstError(t.findings) != nil
}

// hasKind reports whether a file about Cluster API has an object of a kind, at any version.
func (t *tree) hasKind(kind string) bool {
	declared := regexp.MustCompile(`(?m)^kind: *["']?` + kind + `\b`)
	return slices.ContainsFunc(t.plan.Files, func(f *workspace.File) bool { return declared.MatchString(f.Text) })
}
