package kustomize

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/manifest"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// file is a file that a kustomization names.
type file struct {
	path, name, text string
	// writable is nil for a file outside the paths given.
	writable *workspace.File
	stream   *stream
	// objects is set once the file was read as a resource.
	objects    []*object
	isResource bool
	// isPatch is set for a file of patches, whose documents are not whole objects.
	isPatch bool
}

// open returns nil for a file that cannot be read.
func (t *tree) open(path string) *file {
	if f, known := t.files[path]; known {
		return f
	}
	var f *file
	if writable, err := t.plan.Open(path); err == nil {
		f = &file{path: path, name: writable.Name, text: writable.Text, writable: writable}
	} else if outside, err := workspace.ReadOnly(path); err == nil {
		f = &file{path: path, name: fromHere(path), text: outside.Text}
	}
	t.files[path] = f
	return f
}

func fromHere(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if name, err := filepath.Rel(dir, path); err == nil {
			return filepath.ToSlash(name)
		}
	}
	return path
}

func (f *file) documents() []*document {
	if f.stream == nil {
		f.stream = newStream(f, placeholder.MaskVariables(f.text), yamledit.GuessLayout(f.text))
	}
	return f.stream.documents
}

// stream is the documents of a file, or of a string in another document. Variables are tokens.
type stream struct {
	file      *file
	layout    yamledit.Layout
	documents []*document
	// host is the document whose string this is, and hostLine the line before the string's first.
	host     *document
	hostLine int
}

func newStream(f *file, masked string, layout yamledit.Layout) *stream {
	s := &stream{file: f, layout: layout}
	for _, part := range yamledit.Split(masked) {
		d := &document{stream: s, part: part}
		if opened, err := d.open(); err != nil {
			d.err = err
		} else {
			d.root = opened.Root
		}
		s.documents = append(s.documents, d)
	}
	return s
}

// document is read once and never edited: its nodes are the addresses that edits use.
type document struct {
	*stream
	part  yamledit.Part
	root  *yaml.Node
	err   error
	inner map[*yaml.Node]*stream
}

func (d *document) open() (*manifest.Document, error) {
	return manifest.OpenMasked(d.file.name, d.part, d.layout)
}

// inside reads the YAML in one of the document's strings.
func (d *document) inside(n *yaml.Node) []*document {
	if d.inner == nil {
		d.inner = map[*yaml.Node]*stream{}
	}
	if d.inner[n] == nil {
		// The string's lines end in LF whatever the file's do.
		s := newStream(d.file, n.Value, yamledit.GuessLayout(strings.ReplaceAll(d.part.Text, "\r\n", "\n")))
		s.host, s.hostLine = d, d.line(n)
		d.inner[n] = s
	}
	return d.inner[n].documents
}

// line gives a node's line in the file.
func (d *document) line(n *yaml.Node) int {
	line := d.hostLine + d.part.Line
	if n != nil {
		line += max(n.Line, 1) - 1
	}
	return line
}

func (d *document) isIgnored() bool {
	return manifest.Ignored(d.part.Text) || d.host != nil && d.host.isIgnored()
}

// place is where something stands in the files as they were.
type place struct {
	doc  *document
	node *yaml.Node
}

func (p place) on(finding report.Finding, fix string) report.Finding {
	finding.File, finding.Line = p.doc.file.name, p.doc.line(p.node)
	finding.Message, finding.Fix = placeholder.Restore(finding.Message), placeholder.Restore(fix)
	return finding
}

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

// field returns a mapping's value under a key in any case, as kustomize reads its own files.
func field(n *yaml.Node, keys ...string) *yaml.Node {
	for _, name := range keys {
		var found *yaml.Node
		for key, value := range yamledit.Entries(n) {
			if strings.EqualFold(key.Value, name) {
				found = value
			}
		}
		n = found
	}
	return n
}

func fieldText(n *yaml.Node, keys ...string) string { return yamledit.Text(field(n, keys...)) }

// descend finds in a decoded document what stands at one of its nodes.
func descend(value any, n, wanted *yaml.Node) any {
	if n == wanted {
		return value
	}
	fields, _ := value.(map[string]any)
	for key, child := range yamledit.Entries(n) {
		if found := descend(fields[key.Value], child, wanted); found != nil {
			return found
		}
	}
	items, _ := value.([]any)
	for i, child := range yamledit.Items(n) {
		if i < len(items) {
			if found := descend(items[i], child, wanted); found != nil {
				return found
			}
		}
	}
	return nil
}
