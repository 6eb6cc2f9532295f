// Package placeholder hides template expressions from the YAML parser. Each is replaced by a
// token, a plain word that carries the expression's text, and put back after printing.
package placeholder

import (
	"encoding/hex"
	"regexp"
	"strings"
)

const (
	opener = "zzv"
	closer = "zz"
	// spliceOpener makes a comment of an expression that stands for whole lines.
	spliceOpener = "#zzs"
)

var (
	token         = regexp.MustCompile(opener + `[0-9a-f]+` + closer)
	tokenOrSplice = regexp.MustCompile(`(?:` + opener + `|` + spliceOpener + `)[0-9a-f]+` + closer)
	lookalikes    = strings.NewReplacer(opener, Token(opener), spliceOpener, "#"+Token(spliceOpener[1:]))
)

// Token returns the word that stands for an expression.
func Token(expression string) string { return opener + hex.EncodeToString([]byte(expression)) + closer }

// Literal prepares the text between expressions, so that none of it is taken for a token.
func Literal(text string) string {
	if !strings.Contains(text, closer) {
		return text
	}
	return lookalikes.Replace(text)
}

// Restore puts back the expressions in a text.
func Restore(text string) string {
	if !strings.Contains(text, closer) {
		return text
	}
	return tokenOrSplice.ReplaceAllStringFunc(text, func(word string) string {
		digits := strings.TrimPrefix(strings.TrimPrefix(word, opener), spliceOpener)
		expression, err := hex.DecodeString(strings.TrimSuffix(digits, closer))
		if err != nil {
			return word
		}
		return string(expression)
	})
}

// In reports whether a text holds a token.
func In(text string) bool { return strings.Contains(text, opener) && token.MatchString(text) }

// Is reports whether a text is one token and nothing else.
func Is(text string) bool { return strings.HasPrefix(text, opener) && token.FindString(text) == text }

// Only reports whether a text holds tokens, and otherwise only blanks.
func Only(text string) bool {
	return In(text) && strings.TrimSpace(token.ReplaceAllString(text, "")) == ""
}

// Prefix returns the text before the first token, or all of it.
func Prefix(text string) string {
	prefix, _, _ := strings.Cut(text, opener)
	return prefix
}

// Tokens returns the tokens in a text.
func Tokens(text string) []string {
	if !strings.Contains(text, opener) {
		return nil
	}
	return token.FindAllString(text, -1)
}

// Replace gives each token in a text the value that a function has for it.
func Replace(text string, value func(token string) string) string {
	if !strings.Contains(text, opener) {
		return text
	}
	return token.ReplaceAllStringFunc(text, value)
}
