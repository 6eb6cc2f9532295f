package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	replacements "sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// replacement copies a field of one object into others.
type replacement struct {
	*reference
	source     *selector
	sourcePath *fieldPath
	targets    []replacementTarget
}

// use is a replacement as one kustomization lists it.
type use struct {
	*replacement
	owner *kustomization
}

type replacementTarget struct {
	node     *yaml.Node
	selector *selector
	rejects  []*selector
	paths    []*fieldPath
}

// readReplacements reads a list whose entries may each name a file with one replacement or more.
func (t *tree) readReplacements(k *kustomization, holder place) (found []transformer) {
	for _, item := range yamledit.Items(field(holder.node, "replacements")) {
		if field(item, "path") == nil {
			found = append(found, use{t.readReplacement(holder.doc, item), k})
		}
		k.refuseRemote(place{holder.doc, field(item, "path")})
		for _, d := range t.documentsAt(k, holder.doc, field(item, "path")) {
			if yamledit.IsMapping(d.root) {
				found = append(found, use{t.readReplacement(d, d.root), k})
			}
			for _, inner := range yamledit.Items(d.root) {
				found = append(found, use{t.readReplacement(d, inner), k})
			}
		}
	}
	return found
}

func (t *tree) readReplacement(d *document, n *yaml.Node) *replacement {
	if r := t.replacementAt[n]; r != nil {
		return r
	}
	r := &replacement{reference: t.newReference(place{d, n})}
	t.replacementAt[n] = r
	if source := field(n, "source"); source != nil {
		r.source, r.sourcePath = r.addSelector(source).literally(), r.addPath(field(source, "fieldPath"), dotted)
	}
	for _, item := range yamledit.Items(field(n, "targets")) {
		target := replacementTarget{node: item, selector: r.addSelector(field(item, "select"))}
		for _, reject := range yamledit.Items(field(item, "reject")) {
			target.rejects = append(target.rejects, r.addSelector(reject))
		}
		for _, path := range yamledit.Items(field(item, "fieldPaths")) {
			target.paths = append(target.paths, r.addPath(path, dotted))
			target.paths[len(target.paths)-1].removeWith(pathRemoval(d, field(n, "targets"), item, path))
		}
		r.targets = append(r.targets, target)
	}
	return r
}

// pathRemoval takes a target out with its last path, since one without paths would set a name.
func pathRemoval(d *document, targets, target, path *yaml.Node) edit {
	return edit{doc: d, apply: func(twin func(*yaml.Node) *yaml.Node) {
		if paths := field(target, "fieldPaths"); len(twin(paths).Content) > 1 {
			removal(d, paths, path).apply(twin)
		} else {
			removal(d, targets, target).apply(twin)
		}
	}}
}

func (r use) trace(s *scope) {
	source := capi.Object{"metadata": map[string]any{"name": fieldText(r.node, "sourceValue")}}
	if r.source != nil {
		if i := slices.IndexFunc(s.objects, r.source.picks); i >= 0 {
			source, r.picked, r.sourcePath.objects = s.objects[i].Object, append(r.picked, s.objects[i]), append(r.sourcePath.objects, s.objects[i])
		}
	}
	for _, target := range r.targets {
		for i, o := range s.objects {
			if !target.selector.picks(o) || slices.ContainsFunc(target.rejects, func(reject *selector) bool { return reject.picks(o) }) {
				continue
			}
			r.picked, o.origin.isEdited, s.edited = append(r.picked, o), true, append(s.edited, o.origin)
			for _, path := range target.paths {
				path.objects = append(path.objects, o)
			}
			s.objects[i] = o.with(r.copy(source, o.Object, target))
			if fieldText(target.node, "options", "create") == "true" {
				r.creations = append(r.creations, creation{r.owner, o, s.objects[i].Object})
			}
		}
	}
	r.noteUnseen(s)
}

// copy has kustomize do the work, between two objects that are wrapped so that each has a kind
// of its own to be selected by.
func (r *replacement) copy(source, into capi.Object, target replacementTarget) capi.Object {
	const inside = "object"
	wrap := func(kind string, o capi.Object) *kyaml.RNode {
		return kyaml.NewRNode(nodeOf(map[string]any{"kind": kind, "metadata": map[string]any{"name": "wrapper"}, inside: map[string]any(o)}))
	}
	from := &types.SourceSelector{
		FieldPath: inside + "." + strings.TrimPrefix(cmp.Or(fieldText(r.node, "source", "fieldPath"), types.DefaultReplacementFieldPath), "."),
		Options:   fieldOptions(field(r.node, "source")),
	}
	to := &types.TargetSelector{Select: &types.Selector{}, Options: fieldOptions(target.node)}
	from.Kind, to.Select.Kind = "Source", "Target"
	for _, path := range target.paths {
		to.FieldPaths = append(to.FieldPaths, inside+"."+strings.TrimPrefix(yamledit.Text(path.node), "."))
	}
	if len(to.FieldPaths) == 0 {
		to.FieldPaths = []string{inside + "." + types.DefaultReplacementFieldPath}
	}
	wrapped := wrap(to.Select.Kind, into)
	filter := replacements.Filter{Replacements: []types.Replacement{{Source: from, Targets: []*types.TargetSelector{to}}}}
	if _, err := filter.Filter([]*kyaml.RNode{wrap(from.Kind, source), wrapped}); err != nil {
		return into // The build fails too, and says why.
	}
	value, _ := decode(yamledit.Get(wrapped.YNode(), inside)).(map[string]any)
	return value
}

func fieldOptions(n *yaml.Node) *types.FieldOptions {
	var options *types.FieldOptions
	if n = field(n, "options"); n == nil || n.Decode(&options) != nil {
		return nil
	}
	return options
}
