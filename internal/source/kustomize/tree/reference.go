package tree

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
)

// ReferenceKind tells apart the three things that name a field by its path. Each has its own syntax.
type ReferenceKind int

const (
	// Replacement copies a field into others. Its paths read spec.files.0.path or spec.files.[path=a].content.
	Replacement ReferenceKind = iota
	// Variable is an item of vars. Its path reads spec.files[0].path.
	Variable
	// FieldSpec tells a transformer where to write. Its path reads spec/files/path, with no step for list items.
	FieldSpec
)

// Reference is a replacement, a variable or a field spec.
type Reference struct {
	files.Place
	Kind ReferenceKind
	// Source is what a replacement copies. It is nil for one with a sourceValue, and for the other kinds.
	Source *Selection
	// Targets has one element, except in a replacement.
	Targets []*Selection
}

// Selection is some objects, and paths into them.
type Selection struct {
	files.Place
	Selector *Selector
	Rejects  []*Selector
	Paths    []*Path
}

// Path is the text that names a field.
type Path struct {
	files.Place
	// IsNameReference is set for a field spec that is given another object's name.
	IsNameReference bool
	// Removal takes the path out if its field is gone. It is nil where that cannot be done.
	Removal *files.Edit
}

// Selections returns the source, if any, and then the targets.
func (r *Reference) Selections() []*Selection {
	if r.Source == nil {
		return r.Targets
	}
	return append([]*Selection{r.Source}, r.Targets...)
}

func (s *Selection) add(path *Path) {
	if path.Text() != "" {
		s.Paths = append(s.Paths, path)
	}
}

func readVariable(item files.Place) *Reference {
	target := &Selection{Place: item, Selector: NewSelector(item.Get("objref")).literally()}
	target.add(&Path{Place: item.Get("fieldref", "fieldPath")})
	return &Reference{Place: item, Kind: Variable, Targets: []*Selection{target}}
}

// readFieldSpecs finds every list item below a place that has a path, or names a kind that others refer to.
func (t *Tree) readFieldSpecs(k *Kustomization, root files.Place) {
	for _, list := range root.All() {
		isNameReference := slices.ContainsFunc(root.Items("nameReference"), func(kind files.Place) bool {
			return kind.Get("fieldSpecs") == list
		})
		for _, item := range list.Items() {
			if item.Text("path") == "" && item.Text("kind") == "" {
				continue
			}
			if t.referenceAt[item] == nil {
				removal := list.Remove(item)
				target := &Selection{Place: item, Selector: NewSelector(item)}
				target.add(&Path{Place: item.Get("path"), IsNameReference: isNameReference, Removal: &removal})
				t.referenceAt[item] = &Reference{Place: item, Kind: FieldSpec, Targets: []*Selection{target}}
			}
			k.References = append(k.References, t.referenceAt[item])
		}
	}
}

// readReplacements reads a list whose items may each name a file with one replacement or more.
func (t *Tree) readReplacements(k *Kustomization, holder files.Place) {
	var found []files.Place
	for _, item := range holder.Items("replacements") {
		if !item.Has("path") {
			found = append(found, item)
		}
		k.refuseRemote(item.Get("path"))
		for _, d := range t.documentsAt(k, item.Get("path")) {
			if yamledit.IsMapping(d.Root) {
				found = append(found, d.Top())
			}
			found = append(found, d.Top().Items()...)
		}
	}
	for _, at := range found {
		if t.referenceAt[at] == nil {
			t.referenceAt[at] = readReplacement(at)
		}
		k.References = append(k.References, t.referenceAt[at])
		k.Transformers = append(k.Transformers, Transformer{Replacement: t.referenceAt[at]})
	}
}

func readReplacement(at files.Place) *Reference {
	r := &Reference{Place: at, Kind: Replacement}
	if source := at.Get("source"); source.Has() {
		r.Source = &Selection{Place: source, Selector: NewSelector(source).literally()}
		r.Source.add(&Path{Place: source.Get("fieldPath")})
	}
	for _, item := range at.Items("targets") {
		target := &Selection{Place: item, Selector: NewSelector(item.Get("select"))}
		for _, reject := range item.Items("reject") {
			target.Rejects = append(target.Rejects, NewSelector(reject))
		}
		for _, path := range item.Items("fieldPaths") {
			target.add(&Path{Place: path, Removal: pathRemoval(at.Get("targets"), item, path)})
		}
		r.Targets = append(r.Targets, target)
	}
	return r
}

// pathRemoval takes a target out with its last path, since one without paths would set a name.
func pathRemoval(targets, target, path files.Place) *files.Edit {
	return &files.Edit{Doc: path.Doc, Apply: func(c files.Copy) {
		if paths := target.Get("fieldPaths"); len(c[paths.Node].Content) > 1 {
			paths.Remove(path).Apply(c)
		} else {
			targets.Remove(target).Apply(c)
		}
	}}
}
