// Package rules is the language in which an API change is stated, once and as data.
//
// A [Rule] says what happens to one field. A [Migration] holds the rules that take one kind from
// one version to another, and a [Set] holds the migrations that a run knows. Whatever converts an
// object, a patch or a path, or explains a field, derives from these. Package providers has the
// rules themselves.
package rules

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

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
	// Always is for a value that a controller acted on.
	Always
)

// Rule is one change to one field. Its paths begin at the object's root.
type Rule struct {
	// From is nil in a rule about a new field alone, and To is nil for a removed field.
	From, To fieldpath.Path
	// Also is a second place that gets the same value.
	Also fieldpath.Path
	// Unless is an old field that takes precedence. Where it is set, this one is dropped. It lies in or
	// below the mapping that holds From.
	Unless fieldpath.Path
	Change *changes.Change
	Effect Effect
	// Value is the default that is filled in, as YAML, or the name of the label that is copied.
	Value string
	// InEmpty has a default filled into an empty parent too, which would otherwise be dropped.
	InEmpty bool
	// Caution, if set, is the fix of a warning about each default that is filled in.
	Caution string
	// Why is a sentence for users.
	Why string
	// Successor is a sentence on what replaces a deprecated field.
	Successor string
}

// IsDeprecation reports whether the field moves to where it will be removed together with the old version.
func (r *Rule) IsDeprecation() bool { return slices.Contains(r.To, "deprecated") }

// Wraps reports whether a scalar moves into a struct that takes over its name.
func (r *Rule) Wraps() bool {
	return r.From != nil && len(r.To) > len(r.From) && r.To.HasPrefix(r.From)
}

// Rival returns [Rule.Unless] as a path that begins at the mapping which holds the field.
func (r *Rule) Rival() fieldpath.Path { return r.Unless[len(r.From)-1:] }

// DefaultNode returns the default that the rule fills in.
func (r *Rule) DefaultNode() *yaml.Node {
	if text, err := strconv.Unquote(r.Value); err == nil {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}
	}
	return yamledit.Plain(r.Value)
}

// List is some rules whose paths begin at the same struct. Paths are written like files[].path.
type List []Rule

// Convert gives a field's value another form, and may move it too.
func Convert(change *changes.Change, from, to, why string) List {
	return List{{Change: change, From: fieldpath.Parse(from), To: fieldpath.Parse(to), Why: why}}
}

// Move renames or moves a field. The paths of the inner rules begin inside it.
func Move(from, to, why string, inner ...List) List {
	return All(Convert(changes.Move, from, to, why), Mount(from, to, inner...))
}

// Wrap moves a scalar into a struct that takes over its name, as from flavor to flavor.filter.name.
func Wrap(field, inside, why string) List { return Move(field, field+"."+inside, why) }

// Inline moves a struct's fields up into its parent.
func Inline(field, why string) List {
	return List{{Change: changes.Move, From: fieldpath.Parse(field), To: fieldpath.Path{}, Why: why}}
}

// Remove drops a field.
func Remove(field string, effect Effect, why string) List {
	return List{{Change: changes.Remove, From: fieldpath.Parse(field), Effect: effect, Why: why}}
}

// Default fills in a new field where its parent is there.
func Default(field, value, why string) List {
	return List{{Change: changes.Default, To: fieldpath.Parse(field), Value: value, Why: why}}
}

// FromLabel fills in a new field from a label of the object.
func FromLabel(field, label, why string) List {
	return List{{Change: changes.FromLabel, To: fieldpath.Parse(field), Value: label, Why: why}}
}

// OmitZero drops the zero values of some fields, which are named by their new paths.
func OmitZero(why string, fields ...string) List {
	var list List
	for _, field := range fields {
		list = append(list, Rule{Change: changes.OmitZero, To: fieldpath.Parse(field), Why: why})
	}
	return list
}

// Also sends the value of a list's one rule to a second place.
func (l List) Also(to string) List {
	l[0].Also = fieldpath.Parse(to)
	return l
}

// Unless makes a list's first rule a fallback, for a field that counts only where another is not set.
func (l List) Unless(preferred string) List {
	l[0].Unless = fieldpath.Parse(preferred)
	return l
}

// Caution sets [Rule.Caution] on a list's one rule.
func (l List) Caution(fix string) List {
	l[0].Caution = fix
	return l
}

// InEmpty sets [Rule.InEmpty] on a list's one rule.
func (l List) InEmpty() List {
	l[0].InEmpty = true
	return l
}

// All joins lists.
func All(lists ...List) List { return slices.Concat(lists...) }

// Under mounts rules at a field that keeps its path.
func Under(path string, lists ...List) List { return Mount(path, path, lists...) }

// Mount mounts rules at a field that another rule moves.
func Mount(from, to string, lists ...List) List {
	prefix := func(head string, path fieldpath.Path) fieldpath.Path {
		if path == nil {
			return nil
		}
		return slices.Concat(fieldpath.Parse(head), path)
	}
	mounted := All(lists...)
	for i := range mounted {
		rule := &mounted[i]
		rule.From = prefix(from, rule.From)
		rule.Unless = prefix(from, rule.Unless)
		rule.To = prefix(to, rule.To)
		rule.Also = prefix(to, rule.Also)
	}
	return mounted
}
