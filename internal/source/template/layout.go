package template

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/diff"
)

// placeTags finds the tags' places in the converted view. It is a guess, which the proof decides on.
func (t *Template) placeTags(converted string) []tag {
	before, after := trimmedLines(t.Text), trimmedLines(converted)
	// A map's entry is paired with the list item that it has become.
	comparable := slices.Clone(before)
	isInAfter := map[string]bool{}
	for _, line := range after {
		isInAfter[line] = true
	}
	for i, line := range before {
		key, _, _ := strings.Cut(line, ":")
		if item := "- " + changes.NameKey + ": " + key; isInAfter[item] && !isInAfter[line] {
			comparable[i] = item
		}
	}
	origins := diff.Origins(strings.Join(comparable, "\n")+"\n", strings.Join(after, "\n")+"\n")
	tags, least := slices.Clone(t.tags), 0
	for i, tag := range tags {
		above, _ := slices.BinarySearch(origins, tag.above+1)
		// What was added below a block's last line is no part of the block.
		last, found := slices.BinarySearch(origins, tag.above)
		if tag.role == closes && found && after[last] == before[tag.above-1] {
			above = last + 1
		}
		if tag.written == "" {
			above = least
		}
		least = max(least, above)
		tags[i].above = least
	}
	return tags
}

func trimmedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// checkLayout refuses the differences that the proof's sample values would not show.
func (t *Template) checkLayout(converted *Template) error {
	before, after := slices.Collect(strings.Lines(t.Text)), slices.Collect(strings.Lines(converted.Text))
	for i, tag := range t.tags {
		was, is := before[tag.above:], after[converted.tags[i].above:]
		wasNext, isNext := firstContent(was), firstContent(is)
		isItem := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "- ") }
		switch {
		case tag.role == opensLoop && isItem(wasNext) != isItem(isNext):
			return refuse(tag.line, "%s fills a map that becomes a list, whose order would then count", tag.text)
		case tag.eatsIndent && indentOf(wasNext) != indentOf(isNext):
			return refuse(tag.line, "%s indents the line below it, which moves", tag.text)
		case tag.role == statement || tag.role == opensScope || tag.role == closes:
			wasAbove, isAbove := before[:tag.above], after[:converted.tags[i].above]
			if !t.hasNoOtherExpression(wasAbove, isAbove) || !t.hasNoOtherExpression(was, is) {
				return refuse(tag.line, "an expression moves past %s", tag.text)
			}
		}
	}
	was := t.indentedExpressions(before)
	for _, is := range t.indentedExpressions(after) {
		if !slices.Contains(was, is) {
			return refuse(0, "%s may print several lines, and the indentation that they need changes", is.text)
		}
	}
	return nil
}

func firstContent(lines []string) string {
	for _, line := range lines {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
			return line
		}
	}
	return ""
}

func (t *Template) hasNoOtherExpression(before, after []string) bool {
	known := t.Expressions.In(strings.Join(before, ""))
	return !slices.ContainsFunc(t.Expressions.In(strings.Join(after, "")), func(expression string) bool {
		return !slices.Contains(known, expression)
	})
}

type indentedExpression struct {
	text   string
	indent int
}

// indentedExpressions returns those that may print several lines, with the indentation of their own.
// Such an expression stands alone, or calls a function that indents or that writes YAML.
func (t *Template) indentedExpressions(lines []string) (found []indentedExpression) {
	for _, line := range lines {
		for _, text := range t.Expressions.In(line) {
			isAlone := strings.TrimSpace(t.Expressions.Restore(line)) == text
			if isAlone || strings.Contains(text, "indent") || strings.Contains(text, "yaml") {
				found = append(found, indentedExpression{text, indentOf(line)})
			}
		}
	}
	return found
}
