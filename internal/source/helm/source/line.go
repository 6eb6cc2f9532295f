package source

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// line is a line of a template. A line break inside an action does not end it.
type line struct {
	number, start, end int
	actions            []*gotemplate.Action
	// masked has a token for each action, and one for each if, with or range that ends on the line.
	masked string
	// literal is the text outside the actions, trimmed.
	literal string
	indent  int
	// prints is set if an action prints, and joinsNext if a trim mark pulls the next line up.
	prints, joinsNext bool
	// control holds the actions that open, divide or close a block of several lines.
	control []*gotemplate.Action
}

func splitLines(t *gotemplate.Template) []*line {
	var lines []*line
	actions := t.Actions
	for start, number := 0, 1; start < len(t.Text); {
		l := &line{number: number, start: start}
		for at := start; l.end == 0; {
			end := at + strings.IndexByte(t.Text[at:], '\n') + 1
			if len(actions) == 0 || actions[0].Start >= end {
				l.end = end
				break
			}
			l.actions, at, actions = append(l.actions, actions[0]), actions[0].End, actions[1:]
		}
		l.mask(t)
		lines = append(lines, l)
		start, number = l.end, number+strings.Count(t.Text[l.start:l.end], "\n")
	}
	var next *line
	for _, l := range slices.Backward(lines) {
		if n := len(l.actions); n > 0 && next != nil {
			last := l.actions[n-1]
			l.joinsNext = last.TrimRight && strings.TrimSpace(t.Text[last.End:l.end]) == "" && !next.trimsLeft()
		}
		if strings.TrimSpace(l.masked) != "" {
			next = l
		}
	}
	return lines
}

func (l *line) mask(t *gotemplate.Template) {
	var masked, literal strings.Builder
	done := l.start
	for i := 0; i < len(l.actions); i++ {
		first := l.actions[i]
		between := t.Text[done:first.Start]
		if end := closerOf(l.actions[i:]); end > 0 {
			for j, a := range l.actions[i : i+end] {
				text := t.Text[a.End:l.actions[i+j+1].Start]
				l.prints = l.prints || a.Role == gotemplate.Output || strings.TrimSpace(text) != ""
			}
			i += end
		} else if first.Role >= gotemplate.Open {
			l.control = append(l.control, first)
		}
		l.prints, done = l.prints || first.Role == gotemplate.Output, l.actions[i].End
		masked.WriteString(placeholder.Literal(between) + placeholder.Token(t.Text[first.Start:done]))
		literal.WriteString(between)
	}
	l.masked = masked.String() + placeholder.Literal(t.Text[done:l.end])
	l.literal = strings.TrimSpace(literal.String() + t.Text[done:l.end])
	l.indent = indentOf(l.masked)
}

// closerOf returns the index of the end that closes the first action, or 0.
func closerOf(actions []*gotemplate.Action) int {
	depth := 0
	for i, a := range actions {
		if depth += depthChange(a); depth <= 0 {
			return i
		}
	}
	return 0
}

func depthChange(a *gotemplate.Action) int {
	switch a.Role {
	case gotemplate.Open:
		return 1
	case gotemplate.End:
		return -1
	}
	return 0
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

func (l *line) opensWithAction() bool {
	return len(l.actions) > 0 && l.actions[0].Start == l.start+l.indent
}

func (l *line) trimsLeft() bool { return l.opensWithAction() && l.actions[0].TrimLeft }

func (l *line) callsIndent() bool {
	return slices.ContainsFunc(l.actions, func(a *gotemplate.Action) bool {
		return anyIndent.MatchString(a.Body) && !isEscape(a)
	})
}

func (l *line) isSeparator() bool {
	rest, ok := strings.CutPrefix(l.literal, "---")
	return ok && (rest == "" || rest[0] == ' ') && (l.indent == 0 || l.trimsLeft())
}

// isComment also holds for a YAML comment behind actions that print nothing.
func (l *line) isComment() bool {
	return strings.HasPrefix(l.literal, "#") && (!l.prints || !l.opensWithAction())
}

// hasContent reports whether the line adds anything to the YAML.
func (l *line) hasContent() bool { return !l.isComment() && (l.prints || l.literal != "") }

var (
	// indentCall is how an action says where its lines go.
	indentCall       = regexp.MustCompile(`\b(n?indent)\s+(\d+)\b`)
	anyIndent        = regexp.MustCompile(`(?:^|[\s|({])n?indent\s`)
	indentedPipeline = regexp.MustCompile(`(?s)^(.*\S)\s*\|\s*(n?indent)\s+\d+$`)
	// These capture the value that a pipeline passes to a function at its end.
	toYAMLCall = regexp.MustCompile(`(?s)^(?:toYaml\s+([$.][\w.]*|\([^|]*\))|(.*\S)\s*\|\s*toYaml)$`)
	toJSONCall = regexp.MustCompile(strings.ReplaceAll(toYAMLCall.String(), "toYaml", "toJson"))
	quoteCall  = regexp.MustCompile(`(?s)^(?:s?quote\s+([$.][\w.]*)|(.*\S)\s*\|\s*s?quote)$`)
	keyPrefix  = regexp.MustCompile(`^("[^"]*"|'[^']*'|[^\s"'#\[{-][^#]*?|-[^\s#][^#]*?)[ \t]*:(?:\s|$)`)
	dashPrefix = regexp.MustCompile(`^-(?: +|\s*$)`)
	openQuote  = regexp.MustCompile(`(?s)^(?:"(?:[^"\\]|\\.)*\\?|'(?:[^']|'')*)$`)
	// blockHeader is the value of a line that opens a block scalar.
	blockHeader = regexp.MustCompile(`^(?:&\S+ +)?[|>][-+1-9]{0,2}$`)
	yamlComment = regexp.MustCompile(`(?:^|\s)#.*`)
)

// indentGiven returns the width in the last indent or nindent of a text.
func indentGiven(text string) (width int, ownLine, ok bool) {
	calls := indentCall.FindAllStringSubmatch(text, -1)
	if calls == nil {
		return 0, false, false
	}
	last := calls[len(calls)-1]
	width, err := strconv.Atoi(last[2])
	return width, last[1] == "nindent", err == nil
}

// captured returns the text of whichever of a pattern's two groups matched, or "".
func captured(pattern *regexp.Regexp, pipeline string) string {
	if match := pattern.FindStringSubmatch(pipeline); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// operand makes a pipeline fit to be an argument.
func operand(pipeline string) string {
	if strings.ContainsAny(pipeline, " \t\n|") {
		return "(" + pipeline + ")"
	}
	return pipeline
}
