package patching

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// onceDefaulted names the fields that were filled into kubeadm's templates up to Cluster API v1.10.
var onceDefaulted = []string{"format", "imagePullPolicy"}

// MayExistOnlyInOld reports whether an old template may have had something at a path that its
// new form does not show: an empty collection, a field that changed, or a default. A provider's
// defaulting webhook may have written any field.
func MayExistOnlyInOld(migration *rules.Migration, path fieldpath.Path) bool {
	if migration.Map(path).Rule != nil || len(path) > 0 && slices.Contains(onceDefaulted, path.Last()) {
		return true
	}
	shape := migration.OldShape().At(path)
	return shape != nil &&
		(migration.Provider != "" || slices.Contains([]crd.Form{crd.Struct, crd.Map, crd.List}, shape.Form))
}

// applyToPartial patches a template that is not known in full: one that was derived from its new
// form, or that is not among the input. What the steps need of it is taken to be there.
// Only an unseen template may have list items that it does not show.
func (c *comparison) applyToPartial(template capi.Object, steps []step) (capi.Object, error) {
	mayExist := func(path fieldpath.Path) bool { return c.unseen || MayExistOnlyInOld(c.migration, path) }
	template = template.Clone()
	var kept []step
	var written []fieldpath.Path
	for _, s := range steps {
		target := s.Target()
		_, isThere := template.Lookup(target)
		isOwn := slices.ContainsFunc(written, target.HasPrefix)
		switch {
		case isThere || isOwn || len(target) == 0:
		case !c.unseen && lacksItem(template, target):
		case s.Op == Add || s.Op == Replace && mayExist(target):
			addParents(map[string]any(template), target)
			asAdd := *s.Operation
			asAdd.Op = Add
			s.Operation = &asAdd
		case s.Op == Remove && mayExist(target):
			continue
		}
		kept = append(kept, s)
		written = append(written, target)
	}
	return apply(template, kept)
}

// lacksItem reports whether a path leads through a list item that is not there.
func lacksItem(template capi.Object, path fieldpath.Path) bool {
	for i, key := range path[:len(path)-1] {
		if _, isThere := template.Lookup(path[:i+1]); !isThere && fieldpath.IsItem(key) {
			return true
		}
	}
	return false
}

// addParents returns a collection with the collections that lead to a path below it.
func addParents(parent any, path fieldpath.Path) any {
	if len(path) == 0 {
		return parent
	}
	if parent == nil && (path[0] == "0" || path[0] == "-") {
		parent = []any{}
	} else if parent == nil {
		parent = map[string]any{}
	}
	if len(path) == 1 {
		return parent
	}
	switch parent := parent.(type) {
	case map[string]any:
		parent[path[0]] = addParents(parent[path[0]], path[1:])
	case []any:
		if len(parent) == 0 {
			return []any{addParents(nil, path[1:])}
		}
		parent[0] = addParents(parent[0], path[1:])
	}
	return parent
}
