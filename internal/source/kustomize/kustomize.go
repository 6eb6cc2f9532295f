// Package kustomize converts kustomize trees, whose objects and patches must be converted together.
//
// File by file, a tree loses settings without any error. A merge patch merges a map but replaces a
// list, and a target that names the old version stops matching. So the rule here is about builds:
// each kustomization must build afterwards to the conversion of what it builds now.
//
// # Phases
//
// Each phase is a package, which takes the results of earlier ones. [Convert] runs them in order.
//
//  1. tree reads the kustomizations, and the objects of Flux and Argo CD, which count as overlays.
//  2. trace follows each build, and records for every patch each object before and after it.
//  3. build has kustomize build the tree as it is. With that, classes prepares the ClusterClasses.
//  4. rewrite converts each traced pair of objects, and finds the patch that leads from the one to
//     the other. Its package comment explains how it chooses if one patch serves several bases.
//  5. prove converts the resource files, makes the edits, builds again, and compares. A patch that
//     changes ties its objects into a group, and a group that comes out wrong is not converted.
//     It then builds again without that group, until all that remains is right.
//
// Only the last phase decides what is written, and it relies on kustomize and the verifier, not on the trace.
//
// # An example
//
// A base has a KubeadmConfigTemplate, and an overlay adds an argument to it:
//
//	base:   kubeletExtraArgs: {max-pods: "110"}
//	patch:  kubeletExtraArgs: {v: "4"}
//
// The trace records one step, and both of its objects are converted like any plain object:
//
//	before: {max-pods: "110"}          becomes  [{name: max-pods, value: "110"}]
//	after:  {max-pods: "110", v: "4"}  becomes  [{name: max-pods, value: "110"}, {name: v, value: "4"}]
//
// The new patch must turn the first list into the second. The rules alone make it [{name: v, value:
// "4"}], which would replace the base's list and lose max-pods. So the missing item is added:
//
//	kubeletExtraArgs:
//	- name: max-pods # from the base
//	  value: "110"
//	- name: v
//	  value: "4"
//
// The patch has changed, so it and the template are now one group. Kustomize builds the new overlay,
// and the verifier compares the template with the conversion of the one that was built before. If they
// agree, both files are written. If not, neither is, and the base's other objects are still converted.
package kustomize

import (
	"context"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/build"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/classes"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/prove"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// HasController reports whether a file may matter for Flux or Argo CD, though it need not mention Cluster API.
func HasController(text []byte) bool { return gitops.MayHoldController(text) }

// Convert claims and converts the files of the kustomizations that edit Cluster API's objects. Those
// that only list their files are left to be converted one by one. It returns the templates as
// overlays change them, which the classes outside the trees must fit too.
func Convert(ctx context.Context, p *plan.Plan) (editedTemplates []clusterclass.Source, err error) {
	if len(p.Roots) == 0 {
		return nil, nil
	}
	var t *tree.Tree
	defer func() {
		if cause := recover(); cause != nil {
			recordFault(p, t, cause)
		}
	}()
	t = tree.Read(ctx, p)
	traced := trace.Run(t)
	builds := build.Originals(ctx, traced)
	prepared := classes.Prepare(traced, builds)
	rewritten := rewrite.Run(traced, prepared.Moving)
	proved := prove.Run(ctx, traced, builds, prepared.Moving, rewritten)

	proved.Findings = append(prepared.Errors, proved.Findings...)
	for _, untraced := range rewrite.Untraced(t) {
		isReported := func(f report.Finding) bool {
			return values.IsError(f) && f.File == untraced.File && f.Line == untraced.Line
		}
		if !slices.ContainsFunc(proved.Findings, isReported) {
			proved.Findings = append(proved.Findings, untraced)
		}
	}
	return prepared.EditedTemplates, record(p, proved)
}

// record puts what was proved into the plan, and ties the files that must be written together.
func record(p *plan.Plan, proved prove.Result) error {
	created := map[rewrite.Component]string{}
	for _, c := range proved.Changes {
		p.Report(c.Findings...)
		if len(c.Edits) == 0 {
			continue
		}
		paths := []string{c.File().Path}
		for _, o := range c.Origins {
			paths = append(paths, o.File().Path)
		}
		for _, e := range c.Edits {
			paths = append(paths, e.Doc.File.Path)
		}
		for _, component := range c.Components {
			if created[component] == "" {
				name := path.Join(component.Folder, konfig.DefaultKustomizationFileName())
				f, err := p.Create(component.Parent.File().Writable, name)
				if err != nil {
					return fmt.Errorf("adding a kustomize component: %w", err)
				}
				f.Text = component.Text
				created[component] = f.Path
			}
			paths = append(paths, created[component])
		}
		p.Tie(paths...)
	}
	for _, class := range proved.Classes {
		p.Report(class.Findings...)
		p.Tie(class.Paths...)
	}
	for f, result := range proved.Files {
		p.Record(f.Writable, result)
	}
	p.Report(proved.Findings...)
	return nil
}

// recordFault keeps the files of the trees as they are after a panic. If it came before the tree
// was read, that may be any file.
func recordFault(p *plan.Plan, t *tree.Tree, cause any) {
	finding := catalog.InternalError.Findingf("capi-migrate failed on the kustomize trees: %v", cause)
	finding.Fix = "Please report it. Their files are unchanged."
	p.Report(finding)
	kept := p.Unclaimed()
	if t != nil {
		kept = nil
		for _, f := range t.Owned {
			kept = append(kept, f.Writable)
		}
	}
	for _, f := range kept {
		p.Record(f, manifest.Result{Text: f.Text, Objects: manifest.ScanOld(p.Migrations, f.Text)})
	}
}
