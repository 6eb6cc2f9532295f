package terraform

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// project is the Terraform of a repository.
type project struct {
	// configs holds the paths of the configuration files, by their folder.
	configs                       map[string][]string
	variableFiles, kustomizations []string

	modules   map[string]*module
	variables map[string]map[string][]hcl.Expression
}

func findProject(ctx context.Context, tree *workspace.Tree) *project {
	p := &project{
		configs:   map[string][]string{},
		modules:   map[string]*module{},
		variables: map[string]map[string][]hcl.Expression{},
	}
	isWanted := func(name string) bool { return isConfig(name) || isVariableFile(name) || isKustomization(name) }
	for _, path := range tree.FindInRepository(ctx, isWanted) {
		switch {
		case isConfig(path):
			p.configs[filepath.Dir(path)] = append(p.configs[filepath.Dir(path)], path)
		case isVariableFile(path):
			p.variableFiles = append(p.variableFiles, path)
		default:
			p.kustomizations = append(p.kustomizations, path)
		}
	}
	return p
}

func (p *project) module(dir string) *module {
	if p.modules[dir] == nil {
		p.modules[dir] = loadModule(dir)
	}
	return p.modules[dir]
}

// roots returns the root modules from which a manifest may be applied.
func (p *project) roots() []*root {
	dirs := p.foldersToParse()
	modules := make([]*module, len(dirs))
	parallel.Each(len(dirs), func(i int) { modules[i] = loadModule(dirs[i]) })
	isCalled := map[string]bool{}
	for _, m := range modules {
		p.modules[m.dir] = m
		for _, call := range m.blocksOf("module") {
			if dir := m.sourceOf(call); dir != m.dir {
				isCalled[dir] = true
			}
		}
	}
	var roots []*root
	for _, m := range modules {
		if m.isRunnable || !isCalled[m.dir] {
			roots = append(roots, &root{project: p, dir: m.dir})
		}
	}
	return roots
}

// instance gives a root module's variables the values of every variable file that may be meant for
// it: any but those that are nearer to another module.
func (r *root) instance() *instance {
	var in *instance
	in = r.instantiate(r.dir, func(name string) []*value {
		var values []*value
		for _, path := range r.variableFiles {
			if owner := r.moduleAbove(path); owner == "" || workspace.IsBelow(r.dir, owner) {
				values = append(values, scope{instance: in}.evalAll(r.variablesIn(path)[name])...)
			}
		}
		return values
	})
	return in
}

func (p *project) moduleAbove(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if p.configs[dir] != nil {
			return dir
		}
	}
	return ""
}

func (p *project) variablesIn(path string) map[string][]hcl.Expression {
	if p.variables[path] == nil {
		p.variables[path] = map[string][]hcl.Expression{}
		if body, err := parseFile(path); err == nil {
			addArguments(p.variables[path], "", body)
		}
	}
	return p.variables[path]
}

// use is a resource that applies the files of one read. It may also be a call of a remote module.
type use struct {
	*read
	applier
	scope
	// address is that of the resource in the root module's state. It may have unknown parts.
	address string
	place   hcl.Range
	// namespaceOverride is nil unless the resource sets a namespace.
	namespaceOverride *value
	isRemote          bool
	// problem says why the configuration could not be followed.
	problem string
}

// uses returns what a module and those that it calls apply.
func (in *instance) uses() []use {
	var uses []use
	for _, path := range slices.Sorted(maps.Keys(in.unreadable)) {
		if workspace.Glimpse(path, mayApply) {
			problem := "it cannot be parsed: " + strings.TrimPrefix(in.unreadable[path].Error(), path+":")
			uses = append(uses, in.unknownUse(hcl.Range{Filename: path}, problem))
		}
	}
	for _, b := range in.blocksOf("resource") {
		if a, isApplier := applierOf(b.labels[0]); isApplier {
			uses = append(uses, in.usesOf(b, a)...)
		}
	}
	for _, call := range in.blocksOf("module") {
		if in.sourceOf(call) == "" {
			uses = append(uses, in.usesOf(call, applier{})...)
		}
		for _, child := range in.called(call) {
			uses = append(uses, child.uses()...)
		}
	}
	return uses
}

func (in *instance) unknownUse(place hcl.Range, problem string) use {
	return use{read: &read{pattern: wildcard}, scope: scope{instance: in}, place: place, problem: problem}
}

func (in *instance) usesOf(b *block, a applier) []use {
	var uses []use
	for _, r := range in.repetitions(b) {
		manifest := r.argument(b, a.manifest)
		if manifest == nil {
			manifest = r.allArguments(b)
		}
		for _, source := range manifest.everyRead() {
			uses = append(uses, use{
				read: source, applier: a, scope: r.scope, address: in.address + b.address + r.suffix, place: b.place,
				namespaceOverride: r.argument(b, a.namespace), isRemote: b.kind == "module",
			})
		}
	}
	return uses
}
