// Package rules states how each kind changes from v1beta1 to v1beta2, once and as data.
// Whatever converts an object, a patch or a path, or explains a field, derives from these tables.
package rules

import (
	"slices"
)

// Change is what happens to a field's value.
type Change int

const (
	// Move leaves the value as it is. A mapping that moves onto its own parent is merged into it.
	Move Change = iota
	// Seconds turns a duration such as "5m" into a whole number of seconds.
	Seconds
	// Arguments turns a map of strings into a list of name and value, sorted by name.
	Arguments
	// NamedList turns a map of objects into a list of them, each with a name, sorted by it.
	NamedList
	// Group cuts an apiVersion down to its group.
	Group
	// Remove drops the field. Such a rule has no To.
	Remove

	// The rest are about a v1beta2 field alone. They have no From.

	// Default fills in Value where the field's parent is there and the field is not.
	Default
	// OmitZero drops false, 0, "", {} and [], which the webhook drops too.
	OmitZero
	// FromLabel copies the label named by Value.
	FromLabel
)

// MakesList reports whether the change turns a map into a list.
func (c Change) MakesList() bool { return c == Arguments || c == NamedList }

// Effect says when a removed field's value made a difference.
type Effect int

// The effects of a removed field.
const (
	Never Effect = iota
	WhenTrue
	WhenAboveOne
	// WhenOtherNamespace is for a namespace that is not the object's own.
	WhenOtherNamespace
	// WhenOtherThanCluster is for a value that would otherwise come from the Cluster.
	WhenOtherThanCluster
)

// Rule is one change to one field. Its paths begin at the object's root.
type Rule struct {
	From, To Path
	// Also is a second place that gets the same value.
	Also   Path
	Change Change
	Effect Effect
	Value  string
	// InEmpty has a Default filled into an empty parent too, which would otherwise be dropped.
	InEmpty bool
	// Why is a sentence for users.
	Why string
}

// set is some rules whose paths begin at the same struct.
type set []Rule

func change(c Change, from, to, why string) set {
	return set{{Change: c, From: ParsePath(from), To: ParsePath(to), Why: why}}
}

func move(from, to, why string) set { return change(Move, from, to, why) }

func seconds(from, to string) set {
	return change(Seconds, from, to, "Durations are whole numbers of seconds.")
}

func remove(from string, effect Effect, why string) set {
	return set{{Change: Remove, From: ParsePath(from), Effect: effect, Why: why}}
}

func fill(to, value, why string) set {
	return set{{Change: Default, To: ParsePath(to), Value: value, Why: why}}
}

// each makes the same kind of rule for several v1beta2 fields.
func each(c Change, why string, fields ...string) set {
	var s set
	for _, field := range fields {
		s = append(s, Rule{Change: c, To: ParsePath(field), Why: why})
	}
	return s
}

// also sends the value of a set's one rule to a second place.
func (s set) also(to string) set {
	s[0].Also = ParsePath(to)
	return s
}

// inEmpty sets [Rule.InEmpty] on a set's one rule.
func (s set) inEmpty() set {
	s[0].InEmpty = true
	return s
}

func all(sets ...set) set { return slices.Concat(sets...) }

// under mounts rules at a field that keeps its path.
func under(path string, sets ...set) set { return mount(path, path, sets...) }

// moved mounts rules at a field that moves.
func moved(from, to, why string, sets ...set) set {
	return all(move(from, to, why), mount(from, to, sets...))
}

func mount(from, to string, sets ...set) set {
	mounted := all(sets...)
	prefix := func(head string, path Path) Path {
		if path == nil {
			return nil
		}
		return slices.Concat(ParsePath(head), path)
	}
	for i, r := range mounted {
		mounted[i].From, mounted[i].To, mounted[i].Also = prefix(from, r.From), prefix(to, r.To), prefix(to, r.Also)
	}
	return mounted
}
