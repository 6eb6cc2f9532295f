package source

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// hole is masked text that the YAML parser sees as one token. It is moved sideways as far as the
// token was.
type hole struct {
	text string
	// indent is that of the entries that it stands for, or of the key whose value it is.
	indent int
	stands standing
}

type standing int

const (
	forEntries standing = iota
	forItems
	forValue
	// forControl is a new action on a line of its own.
	forControl
)

const (
	// holePrefix begins no action.
	holePrefix = "hole "
	// commentMark makes a YAML comment of a template's, so that it travels with its field.
	commentMark = "#zzvcomment"
)

var errUnmovable = errors.New("a field that moves holds an action whose indentation is not known")

func maskFiller(l *line) string {
	if l.opensWithAction() {
		return l.masked[:l.indent] + commentMark + l.masked[l.indent:]
	}
	return l.masked
}

func (c *converter) newHole(h hole) string {
	c.holes = append(c.holes, h)
	return placeholder.Token(holePrefix + strconv.Itoa(len(c.holes)-1))
}

func (c *converter) holeAt(token string) *hole {
	if !placeholder.Is(token) {
		return nil
	}
	number, ok := strings.CutPrefix(placeholder.Restore(token), holePrefix)
	if i, err := strconv.Atoi(number); ok && err == nil {
		return &c.holes[i]
	}
	return nil
}

func (c *converter) fillHoles(masked string) string {
	var b strings.Builder
	for line := range strings.Lines(masked) {
		tokens := placeholder.Tokens(line)
		if len(tokens) == 0 || c.holeAt(tokens[len(tokens)-1]) == nil {
			b.WriteString(line)
			continue
		}
		h := c.holeAt(tokens[len(tokens)-1])
		before, _, _ := strings.Cut(line, tokens[len(tokens)-1])
		lead := strings.TrimSpace(before)
		switch {
		case strings.HasPrefix(lead, "#"):
			b.WriteString(strings.TrimRight(before, " ") + c.file.newline)
		case h.stands == forValue:
			keyColumn := len(before) - len(strings.TrimLeft(before, " -"))
			b.WriteString(c.shift(strings.TrimRight(before, " "), h.text, keyColumn-h.indent))
		case lead != "" && (h.stands != forItems || lead != "-"):
			c.fail(errUnmovable)
		case h.stands == forControl:
			b.WriteString(before + h.text)
		default:
			b.WriteString(c.shift("", h.text, indentOf(line)-h.indent))
		}
	}
	return b.String()
}

// shift moves lines sideways, and what their actions print. A head begins the first line, which
// then stays where it is.
func (c *converter) shift(head, masked string, by int) string {
	if by == 0 {
		return head + masked
	}
	var b strings.Builder
	for line := range strings.Lines(masked) {
		line = placeholder.Replace(line, func(token string) string { return c.shiftAction(token, by) })
		// An action at the margin says itself where its lines go.
		if atMargin := placeholder.Prefix(line) == ""; head == "" && !atMargin {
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

// realign moves printed YAML so that its first entry or item has an indentation.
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
