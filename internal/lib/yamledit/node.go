package yamledit

import (
	"iter"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

const (
	strTag   = "!!str"
	intTag   = "!!int"
	boolTag  = "!!bool"
	nullTag  = "!!null"
	floatTag = "!!float"
	mergeTag = "!!merge"
	mapTag   = "!!map"
	seqTag   = "!!seq"
)

// String makes a string, which is printed with quotes only if it needs them.
func String(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: strTag, Value: value}
	if _, isBoolean := yaml11Booleans[value]; isBoolean {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Plain makes a scalar without quotes, which YAML may read as a number, a boolean or null.
func Plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

// Mapping makes a mapping of alternating keys and values.
func Mapping(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: mapTag, Content: content}
}

// Sequence makes a list.
func Sequence(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: seqTag, Content: items}
}

// Become gives a node another's value and style. It keeps its anchor, comments and place.
func Become(n, other *yaml.Node) {
	n.Kind, n.Tag, n.Style, n.Value, n.Content = other.Kind, other.Tag, other.Style, other.Value, other.Content
}

// SetInt makes a node a number.
func SetInt(n *yaml.Node, value int64) { Become(n, Plain(strconv.FormatInt(value, 10))) }

// Entries yields a mapping's keys and values, and nothing for any other node or nil.
func Entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if !IsMapping(n) {
			return
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns a list's items, and nothing for any other node or nil.
func Items(n *yaml.Node) []*yaml.Node {
	if n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

// Index returns where a key is in a mapping's Content, or -1. Of two equal keys it finds the
// last, which is the one that kubectl uses.
func Index(n *yaml.Node, key string) int {
	if IsMapping(n) {
		for i := len(n.Content) - 2; i >= 0; i -= 2 {
			if n.Content[i].Value == key {
				return i
			}
		}
	}
	return -1
}

// Get returns the node below the given keys, or nil. It follows aliases, but not merge keys.
func Get(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		i := Index(n, key)
		if i < 0 {
			return nil
		}
		n = resolve(n.Content[i+1])
	}
	return n
}

// At is like [Get], but also takes list indexes.
func At(n *yaml.Node, steps []string) *yaml.Node {
	for _, step := range steps {
		n = Child(n, step)
	}
	return n
}

// Text returns the scalar below the given keys, or "".
func Text(n *yaml.Node, keys ...string) string {
	n = Get(n, keys...)
	if n == nil || n.Kind != yaml.ScalarNode || IsNull(n) {
		return ""
	}
	return n.Value
}

// IsMapping may be called with nil.
func IsMapping(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// IsNull reports whether a node is null, however that is written.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == nullTag }

// IsBare reports whether a node is a scalar without quotes or a tag.
func IsBare(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }

// Copy returns a deep copy without anchors and comments.
func Copy(n *yaml.Node) *yaml.Node {
	copied := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Alias: n.Alias}
	copied.Line, copied.Column = n.Line, n.Column
	if n.Tag == strTag && n.Style == 0 && !IsString(n.Value) {
		copied.Tag = "" // A bare "yes" must stay bare.
	}
	for _, child := range n.Content {
		copied.Content = append(copied.Content, Copy(child))
	}
	return copied
}

// Equal reports whether two trees hold the same values in the same order.
func Equal(a, b *yaml.Node) bool {
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Kind != yaml.ScalarNode:
		return a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, Equal)
	case a.Tag == b.Tag && a.Value == b.Value:
		return true
	}
	return a.ShortTag() == b.ShortTag() && (a.Value == b.Value || IsNull(a))
}

// Walk visits a node and everything in it, in the order of the text.
func Walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		Walk(child, visit)
	}
}

func resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isBlock(n *yaml.Node) bool {
	return (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode) && n.Style&yaml.FlowStyle == 0
}

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isAbsent reports whether a node is a null that has no text at all.
func isAbsent(n *yaml.Node) bool {
	return IsBare(n) && n.Value == "" && n.Anchor == "" && n.Tag != strTag
}

// Child returns the value under a mapping's key or at a list's index, or nil. It follows an alias.
func Child(n *yaml.Node, step string) *yaml.Node {
	n = resolve(n)
	items := Items(n)
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
		return items[i]
	}
	return Get(n, step)
}
