// Package terraform keeps a run from changing the files that Terraform or OpenTofu applies. Their
// providers destroy and re-create an object whose apiVersion changes.
//
// It evaluates each root module without providers, state or command line. An expression's value is
// therefore all that it may be, with a wildcard for what is not known, and it remembers the files
// whose content went into it. For example, with a variable that has no value,
//
//	manifest = yamldecode(file("${path.module}/clusters/${var.name}.yaml"))
//
// reads clusters/*.yaml. Each such read in the manifest of a resource is a use, and holds back the
// files that it matches, with their groups.
package terraform

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// Hold withdraws the changes to the files that Terraform applies, and reports how to move their
// objects. It runs after every stage that changes files.
func Hold(ctx context.Context, p *plan.Plan) {
	atStake := filesAtStake(p)
	if len(atStake) == 0 || len(p.Roots) == 0 {
		return
	}
	usesOf, unfollowed := findUses(ctx, findProject(ctx, p.Tree), slices.Sorted(maps.Keys(atStake)))
	if len(usesOf) > 0 {
		holdGroups(p, atStake, usesOf)
	}
	if len(p.Changed()) > 0 {
		for _, u := range unfollowed {
			p.Report(unknownPathFinding(u))
		}
	}
}

// filesAtStake returns those that the run would change, or that somebody will have to, by their paths.
func filesAtStake(p *plan.Plan) map[string]*workspace.File {
	files := map[string]*workspace.File{}
	for _, f := range p.Opened() {
		if f.Changed() || slices.ContainsFunc(p.Objects(f), isLeft) {
			files[f.Path] = f
		}
	}
	return files
}

func isLeft(o manifest.Outcome) bool { return o.State == manifest.Left }

// match is a use that may read a certain file.
type match struct {
	use
	// isCertain is false if the file only fits a wildcard.
	isCertain bool
}

// findUses returns the uses of each of some sorted paths, and those uses that may read any file.
func findUses(ctx context.Context, p *project, paths []string) (usesOf map[string][]match, unfollowed []use) {
	usesOf = map[string][]match{}
	type search struct {
		location
		isBuilt bool
	}
	results := map[search][]string{}
	for _, r := range p.roots() {
		if ctx.Err() != nil {
			break
		}
		in := r.instance()
		uses := in.uses()
		if r.isExhausted() {
			uses = append(uses, in.unknownUse(hcl.Range{Filename: p.configs[r.dir][0]}, "it is too large to follow"))
		}
		for _, u := range uses {
			s := search{locate(r.dir, u.pattern), u.isBuilt}
			// A remote module is more often given a key or a script than a manifest.
			if s.isUnknown && u.isRemote {
				continue
			}
			if s.isUnknown {
				unfollowed = append(unfollowed, u)
			}
			if _, isDone := results[s]; !isDone {
				results[s] = p.filesAt(s.location, s.isBuilt, paths)
			}
			for _, path := range results[s] {
				usesOf[path] = append(usesOf[path], match{u, isExact(s.pattern)})
			}
		}
	}
	return usesOf, unfollowed
}

func (p *project) filesAt(l location, isBuilt bool, paths []string) []string {
	var found []string
	inputs := map[string]bool{}
	switch exact := filepath.FromSlash(l.pattern); {
	case isExact(exact) && isBuilt:
		addBuildInputs(exact, inputs)
	case isExact(exact):
		inputs[exact] = true
	default:
		found = l.among(paths)
		if isBuilt {
			// The wildcard may also be empty, or a single dot.
			for _, kustomization := range (location{pattern: path.Join(l.pattern, wildcard)}).among(p.kustomizations) {
				addBuildInputs(filepath.Dir(kustomization), inputs)
			}
		}
	}
	for input := range inputs {
		if _, isAtStake := slices.BinarySearch(paths, input); isAtStake {
			found = append(found, input)
		}
	}
	return distinct(found)
}

func holdGroups(p *plan.Plan, atStake map[string]*workspace.File, usesOf map[string][]match) {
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
	for path, matches := range usesOf {
		f := atStake[path]
		p.Report(heldFile{f, matches, groupOf[f], p.Objects(f)}.findings()...)
	}
	p.Withdraw(withdrawals...)
}
