// Package files holds the files of kustomize trees as parsed documents, and the edits to them.
//
// A document is parsed once and never changed, so that its nodes can serve as addresses: a [Place]
// names one, and an [Edit] is made on a copy. Variables such as ${NAME} are placeholder tokens.
package files

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Set opens each file once. It may read files outside the paths given, and never writes.
type Set struct {
	plan   *plan.Plan
	byPath map[string]*File
}

// NewSet returns a set that takes the plan's files with the text that they have when first opened.
func NewSet(p *plan.Plan) *Set { return &Set{plan: p, byPath: map[string]*File{}} }

// Open returns nil for a file that cannot be read.
func (s *Set) Open(path string) *File {
	f, known := s.byPath[path]
	if known {
		return f
	}
	if given, err := s.plan.Open(path); err == nil {
		f = &File{Path: path, Name: given.Name, Text: given.Text, Writable: given}
	} else if outside, err := workspace.ReadOnly(path); err == nil {
		f = &File{Path: path, Name: relativeName(path), Text: outside.Text}
	}
	s.byPath[path] = f
	return f
}

// Opened returns a file that is open already, or nil. Unlike Open, it may be called concurrently.
func (s *Set) Opened(path string) *File { return s.byPath[path] }

func relativeName(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if name, err := filepath.Rel(dir, path); err == nil {
			return filepath.ToSlash(name)
		}
	}
	return path
}

// Resolve returns the real path of what a kustomization in a folder names, or "" if there is none.
func (s *Set) Resolve(dir, name string) (path string, isDir bool) {
	path = name
	if !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	switch {
	case s.plan.Has(path):
		return path, false
	case s.plan.Has(filepath.Join(path, konfig.DefaultKustomizationFileName())):
		return path, true
	case len(s.plan.Roots) == 0:
		return "", false // The input is a stream, with no folder around it.
	}
	info, err := os.Stat(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", false
	}
	return path, info.IsDir()
}

// OpenNamed returns the file that a kustomization in a folder names, or nil.
func (s *Set) OpenNamed(dir, name string) *File {
	path, isDir := s.Resolve(dir, name)
	if path == "" || isDir {
		return nil
	}
	return s.Open(path)
}

// File is a file that a kustomization names.
type File struct {
	Path, Name, Text string
	// Writable is nil for a file outside the paths given.
	Writable *workspace.File

	documents []*Document
	// aliases is shared by the file's documents and by the YAML in their strings.
	aliases   yamledit.AliasBudget
	overLimit *report.Finding
}

// Documents parses the file when first called. It may be called on nil.
func (f *File) Documents() []*Document {
	if f == nil {
		return nil
	}
	if f.documents == nil {
		f.documents = f.parse(placeholder.MaskVariables(f.Text), yamledit.GuessLayout(f.Text), Place{})
	}
	return f.documents
}

// OverLimit returns a finding if the file's aliases expand too far. Kustomize has no such limit, so
// it must not be given the file.
func (f *File) OverLimit() *report.Finding {
	f.Documents()
	return f.overLimit
}

func (f *File) parse(masked string, layout yamledit.Layout, host Place) (docs []*Document) {
	for _, part := range yamledit.Split(masked) {
		d := &Document{File: f, Part: part, Layout: layout, Host: host, inner: map[*yaml.Node][]*Document{}}
		d.parse()
		docs = append(docs, d)
	}
	return docs
}

// Document is one YAML document of a file, or of a string in another document.
type Document struct {
	File   *File
	Part   yamledit.Part
	Layout yamledit.Layout
	// Host is the string that holds the document, if any.
	Host Place
	// Root is nil if the document is empty, or if Err is set.
	Root *yaml.Node
	Err  error
	// HasSplices is set if a variable alone on a line adds YAML to the document.
	HasSplices bool

	inner       map[*yaml.Node][]*Document
	isOverLimit bool
}

func (d *Document) parse() {
	d.Err = d.File.aliases.Spend(d.Part.Text)
	if d.Err != nil {
		d.isOverLimit = true
		finding := d.Top().Locate(manifest.Failure(d.File.Name, d.Part, d.Err))
		finding.Fix = "Use fewer aliases, or take the file out of the build, and convert again."
		d.File.overLimit = cmp.Or(d.File.overLimit, &finding)
		return
	}
	var opened *manifest.Document
	opened, d.Err = d.OpenCopy()
	if d.Err == nil {
		d.Root, d.HasSplices = opened.Root, opened.HasSplices()
	}
}

// OpenCopy parses the document again, into nodes that may be edited.
func (d *Document) OpenCopy() (*manifest.Document, error) {
	return manifest.OpenMasked(d.File.Name, d.Part, d.Layout)
}

// Top is the place of the document's root.
func (d *Document) Top() Place { return Place{d, d.Root} }

// Outline is Top, except that over the alias limit it gives the root with no alias expanded. That
// still tells what a kustomization builds, and so what must not be converted.
func (d *Document) Outline() Place {
	if !d.isOverLimit {
		return d.Top()
	}
	root, _ := yamledit.Read(d.Part.Text) // It is nil for what is also too deep.
	return Place{d, root}
}

// Siblings returns the documents of the same file or string, this one included.
func (d *Document) Siblings() []*Document {
	if d.IsInline() {
		return d.Host.Inner()
	}
	return d.File.Documents()
}

// IsInline reports whether the document stands in a string.
func (d *Document) IsInline() bool { return d.Host.Doc != nil }

// FileLine turns a line of the document into one of its file.
func (d *Document) FileLine(line int) int {
	line = d.Part.Line + max(line, 1) - 1
	if d.IsInline() {
		return d.Host.Doc.FileLine(skim.LineIn(d.Host.Node, line))
	}
	return line
}

// IsIgnored reports whether a comment asks that the document stay as it is.
func (d *Document) IsIgnored() bool {
	return manifest.Ignored(d.Part.Text) || d.IsInline() && d.Host.Doc.IsIgnored()
}

// WithContent returns the documents that have a root.
func WithContent(docs []*Document) []*Document {
	return slices.DeleteFunc(slices.Clone(docs), func(d *Document) bool { return d.Root == nil })
}
