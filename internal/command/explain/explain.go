// Package explain says what became of a field and what a finding means, on the command line and
// in the reference pages. All that it says comes from a set of migrations and the catalog.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// Answer is the explanation of one name.
type Answer struct {
	Topics []Topic `json:"topics"`
}

// Topic is one rule, or one change that several fields share.
type Topic struct {
	Title string `json:"title"`
	// Text is Markdown.
	Text string `json:"text,omitempty"`
	// List holds the places that the topic is about.
	List []string `json:"list,omitempty"`
	// Table has its header as the first row.
	Table  [][]string `json:"table,omitempty"`
	Before string     `json:"before,omitempty"`
	After  string     `json:"after,omitempty"`
}

// Name explains a rule, a kind, a condition, or a field by its path or the end of it. A kind and
// a dot may come first.
func Name(set *rules.Set, name string) (Answer, error) {
	if rule := catalog.Lookup(name); rule != nil {
		title := fmt.Sprintf("%s (%s)", rule.Name, rule.Severity)
		topic := Topic{Title: title, Text: rule.Summary + "\n\n" + rule.Detail, Before: rule.Before, After: rule.After}
		topic.Table = blockingOf(rule)
		return Answer{[]Topic{topic}}, nil
	}
	if name == blockingName {
		return Answer{[]Topic{blockingTopic()}}, nil
	}
	path := fieldpath.Parse(strings.ReplaceAll(name, "/", ".")).General()
	// The kind's capital letter matters, because "machine" and "cluster" are also fields.
	ofKind := slices.DeleteFunc(slices.Clone(set.All()), func(m *rules.Migration) bool {
		return len(path) == 0 || m.Kind != path[0]
	})
	var topics []Topic
	switch {
	case len(path) == 0:
	case len(ofKind) == 0:
		topics = slices.Concat(fieldTopics(set.All(), path), conditionTopics(set.All(), path))
	case len(path) == 1:
		topics = kindTopics(ofKind)
	default:
		path = path[1:]
		topics = fieldTopics(ofKind, path)
		if len(topics) == 0 {
			topics = pathTopics(ofKind[len(ofKind)-1], path)
		}
		topics = append(topics, conditionTopics(ofKind, path)...)
	}
	if len(topics) == 0 {
		return Answer{}, unknownName(set, name, path)
	}
	return Answer{topics}, nil
}

// Rules lists every rule that a finding can carry.
func Rules() Answer {
	topic := Topic{Title: "Rules", Text: "`capi-migrate explain NAME` describes one of these, a kind, or a field. " +
		"`capi-migrate explain " + blockingName + "` shows which of them block an upgrade."}
	for _, rule := range catalog.All() {
		topic.List = append(topic.List, rule.Name+": "+rule.Summary)
	}
	return Answer{[]Topic{topic}}
}

// Names returns what may be explained by one word.
func Names(set *rules.Set) []string {
	names := append(catalog.Names(), blockingName)
	for _, migration := range set.All() {
		names = append(names, migration.Kind)
		for _, rule := range migration.Rules {
			if rule.From != nil {
				names = append(names, rule.From.Last())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

const mostSuggestions = 5

func unknownName(set *rules.Set, name string, path fieldpath.Path) error {
	similar := slices.DeleteFunc(Names(set), func(known string) bool {
		return len(path) == 0 || !strings.Contains(strings.ToLower(known), strings.ToLower(path.Last()))
	})
	hint := "`capi-migrate explain` lists the rules, and `capi-migrate explain KIND` a kind's fields"
	if len(similar) > 0 {
		hint = "try " + strings.Join(similar[:min(len(similar), mostSuggestions)], ", ")
	}
	return fmt.Errorf("%q is not a rule or a field that changed; %s", name, hint)
}

// Lines implements [output.Summary].
func (a Answer) Lines() []string {
	var blocks []string
	indent := strings.NewReplacer("\n", "\n  ")
	for _, t := range a.Topics {
		blocks = append(blocks, t.Title)
		if t.Text != "" {
			blocks = append(blocks, wrap(t.Text))
		}
		if len(t.List) > 0 {
			blocks = append(blocks, "  "+strings.Join(t.List, "\n  "))
		}
		if len(t.Table) > 0 {
			blocks = append(blocks, textTable(t.Table))
		}
		if t.Before != "" {
			blocks = append(blocks, indent.Replace("Before:\n"+t.Before), indent.Replace("After:\n"+t.After))
		}
	}
	return strings.Split(strings.Join(blocks, "\n\n"), "\n")
}

const lineWidth = 90

func wrap(text string) string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && len(line)+len(word) >= lineWidth {
				lines, line = append(lines, line), ""
			}
			line = strings.TrimSpace(line + " " + word)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Markdown gives the answer with a heading for each topic.
func (a Answer) Markdown() string {
	var blocks []string
	for _, t := range a.Topics {
		blocks = append(blocks, "## "+t.Title)
		if t.Text != "" {
			blocks = append(blocks, t.Text)
		}
		if len(t.List) > 0 {
			blocks = append(blocks, "- "+strings.Join(t.List, "\n- "))
		}
		if len(t.Table) > 0 {
			blocks = append(blocks, markdownTable(t.Table))
		}
		if t.Before != "" {
			blocks = append(blocks, "Before:", "```\n"+t.Before+"\n```", "After:", "```\n"+t.After+"\n```")
		}
	}
	return strings.Join(blocks, "\n\n") + "\n"
}
