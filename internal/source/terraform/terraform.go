// Package terraform keeps a run from changing the files that Terraform or OpenTofu applies. Their
// providers destroy and re-create an object whose apiVersion changes.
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
	"maps"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// Hold withdraws the changes to the files that Terraform applies, and reports how to move their
// objects. It runs after every stage that changes files.
func Hold(ctx context.Context, p *plan.Plan) {
	candidates := filesToConvert(p)
	if len(candidates) == 0 || len(p.Roots) == 0 {
		return
	}
	project := newProject(p.ListRepository(ctx))
	usesOf := project.usesOf(ctx, slices.Sorted(maps.Keys(candidates)))
	for path, uses := range usesOf {
		applied := slices.DeleteFunc(slices.Clone(uses), use.isDoubtful)
		if len(applied) > 0 {
			usesOf[path] = applied
		} else if p.Silences(catalog.TerraformMayApply, candidates[path].Original) {
			delete(usesOf, path)
		}
	}
	if len(usesOf) > 0 {
		holdGroups(p, candidates, usesOf)
	}
}

// filesToConvert returns those that the run would change, or that somebody will have to, by their paths.
func filesToConvert(p *plan.Plan) map[string]*workspace.File {
	files := map[string]*workspace.File{}
	for _, f := range p.Opened() {
		if f.Changed() || slices.ContainsFunc(p.Objects(f), isNotConverted) {
			files[f.Path] = f
		}
	}
	return files
}

func isNotConverted(o manifest.Outcome) bool { return o.State == manifest.NotConverted }

// usesOf returns the uses that may read each of some paths.
func (p *project) usesOf(ctx context.Context, paths []string) map[string][]use {
	usesOf := map[string][]use{}
	finder := p.newFinder(paths)
	for _, r := range p.roots() {
		if ctx.Err() != nil {
			break
		}
		for _, u := range r.uses() {
			for _, location := range u.root.withUnitFolders(u.location()) {
				for _, path := range finder.find(location, u.kind) {
					usesOf[path] = append(usesOf[path], u)
				}
			}
		}
	}
	return usesOf
}

func holdGroups(p *plan.Plan, files map[string]*workspace.File, usesOf map[string][]use) {
	groupOf := map[*workspace.File]workspace.Group{}
	var withdrawals []plan.Withdrawal
	for _, g := range p.Groups() {
		w := plan.Withdrawal{Group: g}
		for _, f := range g.Files {
			groupOf[f] = g
			if usesOf[f.Path] != nil {
				w.Causes = append(w.Causes, f)
			}
		}
		if len(w.Causes) > 0 {
			withdrawals = append(withdrawals, w)
		}
	}
	for path, uses := range usesOf {
		f := files[path]
		p.Report(heldFile{f, uses, groupOf[f], p.Objects(f), p.Migrations}.findings()...)
	}
	p.Withdraw(withdrawals...)
}
