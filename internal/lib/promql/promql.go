// Package promql finds the selectors in a query. Unlike Prometheus's parser it also reads queries with
// Grafana's variables or a template's actions in them.
package promql

import (
	"regexp"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"
)

// Selector is a metric's name, its matchers, or both. A function's or a label's name also counts as one.
type Selector struct {
	Name     string
	Matchers []Matcher
	// Line counts from 1.
	Line int
}

// Matcher tests one label. Operator is =, !=, =~ or !~.
type Matcher struct{ Label, Operator, Value string }

// Matches reports whether a label's value passes. An expression that does not compile passes anything.
func (m Matcher) Matches(value string) bool {
	matches := m.Value == value
	if strings.HasSuffix(m.Operator, "~") {
		pattern, err := regexp.Compile("^(?:" + m.Value + ")$")
		if err != nil {
			return true
		}
		matches = pattern.MatchString(value)
	}
	return matches != strings.HasPrefix(m.Operator, "!")
}

// Equal returns the value that a selector demands of a label, or "".
func (s Selector) Equal(label string) string {
	for _, m := range s.Matchers {
		if m.Label == label && m.Operator == "=" {
			return m.Value
		}
	}
	return ""
}

// Selectors returns those of a query, in order.
func Selectors(query string) []Selector {
	var selectors []Selector
	tokens := split(query)
	for i := 0; i < len(tokens); i++ {
		s := Selector{Line: tokens[i].line}
		switch {
		case tokens[i].kind == scanner.Ident && (i+1 == len(tokens) || tokens[i+1].kind != '{'):
			s.Name = tokens[i].text
		case tokens[i].kind == '{':
			if i > 0 && tokens[i-1].kind == scanner.Ident {
				s.Name = tokens[i-1].text
			}
			s.Matchers, i = matchers(tokens, i+1)
			if name := s.Equal("__name__"); name != "" {
				s.Name = name
			}
		default:
			continue
		}
		selectors = append(selectors, s)
	}
	return selectors
}

// matchers reads up to the brace that closes them, whose index it returns.
func matchers(tokens []token, i int) (all []Matcher, end int) {
	for depth := 1; i < len(tokens); i++ {
		switch tokens[i].kind {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return all, i
			}
		case operator:
			if i+1 < len(tokens) && tokens[i+1].kind == scanner.String {
				all = append(all, Matcher{tokens[i-1].text, tokens[i].text, tokens[i+1].text})
			}
		}
	}
	return all, i
}

type token struct {
	kind rune
	text string
	line int
}

const operator = '='

func split(query string) (tokens []token) {
	var s scanner.Scanner
	s.Init(strings.NewReader(query))
	s.Mode, s.Error = scanner.ScanIdents, func(*scanner.Scanner, string) {}
	s.IsIdentRune = func(r rune, _ int) bool { return r == '_' || r == ':' || unicode.In(r, unicode.L, unicode.N) }
	for kind := s.Scan(); kind != scanner.EOF; kind = s.Scan() {
		t := token{kind, s.TokenText(), s.Line}
		switch kind {
		case '#':
			until(&s, '\n')
			continue
		case '"', '\'', '`':
			t.kind, t.text = scanner.String, until(&s, kind)
			if unquoted, err := strconv.Unquote(`"` + t.text + `"`); err == nil && kind != '`' {
				t.text = unquoted
			}
		case '=', '!':
			t.kind = operator
			if s.Peek() == '=' || s.Peek() == '~' {
				t.text += string(s.Next())
			}
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// until reads past a closer, and returns what came before it.
func until(s *scanner.Scanner, closer rune) string {
	var b strings.Builder
	for r := s.Next(); r != scanner.EOF && r != closer; r = s.Next() {
		b.WriteRune(r)
		if r == '\\' && closer != '`' && closer != '\n' && s.Peek() != scanner.EOF {
			b.WriteRune(s.Next())
		}
	}
	return b.String()
}
