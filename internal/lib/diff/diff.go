// Package diff writes unified diffs that `git apply` and `patch -p1` take.
package diff

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

const contextLines = 3

// line is one line of either side, or of both.
type line struct {
	mark byte
	text string
}

// Unified returns the diff between two texts of a file, or "" if they are equal. An empty before
// stands for a file that does not exist.
func Unified(name, before, after string) string {
	if before == after {
		return ""
	}
	name = strings.TrimPrefix(name, "/")
	var b strings.Builder
	if before == "" {
		fmt.Fprintf(&b, "--- /dev/null\n+++ %s\n", header("b/"+name))
	} else {
		fmt.Fprintf(&b, "--- %s\n+++ %s\n", header("a/"+name), header("b/"+name))
	}
	writeHunks(&b, slices.Collect(compare(before, after)))
	return b.String()
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// header writes a file's name as git does, so that it is clear where it ends.
func header(name string) string {
	if escaped := escapes.Replace(name); escaped != name {
		return `"` + escaped + `"`
	}
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// compare yields the lines of both texts. It goes document by document where it can, and through a long list
// item by item, which keeps the time linear and the memory small.
func compare(before, after string) iter.Seq[line] {
	olds, news := yamledit.Split(before), yamledit.Split(after)
	endsMidLine := func(p yamledit.Part) bool { return !strings.HasSuffix(p.Text, "\n") }
	if len(olds) != len(news) || slices.ContainsFunc(olds[:len(olds)-1], endsMidLine) {
		olds, news = []yamledit.Part{{Text: before}}, []yamledit.Part{{Text: after}}
	}
	return func(yield func(line) bool) {
		for i := range olds {
			oldItems, newItems := items(olds[i].Text, news[i].Text)
			for j := range oldItems {
				for _, l := range compareLines(oldItems[j], newItems[j]) {
					if !yield(l) {
						return
					}
				}
			}
		}
	}
}

// items cuts two long documents before each item of a list, if they have as many. Otherwise it returns them whole.
func items(before, after string) (olds, news []string) {
	const longDocument = 64 << 10
	// These begin an item where kubectl writes a List as YAML or as JSON.
	for _, start := range []string{"\n- ", "\n        {"} {
		if len(before) < longDocument {
			break
		}
		if olds, news = cutBefore(before, start), cutBefore(after, start); len(olds) > 1 && len(olds) == len(news) {
			return olds, news
		}
	}
	return []string{before}, []string{after}
}

// cutBefore cuts a text after the line break with which start begins.
func cutBefore(text, start string) (pieces []string) {
	for end := strings.Index(text, start) + 1; end > 0; end = strings.Index(text, start) + 1 {
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return append(pieces, text)
}

var marks = map[diffmatchpatch.Operation]byte{
	diffmatchpatch.DiffEqual: ' ', diffmatchpatch.DiffDelete: '-', diffmatchpatch.DiffInsert: '+',
}

func compareLines(before, after string) (lines []line) {
	differ := diffmatchpatch.New()
	a, b, texts := differ.DiffLinesToRunes(before, after)
	for _, run := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), texts) {
		for text := range strings.Lines(run.Text) {
			lines = append(lines, line{marks[run.Type], text})
		}
	}
	return lines
}

func writeHunks(b *strings.Builder, lines []line) {
	oldLine, newLine, done := 1, 1, 0
	for {
		start, end := nextHunk(lines, done)
		if start == end {
			return
		}
		oldLine, newLine = oldLine+start-done, newLine+start-done
		olds, news := countWithout(lines[start:end], '+'), countWithout(lines[start:end], '-')
		fmt.Fprintf(b, "@@ -%s +%s @@\n", span(oldLine, olds), span(newLine, news))
		for _, l := range lines[start:end] {
			b.WriteByte(l.mark)
			b.WriteString(l.text)
			if !strings.HasSuffix(l.text, "\n") {
				b.WriteString("\n\\ No newline at end of file\n")
			}
		}
		oldLine, newLine, done = oldLine+olds, newLine+news, end
	}
}

// nextHunk returns the next changes with their context, or an empty range.
func nextHunk(lines []line, from int) (start, end int) {
	first := slices.IndexFunc(lines[from:], func(l line) bool { return l.mark != ' ' })
	if first < 0 {
		return from, from
	}
	last := from + first
	for i := last; i < len(lines) && i <= last+2*contextLines+1; i++ {
		if lines[i].mark != ' ' {
			last = i
		}
	}
	return max(from, from+first-contextLines), min(len(lines), last+1+contextLines)
}

func countWithout(lines []line, mark byte) int {
	n := 0
	for _, l := range lines {
		if l.mark != mark {
			n++
		}
	}
	return n
}

func span(first, count int) string {
	if count == 0 {
		first--
	}
	return fmt.Sprintf("%d,%d", first, count)
}

// Origins gives, for each line of after, the number of the line of before that it is or replaces.
func Origins(before, after string) []int {
	origins := make([]int, 0, strings.Count(after, "\n")+1)
	passed, replaced := 0, 0
	for l := range compare(before, after) {
		switch l.mark {
		case '-':
			passed, replaced = passed+1, replaced+1
		case '+':
			replaced = max(replaced-1, 0)
			origins = append(origins, max(passed-replaced, 1))
		default:
			passed, replaced = passed+1, 0
			origins = append(origins, passed)
		}
	}
	return origins
}
