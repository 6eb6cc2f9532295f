package source

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// FieldFinding is a finding with the old path of the field that it is about, if that is known. The path
// matches a finding on a template with one on its output.
type FieldFinding struct {
	report.Finding
	Field string
}

// FieldIndex holds the path of each key and scalar in some YAML, by line and column.
type FieldIndex map[[2]int]string

// IndexFields indexes a stream of YAML documents.
func IndexFields(stream string) FieldIndex {
	index, decoder := FieldIndex{}, yaml.NewDecoder(strings.NewReader(stream))
	for document := new(yaml.Node); decoder.Decode(document) == nil; {
		index.add(document.Content[0], nil)
	}
	return index
}

func (x FieldIndex) add(n *yaml.Node, path fieldpath.Path) {
	if n.Kind == yaml.ScalarNode {
		x[[2]int{n.Line, n.Column}] = path.String()
	}
	for _, item := range yamledit.Items(n) {
		x.add(item, path.Child(fieldpath.Item))
	}
	for key, value := range yamledit.Entries(n) {
		x.add(key, path.Child(key.Value))
		x.add(value, path.Child(key.Value))
	}
}

// Locate adds the field at a finding's line and column.
func (x FieldIndex) Locate(f report.Finding) FieldFinding {
	return FieldFinding{f, x[[2]int{f.Line, f.Column}]}
}
