package translate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// The edits in this file change the text of lines, and never their number.

// text returns the template, without the dropped lines and the branches that they left empty.
func (s *script) text() string {
	var kept []line
	afterDrop := false
	for _, l := range s.lines {
		if l.isDropped {
			afterDrop = true
			continue
		}
		isEmptyBranch := afterDrop && len(kept) > 0 && s.keywordOf(l) == "end"
		afterDrop = false
		switch {
		case isEmptyBranch && s.keywordOf(kept[len(kept)-1]) == "if":
			kept, afterDrop = kept[:len(kept)-1], true
		case isEmptyBranch && s.keywordOf(kept[len(kept)-1]) == "else":
			kept[len(kept)-1] = l
		default:
			kept = append(kept, l)
		}
	}
	var texts []string
	for _, l := range kept {
		texts = append(texts, l.text)
	}
	return placeholder.Restore(strings.Join(texts, "\n"))
}

// keywordOf returns the keyword of a line that is one action, and that trims just the line break before it.
func (s *script) keywordOf(l line) string {
	if a := s.actions[strings.TrimSpace(l.text)]; a != nil && a.TrimLeft && !a.TrimRight {
		return a.Keyword
	}
	return ""
}

// shiftOf returns the indentation that a line such as `{{ .a | indent 4 }}` gives its output, or 0.
func shiftOf(a *gotemplate.Action) int {
	if a == nil || a.Role != gotemplate.Output {
		return 0
	}
	function, arguments := expr.Call(a.Body)
	if len(arguments) != 2 || function != "indent" && function != "nindent" {
		return 0
	}
	width, _ := strconv.ParseUint(arguments[0], 10, 8)
	return int(width)
}

// asIndented returns a copy in which each line stands as far in as its output.
func (s *script) asIndented() *script {
	twin := &script{lines: slices.Clone(s.lines), actions: s.actions}
	for i, l := range twin.lines {
		if l.shift > l.indent() {
			twin.lines[i].text = strings.Repeat(" ", l.shift) + strings.TrimSpace(l.text)
		}
	}
	return twin
}

// withoutControl returns masked text without the actions that print nothing.
func (s *script) withoutControl(text string) string {
	return placeholder.Replace(text, func(token string) string {
		if a := s.actions[token]; a != nil && a.Role != gotemplate.Output {
			return ""
		}
		return token
	})
}

// lastLine returns the last line of a key or a list item that begins on a line, at an indentation.
// That includes the ends of the structures that were opened inside it.
func (s *script) lastLine(first, indent int, isKey bool) int {
	last, depth := first, s.lines[first].depth
	for i := first + 1; i < len(s.lines); i++ {
		l := s.lines[i]
		text := strings.TrimSpace(l.text)
		isItem := isKey && l.indent() == indent && (text == "-" || strings.HasPrefix(text, "- "))
		switch {
		case text == "":
		case l.control && !l.isEmptyValue:
			if s.lines[last].after > depth {
				last = i
			} else if l.after < depth {
				return last
			}
		case max(l.indent(), l.shift) > indent || isItem:
			last = i
		case text[0] != '#':
			return last
		}
	}
	return last
}

// standsAlone reports whether an {{ if }} can be put around some lines.
func (s *script) standsAlone(first, last int) bool {
	head, tail := s.lines[first], s.lines[last]
	if head.lead > head.indent() || tail.after != head.depth || tail.trims && !tail.control {
		return false
	}
	return !slices.ContainsFunc(s.lines[first+1:last+1], func(l line) bool {
		a := s.actions[strings.TrimSpace(l.text)]
		return a != nil && a.Role == gotemplate.Else && l.after == head.depth
	})
}

// wrap puts an `if` around the lines of a field whose key has some indentation.
func (s *script) wrap(first, last, indent int, test string) {
	opener := "{{- if "
	if s.mayEndInBlockScalar() {
		opener = "{{ if " // The line break before it may be the last of a block scalar.
	}
	head, pad := &s.lines[first], strings.Repeat(" ", indent)
	ifLine := pad + placeholder.Token(opener+test+" }}") + "\n"
	head.text = dashLine(head.text[:indent]) + ifLine + pad + head.text[indent:]
	s.lines[last].text += "\n" + pad + placeholder.Token("{{- end }}")
	s.lines[last].isDropped = false
}

// dashLine returns a line for the dash that stands before the first key of a list item, or "".
func dashLine(prefix string) string {
	if dash := strings.TrimRight(prefix, " "); dash != "" {
		return dash + "\n"
	}
	return ""
}

func (s *script) mayEndInBlockScalar() bool {
	last := len(s.lines) - 1
	endsInBreak := s.lines[last].text == "" && (last == 0 || !s.lines[last-1].trims)
	return !endsInBreak && slices.ContainsFunc(s.lines, func(l line) bool {
		return strings.HasSuffix(l.text, "|") || strings.HasSuffix(l.text, ">")
	})
}

// drop takes out the lines of a field that is always empty. Its comments and control lines stay.
func (s *script) drop(first, last, indent int) {
	for i := first; i <= last; i++ {
		l := &s.lines[i]
		if !l.isContent() && !l.isEmptyValue || l.isDropped {
			continue
		}
		rest := ""
		if i == first {
			rest = dashLine(l.text[:indent])
		}
		if _, comment, found := strings.Cut(l.text, " #"); found {
			rest += strings.Repeat(" ", indent) + "#" + comment
		}
		l.text, l.isDropped = strings.TrimSuffix(rest, "\n"), rest == ""
	}
}
