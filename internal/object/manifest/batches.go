package manifest

import (
	"encoding/json"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// List is the text of a long list, cut into batches without parsing its items.
type List struct {
	Head    string
	Batches []yamledit.Part
	Tail    string

	itemOffsets
	// apiVersion is the list's own. itemKind is Machine in a MachineList, and empty in a List.
	apiVersion, itemKind string
}

// itemOffsets says where a list's items are.
type itemOffsets struct {
	// starts holds the offset of each item, and end that of the tail.
	starts []int
	end    int
	// opening and closing make a document of some items. The opening is one line.
	opening, closing string
}

// CutList returns nil for a document that is short, or is not a list.
func CutList(part yamledit.Part) *List {
	if len(part.Text) <= 2*batchSize {
		return nil
	}
	cut, ok := cutItems(part.Text)
	if !ok || cut.starts[0]+len(part.Text)-cut.end > MaxDocumentSize {
		return nil
	}
	l := &List{Head: part.Text[:cut.starts[0]], Tail: part.Text[cut.end:], itemOffsets: cut}
	frame, err := yamledit.Read(l.Head + l.Tail)
	itemKind, isList := strings.CutSuffix(yamledit.Text(frame, "kind"), "List")
	if err != nil || !isList && !isArray(part.Text) || len(keyIndexes(frame, "items")) > 1 {
		return nil
	}
	l.apiVersion, l.itemKind = yamledit.Text(frame, "apiVersion"), itemKind
	l.Batches = cut.batches(part, batchSize)
	return l
}

// batches groups the items into parts of at least size bytes.
func (c itemOffsets) batches(part yamledit.Part, size int) []yamledit.Part {
	var batches []yamledit.Part
	start := c.starts[0]
	line := part.Line + strings.Count(part.Text[:start], "\n")
	for _, end := range append(c.starts[1:], c.end) {
		if end-start >= size || end == c.end {
			batches = append(batches, yamledit.Part{Text: part.Text[start:end], Line: line})
			start, line = end, line+strings.Count(part.Text[start:end], "\n")
		}
	}
	return batches
}

// Wrap makes a document of a batch.
func (l *List) Wrap(batch yamledit.Part) yamledit.Part {
	return yamledit.Part{Text: l.opening + batch.Text + l.closing, Line: batch.Line - 1}
}

// Standalone is [List.Wrap] for a batch that is only read. JSON stays JSON, and no value gains a line break.
func (l *List) Standalone(batch yamledit.Part) string {
	if closing, isYAML := strings.CutPrefix(l.closing, "\n"); isYAML {
		return l.opening + batch.Text + closing
	}
	return l.opening + strings.TrimSuffix(batch.Text, ",") + l.closing
}

// Unwrap is the reverse of [List.Wrap]. It fails if the wrapping was edited.
func (l *List) Unwrap(document string) (batch string, ok bool) {
	batch, opened := strings.CutPrefix(document, l.opening)
	batch, closed := strings.CutSuffix(batch, l.closing)
	return batch, opened && closed
}

// isArray reports whether a document is a JSON array.
func isArray(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "[") }

func cutItems(text string) (itemOffsets, bool) {
	if cut, ok := cutJSON(text); ok {
		return cut, true
	}
	return cutYAML(text)
}

// cutYAML cuts before each dash of a block list under "items:". A dash inside quotes or brackets
// leaves a batch that does not parse.
func cutYAML(text string) (itemOffsets, bool) {
	cut := itemOffsets{opening: "items:\n", closing: "\nkind: List\n", end: len(text)}
	offset, indent, inItems := 0, -1, false
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		depth := len(line) - len(content)
		content = strings.TrimSpace(content)
		switch isItem := content == "-" || strings.HasPrefix(content, "- "); {
		case !inItems:
			inItems = depth == 0 && content == "items:"
		case content == "" || content[0] == '#':
		case isItem && (indent < 0 || depth == indent):
			indent, cut.starts = depth, append(cut.starts, offset)
		case indent < 0 || depth <= indent:
			cut.end = offset
			return cut, indent >= 0
		}
		offset += len(line)
	}
	// Without its final line break, the last item's text would gain one from the closing.
	return cut, indent >= 0 && strings.HasSuffix(text, "\n")
}

// cutJSON cuts after the comma that precedes each item.
func cutJSON(text string) (itemOffsets, bool) {
	cut := itemOffsets{opening: `{"kind": "List", "items": [` + "\n", closing: "]}"}
	decoder := json.NewDecoder(strings.NewReader(text))
	if isArray(text) {
		cut.opening, cut.closing = "[\n", "]"
	} else if !skipToItems(decoder) {
		return cut, false
	}
	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return cut, false
	}
	for cut.end = int(decoder.InputOffset()); decoder.More(); cut.end = int(decoder.InputOffset()) {
		start := cut.end
		if len(cut.starts) > 0 {
			start += strings.IndexByte(text[start:], ',') + 1
		}
		cut.starts = append(cut.starts, start)
		if decoder.Decode(&struct{}{}) != nil {
			return cut, false
		}
	}
	return cut, len(cut.starts) > 0
}

// skipToItems reads a JSON object up to the value of its key "items".
func skipToItems(decoder *json.Decoder) bool {
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return false
	}
	for key, err := decoder.Token(); key != "items"; key, err = decoder.Token() {
		if err != nil || decoder.Decode(&json.RawMessage{}) != nil {
			return false
		}
	}
	return true
}
