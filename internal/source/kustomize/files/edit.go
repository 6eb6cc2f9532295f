package files

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Edit changes a document: either its whole text, or some of its nodes.
type Edit struct {
	Doc   *Document
	Text  string
	Apply func(Copy)
}

// Copy leads from each node of a document to the same node in the copy that is being edited.
type Copy map[*yaml.Node]*yaml.Node

func (c Copy) pair(original, copied *yaml.Node) {
	c[original] = copied
	for i, child := range original.Content {
		c.pair(child, copied.Content[i])
	}
}

// SetValue returns the edit that gives a scalar another value.
func (p Place) SetValue(value string) Edit {
	return Edit{Doc: p.Doc, Apply: func(c Copy) { c[p.Node].Value = value }}
}

// Remove returns the edit that takes an item out of a list.
func (p Place) Remove(item Place) Edit {
	return Edit{Doc: p.Doc, Apply: func(c Copy) {
		if i := slices.Index(c[p.Node].Content, c[item.Node]); i >= 0 {
			yamledit.Remove(c[p.Node], i)
		}
	}}
}

// Side is where an item goes: next to another, or at an end of its list.
type Side int

// The two sides. Their values are offsets from an item's index.
const (
	Before Side = iota
	After
)

// Insert returns the edit that puts an item into a list, beside another. Of several equal items
// that go before the same one, only the first is inserted.
func (p Place) Insert(item *yaml.Node, side Side, beside Place, comment string) Edit {
	return Edit{Doc: p.Doc, Apply: func(c Copy) {
		list := c[p.Node]
		at := slices.Index(list.Content, c[beside.Node]) + int(side)
		if side == After || at == 0 || !yamledit.Equal(list.Content[at-1], item) {
			p.Doc.insert(list, at, item, comment)
		}
	}}
}

// AddTo returns the edit that puts an item before or after all others in a list field, which it may create.
func (p Place) AddTo(name string, item *yaml.Node, side Side, comment string) Edit {
	return Edit{Doc: p.Doc, Apply: func(c Copy) {
		mapping := c[p.Node]
		list := Place{Node: mapping}.Get(name).Node
		if list == nil {
			list = yamledit.Sequence()
			mapping.Content = append(mapping.Content, yamledit.String(name), list)
		} else if len(list.Content) == 0 {
			yamledit.Become(list, yamledit.Sequence())
		}
		at := 0
		if side == After {
			at = len(list.Content)
		}
		p.Doc.insert(list, at, item, comment)
	}}
}

func (d *Document) insert(list *yaml.Node, at int, item *yaml.Node, comment string) {
	added := yamledit.Copy(item)
	if d.Root.Style&yaml.FlowStyle == 0 && list.Style&yaml.FlowStyle == 0 {
		added.HeadComment = comment
	}
	list.Content = slices.Insert(list.Content, at, added)
}

// Print returns the document's masked text, with the edits to it and to the documents in its strings.
func (d *Document) Print(edits map[*Document][]Edit) (string, error) {
	own := slices.Clone(edits[d])
	if i := slices.IndexFunc(own, func(e Edit) bool { return e.Apply == nil }); i >= 0 {
		return own[i].Text, nil
	}
	for n, docs := range d.inner {
		var text strings.Builder
		for _, inner := range docs {
			printed, err := inner.Print(edits)
			if err != nil {
				return "", err
			}
			text.WriteString(printed)
		}
		if text.String() != n.Value {
			own = append(own, Place{d, n}.SetValue(text.String()))
		}
	}
	if len(own) == 0 {
		return d.Part.Text, nil
	}
	opened, err := d.OpenCopy()
	if err != nil {
		return "", err
	}
	copied := Copy{}
	copied.pair(d.Root, opened.Root)
	for _, edit := range own {
		edit.Apply(copied)
	}
	text, err := opened.Print()
	return placeholder.MaskVariables(text), err
}

// PrintNew writes new nodes in the document's layout, with LF between the lines and none at the end.
func (d *Document) PrintNew(root *yaml.Node) (string, error) {
	seed := "a: b\n"
	if root.Kind == yaml.SequenceNode {
		seed = "- a\n"
	}
	parsed, err := yamledit.Parse(seed, d.Layout) // The seed's LF overrides the layout's line ending.
	if err != nil {
		return "", err
	}
	parsed.Root.Content = root.Content
	text, _, err := parsed.Print()
	return strings.TrimSuffix(text, "\n"), err
}
