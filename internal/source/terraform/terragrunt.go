package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// Terragrunt's includes and dependencies are not followed. Each file is evaluated alone, as a
// module with one block that holds all that it names.

func isTerragrunt(name string) bool {
	return workspace.HasExtension(name, ".hcl", ".hcl.json") && !strings.HasPrefix(name, ".")
}

func isUnitFile(path string) bool { return strings.HasPrefix(filepath.Base(path), "terragrunt.") }

// isStackFile is true of the files of Terraform Stacks, which are evaluated in the same way.
func isStackFile(path string) bool {
	return workspace.HasExtension(path, ".tfcomponent.hcl", ".tfstack.hcl", ".tfdeploy.hcl")
}

// unit is a Terragrunt file.
type unit struct {
	dir string
	// source is that of the module that it runs. It is nil for a file that others include.
	source *value
	inputs *value
}

// runs goes by the name of the module's folder, as a source may also be this repository's address.
func (u unit) runs(dir string) bool {
	return u.source != nil && slices.ContainsFunc(u.source.strings(), func(source string) bool {
		source, _, _ = strings.Cut(source, "?")
		name := filepath.Base(source)
		return name == filepath.Base(dir) || name == "." || !isExact(name)
	})
}

func (p *project) loadTerragrunt() []*instance {
	var instances []*instance
	for _, path := range p.terragruntFiles {
		m := newModule(filepath.Dir(path))
		arguments := map[string][]hcl.Expression{}
		if body, err := parseFile(path); err != nil {
			m.unreadable[path] = err
		} else {
			m.addFile(body)
			addArguments(arguments, "", body)
		}
		in := p.instantiateRoot(m)
		instances = append(instances, in)

		all := &block{kind: "terragrunt", place: hcl.Range{Filename: path}, arguments: arguments}
		s := scope{instance: in}
		u := unit{m.dir, s.argument(all, "terraform.source"), s.argument(all, "inputs")}
		if u.source == nil && p.isModule[m.dir] {
			u.source = text(m.dir)
		}
		p.units = append(p.units, u)

		// These name folders of Terraform, and not what it reads.
		maps.DeleteFunc(arguments, func(name string, _ []hcl.Expression) bool {
			return name == "terraform.source" || strings.HasPrefix(name, "dependenc")
		})
		m.blocks[all.kind] = all
	}
	return instances
}

// terragruntInputs returns the values that Terragrunt may give a variable of the module in a folder.
func (p *project) terragruntInputs(dir, name string) []*value {
	var values []*value
	for _, u := range p.units {
		if u.inputs == nil || u.source != nil && !u.runs(dir) {
			continue
		}
		if v := u.inputs.index(name); !v.isEmpty() {
			values = append(values, v)
		}
	}
	return values
}

// withUnitFolders adds the other places of a path in the root module: Terragrunt copies a unit's
// files into the module that it runs.
func (r *root) withUnitFolders(location string) []string {
	locations := []string{location}
	inModule, isInModule := strings.CutPrefix(location, filepath.ToSlash(r.dir)+"/")
	for _, u := range r.units {
		if isInModule && u.dir != r.dir && u.runs(r.dir) {
			locations = append(locations, filepath.ToSlash(u.dir)+"/"+inModule)
		}
	}
	return locations
}

// terragruntDir is not known in a file that may be included from other folders.
func (r *root) terragruntDir() *value {
	isUnit := false
	for _, path := range r.terragruntFiles {
		if isUnitFile(path) && workspace.IsBelow(path, r.dir) {
			if filepath.Dir(path) != r.dir {
				return unknown()
			}
			isUnit = true
		}
	}
	if !isUnit {
		return unknown()
	}
	return text(filepath.ToSlash(r.dir))
}
