package helpers

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// The interpreter has no instruction for [rules.Rule.Unless]. A fallback is converted first instead, and
// the field that takes precedence overwrites it.

// fallbacksFirst moves the rules at or inside a fallback to the front, and keeps their order.
func fallbacksFirst(all []*rules.Rule) []*rules.Rule {
	var first, rest []*rules.Rule
	for _, rule := range all {
		if slices.ContainsFunc(all, func(r *rules.Rule) bool { return r.Unless != nil && rule.From.HasPrefix(r.From) }) {
			first = append(first, rule)
		} else {
			rest = append(rest, rule)
		}
	}
	return append(first, rest...)
}

// withPrecedence returns the instructions for a rule, given the words of its own: CHANGE FROM TO.
func (s Site) withPrecedence(rule *rules.Rule, words []string) []string {
	for _, other := range s.fieldRules() {
		if other.Wraps() && slices.Equal(other.Unless, rule.From) && len(words) > 2 {
			// Written over the struct first, the value takes away the fallback inside it.
			wrapper := strings.TrimSuffix(words[2], "."+strings.Join(rule.To[len(other.From):], "."))
			words = slices.Insert(words, 2, wrapper)
		}
	}
	line := strings.Join(words, " ")
	if rule.Unless == nil || !slices.Equal(rule.Unless, rule.To) {
		return []string{line}
	}
	// The field that takes precedence is the target itself, so it waits under another name.
	move, target := changes.Move.Name+" ", words[2]
	return []string{move + target + " " + target + "Set", line, move + target + "Set " + target}
}
