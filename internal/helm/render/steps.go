package render

import (
	"fmt"
	"os"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/gotemplate"
)

// Branch is one arm of an if, with or range, or the body of a named template.
type Branch struct {
	// File is the template's path below the chart's folder, and Offset where the opening action begins.
	File   string
	Offset int
}

// stepFunction is called at the start of each branch.
const stepFunction = "capiMigrateStep"

// instrument adds calls that print nothing, and keeps each line's number.
func instrument(name, text string) string {
	parsed, err := gotemplate.Parse(text)
	if err != nil {
		return text // The engine reports it.
	}
	var b strings.Builder
	done := 0
	for i, a := range parsed.Actions {
		if a.Role != gotemplate.Open && a.Role != gotemplate.Else {
			continue
		}
		// An empty definition does not override another, and must stay empty.
		if next := parsed.Actions[i+1]; a.Keyword == "define" && next.Role == gotemplate.End && strings.TrimSpace(text[a.End:next.Start]) == "" {
			continue
		}
		trim := ""
		if a.TrimRight {
			trim = " -"
		}
		fmt.Fprintf(&b, "%s{{%s %q %d%s}}", text[done:a.End], stepFunction, name, a.Start, trim)
		done = a.End
	}
	return b.String() + text[done:]
}

// stepper returns the step function of one rendering.
func stepper(reached map[Branch]bool) func(string, int) string {
	steps := 0
	return func(file string, offset int) string {
		reached[Branch{file, offset}] = true
		if steps++; steps > maxSteps {
			os.Exit(statusSteps)
		}
		return ""
	}
}
