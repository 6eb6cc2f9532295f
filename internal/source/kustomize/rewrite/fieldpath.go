package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// fieldPath is a reference's path, in the syntax of its kind.
type fieldPath struct {
	*tree.Path
	kind tree.ReferenceKind
}

// appliesTo is false for a field spec whose parent the object lacks.
func (p fieldPath) appliesTo(o *trace.Object) bool {
	old := p.parse(o.Migration)
	parent := old[:len(old)-1]
	_, hasParent := o.Lookup(parent)
	return hasParent || p.kind != tree.FieldSpec || slices.Contains(parent, fieldpath.Item)
}

// convertFor returns the path in an object's new form, or "" if its field is gone, and what happens to the value.
func (p fieldPath) convertFor(o *trace.Object, converter *values.Converter) (string, *changes.Change) {
	m := o.Migration
	if m == nil {
		return p.Masked(), nil
	}
	old := p.parse(m)
	name := m.Map(old.Child("name")).Path
	if p.IsNameReference && name != nil && m.Map(old.Child("namespace")).Path == nil {
		// In a whole reference kustomize would also set the namespace, which is gone.
		return p.format(name), nil
	}
	target := m.Map(old)
	if target.Rule == nil {
		return p.Masked(), nil
	}
	moved := target.Path
	if target.Rule.Change.IsArgumentList {
		switch list := moved[:len(moved)-len(target.Rest)]; {
		case p.kind == tree.FieldSpec:
			moved = list.Child(changes.ValueKey)
		case len(target.Rest) == 0:
		case p.kind == tree.Variable:
			converted, _ := converter.Convert(o.Object)
			moved = list.Child(strconv.Itoa(values.IndexOf(converted.List(list), target.Rest[0])), changes.ValueKey)
		default:
			moved = list.Child("["+changes.NameKey+"="+target.Rest[0]+"]", changes.ValueKey)
		}
	}
	if slices.Equal(moved, old) {
		return p.Masked(), target.Rule.Change
	}
	return p.format(moved), target.Rule.Change
}

func (p fieldPath) parse(migration *rules.Migration) (steps fieldpath.Path) {
	switch p.kind {
	case tree.Replacement:
		return utils.SmarterPathSplitter(p.Masked(), ".")
	case tree.Variable:
		steps = fieldpath.Parse(p.Masked())
		if len(steps) == 0 {
			return fieldpath.Path{p.Masked()}
		}
		return steps
	}
	// A field spec does not say where it passes through a list, but the rules know.
	var at *rules.Step
	if migration != nil {
		at = migration.Old()
	}
	for _, key := range utils.PathSplitter(p.Masked(), "/") {
		if items := at.Next(fieldpath.Item); items != nil {
			steps, at = append(steps, fieldpath.Item), items
		}
		key = strings.TrimSuffix(key, fieldpath.Item)
		steps, at = append(steps, key), at.Next(key)
	}
	return steps
}

func (p fieldPath) format(steps fieldpath.Path) string {
	if p.kind == tree.Variable {
		return steps.String()
	}
	var keys []string
	for _, key := range steps {
		switch {
		case p.kind == tree.Replacement && strings.Contains(key, ".") && !strings.HasPrefix(key, "["):
			keys = append(keys, "["+key+"]")
		case p.kind == tree.Replacement:
			keys = append(keys, key)
		case key != fieldpath.Item:
			keys = append(keys, strings.ReplaceAll(key, "/", `\/`))
		}
	}
	if p.kind == tree.Replacement {
		return strings.Join(keys, ".")
	}
	return strings.Join(keys, "/")
}
