// Package kustomize converts kustomize trees, whose objects and patches must move together.
package kustomize

import (
	"context"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/manifest"
	"github.com/capi-migrate/capi-migrate/internal/plan"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

var (
	fileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	editing   = []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "vars", "configurations", "transformers"}
)

// Convert leaves the files of every tree that patches its objects.
func Convert(_ context.Context, p *plan.Plan) {
	seen := map[*workspace.File]bool{}
	var hold func(path string)
	hold = func(path string) {
		for _, name := range append([]string{""}, fileNames...) {
			f, err := p.Open(filepath.Join(path, name))
			if err != nil || seen[f] {
				continue
			}
			seen[f] = true
			if old := manifest.ScanOld(f.Text); len(old) > 0 {
				finding := catalog.OverlayNotConverted.Findingf("the file is part of a kustomize tree with patches")
				finding.File, finding.Line, finding.Fix = f.Name, old[0].Line, "Convert the output of `kustomize build`."
				p.Record(f, manifest.Result{Text: f.Text, Objects: old})
				p.Report(finding)
			}
			if root, _ := yamledit.Read(f.Text); root != nil && slices.Contains(fileNames, filepath.Base(f.Path)) {
				yamledit.Walk(root, func(n *yaml.Node) {
					if n.Value != "" {
						hold(filepath.Join(filepath.Dir(f.Path), n.Value))
					}
				})
			}
		}
	}
	for _, path := range p.Find(fileNames...) {
		if f, err := p.Open(path); err == nil {
			root, _ := yamledit.Read(f.Text)
			if slices.ContainsFunc(editing, func(key string) bool { return yamledit.Get(root, key) != nil }) {
				hold(path)
			}
		}
	}
}
