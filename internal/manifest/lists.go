package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/parallel"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

// A parsed document takes about a hundred times its size in memory. So a long list is converted
// in batches of items, each wrapped as a list of its own, and anything else has a limit.
const (
	batchSize = 32 << 10
	// MaxDocumentSize is in bytes. An API server stores no object above 1.5 MiB.
	MaxDocumentSize = 4 << 20
)

var errDocumentSize = fmt.Errorf("%w: one object, or a list whose items share anchors, is larger than %d MiB", yamledit.ErrLimit, MaxDocumentSize>>20)

// cutList is the text of a list: a head, the items, and a tail.
type cutList struct {
	// starts holds the offset of each item, and end that of the tail.
	starts []int
	end    int
	// opening and closing make a document of some items. The opening is one line.
	opening, closing string
}

// convertPart converts a document of any size.
func convertPart(file string, part yamledit.Part, layout yamledit.Layout, opts Options) documentResult {
	if Ignored(part.Text) || len(part.Text) > MaxDocumentSize && !Mentions(part.Text) {
		return documentResult{Result: Result{Text: part.Text}}
	}
	if result, encrypted := refuseEncrypted(file, part); encrypted {
		return documentResult{Result: result}
	}
	if len(part.Text) > 2*batchSize {
		if result, ok := convertInBatches(file, part, layout, opts); ok {
			return result
		}
	}
	return convertDocument(file, part, layout, opts)
}

// convertInBatches gives up, and leaves it to the whole document, at anything unusual.
func convertInBatches(file string, part yamledit.Part, layout yamledit.Layout, opts Options) (documentResult, bool) {
	cut, ok := cutJSON(part.Text)
	if !ok {
		cut, ok = cutYAML(part.Text)
	}
	if !ok {
		return documentResult{}, false
	}
	head, tail := part.Text[:cut.starts[0]], part.Text[cut.end:]
	frame, err := yamledit.Read(head + tail)
	itemKind, isList := strings.CutSuffix(yamledit.Text(frame, "kind"), "List")
	if err != nil || !isList {
		return documentResult{}, false
	}
	batches := cut.batches(part)
	results := make([]documentResult, len(batches))
	parallel.Each(len(batches), func(i int) { results[i] = cut.convert(file, batches[i], layout, opts) })
	if i := slices.IndexFunc(results, func(r documentResult) bool { return r.unreadable != nil }); i >= 0 {
		return results[i], len(part.Text) > MaxDocumentSize && !strings.Contains(results[i].unreadable.Message, "anchor")
	}
	whole := join(results, head, tail)
	if table := rules.For(yamledit.Text(frame, "apiVersion"), itemKind); table != nil {
		if len(whole.Objects) != len(cut.starts) {
			return documentResult{}, false // The items take their kind from the list.
		}
		if !slices.ContainsFunc(whole.Objects, func(o Outcome) bool { return o.State == Left }) {
			raise := strings.NewReplacer(table.OldAPIVersion(), table.NewAPIVersion())
			whole.Text = raise.Replace(head) + whole.Text[len(head):len(whole.Text)-len(tail)] + raise.Replace(tail)
		}
	}
	return whole, true
}

func (c cutList) batches(part yamledit.Part) []yamledit.Part {
	var batches []yamledit.Part
	start := c.starts[0]
	line := part.Line + strings.Count(part.Text[:start], "\n")
	for _, end := range append(c.starts[1:], c.end) {
		if end-start >= batchSize || end == c.end {
			batches = append(batches, yamledit.Part{Text: part.Text[start:end], Line: line})
			start, line = end, line+strings.Count(part.Text[start:end], "\n")
		}
	}
	return batches
}

func (c cutList) convert(file string, batch yamledit.Part, layout yamledit.Layout, opts Options) documentResult {
	wrapped := yamledit.Part{Text: c.opening + batch.Text + c.closing, Line: batch.Line - 1}
	result := convertDocument(file, wrapped, layout, opts)
	text, opened := strings.CutPrefix(result.Text, c.opening)
	text, closed := strings.CutSuffix(text, c.closing)
	if result.Text = text; result.unreadable == nil && (!opened || !closed) {
		result.unreadable = new(Failure(file, batch, yamledit.ErrUnsupported))
	}
	return result
}

// cutYAML cuts before each dash of a block list under "items:". A dash inside quotes or brackets
// leaves a batch that does not parse.
func cutYAML(text string) (cutList, bool) {
	cut := cutList{opening: "items:\n", closing: "\nkind: List\n", end: len(text)}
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
func cutJSON(text string) (cutList, bool) {
	cut := cutList{opening: `{"kind": "List", "items": [` + "\n", closing: "]}"}
	decoder := json.NewDecoder(strings.NewReader(text))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return cut, false
	}
	for key, err := decoder.Token(); key != "items"; key, err = decoder.Token() {
		if err != nil || decoder.Decode(&json.RawMessage{}) != nil {
			return cut, false
		}
	}
	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return cut, false
	}
	for cut.end = int(decoder.InputOffset()); decoder.More(); cut.end = int(decoder.InputOffset()) {
		start := cut.end
		if len(cut.starts) > 0 {
			start += strings.IndexByte(text[start:], ',') + 1
		}
		if cut.starts = append(cut.starts, start); decoder.Decode(&struct{}{}) != nil {
			return cut, false
		}
	}
	return cut, len(cut.starts) > 0
}
