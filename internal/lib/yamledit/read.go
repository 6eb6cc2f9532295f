package yamledit

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxDepth is how deeply collections may nest.
const MaxDepth = 200

// ErrLimit is wrapped by the errors about input that is too deep or expands too far.
var ErrLimit = errors.New("limit exceeded")

var errTooDeep = fmt.Errorf("%w: collections nest more than %d deep", ErrLimit, MaxDepth)

// Read parses one document that will not be printed again. It returns nil for one that holds
// only comments.
func Read(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, more yaml.Node
	err := decoder.Decode(&document)
	if err == nil {
		err = decoder.Decode(&more)
		if err == nil {
			return nil, (&SyntaxError{Line: more.Line, Problem: "a second document begins here"}).withCause(text)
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

func tooDeep(n *yaml.Node, depthLeft int) bool {
	for _, child := range n.Content {
		if depthLeft == 0 || tooDeep(child, depthLeft-1) {
			return true
		}
	}
	return false
}
