package yamledit

import (
	"iter"
	"regexp"
	"strings"
)

// scalarHeader matches a line that opens a block scalar, and captures what precedes its key.
var scalarHeader = regexp.MustCompile(
	`^(?:( *(?:- +)*)[^#\s].*:|( *(?:- +)*)-)(?:\s+[&!]\S+)*\s+[|>][-+0-9]{0,2}(?:\s+#.*)?\s*$`)

// Lines yields each line of a text that need not parse, and whether it is inside a block scalar.
func Lines(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		// least is the indentation that continues the open scalar, or 0. It is exact once the scalar
		// has had a line.
		least, isExact := 0, false
		for line := range strings.Lines(text) {
			if indent := indentOf(line); least > 0 && strings.TrimSpace(line) != "" {
				if indent < least {
					least = 0
				} else if !isExact {
					least, isExact = indent, true
				}
			}
			inside := least > 0
			if !inside && strings.ContainsAny(line, "|>") {
				if match := scalarHeader.FindStringSubmatch(line); match != nil {
					least, isExact = len(match[1])+len(match[2])+1, false
				}
			}
			if !yield(line, inside) {
				return
			}
		}
	}
}
