package yamledit

import (
	"encoding/json"
	"strings"
)

// Part is the text of one document in a stream.
type Part struct {
	Text string
	// Line is the line of the stream on which the text begins, from 1.
	Line int
}

// Split cuts a stream into its documents, which joined give the stream again. A "---" line
// belongs to the document that it opens. JSON values that follow one another are documents too.
func Split(stream string) []Part {
	if parts := splitJSON(stream); len(parts) > 1 {
		return parts
	}
	var parts []Part
	start, startLine, offset, number := 0, 1, 0, 1
	inDirectives, ended := false, false
	for line := range strings.Lines(stream) {
		opens := isMarker(line, "---") && !inDirectives || ended
		if opens && offset > start {
			parts = append(parts, Part{stream[start:offset], startLine})
			start, startLine = offset, number
		}
		if strings.HasPrefix(line, "%YAML") || strings.HasPrefix(line, "%TAG") {
			inDirectives = true
		} else if isMarker(line, "---") {
			inDirectives = false
		}
		ended = isMarker(line, "...")
		offset += len(line)
		number++
	}
	return append(parts, Part{stream[start:], startLine})
}

func isMarker(line, marker string) bool {
	return strings.HasPrefix(line, marker) && (len(line) == len(marker) || isSpace(line[len(marker)]))
}

// splitJSON returns nil unless a stream is several JSON objects.
func splitJSON(stream string) []Part {
	if !strings.HasPrefix(strings.TrimSpace(stream), "{") {
		return nil
	}
	var parts []Part
	for start, line := 0, 1; start < len(stream); {
		end := start + endOfObject(stream[start:])
		for end < len(stream) && isSpace(stream[end]) {
			end++
		}
		text := stream[start:end]
		if text == stream || json.Unmarshal([]byte(text), &struct{}{}) != nil {
			return nil
		}
		parts = append(parts, Part{text, line})
		start, line = end, line+strings.Count(text, "\n")
	}
	return parts
}

// endOfObject finds where the first JSON object of a text would end. A decoder would copy all of it to tell.
func endOfObject(text string) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{':
			depth++
		case c == '}' && depth <= 1:
			return i + 1
		case c == '}':
			depth--
		}
	}
	return len(text)
}
