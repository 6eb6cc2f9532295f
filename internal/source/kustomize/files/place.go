package files

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// Place is a node of a document. Its node is nil for a field that is not there, and can still be read.
type Place struct {
	Doc  *Document
	Node *yaml.Node
}

// Get follows some keys in any case, as kustomize reads its own files. Of equal keys it takes the last.
func (p Place) Get(keys ...string) Place {
	for _, name := range keys {
		var found *yaml.Node
		for key, value := range yamledit.Entries(p.Node) {
			if strings.EqualFold(key.Value, name) {
				found = value
			}
		}
		p.Node = found
	}
	return p
}

// Has reports whether a field is there.
func (p Place) Has(keys ...string) bool { return p.Get(keys...).Node != nil }

// Masked returns a scalar field with its variables as tokens, or "".
func (p Place) Masked(keys ...string) string { return yamledit.Text(p.Get(keys...).Node) }

// Text returns a scalar field as it was written, or "".
func (p Place) Text(keys ...string) string { return placeholder.Restore(p.Masked(keys...)) }

// Items returns the items of a list field.
func (p Place) Items(keys ...string) (items []Place) {
	for _, item := range yamledit.Items(p.Get(keys...).Node) {
		items = append(items, Place{p.Doc, item})
	}
	return items
}

// All returns the place and every one below it.
func (p Place) All() (all []Place) {
	if p.Node != nil {
		yamledit.Walk(p.Node, func(n *yaml.Node) { all = append(all, Place{p.Doc, n}) })
	}
	return all
}

// HoldsYAML tells a string of YAML from a file's name.
func (p Place) HoldsYAML() bool { return strings.ContainsAny(p.Masked(), "\n{") }

// Inner parses the YAML in a string when first called.
func (p Place) Inner() []*Document {
	d := p.Doc
	if d.inner[p.Node] == nil {
		// The string's lines end in LF whatever the file's do.
		layout := yamledit.GuessLayout(strings.ReplaceAll(d.Part.Text, "\r\n", "\n"))
		d.inner[p.Node] = d.File.parse(p.Node.Value, layout, p)
	}
	return d.inner[p.Node]
}

// File returns the file that the place is in.
func (p Place) File() *File { return p.Doc.File }

// IsWritable reports whether the place is inside the paths given.
func (p Place) IsWritable() bool { return p.Doc.File.Writable != nil }

// Line returns the line in the file. Without a node, that is the document's first.
func (p Place) Line() int {
	if p.Node == nil {
		return p.Doc.FileLine(1)
	}
	return p.Doc.FileLine(p.Node.Line)
}

// Locate puts a finding at the place.
func (p Place) Locate(finding report.Finding) report.Finding {
	finding.File, finding.Line = p.Doc.File.Name, p.Line()
	finding.Message, finding.Fix = placeholder.Restore(finding.Message), placeholder.Restore(finding.Fix)
	return finding
}

// Findingf returns a new finding at the place.
func (p Place) Findingf(rule *catalog.Rule, fix, format string, args ...any) report.Finding {
	finding := rule.Findingf(format, args...)
	finding.Fix = fix
	return p.Locate(finding)
}
