// Package kustomize converts kustomize trees, whose objects and patches must move together.
//
// It traces each kustomization to learn what every patch meets and makes, and rewrites the patch
// so that it turns the conversion of the one into the conversion of the other. A patch ties the
// objects that it applies to into a group. Kustomize then builds the old tree and the new, and a
// group whose objects do not come out right is left as it was.
package kustomize

import (
	"context"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/report"
)

// tree is every kustomization of a run, and what has been worked out about them.
type tree struct {
	plan  *plan.Plan
	files map[string]*file
	byDir map[string]*kustomization
	// concerned holds those of all that have to do with Cluster API, bases first.
	all, concerned []*kustomization
	// owned holds their files that may be written.
	owned []*file
	// controllerFiles may hold the patches of Flux or Argo CD.
	controllerFiles []*file

	origins       []*origin
	patches       []*patch
	completions   []*completion
	references    []*reference
	patchIn       map[*document]*patch
	referenceAt   map[*yaml.Node]*reference
	replacementAt map[*yaml.Node]*replacement

	// editedTemplates holds each form that a build gives a template which a class may refer to.
	editedTemplates []clusterclass.Source

	changes  []*change
	findings []report.Finding
	results  map[*file]manifest.Result
	// stale holds the files whose result is out of date.
	stale map[*file]bool

	builds                  []*build
	isBuilt, provedByBuilds map[*file]bool
	compared                sync.Map
}

// Convert claims and converts the files of the kustomizations that edit Cluster API's objects.
// Those that only list their files are left to be converted one by one. It returns the
// templates as overlays change them, which the classes outside the trees must fit too.
func Convert(ctx context.Context, p *plan.Plan) []clusterclass.Source {
	if len(p.Roots) == 0 {
		return nil
	}
	t := newTree(p)
	defer t.confineFault()
	t.rewrite(ctx)
	t.verify(ctx)
	t.reportUntraced()
	t.record()
	return t.editedTemplates
}

func newTree(p *plan.Plan) *tree {
	return &tree{
		plan: p, files: map[string]*file{}, byDir: map[string]*kustomization{},
		patchIn: map[*document]*patch{}, referenceAt: map[*yaml.Node]*reference{}, replacementAt: map[*yaml.Node]*replacement{},
		results: map[*file]manifest.Result{}, stale: map[*file]bool{}, isBuilt: map[*file]bool{}, provedByBuilds: map[*file]bool{},
	}
}

// rewrite works out the changes, and the groups that they tie together.
func (t *tree) rewrite(ctx context.Context) {
	t.concerned = t.discover(ctx)
	t.readAll()
	if users := t.listingPatches(); users != nil {
		t.concerned = closure(append(t.concerned, users...)...)
		t.readAll()
	}
	roots, refused := t.traceAll()
	t.buildBefore(ctx, roots)
	t.editedTemplates = editedTemplates(roots)
	t.prepareClasses()
	for _, p := range t.patches {
		t.convertPatch(p)
	}
	for _, c := range t.completions {
		t.complete(c)
	}
	for _, r := range t.references {
		t.convertReference(r)
	}
	for _, k := range t.concerned {
		if k.controller != nil {
			k.controller.source.qualify(k.ownChanges())
		}
	}
	t.failRerouted(roots)
	refused = slices.DeleteFunc(refused, func(k *kustomization) bool { return !t.isWorthRefusing(k) })
	for _, k := range refused {
		for _, c := range k.ownChanges() {
			c.isSilent = c.isSilent || len(c.origins) == 0 // The refusal says why it met no object.
		}
	}
	t.link()
	for _, k := range refused {
		t.refuse(k)
	}
	t.dropBroken()
}

// verify builds the new texts, and leaves the groups that come out wrong, until none does.
func (t *tree) verify(ctx context.Context) {
	for len(t.stale) > 0 && ctx.Err() == nil {
		t.render()
		t.prove(ctx)
	}
}

