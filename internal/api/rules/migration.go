package rules

import (
	"slices"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// Migration takes one kind from one version to another. It can be used once it is in a [Set].
type Migration struct {
	Group, Kind string
	// Provider names the provider of a kind that moves only when its CRD is given, such as Metal3.
	Provider string
	// ShortNames are those that kubectl takes for the kind.
	ShortNames []string
	// From and To are versions, such as v1beta1.
	From, To string
	Rules    []*Rule

	OldSchema, NewSchema *crd.Schema
	// Installed is the new version in the user's CRD, where NewSchema is the program's own. It may be nil.
	Installed *crd.Schema
	// Converter is the kind's own conversion code, against which each result is proved. Without
	// one, a result is only validated against NewSchema.
	Converter Converter

	// RemovedIn names the first release that does not serve From, if it is known: "Cluster API v1.16".
	RemovedIn string
	// Caveats are the old fields whose outcome depends on the release that the user runs.
	Caveats []Caveat
	// RemovedConditions are the condition types that the new version no longer reports.
	RemovedConditions []Condition

	set          *Set
	old, current func() *Step
	spellings    func() spellings
}

// Converter is what a kind's conversion webhook does.
type Converter interface {
	// Up converts an object to the new version.
	Up(old capi.Object) (capi.Object, error)
	// Down returns the view of a new object at the old version.
	Down(current capi.Object) (capi.Object, error)
	// Normalize passes an old object through its Go struct.
	Normalize(old capi.Object) (capi.Object, error)
	// NormalizeNew passes a new object through its Go struct, as every controller does.
	NormalizeNew(current capi.Object) (capi.Object, error)
}

// Caveat is a warning about each object that has a field.
type Caveat struct {
	// Field is the old path.
	Field fieldpath.Path
	// Message has a %s for the field's name.
	Message, Fix string
	// Rolls is set if Machines may roll.
	Rolls bool
	// Dropped is set if the warning is for the releases whose old version lacks the field. It is the
	// message for a user whose CRD shows such a release.
	Dropped string
}

// Condition is a condition type that other tools commonly wait for.
type Condition struct {
	Type string
	// Successor is the type that is closest to it, if there is one. Instead says what to read now.
	Successor, Instead string
}

// Rules returns the rules of some lists, for [Migration.Rules].
func Rules(lists ...List) []*Rule {
	var rules []*Rule
	for _, rule := range All(lists...) {
		rules = append(rules, &rule)
	}
	return rules
}

// With returns a migration of the same kind with other rules.
func (m *Migration) With(rules ...*Rule) *Migration {
	other := *m
	other.Rules = rules
	other.old = sync.OnceValue(func() *Step { return index(rules, func(r *Rule) fieldpath.Path { return r.From }) })
	other.current = sync.OnceValue(func() *Step { return index(rules, pathOfNewField) })
	other.spellings = sync.OnceValue(other.indexSpellings)
	return &other
}

func pathOfNewField(r *Rule) fieldpath.Path {
	if r.From != nil {
		return nil
	}
	return r.To
}

// Only returns a migration with the rules that a function keeps.
func (m *Migration) Only(keep func(*Rule) bool) *Migration {
	return m.With(slices.DeleteFunc(slices.Clone(m.Rules), func(r *Rule) bool { return !keep(r) })...)
}

// Set returns the set that the migration belongs to, which knows the kinds that its objects refer to.
func (m *Migration) Set() *Set { return m.set }

// OldAPIVersion is the apiVersion that the migration converts from.
func (m *Migration) OldAPIVersion() string { return m.Group + "/" + m.From }

// NewAPIVersion is the apiVersion that the migration converts to.
func (m *Migration) NewAPIVersion() string { return m.Group + "/" + m.To }

// OldShape describes the kind at the old version.
func (m *Migration) OldShape() *crd.Shape { return m.OldSchema.Shape() }

// NewShape describes the kind at the new version.
func (m *Migration) NewShape() *crd.Shape { return m.NewSchema.Shape() }

// Old returns the root of the rules that have a From, by their old paths.
func (m *Migration) Old() *Step { return m.old() }

// Current returns the root of the rules that have no From, by their new paths.
func (m *Migration) Current() *Step { return m.current() }

// ArgumentPaths returns where the kind has arguments, which is alike at both versions. It may be
// called on nil.
func (m *Migration) ArgumentPaths() (paths []fieldpath.Path) {
	if m == nil {
		return nil
	}
	for _, rule := range m.Rules {
		if rule.Change == changes.Arguments {
			paths = append(paths, rule.To)
		}
	}
	return paths
}
