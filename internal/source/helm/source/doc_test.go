package source

import (
	"go/doc/comment"
	"go/parser"
	"go/token"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
)

// TestPackageExample converts the first code block of the package comment, and expects the last.
func TestPackageExample(t *testing.T) {
	doc, err := parser.ParseFile(token.NewFileSet(), "doc.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	var blocks []string
	for _, block := range new(comment.Parser).Parse(doc.Doc.Text()).Content {
		if code, ok := block.(*comment.Code); ok {
			blocks = append(blocks, code.Text)
		}
	}
	file, err := Open(providers.Builtin(), nil, blocks[0])
	if err != nil {
		t.Fatal(err)
	}
	conversion, findings := file.Documents[0].Convert(Options{Chart: "demo", Names: helpers.NewNames(nil)})
	if conversion == nil {
		t.Fatal(findings)
	}
	if got := file.Apply([]Edit{conversion.Edit}, conversion.Defines); got != blocks[len(blocks)-1] {
		t.Errorf("the example gives:\n%s", got)
	}
}
