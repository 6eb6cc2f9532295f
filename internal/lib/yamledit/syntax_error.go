package yamledit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ByteOrderMark is legal where a document begins, and is left inside a file that was joined from others.
const ByteOrderMark = "\ufeff"

// SyntaxError is text that is not YAML.
type SyntaxError struct {
	// Line counts from 1 within the text that was given.
	Line    int
	Problem string
	// Fix may be set where the cause is known. It has no full stop.
	Fix string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// cause is something that editors, chats and merges do to a file. The parser reports only its effect.
type cause struct {
	problem, fix string
	// anywhere is set if the parser does not know the line.
	anywhere bool
	matches  func(line string) bool
}

var (
	notUTF8 = cause{"the line is not UTF-8", "Save the file as UTF-8", true,
		func(line string) bool { return !utf8.ValidString(line) }}
	loneReturn = cause{"a line ends in a carriage return alone", "Save the file with LF or CRLF line ends", true,
		regexp.MustCompile(`\r[^\n]`).MatchString}
	tabIndent = cause{"the line is indented with a tab", "Indent it with spaces", false,
		regexp.MustCompile(`^ *\t`).MatchString}

	causes = []cause{
		notUTF8, loneReturn, tabIndent,
		{problem: "the line holds a no-break space", matches: regexp.MustCompile("\u00a0").MatchString},
		{problem: "the line is a Markdown code fence", matches: regexp.MustCompile("^```").MatchString},
		{problem: "the file holds a merge conflict", matches: regexp.MustCompile("^<<<<<<< ").MatchString},
	}
)

func (c cause) at(line int) *SyntaxError {
	return &SyntaxError{Line: line, Problem: c.problem, Fix: c.fix}
}

// parserMessage takes the library's errors apart, which have no type.
var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

func syntaxError(err error, text string) error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	if strings.Contains(parts[2], "exceeded max depth") {
		return errTooDeep
	}
	line, _ := strconv.Atoi(parts[1])
	return (&SyntaxError{Line: max(line, 1), Problem: parts[2]}).withCause(text)
}

// withCause looks for a known cause around the line that the parser gives, which may be off by one.
func (e *SyntaxError) withCause(text string) *SyntaxError {
	for i, line := range slices.Collect(strings.Lines(text)) {
		isNear := e.Line-1 <= i+1 && i+1 <= e.Line+1
		for _, c := range causes {
			if (c.anywhere || isNear) && c.matches(line) {
				return c.at(i + 1)
			}
		}
	}
	return e
}

// locateError moves a syntax error to the line at fault: the last of the fewest lines that give the
// same error. The library gives the line on which the enclosing collection begins, or none.
func locateError(text string, err error) error {
	first, ok := errors.AsType[*SyntaxError](err)
	if !ok {
		return err
	}
	lines := slices.Collect(strings.Lines(text))
	if i := slices.IndexFunc(lines, notUTF8.matches); i >= 0 {
		return notUTF8.at(i + 1)
	}
	at := sort.Search(len(lines)-1, func(last int) bool {
		_, err := Read(strings.Join(lines[:last+1], ""))
		again, ok := errors.AsType[*SyntaxError](err)
		return ok && *again == *first
	})
	found := cause{problem: first.Problem, fix: first.Fix}
	switch line := lines[at]; {
	case tabIndent.matches(line):
		found = tabIndent
	case strings.HasPrefix(line, ByteOrderMark):
		found.problem = "the line begins with a byte order mark"
		found.fix = "Take the mark out, or put a --- line above it"
	case strings.Contains(line, `\/`) && strings.Contains(first.Problem, "escape"):
		found.problem = `a slash is written \/`
		found.fix = "Write / instead, as `jq .` does"
	}
	return found.at(at + 1)
}

// whyNotScanned returns the error for a text that parses, but that the scanner could not follow.
func whyNotScanned(text string) error {
	if i := slices.IndexFunc(slices.Collect(strings.Lines(text)), loneReturn.matches); i >= 0 {
		return loneReturn.at(i + 1)
	}
	return ErrUnsupported
}
