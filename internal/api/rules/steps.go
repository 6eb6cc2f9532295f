package rules

import (
	"slices"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// Step is a node in the tree of a migration's rules: a field that a rule is about, or that leads to one.
type Step struct {
	// Path is the field's own path, and To is where its content is in the new version.
	Path, To fieldpath.Path
	// Rule is nil where the field only leads to others.
	Rule *Rule
	next map[string]*Step

	listOnce sync.Once
	below    []*Rule
}

// index builds the tree of the rules for which pathOf gives a path.
func index(rules []*Rule, pathOf func(*Rule) fieldpath.Path) *Step {
	root := &Step{Path: fieldpath.Path{}, To: fieldpath.Path{}}
	for _, rule := range rules {
		path := pathOf(rule)
		if path == nil {
			continue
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
	root.setTargets()
	return root
}

func (s *Step) setTargets() {
	for key, child := range s.next {
		child.To = s.To.Child(key)
		if child.Rule != nil {
			child.To = child.Rule.To
		}
		child.setTargets()
	}
}

// Next returns the step below a key or [fieldpath.Item], or nil. It may be called on nil.
func (s *Step) Next(key string) *Step {
	if s == nil {
		return nil
	}
	return s.next[key]
}

// Change returns what happens to the field, which is [changes.Move] where no rule says more. It
// may be called on nil.
func (s *Step) Change() *changes.Change {
	if s == nil || s.Rule == nil {
		return changes.Move
	}
	return s.Rule.Change
}

// Below returns the rules about fields inside this one, in the order of their paths.
func (s *Step) Below() []*Rule {
	if s == nil {
		return nil
	}
	s.listOnce.Do(s.listBelow)
	return slices.Clone(s.below)
}

func (s *Step) listBelow() {
	var below []*Rule
	for _, child := range s.next {
		if child.Rule != nil {
			below = append(below, child.Rule)
		}
		below = append(below, child.Below()...)
	}
	slices.SortFunc(below, func(a, b *Rule) int {
		return slices.Compare(slices.Concat(a.From, a.To), slices.Concat(b.From, b.To))
	})
	s.below = below
}

// Target is what became of an old path.
type Target struct {
	// Rule is the innermost rule on the way, or nil if the path stays as it is.
	Rule *Rule
	// Path is the whole new path, or nil if the field was removed. Also is its twin.
	Path, Also fieldpath.Path
	// Rest is the end of both paths that lies below the rule's field. Below a map that becomes a
	// list it begins with the map's key, which is now an item's name.
	Rest fieldpath.Path
	// Below lists the rules about fields inside the path.
	Below []*Rule
}

// Map follows an old path. Where a list is, any step stands for an item and is kept: an index,
// "-", or a selector such as [name=a].
func (m *Migration) Map(old fieldpath.Path) Target {
	target := Target{Path: old}
	step := m.Old()
	var items []string
	for i, key := range old {
		if step.Next(fieldpath.Item) != nil {
			items = append(items, key)
			key = fieldpath.Item
		}
		step = step.Next(key)
		if step == nil {
			break
		}
		if rule := step.Rule; rule != nil {
			rest := old[i+1:]
			target = Target{Rule: rule, Rest: rest, Path: concrete(rule.To, items, rest),
				Also: concrete(rule.Also, items, rest)}
		}
	}
	target.Below = step.Below()
	return target
}

// concrete puts the given steps in place of a path's items, and adds the rest.
func concrete(path fieldpath.Path, items []string, rest fieldpath.Path) fieldpath.Path {
	if path == nil {
		return nil
	}
	filled := slices.Concat(path, rest)
	for i := range path {
		if path[i] == fieldpath.Item {
			filled[i], items = items[0], items[1:]
		}
	}
	return filled
}
