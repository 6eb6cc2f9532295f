package kustomize

import (
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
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
	aliases aliasLimit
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
		f.stream = (&stream{file: f, layout: yamledit.GuessLayout(f.text)}).read(placeholder.MaskVariables(f.text))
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

// read fills the stream from a text whose variables are tokens.
func (s *stream) read(masked string) *stream {
	for _, part := range yamledit.Split(masked) {
		d := &document{stream: s, part: part}
		d.root, d.err = d.parse()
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
	// isOverLimit is set if its aliases expand too far. It then has no root.
	isOverLimit bool
}

func (d *document) parse() (*yaml.Node, error) {
	if err := d.file.aliases.admit(d); err != nil {
		return nil, err
	}
	opened, err := d.open()
	if err != nil {
		return nil, err
	}
	return opened.Root, nil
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
		layout := yamledit.GuessLayout(strings.ReplaceAll(d.part.Text, "\r\n", "\n"))
		d.inner[n] = (&stream{file: d.file, layout: layout, host: d, hostLine: d.line(n)}).read(n.Value)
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

// plainText is a field's text with its variables as they were written, and "" for a null.
func plainText(n *yaml.Node, keys ...string) string {
	if value := field(n, keys...); value == nil || yamledit.IsNull(value) {
		return ""
	}
	return placeholder.Restore(fieldText(n, keys...))
}
