package translate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
)

// field is what is known of one field of a template that is being patched. It never changes.
// The fields of an argument list are its arguments.
type field struct {
	present *logic.Formula
	// opaque is when it may have other fields than those listed.
	opaque *logic.Formula
	fields map[string]*field
	// sources are the values that a scalar may have, or the variables that fill an argument list.
	sources []source
}

// source has no value where an argument was removed.
type source struct {
	when  *logic.Formula
	value *value
}

var absent = &field{present: logic.False, opaque: logic.False}

func known(v *value) *field {
	return &field{present: logic.True, opaque: logic.False, sources: []source{{logic.True, v}}}
}

func opaque() *field { return &field{present: logic.True, opaque: logic.True} }

func emptyParent() *field { return &field{present: logic.True, opaque: logic.False} }

// child returns the field at a path, whose parent is f.
func (c *conditions) child(f *field, path fieldpath.Path) *field {
	if child := f.fields[path.Last()]; child != nil {
		return child
	}
	if f.opaque == logic.False {
		return absent
	}
	maybe := f.opaque.And(c.unknown(path))
	return &field{present: maybe, opaque: maybe}
}

// choose returns a field that is one where a condition holds, and another where it does not.
func (c *conditions) choose(path fieldpath.Path, when *logic.Formula, then, otherwise *field) *field {
	if when == logic.True {
		return then
	}
	f := &field{present: logic.If(when, then.present, otherwise.present), opaque: logic.If(when, then.opaque, otherwise.opaque), fields: map[string]*field{}}
	for _, key := range slices.Concat(otherwise.keys(), then.keys()) {
		if below := path.Child(key); f.fields[key] == nil {
			f.fields[key] = c.choose(below, when, c.child(then, below), c.child(otherwise, below))
		}
	}
	// A value that is there either way stays one source, or each restated list would double its lines.
	for _, s := range slices.Concat(otherwise.sourcesWhen(when.Not()), then.sourcesWhen(when)) {
		if i := slices.IndexFunc(f.sources, func(other source) bool { return other.value.equal(s.value) }); i >= 0 {
			f.sources[i].when = f.sources[i].when.Or(s.when)
		} else {
			f.sources = append(f.sources, s)
		}
	}
	return f
}

func (f *field) keys() []string { return slices.Sorted(maps.Keys(f.fields)) }

func (f *field) sourcesWhen(when *logic.Formula) []source {
	var kept []source
	for _, s := range f.sources {
		if s.when = s.when.And(when); s.when != logic.False {
			kept = append(kept, s)
		}
	}
	return kept
}

// unsourced is when the field is there with a value that is not known.
func (f *field) unsourced() *logic.Formula {
	when := f.present
	for _, s := range f.sources {
		when = when.Without(s.when)
	}
	return when
}

// holdsOther is when the field has anything but the given key.
func (f *field) holdsOther(key string) *logic.Formula {
	holds := f.opaque
	for name, child := range f.fields {
		if name != key {
			holds = holds.Or(child.present)
		}
	}
	return holds
}

// put returns f with another field at a path, of which f stands at the given depth.
func (c *conditions) put(f *field, path fieldpath.Path, depth int, when *logic.Formula, content *field) *field {
	if depth == len(path) {
		return c.choose(path, when, content, f)
	}
	changed := *f
	if content.present != logic.False {
		changed.present = f.present.Or(when)
	}
	changed.fields = map[string]*field{}
	maps.Copy(changed.fields, f.fields)
	changed.fields[path[depth]] = c.put(c.child(f, path[:depth+1]), path, depth+1, when, content)
	return &changed
}

// reading says how to take the nodes of one value.
type reading struct {
	// scalar returns what a scalar stands for, or nil if that is not known.
	scalar func(*yaml.Node) *value
	// when returns the condition under which a key or item is there, or nil if that is not known.
	// Without it, all are there.
	when func(*yaml.Node) *logic.Formula
}

func literally(n *yaml.Node) *value { return &value{node: n} }

// describe returns what is known of v1beta2 nodes at a path.
func (m *move) describe(path fieldpath.Path, n *yaml.Node, r reading) *field {
	f := &field{present: logic.True, opaque: logic.False, fields: map[string]*field{}}
	add := func(owner, key, content *yaml.Node) {
		if name := r.scalar(key); name == nil || name.node == nil {
			f.opaque = logic.True
			return
		}
		below := path.Child(key.Value)
		child := m.describe(below, content, r)
		if placeholder.Is(content.Value) && m.destinationAt(below).form() == crd.List {
			// The ${VARIABLE} may give [], which is no value.
			child = m.conditions.choose(below, m.conditions.unknown(below), child, absent)
		}
		if r.when != nil {
			when := r.when(owner)
			if when == nil {
				when = m.conditions.unknown(below)
			}
			child = m.conditions.choose(below, when, child, cmp.Or(f.fields[key.Value], absent))
		}
		f.fields[key.Value] = child
	}
	switch {
	case n.Kind == yaml.ScalarNode:
		v := r.scalar(n)
		if f = known(v); v == nil {
			return opaque()
		}
		if v.node == nil || isExpression(n) {
			f.opaque = logic.True
		}
	case m.isArguments(path):
		for _, entry := range n.Content {
			if name, content := yamledit.Get(entry, changes.NameKey), yamledit.Get(entry, changes.ValueKey); name != nil && content != nil {
				add(entry, name, content)
			} else {
				f.opaque = logic.True
			}
		}
	case yamledit.IsMapping(n):
		for key, content := range yamledit.Entries(n) {
			if !strings.HasPrefix(key.Value, pin) {
				add(key, key, content)
			}
		}
	default:
		f.opaque = logic.True
	}
	return f
}
