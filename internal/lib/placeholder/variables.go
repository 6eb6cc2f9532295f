package placeholder

import (
	"regexp"
	"strings"

	"github.com/drone/envsubst/v2"
	"github.com/drone/envsubst/v2/parse"
)

// maxVariableLength keeps the search for a variable's end short on a hostile line.
const maxVariableLength = 4096

var (
	// spaced is the form "${ NAME }", which clusterctl tidies before it calls envsubst.
	spaced      = regexp.MustCompile(`^\$\{\s*(\w+)\s*\}$`)
	withDefault = regexp.MustCompile(`\$\{(\w+)(?::?=|:[-?+])`)
)

// MaskVariables replaces each ${VARIABLE} of clusterctl and Flux by a token.
func MaskVariables(text string) string {
	if !strings.Contains(text, "${") {
		return Literal(text)
	}
	var b strings.Builder
	done := 0
	for i := 0; i < len(text)-1; i++ {
		if text[i] != '$' {
			continue
		}
		if text[i+1] == '$' {
			i++
		} else if length := variableLength(text[i:]); length > 0 {
			b.WriteString(Literal(text[done:i]))
			b.WriteString(Token(text[i : i+length]))
			done = i + length
			i = done - 1
		}
	}
	return b.String() + Literal(text[done:])
}

// variableLength measures the variable that a text begins with: up to the first brace on the
// line at which envsubst's own parser is satisfied.
func variableLength(text string) int {
	if !strings.HasPrefix(text, "${") {
		return 0
	}
	text = text[:min(len(text), maxVariableLength)]
	if !strings.Contains(text, "}") {
		return 0
	}
	depth := 0
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == '{' && text[i-1] == '$' {
			depth++
		}
		if text[i] != '}' {
			continue
		}
		depth--
		if depth > 0 {
			continue
		}
		if spaced.MatchString(text[:i+1]) {
			return i + 1
		}
		if _, err := parse.Parse(text[:i+1]); err == nil {
			return i + 1
		}
		return 0
	}
	return 0
}

// Evaluate returns what a token's expression gives when its variables hold a sample. With
// useDefaults, the variables that have a default are unset instead.
func Evaluate(token, sample string, useDefaults bool) string {
	expression := Restore(token)
	if spaced.MatchString(expression) {
		return sample
	}
	unset := map[string]bool{}
	for _, match := range withDefault.FindAllStringSubmatch(expression, -1) {
		unset[match[1]] = useDefaults
	}
	value, err := envsubst.Eval(expression, func(name string) string {
		if unset[name] {
			return ""
		}
		return sample
	})
	if err != nil {
		return sample
	}
	return value
}

// HasDefault reports whether a token's expression gives a value of its own to an unset variable.
func HasDefault(token string) bool { return withDefault.MatchString(Restore(token)) }
