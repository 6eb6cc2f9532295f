package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

// edit changes a document: either its whole text, or some of its nodes.
type edit struct {
	doc  *document
	text string
	// apply is given the way from the document's nodes to those of a copy, which it changes.
	apply func(twin func(*yaml.Node) *yaml.Node)
}

func setValue(doc *document, n *yaml.Node, value string) edit {
	return edit{doc: doc, apply: func(twin func(*yaml.Node) *yaml.Node) { twin(n).Value = value }}
}

// edits holds what is to be written, by document.
type edits map[*document][]edit

// print returns a document's masked text with the edits to it and to the strings in it.
func (e edits) print(d *document) (string, error) {
	own := slices.Clone(e[d])
	if i := slices.IndexFunc(own, func(e edit) bool { return e.apply == nil }); i >= 0 {
		return own[i].text, nil
	}
	for n, s := range d.inner {
		var text strings.Builder
		for _, inner := range s.documents {
			printed, err := e.print(inner)
			if err != nil {
				return "", err
			}
			text.WriteString(printed)
		}
		if text.String() != n.Value {
			own = append(own, setValue(d, n, text.String()))
		}
	}
	if len(own) == 0 {
		return d.part.Text, nil
	}
	opened, err := d.open()
	if err != nil {
		return "", err
	}
	twins := map[*yaml.Node]*yaml.Node{}
	pair(d.root, opened.Root, twins)
	for _, edit := range own {
		edit.apply(func(n *yaml.Node) *yaml.Node { return twins[n] })
	}
	return printMasked(opened)
}

func printMasked(d *manifest.Document) (string, error) {
	text, err := d.Print()
	return placeholder.MaskVariables(text), err
}

func pair(n, twin *yaml.Node, twins map[*yaml.Node]*yaml.Node) {
	twins[n] = twin
	for i, child := range n.Content {
		pair(child, twin.Content[i], twins)
	}
}
