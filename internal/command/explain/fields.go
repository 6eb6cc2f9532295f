package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// field is a rule of one kind.
type field struct {
	table *rules.Table
	*rules.Rule
}

func (f field) path() rules.Path {
	if f.From == nil {
		return f.To
	}
	return f.From
}

func (f field) String() string {
	return fmt.Sprintf("%s.%s -> %s", f.table.Kind, f.path(), outcome(f.Rule, rules.Path.String))
}

// outcome says in a few words what becomes of a field.
func outcome(rule *rules.Rule, show func(rules.Path) string) string {
	to := show(rule.To)
	switch {
	case rule.Also != nil:
		return to + " and " + show(rule.Also)
	case rule.Change == rules.Remove:
		return "removed"
	case rule.Change == rules.Arguments:
		return "a list of name and value"
	case rule.Change == rules.NamedList:
		return "a list of named items"
	case rule.Change == rules.Default:
		return rule.Value + " where it was not set"
	case rule.Change == rules.OmitZero:
		return "left out when empty, 0 or false"
	case rule.Change == rules.FromLabel:
		return "taken from the label " + rule.Value
	}
	return to
}

func reason(rule *rules.Rule) string { return strings.TrimSpace(rule.Why + " " + rule.Successor()) }

func endsIn(path, end rules.Path) bool {
	isItem := func(step string) bool { return step == rules.Item }
	path, end = slices.DeleteFunc(slices.Clone(path), isItem), slices.DeleteFunc(slices.Clone(end), isItem)
	return len(end) > 0 && len(path) >= len(end) && slices.EqualFunc(path[len(path)-len(end):], end, strings.EqualFold)
}

// fieldTopics takes a path for an old one if it can, else for a new one, else for one that no
// rule names.
func fieldTopics(tables []*rules.Table, path rules.Path) []Topic {
	for _, matches := range []func(*rules.Rule) bool{
		func(r *rules.Rule) bool { return endsIn(r.From, path) },
		func(r *rules.Rule) bool { return endsIn(r.To, path) || endsIn(r.Also, path) },
	} {
		var fields []field
		for _, table := range tables {
			for _, rule := range table.Rules {
				if matches(rule) {
					fields = append(fields, field{table, rule})
				}
			}
		}
		if len(fields) > 0 {
			return changeTopics(fields)
		}
	}
	if len(tables) == len(rules.Tables()) {
		return nil
	}
	return unnamedTopics(tables[len(tables)-1], path)
}

// changeTopics makes one topic of the fields that change for the same reason.
func changeTopics(fields []field) []Topic {
	var topics []Topic
	for len(fields) > 0 {
		why := reason(fields[0].Rule)
		alike := slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return reason(f.Rule) != why })
		fields = slices.DeleteFunc(fields, func(f field) bool { return reason(f.Rule) == why })

		shortest := slices.MinFunc(alike, func(a, b field) int { return cmp.Compare(len(a.path()), len(b.path())) })
		topic := Topic{Title: shortest.path().Last(), Text: why}
		for _, f := range alike {
			topic.List = append(topic.List, f.String())
		}
		if len(alike) == 1 && shortest.From != nil {
			topic.List = append(topic.List, listOf(shortest.table, shortest.table.Map(shortest.From).Below)...)
		}
		topic.Before, topic.After = example(shortest.table, shortest.path())
		topics = append(topics, topic)
	}
	return topics
}

func listOf(table *rules.Table, all []*rules.Rule) []string {
	var list []string
	for _, rule := range all {
		list = append(list, field{table, rule}.String())
	}
	return list
}

// unnamedTopics is for a whole path inside a field that moved, around some, or apart from all.
func unnamedTopics(table *rules.Table, path rules.Path) []Topic {
	title := table.Kind + "." + path.String()
	if table.Type().Shape().At(path) == nil {
		if table.NewShape().At(path) == nil {
			return nil
		}
		inside := slices.DeleteFunc(slices.Clone(table.Rules), func(r *rules.Rule) bool { return r.From == nil || !r.To.HasPrefix(path) })
		return []Topic{{Title: title, Text: "This is a v1beta2 path.", List: listOf(table, inside)}}
	}
	target := table.Map(path)
	topic := Topic{Title: title, Text: "The field is the same in v1beta2.", List: listOf(table, target.Below)}
	switch {
	case target.Rule != nil:
		moved := *target.Rule
		moved.From, moved.To = path, target.Path
		topic.Text, topic.List = reason(target.Rule), slices.Concat([]string{field{table, &moved}.String()}, topic.List)
		topic.Before, topic.After = example(table, path)
	case len(target.Below) > 0:
		topic.Text = "The field stays, and these inside it change."
	}
	return []Topic{topic}
}

func kindTopics(tables []*rules.Table) []Topic {
	var topics []Topic
	for _, table := range tables {
		topic := Topic{Title: fmt.Sprintf("%s, from %s to %s", table.Kind, table.OldAPIVersion(), capi.V1Beta2), List: listOf(table, table.Rules)}
		if len(table.Rules) == 0 {
			topic.Text = "Only the apiVersion changes."
		}
		topics = append(topics, topic)
	}
	return topics
}

func conditionTopics(tables []*rules.Table, path rules.Path) []Topic {
	topic := Topic{Title: "The " + path.Last() + " condition", Text: "These kinds no longer have it in status.conditions."}
	for _, c := range rules.Conditions {
		if c.Type == path.Last() && slices.ContainsFunc(tables, func(t *rules.Table) bool { return t.Kind == c.Kind }) {
			topic.List = append(topic.List, c.Kind+": read "+c.Instead)
		}
	}
	if len(topic.List) == 0 {
		return nil
	}
	return []Topic{topic}
}
