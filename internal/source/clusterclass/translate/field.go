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

// fieldState is what is known of one field of a template, at one point in the patches. It never changes.
// The fields of an argument list are its arguments.
type fieldState struct {
	// present is when the field is there.
	present *logic.Formula
	// hasUnknown is when it may have other fields than those listed.
	hasUnknown *logic.Formula
	fields     map[string]*fieldState
	// values are the values that a scalar may have, or the variables that fill an argument list.
	values []possibleValue
}

// possibleValue is a value, and when the field has it. The value is nil for an argument that was removed.
type possibleValue struct {
	when  *logic.Formula
	value *value
}

var absent = &fieldState{present: logic.False, hasUnknown: logic.False}

func known(v *value) *fieldState {
	return &fieldState{present: logic.True, hasUnknown: logic.False, values: []possibleValue{{logic.True, v}}}
}

func unknownContent() *fieldState { return &fieldState{present: logic.True, hasUnknown: logic.True} }

func emptyParent() *fieldState { return &fieldState{present: logic.True, hasUnknown: logic.False} }

// child returns the field at a path, whose parent is f.
func (c *conditions) child(f *fieldState, path fieldpath.Path) *fieldState {
	if child := f.fields[path.Last()]; child != nil {
		return child
	}
	if f.hasUnknown == logic.False {
		return absent
	}
	maybe := f.hasUnknown.And(c.unknown(path))
	return &fieldState{present: maybe, hasUnknown: maybe}
}

// choose returns a field that is one where a condition holds, and another where it does not.
func (c *conditions) choose(path fieldpath.Path, when *logic.Formula, then, otherwise *fieldState) *fieldState {
	if when == logic.True {
		return then
	}
	f := &fieldState{
		present:    logic.If(when, then.present, otherwise.present),
		hasUnknown: logic.If(when, then.hasUnknown, otherwise.hasUnknown),
		fields:     map[string]*fieldState{},
	}
	for _, key := range slices.Concat(otherwise.keys(), then.keys()) {
		if below := path.Child(key); f.fields[key] == nil {
			f.fields[key] = c.choose(below, when, c.child(then, below), c.child(otherwise, below))
		}
	}
	// A value that is there either way is listed once, or each restated list would double its lines.
	for _, s := range slices.Concat(otherwise.valuesWhen(when.Not()), then.valuesWhen(when)) {
		i := slices.IndexFunc(f.values, func(other possibleValue) bool { return other.value.equal(s.value) })
		if i >= 0 {
			f.values[i].when = f.values[i].when.Or(s.when)
		} else {
			f.values = append(f.values, s)
		}
	}
	return f
}

func (f *fieldState) keys() []string { return slices.Sorted(maps.Keys(f.fields)) }

func (f *fieldState) valuesWhen(when *logic.Formula) []possibleValue {
	var kept []possibleValue
	for _, s := range f.values {
		s.when = s.when.And(when)
		if s.when != logic.False {
			kept = append(kept, s)
		}
	}
	return kept
}

// valueUnknown is when the field is there with a value that is not known.
func (f *fieldState) valueUnknown() *logic.Formula {
	when := f.present
	for _, s := range f.values {
		when = when.Without(s.when)
	}
	return when
}

// holdsOther is when the field has anything but the given key.
func (f *fieldState) holdsOther(key string) *logic.Formula {
	holds := f.hasUnknown
	for name, child := range f.fields {
		if name != key {
			holds = holds.Or(child.present)
		}
	}
	return holds
}

// put returns f with another field at a path, of which f stands at the given depth.
func (c *conditions) put(
	f *fieldState, path fieldpath.Path, depth int, when *logic.Formula, content *fieldState,
) *fieldState {
	if depth == len(path) {
		return c.choose(path, when, content, f)
	}
	changed := *f
	if content.present != logic.False {
		changed.present = f.present.Or(when)
	}
	changed.fields = map[string]*fieldState{}
	maps.Copy(changed.fields, f.fields)
	changed.fields[path[depth]] = c.put(c.child(f, path[:depth+1]), path, depth+1, when, content)
	return &changed
}

// nodeReader says how to take the nodes of one value.
type nodeReader struct {
	// scalar returns what a scalar stands for, or nil if that is not known.
	scalar func(*yaml.Node) *value
	// when returns the condition under which a key or item is there, or nil if that is not known.
	// Without it, all are there.
	when func(*yaml.Node) *logic.Formula
}

func literal(n *yaml.Node) *value { return &value{node: n} }

// describe returns what is known of converted nodes at a path.
func (m *translation) describe(path fieldpath.Path, n *yaml.Node, r nodeReader) *fieldState {
	f := &fieldState{present: logic.True, hasUnknown: logic.False, fields: map[string]*fieldState{}}
	add := func(owner, key, content *yaml.Node) {
		if name := r.scalar(key); name == nil || name.node == nil {
			f.hasUnknown = logic.True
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
		if v == nil {
			return unknownContent()
		}
		f = known(v)
		if v.node == nil || isExpression(n) {
			f.hasUnknown = logic.True
		}
	case m.isArguments(path):
		for _, entry := range n.Content {
			name, content := yamledit.Get(entry, changes.NameKey), yamledit.Get(entry, changes.ValueKey)
			if name != nil && content != nil {
				add(entry, name, content)
			} else {
				f.hasUnknown = logic.True
			}
		}
	case yamledit.IsMapping(n):
		for key, content := range yamledit.Entries(n) {
			if !strings.HasPrefix(key.Value, pin) {
				add(key, key, content)
			}
		}
	default:
		f.hasUnknown = logic.True
	}
	return f
}
