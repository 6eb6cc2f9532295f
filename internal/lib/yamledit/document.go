package yamledit

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is one YAML document and the text that it came from.
type Document struct {
	// Root is nil in a document that holds only comments.
	Root *yaml.Node

	// source always ends in a line break. If the text had none, unterminated is set.
	source       string
	unterminated bool
	// The root's text lies between these offsets.
	rootStart, rootEnd int
	origins            map[*yaml.Node]*origin
	comments           []string
	layout             Layout
	cache              *Cache
}

// origin is where a node stood in the source, and what it held.
type origin struct {
	// was is a snapshot of the node as it was parsed.
	was yaml.Node
	// A node's anchor and tag begin at start, and its content lies between body and end.
	start, body, end int
	// In block context, gap is just after the ":" or "-" that precedes the node, and lineEnd is
	// after the line that holds an inline node's end or a block collection's opening.
	gap, lineEnd int
	// base is the indentation of the entry that holds the node; inner is that of its own lines.
	base, inner int
	inFlow      bool
	// ownLines is set on a collection whose first entry starts a line.
	ownLines bool
	// foot is where a block collection's FootComment begins; it lasts until end.
	foot int
	// entry is set on keys and items in block context.
	entry *entry
}

// entry is a key with its value, or a list item, from its leading comments to its last line.
type entry struct {
	lead, start, end int
	indent           int
	value            *yaml.Node
}

// ErrUnsupported is returned for valid YAML whose text cannot be edited safely.
var ErrUnsupported = errors.New("this YAML cannot be edited without changing other text")

// Parse reads one document. The layout is used where the document itself has no example to follow.
func Parse(text string, fallback Layout) (*Document, error) {
	return (*Cache)(nil).Parse(text, fallback)
}

// Parse is like the function [Parse]. What the document prints is cached too.
func (c *Cache) Parse(text string, fallback Layout) (*Document, error) {
	root, err := c.Read(text)
	if err != nil {
		return nil, locateError(text, err)
	}
	d := &Document{Root: root, source: text, layout: fallback, cache: c}
	if crlf, all := strings.Count(text, "\r\n"), strings.Count(text, "\n"); all > 0 {
		d.layout.crlf = 2*crlf > all
	}
	d.unterminated = !strings.HasSuffix(text, "\n")
	if d.unterminated {
		d.source += d.layout.newline()
	}
	if root == nil {
		return d, nil
	}
	if !d.scan() {
		return d, whyNotScanned(text)
	}
	return d, nil
}

// Print returns the document's text as its nodes now stand, and the tree that this text parses
// to. It fails rather than return text that means something else or has lost a comment.
func (d *Document) Print() (string, *yaml.Node, error) {
	if d.Root == nil {
		return d.restoreEnding(d.source), nil, nil
	}
	text := d.restoreEnding(d.print(false))
	root, err := d.verify(text)
	if err != nil && d.unterminated {
		// In a block scalar, a final line break is part of the value. Try again with that scalar rewritten.
		text = d.print(true)
		root, err = d.verify(text)
	}
	return text, root, err
}

// restoreEnding takes off the final line break if the source had none.
func (d *Document) restoreEnding(text string) string {
	if !d.unterminated {
		return text
	}
	if cut, ok := strings.CutSuffix(text, d.layout.newline()); ok {
		return cut
	}
	return strings.TrimSuffix(text, "\n")
}

func (d *Document) verify(text string) (*yaml.Node, error) {
	root, err := d.cache.Read(text)
	if err != nil {
		return nil, fmt.Errorf("%w: the result does not parse", ErrUnsupported)
	}
	if root == nil || !Equal(d.Root, root) {
		return nil, fmt.Errorf("%w: the result would hold other values", ErrUnsupported)
	}
	if comment := d.lostComment(text); comment != "" {
		return nil, fmt.Errorf("%w: the comment %q would be lost", ErrUnsupported, comment)
	}
	return root, nil
}

// lostComment returns a comment that ends no line of the text, or "".
func (d *Document) lostComment(text string) string {
	if len(d.comments) == 0 {
		return ""
	}
	missing, lengths := map[string]bool{}, map[int]bool{}
	for _, comment := range d.comments {
		missing[comment], lengths[len(comment)] = true, true
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		for i := range len(line) {
			if line[i] == '#' && lengths[len(line)-i] {
				delete(missing, line[i:])
			}
		}
	}
	for _, comment := range d.comments {
		if missing[comment] {
			return comment
		}
	}
	return ""
}

// Source returns the text of a scalar or flow collection as it was written, or "".
func (d *Document) Source(n *yaml.Node) string {
	if o := d.origins[n]; o != nil && !isBlock(&o.was) {
		return d.source[o.body:o.end]
	}
	return ""
}
