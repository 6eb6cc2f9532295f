package terraform

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// project is the Terraform of a repository.
type project struct {
	*workspace.Repository
	isModule                                       map[string]bool
	variableFiles, terragruntFiles, kustomizations []string
	units                                          []unit

	// These remember what has been read, by path.
	modules   map[string]*module
	variables map[string]map[string][]hcl.Expression
	templates map[string]string
}

func newProject(repository *workspace.Repository) *project {
	p := &project{
		Repository: repository,
		isModule:   map[string]bool{},
		modules:    map[string]*module{},
		variables:  map[string]map[string][]hcl.Expression{},
		templates:  map[string]string{},
	}
	for _, path := range p.Files {
		switch name := filepath.Base(path); {
		case isModuleFile(name):
			p.isModule[filepath.Dir(path)] = true
		case isVariableFile(name):
			p.variableFiles = append(p.variableFiles, path)
		case isTerragrunt(name):
			p.terragruntFiles = append(p.terragruntFiles, path)
		case isKustomization(name):
			p.kustomizations = append(p.kustomizations, path)
		}
	}
	if !slices.ContainsFunc(p.terragruntFiles, isUnitFile) && !slices.ContainsFunc(p.terragruntFiles, isStackFile) {
		p.terragruntFiles = nil // They are another tool's, such as Packer's.
	}
	return p
}

func (p *project) module(dir string) *module {
	if p.modules[dir] == nil {
		p.modules[dir] = loadModule(dir)
	}
	return p.modules[dir]
}

// roots returns an instance of each module that Terraform may be run in, and of each Terragrunt file.
func (p *project) roots() []*instance {
	dirs := slices.Sorted(maps.Keys(p.isModule))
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
	roots := p.loadTerragrunt()
	for _, m := range modules {
		isUnit := slices.ContainsFunc(p.units, func(u unit) bool { return u.runs(m.dir) })
		if m.isRunnable || isUnit || !isCalled[m.dir] {
			roots = append(roots, p.instantiateRoot(m))
		}
	}
	return roots
}

// instantiateRoot gives a root module's variables every value that may be meant for them: those of
// Terragrunt, and those of any variable file but the ones that are nearer to another module.
func (p *project) instantiateRoot(m *module) *instance {
	r := &root{project: p, dir: m.dir, isRendering: map[string]bool{}}
	folders := strings.Split(path.Dir(filepath.ToSlash(m.dir)), "/")
	r.isLibrary = !m.isRunnable && p.terragruntFiles == nil && slices.Contains(folders, "modules")
	in := r.instantiate(m)
	in.inputs = func(name string) []*value {
		values := p.terragruntInputs(m.dir, name)
		for _, path := range p.variableFiles {
			owner := p.moduleAbove(path)
			if owner != "" && !workspace.IsBelow(m.dir, owner) {
				continue
			}
			variables := p.variablesIn(path)
			if variables == nil {
				values = append(values, unknown())
			}
			values = append(values, scope{instance: in}.evalAll(variables[name])...)
		}
		return values
	}
	return in
}

func (p *project) moduleAbove(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if p.isModule[dir] {
			return dir
		}
	}
	return ""
}

// variablesIn returns nil for a file that cannot be parsed.
func (p *project) variablesIn(path string) map[string][]hcl.Expression {
	if _, isRead := p.variables[path]; !isRead {
		p.variables[path] = nil
		if body, err := parseFile(path); err == nil {
			p.variables[path] = map[string][]hcl.Expression{}
			addArguments(p.variables[path], "", body)
		}
	}
	return p.variables[path]
}
