package render

import (
	"fmt"
	"os"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// Branch is the body behind an if, else, with, range or define.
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
	return parsed.Instrument(func(opener *gotemplate.Action) string {
		return fmt.Sprintf("%s %q %d", stepFunction, name, opener.Start)
	})
}

// stepper returns the step function of one rendering.
func stepper(reached map[Branch]bool) func(string, int) string {
	steps := 0
	return func(file string, offset int) string {
		reached[Branch{file, offset}] = true
		steps++
		if steps > gotemplate.MaxSteps {
			os.Exit(statusSteps)
		}
		return ""
	}
}
