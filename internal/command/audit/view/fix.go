package view

import (
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

// fix is a finding's fix, made printable: a sentence, and the commands on the lines after it.
type fix struct {
	Advice string
	// Commands are pasted into a shell, so no view may shorten them.
	Commands string
}

func fixOf(text string) fix {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		// A tab is harmless, and its escape would mean something else to a shell.
		parts := strings.Split(line, "\t")
		for j, part := range parts {
			parts[j] = output.Printable(part)
		}
		lines[i] = strings.Join(parts, "\t")
	}
	return fix{Advice: lines[0], Commands: strings.Join(lines[1:], "\n")}
}

// span is a part of a sentence: words, or what stood between backticks.
type span struct {
	Text string
	Code bool
}

func spansOf(sentence string) []span {
	parts := strings.Split(sentence, "`")
	if len(parts)%2 == 0 {
		return []span{{Text: sentence}}
	}
	var spans []span
	for i, part := range parts {
		spans = append(spans, span{Text: part, Code: i%2 == 1})
	}
	return spans
}
