package view

import (
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

// Excerpt is whole lines of a file that hold YAML behind a margin, such as a heredoc's body.
type Excerpt struct {
	// Start and End are offsets in the file.
	Start, End int
	// Margin begins each line that is not blank.
	Margin string
}

// Text returns the lines without their margin. It fails if [Excerpt.Indent] would not give them back.
func (e Excerpt) Text(file string) (string, bool) {
	var b strings.Builder
	for line := range strings.Lines(file[e.Start:e.End]) {
		content := strings.TrimPrefix(line, e.Margin)
		if isBlank(content) || content == line {
			content = strings.TrimPrefix(line, e.blankMargin())
		}
		b.WriteString(content)
	}
	return b.String(), e.Indent(b.String()) == file[e.Start:e.End]
}

// Indent puts the margin before the lines of a text.
func (e Excerpt) Indent(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if isBlank(line) {
			b.WriteString(e.blankMargin() + line)
		} else {
			b.WriteString(e.Margin + line)
		}
	}
	return b.String()
}

func (e Excerpt) blankMargin() string { return strings.TrimRight(e.Margin, " \t") }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// Of returns the view of plain YAML that begins on a line of its file.
func Of(text string, line int) View {
	v := View{Text: text}
	for i := range strings.Count(text, "\n") + 1 {
		v.Lines = append(v.Lines, line+i)
	}
	return v
}

// Patchwork puts a file's result together from those of its parts, which are added in order.
type Patchwork struct {
	// File is the original text.
	File string

	result manifest.Result
	text   strings.Builder
	done   int
}

// Add replaces what lies between two offsets by a result's text.
func (w *Patchwork) Add(start, end int, part manifest.Result) {
	w.text.WriteString(w.File[w.done:start] + part.Text)
	w.done = end
	w.result.Objects = append(w.result.Objects, part.Objects...)
	w.result.Findings = append(w.result.Findings, part.Findings...)
}

// Result returns that of the whole file.
func (w *Patchwork) Result() manifest.Result {
	w.result.Text = w.text.String() + w.File[w.done:]
	return w.result
}