func (t *tree) readAll() {
	unclaimed := map[string]bool{}
	for _, f := range t.plan.Unclaimed() {
		unclaimed[f.Path] = true
	}
	for _, k := range t.concerned {
		t.read(k)
		for _, in := range k.inputs {
			if in.base == nil {
				t.objectsIn(in.path)
			}
		}
		k.refuseOverLimit(t.filesOf(k)...)
		for _, f := range t.filesOf(k) {
			if f.writable != nil && providers.Builtin().Mentions(f.text) && !unclaimed[f.path] {
				f.writable = nil // A chart has it.
			}
			if f.writable != nil && !t.stale[f] {
				t.owned, t.stale[f] = append(t.owned, f), true
			}
		}
	}
}

// traceAll returns the kustomizations that may be built on their own, and those that are refused.
func (t *tree) traceAll() (roots, refused []*kustomization) {
	refusing := t.including(func(k *kustomization) bool { return k.refusal != nil })
	for _, k := range t.concerned {
		switch {
		case k.refusal != nil || refusing[k] && (k.edits() || !k.isUsed):
			refused = append(refused, k)
		case !refusing[k] && (!k.isComponent || !k.isUsed):
			roots = append(roots, k)
			s := t.trace(k)
			for _, part := range closure(k) {
				for _, r := range part.references {
					r.meet(s)
				}
			}
		}
	}
	return roots, refused
}

// isWorthRefusing reports whether a kustomization that cannot be followed may edit old objects of the run.
func (t *tree) isWorthRefusing(k *kustomization) bool {
	if own := k.doc.file; own.writable != nil && own.aliases.exceeded != nil {
		return true // Its own patches were not examined.
	}
	parts := closure(k)
	isOld := func(f *file) bool { return f.writable != nil && oldVersion.MatchString(f.text) }
	hasOld := func(part *kustomization) bool { return slices.ContainsFunc(t.filesOf(part), isOld) }
	edits := func(part *kustomization) bool { return part.edits() && part.isComponent }
	return (k.edits() || slices.ContainsFunc(parts, edits)) && slices.ContainsFunc(parts, hasOld)
}

// refuse leaves what a kustomization that cannot be followed would edit.
func (t *tree) refuse(k *kustomization) {
	parts := closure(k)
	finding := *parts[slices.IndexFunc(parts, func(part *kustomization) bool { return part.refusal != nil })].refusal
	t.findings = append(t.findings, finding)
	t.holdAll(causeAt(finding), k)
}

func (t *tree) record() {
	t.createComponents()
	for f, result := range t.results {
		t.plan.Record(f.writable, result)
	}
	for _, c := range t.changes {
		if !c.dropped {
			t.plan.Report(c.findings...)
			t.plan.Tie(c.paths()...)
		}
	}
	for _, o := range t.origins {
		if o.class != nil && o.held == nil {
			t.plan.Report(o.class.findings...)
			t.plan.Tie(t.classPaths(o)...)
		}
	}
	for _, b := range t.builds {
		for _, p := range b.problems {
			if p.Severity != report.Error {
				t.plan.Report(p.Finding)
			}
		}
	}
	t.plan.Report(slices.Concat(t.findings, t.heldFindings())...)
}

// confineFault leaves every file of the trees as it is if this package panics.
func (t *tree) confineFault() {
	cause := recover()
	if cause == nil {
		return
	}
	finding := catalog.InternalError.Findingf("capi-migrate failed on the kustomize trees: %v", cause)
	finding.Fix = "Please report it. Their files are unchanged."
	t.plan.Report(finding)
	files := t.plan.Unclaimed()
	if len(t.results) > 0 || len(t.changes) > 0 {
		files = nil
		for _, f := range t.owned {
			files = append(files, f.writable)
		}
	}
	for _, f := range files {
		t.plan.Record(f, manifest.Result{Text: f.Text, Objects: manifest.ScanOld(providers.Builtin(), f.Text)})
	}
}
