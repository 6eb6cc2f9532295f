package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// syntax is one of kustomize's three ways to write a path.
type syntax int

const (
	// dotted is spec.files.0.path or spec.files.[path=a].content, in a replacement.
	dotted syntax = iota
	// indexed is spec.files[0].path, in a variable.
	indexed
	// slashed is spec/files/path, in a field spec, and passes through lists unsaid.
	slashed
)

type fieldPath struct {
	node    *yaml.Node
	syntax  syntax
	objects []*object
	// isNameReference is set for a field spec that is given another object's name.
	isNameReference bool
	// removal takes the path out if its field is gone. It is nil where that cannot be done.
	removal *edit
}

func (p *fieldPath) removeWith(e edit) { p.removal = &e }

// follow returns the path in an object's v1beta2 form, or "" if its field is gone.
func (p *fieldPath) follow(o *object) (text string, form *changes.Change, applies bool) {
	migration := migrationOf(o.Object)
	old := p.parse(migration)
	if parent := old[:len(old)-1]; p.syntax == slashed && !slices.Contains(parent, fieldpath.Item) {
		if _, applies = o.Lookup(parent); !applies {
			return "", form, false
		}
	}
	if migration == nil {
		return p.node.Value, form, true
	}
	target := migration.Map(old)
	if name := migration.Map(old.Child("name")).Path; p.isNameReference && name != nil && migration.Map(old.Child("namespace")).Path == nil {
		// In a whole reference kustomize would also set the namespace, which is gone.
		return p.format(name), form, true
	}
	if target.Rule == nil {
		return p.node.Value, form, true
	}
	path := target.Path
	if form = target.Rule.Change; form == changes.Arguments {
		list := path[:len(path)-len(target.Rest)]
		switch {
		case p.syntax == slashed:
			path = list.Child(changes.ValueKey)
		case len(target.Rest) == 0:
		case p.syntax == indexed:
			value, _ := converted(o.Object)
			path = list.Child(strconv.Itoa(indexOf(value.List(list), target.Rest[0])), changes.ValueKey)
		default:
			path = list.Child("["+changes.NameKey+"="+target.Rest[0]+"]", changes.ValueKey)
		}
	}
	if slices.Equal(path, old) {
		return p.node.Value, form, true
	}
	return p.format(path), form, true
}

func (p *fieldPath) parse(migration *rules.Migration) (path fieldpath.Path) {
	switch p.syntax {
	case dotted:
		return utils.SmarterPathSplitter(p.node.Value, ".")
	case indexed:
		if path = fieldpath.Parse(p.node.Value); len(path) == 0 {
			return fieldpath.Path{p.node.Value}
		}
		return path
	}
	var step *rules.Step
	if migration != nil {
		step = migration.Old()
	}
	for _, key := range utils.PathSplitter(p.node.Value, "/") {
		if step.Next(fieldpath.Item) != nil {
			path, step = append(path, fieldpath.Item), step.Next(fieldpath.Item)
		}
		key = strings.TrimSuffix(key, fieldpath.Item)
		path, step = append(path, key), step.Next(key)
	}
	return path
}

func (p *fieldPath) format(path fieldpath.Path) string {
	var keys []string
	for _, key := range path {
		switch {
		case p.syntax == dotted && strings.Contains(key, ".") && !strings.HasPrefix(key, "["):
			keys = append(keys, "["+key+"]")
		case p.syntax == dotted:
			keys = append(keys, key)
		case key != fieldpath.Item:
			keys = append(keys, strings.ReplaceAll(key, "/", `\/`))
		}
	}
	switch p.syntax {
	case dotted:
		return strings.Join(keys, ".")
	case indexed:
		return path.String()
	}
	return strings.Join(keys, "/")
}
