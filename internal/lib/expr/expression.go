// Package expr reads and writes the Go templates in a ClusterClass's patches.
package expr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

var (
	literal    = regexp.MustCompile(`"(?:\\.|[^"\\])*"|` + "`[^`]*`")
	field      = regexp.MustCompile(`(?:^|[\s(|,=])\$?((?:\.[A-Za-z_]\w*)+)`)
	fieldOnly  = regexp.MustCompile(`^\$?(?:\.[A-Za-z_]\w*)+$`)
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	variable   = regexp.MustCompile(`\$\w+`)
)

// Actions returns the actions of a template, or of a part of one that reads variables declared
// elsewhere. It returns none if the text does not parse.
func Actions(text string) []*gotemplate.Action {
	if !strings.Contains(text, "{{") {
		return nil
	}
	names := variable.FindAllString(text, -1)
	declarations := ""
	for _, name := range names {
		declarations += "{{" + name + " := 0}}"
	}
	parsed, err := gotemplate.Parse(declarations + text)
	if err != nil {
		return nil
	}
	actions := parsed.Actions[len(names):]
	for _, a := range actions {
		a.Start, a.End = a.Start-len(declarations), a.End-len(declarations)
	}
	return actions
}

// Only returns the expression of a template that prints one and nothing else, or "".
func Only(text string) string {
	text = strings.TrimSpace(text)
	all := Actions(text)
	isWhole := len(all) == 1 && all[0].Start == 0 && all[0].End == len(text)
	if !isWhole || all[0].Role != gotemplate.Output || all[0].Keyword != "" {
		return ""
	}
	return all[0].Body
}

// HasVariable reports whether an expression reads a variable that the template declared.
func HasVariable(expression string) bool {
	return variable.MatchString(literal.ReplaceAllString(expression, ""))
}

// Fields returns the chains such as .a.b that a template's actions read, each once.
func Fields(text string) []string {
	var fields []string
	for _, a := range Actions(text) {
		for _, match := range field.FindAllStringSubmatch(literal.ReplaceAllString(a.Body, `""`), -1) {
			if !slices.Contains(fields, match[1]) {
				fields = append(fields, match[1])
			}
		}
	}
	return fields
}

// IsField reports whether an expression is a chain such as .a.b and nothing else.
func IsField(expression string) bool { return fieldOnly.MatchString(expression) }

// Lookup returns the expression for the value below some keys. A key of digits is an index.
func Lookup(keys []string) string {
	chain := ""
	for len(keys) > 0 && identifier.MatchString(keys[0]) {
		chain, keys = chain+"."+keys[0], keys[1:]
	}
	if len(keys) == 0 {
		return chain
	}
	words := []string{"index", "." + strings.TrimPrefix(chain, ".")}
	for _, key := range keys {
		if _, err := strconv.Atoi(key); err != nil {
			key = strconv.Quote(key)
		}
		words = append(words, key)
	}
	return strings.Join(words, " ")
}

// Operand makes an expression fit to be a function's argument.
func Operand(expression string) string {
	if strings.ContainsAny(literal.ReplaceAllString(expression, ""), " \t\n|") {
		return "(" + expression + ")"
	}
	return expression
}
