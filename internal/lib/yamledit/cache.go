package yamledit

import (
	"sync"

	"go.yaml.in/yaml/v3"
)

// maxCachedBytes is how much text a [Cache] keeps parsed. Nodes take about fifteen times the
// memory of their text, and the garbage collector visits them all, so whatever comes after that is parsed on each use.
const maxCachedBytes = 256 << 10

// Cache parses each text once, however many callers read it. Each caller gets nodes of its own,
// and may edit them. A Cache is safe for concurrent use, and a nil one keeps nothing.
type Cache struct {
	mu    sync.Mutex
	roots map[string]*yaml.Node
	bytes int
}

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{roots: map[string]*yaml.Node{}} }

// Read is like the function [Read].
func (c *Cache) Read(text string) (*yaml.Node, error) {
	if c == nil {
		return Read(text)
	}
	c.mu.Lock()
	root := c.roots[text]
	c.mu.Unlock()
	if root == nil {
		var err error
		root, err = Read(text)
		if root == nil || !c.add(text, root) {
			return root, err
		}
	}
	return cloneTree(root, map[*yaml.Node]*yaml.Node{}), nil
}

// add reports whether there was room for the text.
func (c *Cache) add(text string, root *yaml.Node) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes+len(text) > maxCachedBytes {
		return false
	}
	c.bytes += len(text)
	c.roots[text] = root
	return true
}

// cloneTree copies every field, unlike [Copy], and points each alias at the copy of its anchor.
func cloneTree(n *yaml.Node, anchors map[*yaml.Node]*yaml.Node) *yaml.Node {
	clone := *n
	if n.Anchor != "" {
		anchors[n] = &clone
	}
	clone.Alias = anchors[n.Alias]
	if n.Content != nil {
		clone.Content = make([]*yaml.Node, len(n.Content))
	}
	for i, child := range n.Content {
		clone.Content[i] = cloneTree(child, anchors)
	}
	return &clone
}
