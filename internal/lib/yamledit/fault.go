package yamledit

import (
	"errors"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// ByteOrderMark is legal where a document begins, and is left inside a file that was joined from others.
const ByteOrderMark = "\ufeff"

var loneReturn = regexp.MustCompile(`\r[^\n]`)

// locate moves a syntax error to the line at fault, and names the causes that an editor hides.
// The library gives the line on which the enclosing collection begins, or none.
func locate(text string, err error) error {
	first, ok := errors.AsType[*SyntaxError](err)
	if !ok {
		return err
	}
	lines := slices.Collect(strings.Lines(text))
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) }); i >= 0 {
		return &SyntaxError{Line: i + 1, Problem: "the line is not UTF-8", Fix: "Save the file as UTF-8"}
	}
	at := sort.Search(len(lines)-1, func(last int) bool {
		_, err := Read(strings.Join(lines[:last+1], ""))
		again, ok := errors.AsType[*SyntaxError](err)
		return ok && *again == *first
	})
	located := &SyntaxError{Line: at + 1, Problem: first.Problem}
	switch line := lines[at]; {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		located.Problem, located.Fix = "the line is indented with a tab", "Indent it with spaces"
	case strings.HasPrefix(line, ByteOrderMark):
		located.Problem, located.Fix = "the line begins with a byte order mark", "Take the mark out, or put a --- line above it"
	case strings.Contains(line, `\/`) && strings.Contains(first.Problem, "escape"):
		located.Problem, located.Fix = `a slash is written \/`, "Write / instead, as `jq .` does"
	}
	return located
}

// unscannable names the cause if a text that parses cannot be edited for its line ends.
func unscannable(text string, err error) error {
	if at := loneReturn.FindStringIndex(text); at != nil && errors.Is(err, ErrUnsupported) {
		return &SyntaxError{Line: 1 + strings.Count(text[:at[0]], "\n"), Problem: "a line ends in a carriage return alone", Fix: "Save the file with LF or CRLF line ends"}
	}
	return err
}
