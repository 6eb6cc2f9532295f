package yamledit

import (
	"cmp"
	"strings"
)

// Layout is how a file indents and ends its lines. The zero value is kubectl's layout.
type Layout struct {
	// step is how far a mapping is indented under its key, and listStep how far a dash is.
	step, listStep int
	// dashWidth is the distance from a dash to the mapping that follows it.
	dashWidth int
	crlf      bool
}

// ListStep is how far a dash is indented under its key.
func (l Layout) ListStep() int { return l.listStep }

func (l Layout) mappingStep() int { return cmp.Or(l.step, 2) }
func (l Layout) itemStep() int    { return cmp.Or(l.dashWidth, 2) }

func (l Layout) newline() string {
	if l.crlf {
		return "\r\n"
	}
	return "\n"
}

// layoutSample is how much of a file is enough to tell its layout.
const layoutSample = 32 << 10

// GuessLayout reads a file's layout from its lines, without parsing it.
func GuessLayout(text string) Layout {
	text = text[:min(len(text), layoutSample)]
	var seen indentCounts
	keyIndent, scalarIndent := -1, -1
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		indent := indentOf(line)
		if content == "" || content[0] == '#' || scalarIndent >= 0 && indent > scalarIndent {
			continue
		}
		item, isItem := strings.CutPrefix(content, "- ")
		switch {
		case keyIndent >= 0 && isItem && indent >= keyIndent:
			seen.listStep.add(indent - keyIndent)
		case keyIndent >= 0 && indent > keyIndent:
			seen.step.add(indent - keyIndent)
		}
		keyIndent, scalarIndent = -1, -1
		opener := strings.TrimRight(content, "+-")
		if strings.HasSuffix(opener, " |") || strings.HasSuffix(opener, " >") {
			scalarIndent = indent
		} else if strings.HasSuffix(content, ":") {
			keyIndent = indent + len(content) - len(strings.TrimLeft(item, " "))
		}
	}
	return seen.applyTo(Layout{crlf: strings.Contains(text, "\r\n")})
}

// indentCounts counts the indentations that a text uses.
type indentCounts struct{ step, listStep, dashWidth widthCounts }

// applyTo gives a layout the most common of each indentation.
func (c *indentCounts) applyTo(l Layout) Layout {
	l.step = c.step.mostCommon(l.step)
	l.listStep = c.listStep.mostCommon(l.listStep)
	l.dashWidth = c.dashWidth.mostCommon(l.dashWidth)
	return l
}

type widthCounts [9]int

func (v *widthCounts) add(width int) {
	if width >= 0 && width < len(v) {
		v[width]++
	}
}

func (v *widthCounts) mostCommon(fallback int) int {
	best := fallback
	for width, count := range v {
		if count > v[best] {
			best = width
		}
	}
	return best
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }
