package kubectl

import (
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
)

// InProgram finds the commands in code of any language: in a string, in a list of strings, or on lines
// of their own, as in a heredoc.
func InProgram(code sourcecode.Code) (commands []Command) {
	if !MayBeIn(code.Text) {
		return nil
	}
	add := func(found []Command, line int) {
		for _, c := range found {
			c.Line += line - 1
			commands = append(commands, c)
		}
	}
	bare := []byte(code.Text)
	for rest := code.Strings; len(rest) > 0; {
		first := rest[0]
		words, count := arguments(code.Text, rest)
		if inList := InArguments(words); len(inList) > 0 {
			add(inList, first.Line)
		} else if len(words) == 1 {
			add(InScript(words[0]), first.Line)
		} else {
			for _, literal := range rest[:count] {
				add(InScript(literal.Value), literal.Line)
			}
		}
		rest = rest[count:]
	}
	for _, literal := range code.Strings {
		if strings.Contains(literal.Value, "kubectl") {
			copy(bare[literal.Start:literal.End], strings.Map(blank, code.Text[literal.Start:literal.End]))
		}
	}
	return append(commands, InScript(string(bare))...)
}

func blank(r rune) rune {
	if r == '\n' {
		return r
	}
	return ' '
}

// longestGap is the most code between two strings of one call.
const longestGap = 120

// arguments reads the strings that stand in one list or call with the first, and returns how many they are. Strings
// that are joined give one word, and other code between them gives a token.
func arguments(text string, literals []sourcecode.String) (words []string, count int) {
	words = []string{literals[0].Value}
	for count = 1; count < min(len(literals), mostArguments); count++ {
		gap := text[literals[count-1].End:literals[count].Start]
		// Python's f"..." and Rust's .arg("...") are still plain strings.
		between := strings.Trim(strings.NewReplacer(").arg(", ",", ").args(", ",").Replace(gap), "+[& \t\r\n\\")
		between = strings.TrimSpace(strings.TrimSuffix(between, "f"))
		switch last := len(words) - 1; {
		case len(gap) > longestGap || strings.ContainsAny(between, "=;:{") || closesMore(between):
			return words, count
		case strings.Contains(between, ","):
			for range strings.Count(between, ",") - 1 {
				words = append(words, placeholder.Token("$"))
			}
			words = append(words, literals[count].Value)
		case between == "":
			words[last] += literals[count].Value
		case strings.Contains(gap, "+"):
			words[last] += placeholder.Token("$") + literals[count].Value
		default:
			return words, count
		}
	}
	return words, count
}

func closesMore(code string) bool {
	count := func(brackets string) int {
		return strings.Count(code, brackets[:1]) + strings.Count(code, brackets[1:])
	}
	return count(")]") > count("([") || strings.HasPrefix(code, ")")
}
