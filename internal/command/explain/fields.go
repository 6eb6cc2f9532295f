package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// field is a rule of one kind.
type field struct {
	migration *rules.Migration
	*rules.Rule
}

func (f field) path() fieldpath.Path {
	if f.From == nil {
		return f.To
	}
	return f.From
}

func (f field) String() string {
	return fmt.Sprintf("%s.%s -> %s", f.migration.Kind, f.path(), outcome(f.Rule, fieldpath.Path.String))
}

// outcome says in a few words what becomes of a field.
func outcome(rule *rules.Rule, show func(fieldpath.Path) string) string {
	to := show(rule.To)
	isMoved := !slices.Equal(rule.From, rule.To)
	switch {
	case rule.Unless != nil:
		always := *rule
		always.Unless = nil
		return outcome(&always, show) + ", unless " + show(rule.Unless) + " is set"
	case rule.Also != nil:
		return to + " and " + show(rule.Also)
	case rule.Value != "":
		return fmt.Sprintf(rule.Change.Outcome, rule.Value)
	case rule.Change.Outcome != "" && isMoved && rule.Change.ChangesValue():
		return to + ", as " + rule.Change.Outcome
	case rule.Change.Outcome != "":
		return rule.Change.Outcome
	case rule.Change.Form != "" && !isMoved:
		return rule.Change.Form
	}
	return to
}

func reason(rule *rules.Rule) string { return strings.TrimSpace(rule.Why + " " + rule.Successor) }

func endsIn(path, end fieldpath.Path) bool {
	isItem := func(step string) bool { return step == fieldpath.Item }
	path, end = slices.DeleteFunc(slices.Clone(path), isItem), slices.DeleteFunc(slices.Clone(end), isItem)
	return len(end) > 0 && len(path) >= len(end) && slices.EqualFunc(path[len(path)-len(end):], end, strings.EqualFold)
}

// fieldTopics explains the rules whose old path ends in a path, or else those whose new path does.
func fieldTopics(migrations []*rules.Migration, path fieldpath.Path) []Topic {
	for _, matches := range []func(*rules.Rule) bool{
		func(r *rules.Rule) bool { return endsIn(r.From, path) },
		func(r *rules.Rule) bool { return endsIn(r.To, path) || endsIn(r.Also, path) },
	} {
		var fields []field
		for _, migration := range migrations {
			for _, rule := range migration.Rules {
				if matches(rule) {
					fields = append(fields, field{migration, rule})
				}
			}
		}
		if len(fields) > 0 {
			return changeTopics(fields)
		}
	}
	return nil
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
			topic.List = append(topic.List, listOf(shortest.migration, shortest.migration.Map(shortest.From).Below)...)
		}
		topic.Before, topic.After = example(shortest.migration, shortest.path())
		topics = append(topics, topic)
	}
	return topics
}

func listOf(migration *rules.Migration, all []*rules.Rule) []string {
	var list []string
	for _, rule := range all {
		list = append(list, field{migration, rule}.String())
	}
	return list
}

// pathTopics explains a whole path that no rule names: it may lie inside a field that moved, hold
// fields that change, or stay as it is.
func pathTopics(migration *rules.Migration, path fieldpath.Path) []Topic {
	title := migration.Kind + "." + path.String()
	if migration.OldShape().At(path) == nil && migration.Map(path).Rule == nil && migration.Provider != "" {
		return []Topic{{Title: title, Text: "No rule is about this field, so it stays if the provider's CRD has it."}}
	}
	if migration.OldShape().At(path) == nil && migration.Provider == "" {
		if migration.NewShape().At(path) == nil {
			return nil
		}
		inside := slices.DeleteFunc(slices.Clone(migration.Rules), func(r *rules.Rule) bool {
			return r.From == nil || !r.To.HasPrefix(path)
		})
		return []Topic{{Title: title, Text: "This is a " + migration.To + " path.", List: listOf(migration, inside)}}
	}
	target := migration.Map(path)
	topic := Topic{Title: title, Text: "The field is the same in " + migration.To + "."}
	topic.List = listOf(migration, target.Below)
	switch {
	case target.Rule != nil:
		moved := *target.Rule
		moved.From, moved.To = path, target.Path
		topic.Text = reason(target.Rule)
		topic.List = slices.Insert(topic.List, 0, field{migration, &moved}.String())
		topic.Before, topic.After = example(migration, path)
	case len(target.Below) > 0:
		topic.Text = "The field stays, and these inside it change."
	}
	return []Topic{topic}
}

func kindTopics(migrations []*rules.Migration) []Topic {
	var topics []Topic
	for _, migration := range migrations {
		title := fmt.Sprintf("%s, from %s to %s", migration.Kind, migration.OldAPIVersion(), migration.To)
		topic := Topic{Title: title, List: listOf(migration, migration.Rules)}
		if len(migration.Rules) == 0 {
			topic.Text = "Only the apiVersion changes."
		}
		topics = append(topics, topic)
	}
	return topics
}

func conditionTopics(migrations []*rules.Migration, path fieldpath.Path) []Topic {
	const text = "These kinds no longer have it in status.conditions."
	topic := Topic{Title: "The " + path.Last() + " condition", Text: text}
	for _, migration := range migrations {
		for _, c := range migration.RemovedConditions {
			if c.Type == path.Last() {
				topic.List = append(topic.List, migration.Kind+": read "+c.Instead)
			}
		}
	}
	if len(topic.List) == 0 {
		return nil
	}
	return []Topic{topic}
}
