package kustomize

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

// A v1beta1 base may hold an empty list for overlays to append to, which v1beta2 refuses. If only
// some uses of a JSON patch lack the list, a small patch before it puts the list there for those.

const (
	preludeNote   = "# Adds the empty fields that the next %s fills, which a v1beta2 base may not hold.\n"
	preludeFolder = "empty-fields"
	preludeCost   = 5
)

// inclusion is an entry of a kustomization's components.
type inclusion struct {
	owner *kustomization
	item  *yaml.Node
	// component is the kustomization that the entry names.
	component *kustomization
}

// missingParents returns the operations that let a JSON patch apply, and the object that they make.
func missingParents(patch *yaml.Node, o capi.Object) (prelude []*yaml.Node, prepared capi.Object) {
	prepared = o
	for _, op := range yamledit.Items(patch) {
		path := parsePointer(yamledit.Text(op, "path"))
		if _, err := applyOperations(o, op); err != nil && len(path) > 1 && yamledit.Text(op, "op") == "add" {
			var empty any = map[string]any{}
			if path.Last() == "-" || path.Last() == "0" {
				empty = []any{}
			}
			parent := withValue("add", path[:len(path)-1], empty)
			if _, isThere := lookup(prepared, path[:len(path)-1]); isThere {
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
	owner, beside := d.via.owner, d.via.component.doc.file.writable
	text, err = printNew(yamledit.Mapping(
		yamledit.String("apiVersion"), yamledit.String("kustomize.config.k8s.io/v1alpha1"),
		yamledit.String("kind"), yamledit.String("Component"),
		yamledit.String("patches"), yamledit.Sequence(item)), d.via.component.doc)
	if err != nil || beside == nil || owner.doc.file.writable == nil {
		return nil
	}
	text = endedLike(beside.Text, fmt.Sprintf(preludeNote, "component")+placeholder.Restore(text)+"\n")
	folder := s.folderFor(d.via.component, text)
	s.additions = append(s.additions,
		insertion(owner.doc, field(owner.node, "components"), d.via.item, 0, yamledit.String(path.Join(d.via.item.Value, folder)), ""))
	return prepared
}

// newComponent is a kustomization.yaml in a new folder below a component's own.
type newComponent struct {
	parent       *kustomization
	folder, text string
}

const kustomizationFile = "kustomization.yaml"

func (c newComponent) dir() string { return filepath.Join(c.parent.dir, c.folder) }

// folderFor returns the name of the new component with a text, which several uses may share.
func (s *solution) folderFor(parent *kustomization, text string) string {
	c := newComponent{parent, preludeFolder, text}
	for n := 2; ; n++ {
		known := slices.Concat(s.components, slices.Collect(maps.Values(parent.added)))
		i := slices.IndexFunc(known, func(other newComponent) bool { return other.dir() == c.dir() })
		if _, err := os.Lstat(c.dir()); err != nil && (i < 0 || known[i] == c) {
			s.components = append(s.components, c)
			return c.folder
		}
		c.folder = fmt.Sprintf("%s-%d", preludeFolder, n)
	}
}

// addedAt returns the new component in a folder, if there is one.
func (t *tree) addedAt(dir string) (c newComponent, found bool) {
	if parent := t.byDir[filepath.Dir(dir)]; parent != nil {
		c, found = parent.added[filepath.Base(dir)]
	}
	return c, found
}

// createComponents adds to the plan the new components that are used.
func (t *tree) createComponents() {
	created := map[string]bool{}
	for _, change := range t.changes {
		for _, c := range change.components {
			if change.dropped || created[c.dir()] {
				continue
			}
			f, err := t.plan.Create(c.parent.doc.file.writable, path.Join(c.folder, kustomizationFile))
			if err != nil {
				panic(err) // The folder was seen not to exist.
			}
			f.Text, created[c.dir()] = c.text, true
		}
	}
}
