package randomtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// writer shares no code with the printer that it tests.
type writer struct {
	*Source
	out            strings.Builder
	step, listStep int
	comments       []string
}

// YAML writes a value with random indentation, key order, quoting, flow style, blank lines and
// line endings, or as JSON. It also returns the comments that it put in.
func (s *Source) YAML(value map[string]any) (text string, comments []string) {
	if s.oneIn(8) {
		data, err := json.MarshalIndent(value, "", []string{"  ", "    ", "\t"}[s.IntN(3)])
		if err != nil {
			panic(err)
		}
		return string(data) + "\n", nil
	}
	w := &writer{Source: s, step: 2 + s.IntN(3), listStep: 2 * s.IntN(3)}
	if s.oneIn(3) {
		w.out.WriteString("---\n")
	}
	w.mapping(value, 0, false)
	text = w.out.String()
	if s.oneIn(4) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text, w.comments
}

func (w *writer) comment() string {
	w.comments = append(w.comments, "# note "+w.word()+".")
	return w.comments[len(w.comments)-1]
}

func (w *writer) above(indent int) {
	if w.oneIn(15) {
		w.out.WriteString("\n")
	}
	if w.oneIn(10) {
		w.out.WriteString(strings.Repeat(" ", indent*w.IntN(2)) + w.comment() + "\n")
	}
}

func (w *writer) endLine() {
	if w.oneIn(10) {
		w.out.WriteString("  " + w.comment())
	}
	w.out.WriteString("\n")
}

func (w *writer) shuffledKeys(fields map[string]any) []string {
	keys := slices.Sorted(maps.Keys(fields))
	w.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys
}

func (w *writer) mapping(fields map[string]any, indent int, afterDash bool) {
	for i, key := range w.shuffledKeys(fields) {
		if i > 0 || !afterDash {
			w.above(indent)
			w.out.WriteString(strings.Repeat(" ", indent))
		}
		w.out.WriteString(w.text(key) + ":")
		w.block(fields[key], indent, false)
	}
}

func (w *writer) block(value any, indent int, isItem bool) {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	text, _ := value.(string)
	switch flow := w.oneIn(12); {
	case len(fields) > 0 && !flow && isItem:
		w.out.WriteString(" ")
		w.mapping(fields, indent+2, true)
	case len(fields) > 0 && !flow:
		w.endLine()
		w.mapping(fields, indent+w.step, false)
	case len(items) > 0 && !flow && !isItem:
		w.endLine()
		for _, item := range items {
			w.above(indent + w.listStep)
			w.out.WriteString(strings.Repeat(" ", indent+w.listStep) + "-")
			w.block(item, indent+w.listStep, true)
		}
	case strings.HasSuffix(text, "s\n") && !flow:
		w.out.WriteString(" |")
		w.endLine()
		for line := range strings.Lines(text) {
			w.out.WriteString(strings.Repeat(" ", indent+w.step) + line)
		}
	case value == nil && flow:
		w.endLine()
	default:
		w.out.WriteString(" ")
		w.flow(value, indent, w.oneIn(3))
		w.endLine()
	}
}

func (w *writer) flow(value any, indent int, onLines bool) {
	entry := func(i int) {
		if i > 0 {
			w.out.WriteString(",")
		}
		if onLines {
			w.endLine()
			w.out.WriteString(strings.Repeat(" ", indent+w.step))
		} else if i > 0 {
			w.out.WriteString(" ")
		}
	}
	switch value := value.(type) {
	case map[string]any:
		w.out.WriteString("{")
		for i, key := range w.shuffledKeys(value) {
			entry(i)
			w.out.WriteString(w.text(key) + ": ")
			w.flow(value[key], indent+w.step, onLines)
		}
		w.out.WriteString("}")
	case []any:
		w.out.WriteString("[")
		for i, item := range value {
			entry(i)
			w.flow(item, indent+w.step, onLines)
		}
		w.out.WriteString("]")
	case string:
		w.out.WriteString(w.text(value))
	case nil:
		w.out.WriteString("null")
	default:
		fmt.Fprint(&w.out, value)
	}
}

var safeWithoutQuotes = regexp.MustCompile(`^([a-z]\d+|[a-zA-Z][\w./-]{4,}|\d+[hms]\w*)$`)

func (w *writer) text(text string) string {
	switch {
	case safeWithoutQuotes.MatchString(text) && text != "false" && !w.oneIn(10):
		return text
	case !strings.Contains(text, "\n") && w.oneIn(2):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return fmt.Sprintf("%q", text)
}
