package source

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// standIn is finished text, such as a converted block, that the YAML parser sees as one token. When the
// token is replaced by the text again, the text is re-indented as far as the token was.
type standIn struct {
	text string
	// indent is that of the entries that it stands for, or of the key whose value it is.
	indent int
	role   standInRole
}

type standInRole int

const (
	forEntries standInRole = iota
	forItems
	forValue
	// forField replaces the line of the key whose value it is. forGuardedField is one that lies in an if.
	forField
	forGuardedField
	// forControl is a new action on a line of its own.
	forControl
)

const (
	// standInPrefix tells a stand-in's token from an action's.
	standInPrefix = "stand-in "
	// commentMark turns a template comment into a YAML comment, so that it moves with its field.
	commentMark = "#zzvcomment"
)

var errUnmovable = errors.New("a field that moves holds an action whose indentation is not known")

func maskComment(l *line) string {
	if l.opensWithAction() {
		return l.masked[:l.indent] + commentMark + l.masked[l.indent:]
	}
	return l.masked
}

func (c *converter) newStandIn(s standIn) string {
	c.standIns = append(c.standIns, s)
	return placeholder.Token(standInPrefix + strconv.Itoa(len(c.standIns)-1))
}

func (c *converter) standInAt(token string) *standIn {
	if !placeholder.Is(token) {
		return nil
	}
	number, ok := strings.CutPrefix(placeholder.Restore(token), standInPrefix)
	if i, err := strconv.Atoi(number); ok && err == nil {
		return &c.standIns[i]
	}
	return nil
}

func (c *converter) fillStandIns(masked string) string {
	var b strings.Builder
	for line := range strings.Lines(masked) {
		tokens := placeholder.Tokens(line)
		if len(tokens) == 0 || c.standInAt(tokens[len(tokens)-1]) == nil {
			b.WriteString(line)
			continue
		}
		s := c.standInAt(tokens[len(tokens)-1])
		before, _, _ := strings.Cut(line, tokens[len(tokens)-1])
		lead := strings.TrimSpace(before)
		switch {
		case strings.HasPrefix(lead, "#"):
			b.WriteString(strings.TrimRight(before, " ") + c.file.newline)
		case s.role == forValue:
			keyColumn := len(before) - len(strings.TrimLeft(before, " -"))
			b.WriteString(c.shift(strings.TrimRight(before, " "), s.text, keyColumn-s.indent))
		case s.role == forField || s.role == forGuardedField:
			if strings.ContainsAny(lead, " {[") {
				c.fail(errUnmovable)
			}
			b.WriteString(c.shift("", s.text, indentOf(line)-s.indent))
		case lead != "" && (s.role != forItems || lead != "-"):
			c.fail(errUnmovable)
		case s.role == forControl:
			b.WriteString(before + s.text)
		default:
			b.WriteString(c.shift("", s.text, indentOf(line)-s.indent))
		}
	}
	return b.String()
}

// shift re-indents lines, and what their actions print. If head is set, it goes before the first line,
// which is then not re-indented.
func (c *converter) shift(head, masked string, by int) string {
	if by == 0 {
		return head + masked
	}
	var b strings.Builder
	for line := range strings.Lines(masked) {
		line = placeholder.Replace(line, func(token string) string { return c.shiftAction(token, by) })
		// An action in the first column stays there: its indent or nindent places its output.
		if head == "" && placeholder.Prefix(line) != "" {
			line = shiftLine(line, by)
		}
		b.WriteString(head + line)
		head = ""
	}
	return b.String()
}

func (c *converter) shiftAction(token string, by int) string {
	action := placeholder.Restore(token)
	if !anyIndent.MatchString(action) {
		return token
	}
	width, _, ok := indentGiven(action)
	if !ok || len(anyIndent.FindAllString(action, -1)) > 1 || width+by < 0 {
		c.fail(errUnmovable)
	}
	return placeholder.Token(indentCall.ReplaceAllString(action, fmt.Sprintf("$1 %d", width+by)))
}

func shiftLine(line string, by int) string {
	if strings.TrimSpace(line) == "" {
		return line
	}
	return strings.Repeat(" ", max(indentOf(line)+by, 0)) + strings.TrimLeft(line, " ")
}

// realign re-indents printed YAML so that its first entry or item has the given indentation.
func realign(printed string, indent int) string {
	by := 0
	for line := range strings.Lines(printed) {
		if rest := strings.TrimSpace(line); rest != "" && rest[0] != '#' {
			by = indent - indentOf(line)
			break
		}
	}
	var b strings.Builder
	for line := range strings.Lines(printed) {
		b.WriteString(shiftLine(line, by))
	}
	return b.String()
}
