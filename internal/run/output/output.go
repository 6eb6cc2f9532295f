// Package output prints findings as text, JSON, SARIF and Markdown.
package output

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/capi-migrate/capi-migrate/report"
)

// Summary is a command's totals for its run. It is marshalled as the JSON report's "summary".
type Summary interface {
	// Lines is the summary in a few plain sentences, the verdict first.
	Lines() []string
}

// Examiner is a [Summary] of a run that searches files.
type Examiner interface {
	// NotExamined says what the run came across and did not look into.
	NotExamined(verbose bool) []string
}

func notExamined(s Summary, opts Options) []string {
	if examiner, ok := s.(Examiner); ok {
		return examiner.NotExamined(opts.Verbose)
	}
	return nil
}

// Report is everything that a command has to say.
type Report struct {
	Findings []report.Finding `json:"findings"`
	Summary  Summary          `json:"summary"`
}

// Options are the choices that every format shares.
type Options struct {
	// Verbose shows info findings and unfolds repeats, in the formats meant for people.
	Verbose bool
	Color   bool
}

// Writer prints a report in one format.
type Writer func(io.Writer, Report, Options) error

// JSON writes the report for programs, with every finding.
func JSON(w io.Writer, r Report, _ Options) error {
	if r.Findings == nil {
		r.Findings = []report.Finding{}
	}
	return writeJSON(w, r)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Count returns how many findings have that severity.
func Count(findings []report.Finding, severity report.Severity) int {
	n := 0
	for _, f := range findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// SortByPlace orders findings by file, line and column, and otherwise keeps their order.
func SortByPlace(findings []report.Finding) {
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}
