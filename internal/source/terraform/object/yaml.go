package object

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/source/view"
)

// The view carries the source's layout in comments, which the printer of YAML keeps with their fields.
const (
	// ownLine is followed by a line of a comment in HCL, and lineEnd by one that ends the line above.
	ownLine = "#|"
	lineEnd = "#^"
	// framed stands above a list's first item, and is followed by the number of its frame.
	framed = "#="
)

type yamlWriter struct {
	*reader
	text  strings.Builder
	lines []int
}

func (r *reader) viewOf(root *node) view.View {
	w := &yamlWriter{reader: r}
	if root.isInline() {
		w.line(root, "", w.inline(root))
	} else {
		w.entries(root, "", w.gaps(root))
	}
	return view.View{Text: w.text.String(), Lines: w.lines, Expressions: r.expressions}
}

func (w *yamlWriter) line(at *node, indent, text string) {
	if text != "" {
		w.text.WriteString(indent + text)
	}
	w.text.WriteByte('\n')
	w.lines = append(w.lines, at.at.Start.Line)
}

// isInline is true of what takes one line in the view.
func (n *node) isInline() bool {
	return n.kind == yaml.ScalarNode || n.isStandIn || !n.hasLoop && n.at.Start.Line == n.at.End.Line
}

func (w *yamlWriter) inline(n *node) string {
	var entries []string
	for _, e := range n.entries {
		if e.key != nil {
			entries = append(entries, e.key.scalar+": "+w.inline(e.value))
		} else {
			entries = append(entries, w.inline(e.value))
		}
	}
	switch n.kind {
	case yaml.MappingNode:
		return "{" + strings.Join(entries, ", ") + "}"
	case yaml.SequenceNode:
		return "[" + strings.Join(entries, ", ") + "]"
	}
	return n.scalar
}

// gaps returns the one before each entry, and the one after the last.
func (w *yamlWriter) gaps(n *node) []gap {
	gaps := make([]gap, len(n.entries)+1)
	for i := range gaps {
		if n.frame == 0 {
			gaps[i] = readGap(w.gap(n, i))
		}
	}
	return gaps
}

func (w *yamlWriter) entries(n *node, indent string, gaps []gap) {
	if n.frame > 0 {
		w.line(n, indent, framed+strconv.Itoa(n.frame))
	}
	for i, e := range n.entries {
		w.gapLines(e.first(), indent, gaps[i])
		label := "-"
		if e.key != nil {
			label = e.key.scalar + ":"
		}
		if !e.value.isInline() && len(e.value.entries) > 0 {
			inner := w.gaps(e.value)
			if e.key != nil {
				label += inner[0].takeLineEnd()
			}
			w.line(e.first(), indent, label)
			w.entries(e.value, indent+"  ", inner)
		} else {
			w.line(e.first(), indent, label+" "+w.inline(e.value)+gaps[i+1].takeLineEnd())
		}
	}
	last := gaps[len(n.entries)]
	for len(last.lines) > 0 && last.lines[len(last.lines)-1] == "" {
		last.lines = last.lines[:len(last.lines)-1]
	}
	w.gapLines(n, indent, last)
}

func (w *yamlWriter) gapLines(at *node, indent string, g gap) {
	if g.lineEnd != "" {
		w.line(at, indent, lineEnd+g.lineEnd)
	}
	for _, text := range g.lines {
		if text != "" {
			text = ownLine + text
		}
		w.line(at, indent, text)
	}
}

// gap is what stands between two entries.
type gap struct {
	// lineEnd is a comment that ends the line of what comes before.
	lineEnd string
	// lines are the whole lines: comments, and "" for a blank one.
	lines []string
}

// takeLineEnd returns that comment as the end of a line of the view.
func (g *gap) takeLineEnd() (comment string) {
	if g.lineEnd != "" {
		comment, g.lineEnd = " "+ownLine+g.lineEnd, ""
	}
	return comment
}

func readGap(text string) gap {
	source := []byte(text)
	tokens, _ := hclsyntax.LexExpression(source, "", hcl.InitialPos) // It has parsed.
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComma {
			source[token.Range.Start.Byte] = ' '
		}
	}
	lines := strings.Split(string(source), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	g := gap{lineEnd: strings.TrimSpace(lines[0]), lines: lines[1:]}
	if last := len(g.lines) - 1; last >= 0 && g.lines[last] == "" {
		g.lines = slices.Delete(g.lines, last, last+1) // It is the next entry's indentation.
	}
	return g
}
