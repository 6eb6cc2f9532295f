package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// reportUntraced finds the patches of a controller whose folder is not known: its path is a
// template, or another patch hands them to it. They may meet any object of the run.
func (t *tree) reportUntraced() {
	traced := map[*yaml.Node]bool{}
	for _, k := range t.all {
		if k.dir != "" {
			for _, item := range slices.Concat(yamledit.Items(field(k.node, "patches")), yamledit.Items(field(k.node, "patchesJson6902"))) {
				traced[item] = true
			}
		}
	}
	for _, f := range t.controllerFiles {
		if !t.isOfProject(f) {
			continue
		}
		for _, at := range inlineEntries(f.documents()) {
			if traced[at.node] || at.doc.isIgnored() || !t.mayBreak(at) {
				continue
			}
			finding := at.on(catalog.OverlayNotConverted.Findingf("the patch is for v1beta1, and it is not known which folder it is applied to"),
				"Rewrite it by hand in the commit that converts its objects.")
			if !slices.ContainsFunc(t.findings, func(f report.Finding) bool { return f.File == finding.File && f.Line == finding.Line }) {
				t.findings = append(t.findings, finding)
			}
		}
	}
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
		for _, table := range rules.Tables() {
			if target.kind.text == "" || !target.admits(table) {
				continue
			}
			if (!target.version.matches(capi.V1Beta2) || p.dependsOn(table)) && t.hasKind(table.Kind) {
				return true
			}
		}
	}
	return false
}

// dependsOn reports whether a patch is written for a kind's old fields.
func (p *patch) dependsOn(table *rules.Table) bool {
	if p.isCurrent(table) {
		return false
	}
	t := (&translation{demand: demand{table: table}}).run(p)
	return t.needsBase || t.text != p.doc.part.Text || firstError(t.findings) != nil
}

// hasKind reports whether a file about Cluster API has an object of a kind, at any version.
func (t *tree) hasKind(kind string) bool {
	declared := regexp.MustCompile(`(?m)^kind: *["']?` + kind + `\b`)
	return slices.ContainsFunc(t.plan.Files, func(f *workspace.File) bool { return declared.MatchString(f.Text) })
}
