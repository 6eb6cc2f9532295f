package placeholder

import (
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Splice is an expression alone on a line, which stands for any number of lines of YAML.
type Splice struct {
	Expression string
	// Line counts from 1.
	Line int
	// Under lists the lines that are still open where the expression stands, innermost first.
	// Which of them its YAML belongs to depends on its own indentation.
	Under []OpenLine
	// Indent is the expression's own.
	Indent int
}

// OpenLine is a key or list item that later lines can add to.
type OpenLine struct {
	Line, Indent int
	// Key is the line up to its colon, or "-" for an item that is a scalar.
	Key string
}

// MaskSplices makes a comment of each line that holds only tokens, unless it is a block scalar's text.
func MaskSplices(masked string) string {
	var b strings.Builder
	for line, inScalar := range yamledit.Lines(masked) {
		code, _, _ := strings.Cut(line, " #")
		if !inScalar && Only(code) {
			line = strings.Replace(line, opener, spliceOpener, 1)
		}
		b.WriteString(line)
	}
	return b.String()
}

// Splices finds what [MaskSplices] masked.
func Splices(masked string) []Splice {
	if !strings.Contains(masked, spliceOpener) {
		return nil
	}
	var splices []Splice
	var open []OpenLine
	number := 0
	for line, inScalar := range yamledit.Lines(masked) {
		number++
		if inScalar {
			continue
		}
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if strings.HasPrefix(content, spliceOpener) {
			code, _, _ := strings.Cut(content, " #")
			splice := Splice{Expression: Restore(strings.TrimSpace(code)), Line: number, Indent: indent}
			for i := range open {
				splice.Under = append(splice.Under, open[len(open)-1-i])
			}
			splices = append(splices, splice)
		}
		if content == "" || content[0] == '#' {
			continue
		}
		key, _, isKey := strings.Cut(content, ":")
		if !isKey {
			key = "-"
		}
		// A dash may stand at its parent's indentation.
		isItem := content[0] == '-'
		for len(open) > 0 {
			last := open[len(open)-1]
			if last.Indent < indent || last.Indent == indent && isItem && !strings.HasPrefix(last.Key, "-") {
				break
			}
			open = open[:len(open)-1]
		}
		open = append(open, OpenLine{Line: number, Indent: indent, Key: key})
	}
	return splices
}
