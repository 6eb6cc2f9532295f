package output

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/fatih/color"

	"github.com/capi-migrate/capi-migrate/report"
)

// placesShown is how many further places of a repeated finding are listed without --verbose.
const placesShown = 3

// Text writes the findings, mildest first so that what matters ends up next to the summary.
func Text(w io.Writer, r Report, opts Options) error {
	var b strings.Builder
	for _, severity := range []report.Severity{report.Info, report.Warning, report.Error} {
		if severity == report.Info && !opts.Verbose {
			continue
		}
		for _, repeats := range Fold(r.Findings, severity) {
			writeRepeats(&b, repeats, opts)
		}
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	for _, line := range r.Summary.Lines() {
		b.WriteString(Printable(line) + "\n")
	}
	if hidden := Count(r.Findings, report.Info); hidden > 0 && !opts.Verbose {
		fmt.Fprintf(&b, "--verbose shows %s.\n", Plural(hidden, "more note"))
	}
	for i, line := range notExamined(r.Summary, opts) {
		if i == 0 {
			b.WriteString("Not examined:\n")
		}
		b.WriteString("  " + Printable(line) + "\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// Fold groups the findings of one severity that say the same thing in different places.
func Fold(findings []report.Finding, severity report.Severity) [][]report.Finding {
	var groups [][]report.Finding
	index := map[[3]string]int{}
	for _, f := range findings {
		if f.Severity != severity {
			continue
		}
		key := [3]string{f.Rule, f.Message, f.Fix}
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], f)
	}
	return groups
}

func writeRepeats(b *strings.Builder, repeats []report.Finding, opts Options) {
	first := repeats[0]
	if where := Place(first); where != "" {
		b.WriteString(Printable(where) + ": ")
	}
	b.WriteString(Paint(string(first.Severity), first.Severity, opts) + ": ")
	if object := first.Object.String(); object != "" {
		b.WriteString(Printable(object) + ": ")
	}
	fmt.Fprintf(b, "%s [%s]\n", indented(first.Message), first.Rule)
	if first.Fix != "" {
		fmt.Fprintf(b, "    fix: %s\n", indented(first.Fix))
	}
	for i, f := range repeats[1:] {
		if i == placesShown && !opts.Verbose {
			fmt.Fprintf(b, "    and %d more\n", len(repeats)-1-i)
			break
		}
		fmt.Fprintf(b, "    also %s\n", Printable(strings.TrimSpace(Place(f)+" "+f.Object.String())))
	}
}

// indented indents a text's later lines, so that none can be mistaken for another finding.
func indented(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return strings.Join(lines, "\n         ")
}

// Place gives "file:line:column", as far as it is known.
func Place(f report.Finding) string {
	switch {
	case f.File == "" || f.Line <= 0:
		return f.File
	case f.Column <= 0:
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
}

var severityColors = map[report.Severity]color.Attribute{
	report.Error: color.FgRed, report.Warning: color.FgYellow, report.Info: color.FgCyan,
}

// Paint gives text the colour of a severity, if colour is on.
func Paint(text string, severity report.Severity, opts Options) string {
	if !opts.Color {
		return text
	}
	c := color.New(severityColors[severity], color.Bold)
	c.EnableColor()
	return c.Sprint(text)
}

// Printable escapes what a terminal would act on, so that users' text stays text.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// FirstOf lists some names, and counts the rest: "a, b and 3 more".
func FirstOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Plural counts a regular noun: "1 file", "2 files", "2 repositories".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		return fmt.Sprintf("%d %sries", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
