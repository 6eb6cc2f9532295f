package explain

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
)

// blockingName is the name under which `explain` shows the whole of [catalog.Decisions].
const blockingName = "verdict"

const blockingLegend = "Whether a finding of `audit` blocks the step that follows each stage. " +
	"`yes` is an error or a warning, and `if error` an error alone. Info never blocks. " +
	"`unknown` blocks nothing, but the verdict is then never `safe`."

func blockingTopic() Topic {
	header := []string{"Rule"}
	for _, stage := range catalog.Stages {
		header = append(header, string(stage))
	}
	table := [][]string{header}
	for _, decision := range catalog.Decisions {
		row := []string{decision.Rule.Name}
		for _, blocking := range decision.At {
			row = append(row, string(blocking))
		}
		table = append(table, row)
	}
	return Topic{Title: "What blocks the next step", Text: blockingLegend, Table: table}
}

// blockingOf returns a rule's row of the table as a column, or nil if the audit does not have the rule.
func blockingOf(rule *catalog.Rule) [][]string {
	i := catalog.DecisionIndex(rule.Name)
	if i < 0 {
		return nil
	}
	table := [][]string{{"Stage of the audit", "Blocks the next step"}}
	for column, stage := range catalog.Stages {
		table = append(table, []string{string(stage), string(catalog.Decisions[i].At[column])})
	}
	return table
}

func markdownTable(table [][]string) string {
	var lines []string
	for i, row := range table {
		lines = append(lines, fmt.Sprintf("| %s |", strings.Join(row, " | ")))
		if i == 0 {
			lines = append(lines, strings.Repeat("|---", len(row))+"|")
		}
	}
	return strings.Join(lines, "\n")
}

func textTable(table [][]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range table {
		fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
	}
	_ = w.Flush() // a strings.Builder does not fail
	return strings.TrimSuffix(b.String(), "\n")
}
