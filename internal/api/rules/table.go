package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// Table holds the rules that take one kind from one old version to v1beta2.
type Table struct {
	Group, Version, Kind string
	Rules                []*Rule

	old, current func() *Step
	spellings    func() spellings
}

// Step is a field that rules are about, or that leads to such fields.
type Step struct {
	// Path is the field's own path, and To is where its content is in v1beta2.
	Path, To Path
	// Rule is nil where the field only leads to others.
	Rule *Rule
	next map[string]*Step
}

var tables = slices.Concat(coreTables(), kubeadmTables(), dockerTables())

func table(group, version, kind string, sets ...set) *Table {
	t := &Table{Group: group, Version: version, Kind: kind}
	for _, rule := range all(sets...) {
		t.Rules = append(t.Rules, &rule)
	}
	return t.indexed()
}

func (t *Table) indexed() *Table {
	t.old = sync.OnceValue(func() *Step { return index(t.Rules, true) })
	t.current = sync.OnceValue(func() *Step { return index(t.Rules, false) })
	t.spellings = sync.OnceValue(t.indexSpellings)
	return t
}

func index(rules []*Rule, old bool) *Step {
	root := &Step{Path: Path{}, To: Path{}}
	for _, rule := range rules {
		if old != (rule.From != nil) {
			continue
		}
		path := rule.To
		if old {
			path = rule.From
		}
		step := root
		for i, key := range path {
			if step.next == nil {
				step.next = map[string]*Step{}
			}
			if step.next[key] == nil {
				step.next[key] = &Step{Path: path[:i+1]}
			}
			step = step.next[key]
		}
		step.Rule = rule
	}
	root.place()
	return root
}

func (s *Step) place() {
	for key, child := range s.next {
		if child.To = s.To.Child(key); child.Rule != nil {
			child.To = child.Rule.To
		}
		child.place()
	}
}

// Next returns the step below a key or [Item], or nil. It may be called on nil.
func (s *Step) Next(key string) *Step {
	if s == nil {
		return nil
	}
	return s.next[key]
}

// Below returns the rules about fields inside this one, in the order of their paths.
func (s *Step) Below() []*Rule {
	var below []*Rule
	if s != nil {
		for _, child := range s.next {
			if child.Rule != nil {
				below = append(below, child.Rule)
			}
			below = append(below, child.Below()...)
		}
	}
	slices.SortFunc(below, func(a, b *Rule) int { return slices.Compare(slices.Concat(a.From, a.To), slices.Concat(b.From, b.To)) })
	return below
}

// Tables returns every table.
func Tables() []*Table { return tables }

// For returns the table for an object at an old version, or nil.
func For(apiVersion, kind string) *Table {
	group, version, _ := strings.Cut(apiVersion, "/")
	for _, t := range tables {
		if t.Kind == kind && t.Version == version && t.Group == group {
			return t
		}
	}
	return nil
}

// ForKind returns the table from a kind's last old version, or nil if it is not Cluster API's.
func ForKind(group, kind string) *Table {
	for _, t := range slices.Backward(tables) {
		if t.Kind == kind && t.Group == group {
			return t
		}
	}
	return nil
}

// OldAPIVersion is the apiVersion that the table converts from.
func (t *Table) OldAPIVersion() string { return t.Group + "/" + t.Version }

// NewAPIVersion is the apiVersion that the table converts to.
func (t *Table) NewAPIVersion() string { return t.Group + "/" + capi.V1Beta2 }

// Type returns the old type.
func (t *Table) Type() *capi.Type { return capi.Lookup(t.OldAPIVersion(), t.Kind) }

// Old returns the root of the rules that have a From, by their old paths.
func (t *Table) Old() *Step { return t.old() }

// Current returns the root of the rules that have no From, by their v1beta2 paths.
func (t *Table) Current() *Step { return t.current() }

// Only returns a table of the rules that a function keeps.
func (t *Table) Only(keep func(*Rule) bool) *Table {
	return t.With(slices.DeleteFunc(slices.Clone(t.Rules), func(r *Rule) bool { return !keep(r) })...)
}

// With returns a table of other rules for the same kind.
func (t *Table) With(rules ...*Rule) *Table {
	return (&Table{Group: t.Group, Version: t.Version, Kind: t.Kind, Rules: rules}).indexed()
}

// Target is what became of an old path.
type Target struct {
	// Rule is the innermost rule on the way, or nil if the path stays as it is.
	Rule *Rule
	// Path is the whole path in v1beta2, or nil if the field was removed. Also is its twin.
	Path, Also Path
	// Rest is the end of both paths that lies below the rule's field. Below Arguments and
	// NamedList it begins with the map's key, which v1beta2 holds as an item's name instead.
	Rest Path
	// Below lists the rules about fields inside the path.
	Below []*Rule
}

// ArgumentPaths returns where the kind has arguments, which is alike at both versions. It may be
// called on nil.
func (t *Table) ArgumentPaths() (paths []Path) {
	if t == nil {
		return nil
	}
	for _, rule := range t.Rules {
		if rule.Change == Arguments {
			paths = append(paths, rule.To)
		}
	}
	return paths
}

// Map follows an old path. Where a list is, any step stands for an item and is kept: an index,
// "-", or a selector such as [name=a].
func (t *Table) Map(old Path) Target {
	target := Target{Path: old}
	step := t.Old()
	var items []string
	for i, key := range old {
		if step.Next(Item) != nil {
			items, key = append(items, key), Item
		}
		if step = step.Next(key); step == nil {
			break
		}
		if rule := step.Rule; rule != nil {
			rest := old[i+1:]
			target = Target{Rule: rule, Rest: rest, Path: concrete(rule.To, items, rest), Also: concrete(rule.Also, items, rest)}
		}
	}
	target.Below = step.Below()
	return target
}

func concrete(path Path, items []string, rest Path) Path {
	if path == nil {
		return nil
	}
	filled := slices.Concat(path, rest)
	for i := range path {
		if path[i] == Item {
			filled[i], items = items[0], items[1:]
		}
	}
	return filled
}
