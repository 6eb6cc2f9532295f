package rules

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// A hand migration carries out a part of a rule: the new name in the old place, or the old name
// in the new place. This file derives those spellings from the rules.

type spellings struct {
	// misplaced is by the new path of a field's parent, and then the field's key.
	misplaced map[[2]string]spelling
	// forms holds the rules that change a value, by their new key.
	forms map[string][]*Rule
	wraps []*Rule
}

type spelling struct {
	rule *Rule
	to   fieldpath.Path
}

func (m *Migration) indexSpellings() spellings {
	s := spellings{misplaced: map[[2]string]spelling{}, forms: map[string][]*Rule{}}
	add := func(parent fieldpath.Path, name string, rule *Rule, to fieldpath.Path) {
		key := [2]string{parent.String(), name}
		if _, taken := s.misplaced[key]; !taken && !slices.Equal(parent.Child(name), to) {
			s.misplaced[key] = spelling{rule, to}
		}
	}
	moves := slices.DeleteFunc(slices.Clone(m.Rules), func(r *Rule) bool { return r.From == nil })
	home := func(r *Rule) fieldpath.Path { return m.Map(r.From[:len(r.From)-1]).Path }
	for _, rule := range moves {
		add(home(rule), rule.From.Last(), rule, rule.To)
	}
	for _, rule := range moves {
		if rule.Change.ChangesValue() {
			s.forms[rule.To.Last()] = append(s.forms[rule.To.Last()], rule)
		}
		if rule.Wraps() {
			s.wraps = append(s.wraps, rule)
		}
		if rule.To == nil || slices.Equal(rule.To, home(rule)) {
			continue
		}
		to, shared := rule.To, commonLength(home(rule), rule.To)
		parents := []fieldpath.Path{home(rule)}
		for length := shared + 1; length < len(to); length++ {
			parents = append(parents, to[:length])
		}
		for _, parent := range parents {
			add(parent, rule.From.Last(), rule, to)
			// One word, such as "name", could have been meant as anything.
			if strings.ToLower(to.Last()) != to.Last() {
				add(parent, to.Last(), rule, to)
			}
		}
		if group := to[:len(to)-1]; len(group) > shared+1 && group.Last() != "spec" && to[0] != "status" {
			add(home(rule), group.Last(), &Rule{Change: changes.Move, To: group, Why: rule.Why}, group)
		}
	}
	return s
}

func commonLength(a, b fieldpath.Path) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// Misplaced tells what a key means that the new version does not have below a new path. The target
// has no Rule if the key is right, or is unknown to the rules.
func (m *Migration) Misplaced(parent fieldpath.Path, key string) Target {
	s, found := m.spellings().misplaced[[2]string{parent.General().String(), key}]
	if !found || m.NewShape().At(parent).Field(key) != nil {
		return Target{Path: parent.Child(key)}
	}
	items := slices.DeleteFunc(slices.Clone(parent), func(step string) bool { return !fieldpath.IsItem(step) })
	return Target{Rule: s.rule, Path: concrete(s.to, items, nil)}
}

// FormAt returns the rule by which the value at a new path has another form than it had, or nil.
func (m *Migration) FormAt(path fieldpath.Path) *Rule {
	if len(path) == 0 {
		return nil
	}
	for _, rule := range m.spellings().forms[path.Last()] {
		if general := path.General(); slices.Equal(general, rule.To) || slices.Equal(general, rule.Also) {
			return rule
		}
	}
	return nil
}

// Correct follows a path that may be old, new or a mixture, and returns it as the new version has it. The
// target has no Rule if the path is right.
func (m *Migration) Correct(path fieldpath.Path) Target {
	corrected := Target{Path: fieldpath.Path{}}
	for _, key := range path {
		if form := m.FormAt(corrected.Path); form != nil && form.Change.MakesList && !fieldpath.IsItem(key) {
			corrected.Rule, corrected.Path = form, append(corrected.Path, "[name="+key+"]")
			if form.Change == changes.Arguments {
				corrected.Path = append(corrected.Path, changes.ValueKey)
			}
			continue
		}
		next := m.Misplaced(corrected.Path, key)
		if next.Path == nil {
			return next
		}
		corrected.Path = next.Path
		if next.Rule != nil {
			corrected.Rule = next.Rule
		}
	}
	return corrected
}

// WrapAt returns the rule by which the scalar at a new path has moved into a struct there, or nil.
func (m *Migration) WrapAt(path fieldpath.Path) *Rule {
	general := path.General()
	for _, rule := range m.spellings().wraps {
		if slices.Equal(general, rule.From) {
			return rule
		}
	}
	return nil
}
