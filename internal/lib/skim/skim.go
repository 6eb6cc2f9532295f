// Package skim reads YAML that will only be looked at, and that may be a template in any language.
// What it makes of a template is approximate: every branch is taken, and each loop once.
package skim

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// action matches an action of a Go template or Jinja, also with [[ and ]] for delimiters.
var action = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\[\[[- ][^\n]*?\]\]`)

// Read parses one document, with its expressions as placeholder tokens and its lines as they are.
// It returns nil for text that it cannot read.
func Read(text string) *yaml.Node { return ReadCached(nil, text) }

// ReadCached is [Read] through a cache, which may be nil.
func ReadCached(cache *yamledit.Cache, text string) *yaml.Node {
	masked := placeholder.MaskVariables(text)
	if root := read(cache, masked); root != nil {
		return root
	}
	var b strings.Builder
	for line := range strings.Lines(MaskActions(masked)) {
		if placeholder.Only(line) {
			line = "\n"
		}
		b.WriteString(line)
	}
	return read(cache, b.String())
}

// MaskActions replaces each action by a token, and keeps the number of lines.
func MaskActions(text string) string {
	return action.ReplaceAllStringFunc(text, func(expression string) string {
		return placeholder.Token(expression) + strings.Repeat("\n", strings.Count(expression, "\n"))
	})
}

func read(cache *yamledit.Cache, text string) *yaml.Node {
	root, err := cache.Read(text)
	if root == nil || err != nil {
		return nil
	}
	if _, err := yamledit.Expand(root); err != nil {
		return nil
	}
	// A bare {{ action }} parses, as a mapping with a mapping for its key.
	isPlain := true
	yamledit.Walk(root, func(n *yaml.Node) {
		for key := range yamledit.Entries(n) {
			isPlain = isPlain && len(key.Content) == 0
		}
	})
	if !isPlain {
		return nil
	}
	return root
}

// Text returns a string as it was written, without tokens.
func Text(n *yaml.Node) string {
	// An action's token may hold a variable's.
	return placeholder.Restore(placeholder.Restore(n.Value))
}

// LineIn gives the line of the document on which a line of a string stands. Only a literal block
// keeps its lines.
func LineIn(n *yaml.Node, line int) int {
	if n.Style&yaml.LiteralStyle == 0 {
		return n.Line
	}
	return n.Line + line
}

// IsExpression reports whether a value is filled in by something: a variable, or another tool's
// template, substitution or encryption.
func IsExpression(value string) bool {
	return placeholder.In(value) || strings.HasPrefix(value, "(") || strings.HasPrefix(value, "ENC[") ||
		strings.Contains(value, "{{") || strings.Contains(value, "<<") || strings.Contains(value, "$")
}
