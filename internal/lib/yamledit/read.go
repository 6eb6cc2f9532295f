package yamledit

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxDepth is how deeply collections may nest.
const MaxDepth = 200

// ErrLimit is wrapped by the errors about input that is too deep or expands too far.
var ErrLimit = errors.New("limit exceeded")

var errTooDeep = fmt.Errorf("%w: collections nest more than %d deep", ErrLimit, MaxDepth)

// SyntaxError is text that is not YAML.
type SyntaxError struct {
	// Line counts from 1 within the text that was given.
	Line    int
	Problem string
	// Fix is set where the cause is known. It has no full stop.
	Fix string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// Read parses one document that will not be printed again. It returns nil for one that holds
// only comments.
func Read(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, more yaml.Node
	err := decoder.Decode(&document)
	if err == nil {
		if err = decoder.Decode(&more); err == nil {
			return nil, (&SyntaxError{Line: more.Line, Problem: "a second document begins here"}).explain(text)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, syntaxError(err, text)
	}
	if len(document.Content) == 0 || isAbsent(document.Content[0]) {
		return nil, nil
	}
	if tooDeep(document.Content[0], MaxDepth) {
		return nil, errTooDeep
	}
	return document.Content[0], nil
}

func syntaxError(err error, text string) error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	if strings.Contains(parts[2], "exceeded max depth") {
		return errTooDeep
	}
	line, _ := strconv.Atoi(parts[1])
	return (&SyntaxError{Line: max(line, 1), Problem: parts[2]}).explain(text)
}

func tooDeep(n *yaml.Node, room int) bool {
	for _, child := range n.Content {
		if room == 0 || tooDeep(child, room-1) {
			return true
		}
	}
	return false
}
