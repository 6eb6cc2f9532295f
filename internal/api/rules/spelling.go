package rules

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// A hand migration carries out a part of a rule: the new name in the old place, or the old name
// in the new place. This file derives those spellings from the rules.

type spellings struct {
	// misplaced is by the v1beta2 path of a field's parent, and then the field's key.
	misplaced map[[2]string]spelling
	// forms holds the rules that change a value, by their new key.
	forms map[string][]*Rule
}

type spelling struct {
	rule *Rule
	to   Path
}

func (t *Table) indexSpellings() spellings {
	s := spellings{map[[2]string]spelling{}, map[string][]*Rule{}}
	add := func(parent Path, name string, rule *Rule, to Path) {
		key := [2]string{parent.String(), name}
		if _, taken := s.misplaced[key]; !taken && !slices.Equal(parent.Child(name), to) {
			s.misplaced[key] = spelling{rule, to}
		}
	}
	moves := slices.DeleteFunc(slices.Clone(t.Rules), func(r *Rule) bool { return r.From == nil })
	home := func(r *Rule) Path { return t.Map(r.From[:len(r.From)-1]).Path }
	for _, rule := range moves {
		add(home(rule), rule.From.Last(), rule, rule.To)
	}
	for _, rule := range moves {
		if rule.Change != Move && rule.Change != Remove {
			s.forms[rule.To.Last()] = append(s.forms[rule.To.Last()], rule)
		}
		if rule.To == nil || slices.Equal(rule.To, home(rule)) {
			continue
		}
		to, shared := rule.To, commonLength(home(rule), rule.To)
		parents := []Path{home(rule)}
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
			add(home(rule), group.Last(), &Rule{To: group, Why: rule.Why}, group)
		}
	}
	return s
}

func commonLength(a, b Path) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// NewShape describes the kind at v1beta2.
func (t *Table) NewShape() *capi.Shape { return t.Type().Current.Shape() }

// Misplaced tells what a key means that v1beta2 does not have below a v1beta2 path. The target
// has no Rule if the key is right, or is unknown to the rules.
func (t *Table) Misplaced(parent Path, key string) Target {
	s, found := t.spellings().misplaced[[2]string{parent.General().String(), key}]
	if !found || t.NewShape().At(parent).Field(key) != nil {
		return Target{Path: parent.Child(key)}
	}
	items := slices.DeleteFunc(slices.Clone(parent), func(step string) bool { return !IsItem(step) })
	return Target{Rule: s.rule, Path: concrete(s.to, items, nil)}
}

// FormAt returns the rule by which the value at a v1beta2 path has another form than it had, or nil.
func (t *Table) FormAt(path Path) *Rule {
	if len(path) == 0 {
		return nil
	}
	for _, rule := range t.spellings().forms[path.Last()] {
		if general := path.General(); slices.Equal(general, rule.To) || slices.Equal(general, rule.Also) {
			return rule
		}
	}
	return nil
}

// Mend follows a path that may be old, new or a mixture, and returns it as v1beta2 has it. The
// target has no Rule if the path needs no mending.
func (t *Table) Mend(path Path) Target {
	mended := Target{Path: Path{}}
	for _, key := range path {
		if form := t.FormAt(mended.Path); form != nil && form.Change.MakesList() && !IsItem(key) {
			mended.Rule, mended.Path = form, append(mended.Path, "[name="+key+"]")
			if form.Change == Arguments {
				mended.Path = append(mended.Path, "value")
			}
			continue
		}
		next := t.Misplaced(mended.Path, key)
		if next.Path == nil {
			return next
		}
		if mended.Path = next.Path; next.Rule != nil {
			mended.Rule = next.Rule
		}
	}
	return mended
}
