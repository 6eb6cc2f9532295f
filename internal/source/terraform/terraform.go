// Package terraform converts what Terraform or OpenTofu applies: objects in HCL, heredocs, templates and
// plain files. Their providers destroy and re-create an object whose apiVersion changes, so nothing is
// written unless the user asks for it, and each object comes with the commands that move it in the state.
//
// The rule is that a file is held back if a configuration names it, or may name it, unless all that
// is done with it is known to be harmless.
//
// To find the names, each root module is evaluated without providers, state or command line. An
// expression's value is therefore all that it may be, with a wildcard for what is not known, and it
// remembers the files whose content went into it. For example, with a variable that has no value,
//
//	manifest = yamldecode(file("${path.module}/clusters/${var.name}.yaml"))
//
// reads clusters/*.yaml. A value ends up in one of three sorts of block:
//
//   - An applier, such as kubernetes_manifest. The files that it reads are held, and the finding has
//     the commands that move their objects in the state.
//   - A block that is known to apply no manifest, such as helm_release. It holds nothing.
//   - Any other: a remote module, a provisioner, a root module's output, a Terragrunt file. It holds
//     the files that it reads, and the files and folders that its strings mention.
package terraform

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/template"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
)

// Options are what the caller decides.
type Options struct {
	// Convert writes what Terraform applies. Without it, that is only reported.
	Convert bool
	// Check finds half-migrated objects.
	Check view.Checker
}

// Run is Terraform's part in a plan: [Run.ConvertSources] among the sources, and [Run.Hold] after them.
type Run struct {
	Options
	plan *plan.Plan
	// evaluation is made when it is first needed.
	evaluation func() *evaluation
	managed    []managed
}

// evaluation is what the configurations of a repository do with manifests.
type evaluation struct {
	*project
	ofFiles []use
	// ofInline is by the place where the manifest begins.
	ofInline map[inlinePlace][]use
}

type inlinePlace struct {
	path   string
	offset int
}

// New starts the work on a plan.
func New(ctx context.Context, p *plan.Plan, opts Options) *Run {
	return &Run{Options: opts, plan: p, evaluation: sync.OnceValue(func() *evaluation {
		if len(p.Roots) == 0 {
			return &evaluation{} // A stream is in no repository.
		}
		return evaluate(ctx, newProject(p.ListRepository(ctx)))
	})}
}

func evaluate(ctx context.Context, p *project) *evaluation {
	e := &evaluation{project: p, ofInline: map[inlinePlace][]use{}}
	for _, r := range p.roots() {
		if ctx.Err() != nil {
			break
		}
		for _, u := range append(r.uses(), r.fieldUses()...) {
			if u.kind != inline {
				e.ofFiles = append(e.ofFiles, u)
			} else if path, err := filepath.EvalSymlinks(u.at.Filename); err == nil {
				at := inlinePlace{path, u.at.Start.Byte}
				e.ofInline[at] = append(e.ofInline[at], u)
			}
		}
	}
	return e
}

// usesOf returns the uses that may read each of some files, by its path.
func (r *Run) usesOf(files []*workspace.File) map[string][]use {
	if len(files) == 0 || len(r.evaluation().ofFiles) == 0 {
		return nil
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	usesOf, finder := map[string][]use{}, r.evaluation().newFinder(paths)
	for _, u := range r.evaluation().ofFiles {
		for _, location := range u.root.withUnitFolders(u.location()) {
			for _, path := range finder.find(location, u.kind) {
				usesOf[path] = append(usesOf[path], u)
			}
		}
	}
	return usesOf
}

// ConvertSources converts the unclaimed files that are in Terraform's languages.
func (r *Run) ConvertSources(ctx context.Context) {
	p := r.plan
	var others []*workspace.File
	for _, f := range p.Unclaimed() {
		switch {
		case ctx.Err() != nil || !p.Migrations.Mentions(f.Text):
		case IsConfig(filepath.Base(f.Name)):
			p.Guard(func() { r.recordConfig(f) }, f)
		case manifest.IsScript(f.Name, f.Text) || manifest.IsPage(f.Name):
		case strings.Contains(f.Text, "${") || strings.Contains(f.Text, "%{"):
			others = append(others, f)
		}
	}
	usesOf := r.usesOf(others)
	for _, f := range others {
		isRendered := slices.ContainsFunc(usesOf[f.Path], use.rendersTemplate) && template.Terraform.IsYAML(f.Text)
		if ctx.Err() == nil && (isRendered || template.HasDirective(f.Text)) {
			p.Guard(func() { p.Record(f, template.Terraform.Convert(p, f, f.Text, 1, r.checkerFor(f))) }, f)
		}
	}
}

func (r *Run) recordConfig(f *workspace.File) {
	result := manifest.Result{Text: f.Text}
	if !manifest.Ignored(f.Text) {
		result = r.convertConfig(f)
	}
	r.plan.Record(f, result)
}

// checkerFor returns nil for a template that parses, and is therefore examined with the plain files.
func (r *Run) checkerFor(f *workspace.File) view.Checker {
	if template.HasDirective(f.Text) {
		return r.Check
	}
	return nil
}

// Hold withdraws the changes that would make Terraform re-create an object without the user knowing, and
// reports how to move the objects. It runs after every stage that changes files.
func (r *Run) Hold() {
	p := r.plan
	files := slices.DeleteFunc(p.Opened(), func(f *workspace.File) bool {
		isLeftPage := manifest.IsPage(f.Name) && !f.Changed()
		return IsConfig(filepath.Base(f.Name)) || isLeftPage || !f.Changed() && len(p.Objects(f)) == 0
	})
	usesOf, held := r.usesOf(files), map[*workspace.File]bool{}
	for _, f := range files {
		m := newManaged(f, usesOf[f.Path])
		m.isChanged = f.Changed()
		// Terraform has the holder of an embedded object, whose version stays.
		m.objects = slices.DeleteFunc(slices.Clone(p.Objects(f)), func(o manifest.Outcome) bool { return o.IsEmbedded })
		if len(m.uses) == 0 || m.isDoubtful() && p.Silences(catalog.TerraformMayApply, f.Original) {
			m.uses = nil
		}
		if len(m.uses)+len(m.readers) == 0 {
			continue
		}
		m.isWritten = len(m.uses) == 0 || r.Convert && m.canBeWritten()
		held[f] = !m.isWritten
		r.managed = append(r.managed, m)
	}
	if len(r.managed) == 0 {
		return
	}
	var withdrawals []plan.Withdrawal
	isAlone := map[*workspace.File]bool{}
	for _, g := range p.Groups() {
		isAlone[g.Files[0]] = len(g.Files) == 1 && len(g.Inputs) == 0
		causes := slices.DeleteFunc(slices.Clone(g.Files), func(f *workspace.File) bool { return !held[f] })
		if len(causes) > 0 {
			withdrawals = append(withdrawals, plan.Withdrawal{Group: g, Causes: causes})
		}
	}
	p.Report(newAdvisor(p, r.managed, isAlone).findings()...)
	p.Withdraw(withdrawals...)
}
