// Package catalog names and describes every rule that a finding can carry.
// Rule names are a public interface: one that was released is never renamed.
package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/capi-migrate/capi-migrate/report"
)

// Rule is one kind of finding.
type Rule struct {
	Name string
	// Severity is the usual one; a single finding may have another.
	Severity report.Severity
	// Rolls is set if every finding of the rule predicts a rollout. Other rules' findings may set their own.
	Rolls bool
	// Summary is one sentence.
	Summary string
	// Detail says why it matters and what to do, in Markdown paragraphs.
	Detail string
	// Before and After are an optional example of the problem and its fix.
	Before, After string
}

var byName = map[string]*Rule{}

func define(rule Rule) *Rule {
	if byName[rule.Name] != nil {
		panic("catalog: two rules are named " + rule.Name)
	}
	byName[rule.Name] = &rule
	return &rule
}

// Lookup returns the rule of that name, or nil.
func Lookup(name string) *Rule { return byName[name] }

// Names returns every rule's name, sorted.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// Validate refuses a name that no rule has.
func Validate(names []string) error {
	for _, name := range names {
		if Lookup(name) == nil {
			return fmt.Errorf("no rule is named %q; `capi-migrate explain` lists them", name)
		}
	}
	return nil
}

// All returns every rule, sorted by name.
func All() []*Rule {
	var rules []*Rule
	for _, name := range Names() {
		rules = append(rules, byName[name])
	}
	return rules
}

// Findingf starts a finding of this rule at its usual severity.
func (r *Rule) Findingf(format string, args ...any) report.Finding {
	return report.Finding{Rule: r.Name, Severity: r.Severity, Rolls: r.Rolls, Message: fmt.Sprintf(format, args...)}
}

// Markdown gives the rule's detail and example.
func (r *Rule) Markdown() string {
	if r.Before == "" {
		return r.Detail + "\n"
	}
	return fmt.Sprintf("%s\n\nBefore:\n\n```\n%s\n```\n\nAfter:\n\n```\n%s\n```\n", r.Detail, r.Before, r.After)
}
