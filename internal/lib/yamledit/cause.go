package yamledit

import (
	"strings"
	"unicode/utf8"
)

// mishaps are what editors, chats and merges do to a file. The parser reports only their effects.
var mishaps = []struct {
	cause string
	// anywhere is for those of which the parser does not know the line.
	anywhere bool
	is       func(line string) bool
}{
	{"the text is not UTF-8", true, func(line string) bool { return !utf8.ValidString(line) }},
	{"lines end in a carriage return alone", true, func(line string) bool { return strings.Contains(strings.TrimRight(line, "\r\n"), "\r") }},
	{"the line is indented with a tab", false, func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "\t") }},
	{"the line holds a no-break space", false, func(line string) bool { return strings.Contains(line, "\u00a0") }},
	{"the line is a Markdown code fence", false, func(line string) bool { return strings.HasPrefix(line, "```") }},
	{"the file holds a merge conflict", false, func(line string) bool { return strings.HasPrefix(line, "<<<<<<< ") }},
}

// explain looks for a mishap around the line that the parser blames, which may be off by one.
func (e *SyntaxError) explain(text string) *SyntaxError {
	number := 0
	for line := range strings.Lines(text) {
		number++
		for _, mishap := range mishaps {
			if (mishap.anywhere || number >= e.Line-1 && number <= e.Line+1) && mishap.is(line) {
				return &SyntaxError{Line: number, Problem: mishap.cause}
			}
		}
	}
	return e
}
