package output

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/report"
)

// sectionBytes keeps the seven sections within the 65,536 characters of a GitHub pull request's body.
const sectionBytes = 9_000

// Changer is a [Summary] of a run that rewrites files.
type Changer interface {
	// Changes gives a heading, and the files below it.
	Changes() (heading string, files []string)
	// BeforeMerging says which release the result needs, what was proved, and how to preview it.
	BeforeMerging() []string
}

// Markdown writes the report as the body of a pull request.
func Markdown(w io.Writer, r Report, opts Options) error {
	var b strings.Builder
	b.WriteString("## Cluster API migration\n")
	for _, line := range r.Summary.Lines() {
		b.WriteString("\n" + prose(line) + "\n")
	}
	if changer, ok := r.Summary.(Changer); ok {
		writeSection(&b, "Before you merge", bullets(changer.BeforeMerging(), prose), opts)
		heading, files := changer.Changes()
		writeSection(&b, heading, bullets(files, code), opts)
	}
	var rolling, others [][]report.Finding
	for _, repeats := range Fold(r.Findings, report.Warning) {
		if slices.ContainsFunc(repeats, func(f report.Finding) bool { return f.Rolls }) {
			rolling = append(rolling, repeats)
		} else {
			others = append(others, repeats)
		}
	}
	writeSection(&b, "What may roll", listItems(rolling, opts), opts)
	writeSection(&b, "What to fix", listItems(Fold(r.Findings, report.Error), opts), opts)
	writeSection(&b, "What to review", listItems(others, opts), opts)
	if opts.Verbose {
		writeSection(&b, "Notes", listItems(Fold(r.Findings, report.Info), opts), opts)
	}
	writeSection(&b, "Not examined", bullets(notExamined(r.Summary, opts), prose), opts)
	_, err := io.WriteString(w, b.String())
	return err
}

func bullets(lines []string, escape func(string) string) []string {
	entries := make([]string, len(lines))
	for i, line := range lines {
		entries[i] = "- " + escape(line) + "\n"
	}
	return entries
}

func writeSection(b *strings.Builder, heading string, entries []string, opts Options) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintf(b, "\n### %s\n\n", heading)
	start := b.Len()
	for i, entry := range entries {
		if b.Len()-start+len(entry) > sectionBytes && !opts.Verbose {
			fmt.Fprintf(b, "- and %d more, which `--verbose` shows\n", len(entries)-i)
			return
		}
		b.WriteString(entry)
	}
}

func listItems(groups [][]report.Finding, opts Options) []string {
	var entries []string
	for _, repeats := range groups {
		var b strings.Builder
		first := repeats[0]
		fmt.Fprintf(&b, "- %s: %s\n", code(first.Rule), prose(first.Message))
		if advice, example, _ := strings.Cut(first.Fix, "\n"); example != "" {
			fence := "```" + longestBackticks(example)
			fmt.Fprintf(&b, "  - Fix: %s\n    %s\n", prose(advice), fence)
			for line := range strings.Lines(example) {
				b.WriteString("    " + Printable(strings.TrimSuffix(line, "\n")) + "\n")
			}
			b.WriteString("    " + fence + "\n")
		} else if advice != "" {
			b.WriteString("  - Fix: " + prose(advice) + "\n")
		}
		for i, f := range repeats {
			if i > placesShown && !opts.Verbose {
				fmt.Fprintf(&b, "  - and %d more\n", len(repeats)-i)
				break
			}
			if where := strings.TrimSpace(code(Place(f)) + " " + code(f.Object.String())); where != "" {
				b.WriteString("  - " + where + "\n")
			}
		}
		entries = append(entries, b.String())
	}
	return entries
}

// markup matches markup, mentions, links, references to issues, and emoji.
var markup = regexp.MustCompile(`(?i)[\\*_\[\]<>&#@|~$]|://|www\.|\bgh-\d|:[\w+-]+:`)

// prose escapes a text, by making a code span of each word that Markdown or GitHub would act
// on. A backslash would not do: it does not stop a mention or a link.
func prose(text string) string {
	var words []string
	spans := strings.Split(strings.ReplaceAll(text, "\n", " "), "`")
	for i, span := range spans {
		if i%2 == 1 && i < len(spans)-1 {
			words = append(words, code(span))
			continue
		}
		for word := range strings.FieldsSeq(span) {
			if markup.MatchString(word) {
				word = code(word)
			}
			if last := len(words) - 1; last >= 0 && strings.Trim(word, ".,:;)") == "" {
				words[last] += word
			} else {
				words = append(words, Printable(word))
			}
		}
	}
	return strings.Join(words, " ")
}

func code(text string) string {
	text = Printable(text)
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := longestBackticks(text) + "`"
	return fence + " " + text + " " + fence
}

// longestBackticks returns the longest run of backticks in a text.
func longestBackticks(text string) string {
	run := ""
	for strings.Contains(text, run+"`") {
		run += "`"
	}
	return run
}
