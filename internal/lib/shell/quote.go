// Package shell writes text into commands that a reader will paste into bash.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns text as one word, on one line.
func Quote(text string) string {
	// A NUL byte is all that bash cannot quote, and no argument can hold one.
	word, _ := syntax.Quote(strings.ReplaceAll(text, "\x00", "\uFFFD"), syntax.LangBash)
	return word
}
