package kustomize

import (
	"fmt"
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// A v1beta1 base may hold an empty list for overlays to append to, which v1beta2 refuses. If only
// some uses of a JSON patch lack the list, a small patch before it puts the list there for those.

const (
	preludeNote   = "# Adds the empty fields that the next %s fills, which a v1beta2 base may not hold.\n"
	preludeFolder = "empty-fields"
	preludeCost   = 5
)

// missingParents returns the operations that let a JSON patch apply, and the object that they make.
func missingParents(patch *yaml.Node, o capi.Object) (prelude []*yaml.Node, prepared capi.Object) {
	prepared = o
	for _, op := range yamledit.Items(patch) {
		path := fieldpath.ParsePointer(yamledit.Text(op, "path"))
		if _, err := applyOperations(o, op); err != nil && len(path) > 1 && yamledit.Text(op, "op") == "add" {
			var empty any = map[string]any{}
			if path.Last() == "-" || path.Last() == "0" {
				empty = []any{}
			}
			parent := withValue("add", path[:len(path)-1], empty)
			if _, isThere := prepared.Lookup(path[:len(path)-1]); isThere {
				return nil, nil
			}
			addParents(parent, prepared)
			prepared, _ = applyOperations(prepared, parent)
			o, _ = applyOperations(o, parent)
			prelude = append(prelude, parent)
		}
		if o, _ = applyOperations(o, op); o == nil || prepared == nil {
			return nil, nil
		}
	}
	return prelude, prepared
}

// prepare finds a place for a demand's prelude, and returns what the patch then meets, or nil.
func (s *solution) prepare(d demand) capi.Object {
	operations, prepared := missingParents(s.root, d.before)
	text, err := printNew(yamledit.Sequence(operations...), d.entry.doc)
	if len(operations) == 0 || err != nil {
		return nil
	}
	s.cost += preludeCost
	item := inlineEntry(targetOf([]demand{d}), text)
	if d.via == nil {
		if d.entry.form == configured || d.entry.doc.file.writable == nil {
			return nil
		}
		s.additions = append(s.additions, insertion(d.entry.doc, d.entry.list, d.entry.node, 0, item, fmt.Sprintf(preludeNote, "patch")))
		return prepared
	}

	// A kustomization's own patches come after its components, so this takes another component.
	owner, beside := d.via.owner.layerWith("components"), d.via.component.doc.file.writable
	text, err = printNew(yamledit.Mapping(
		yamledit.String("apiVersion"), yamledit.String("kustomize.config.k8s.io/v1alpha1"),
		yamledit.String("kind"), yamledit.String("Component"),
		yamledit.String("patches"), yamledit.Sequence(item)), d.via.component.doc)
	// A pinned revision would not have the new component.
	isPinned := d.via.owner.controller != nil && d.via.owner.controller.source.isRemote()
	if err != nil || beside == nil || owner.doc.file.writable == nil || isPinned {
		return nil
	}
	text = endedLike(beside.Text, fmt.Sprintf(preludeNote, "component")+placeholder.Restore(text)+"\n")
	folder := s.folderFor(d.via.component, text)
	s.additions = append(s.additions,
		insertion(owner.doc, field(owner.node, "components"), d.via.item, 0, yamledit.String(path.Join(d.via.item.Value, folder)), ""))
	return prepared
}
