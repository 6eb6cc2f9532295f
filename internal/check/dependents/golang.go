package dependents

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/check/releases"
)

// goImports reports an import of Cluster API's old types, if the file uses a kind's. Providers import them for
// their own deprecated fields too, which calls no API.
func (s *search) goImports() {
	if !strings.Contains(s.file.Text, releases.Module+"/") {
		return
	}
	positions := token.NewFileSet()
	file, _ := parser.ParseFile(positions, "", s.file.Text, parser.SkipObjectResolution) // A part is enough.
	for _, imported := range file.Imports {
		dir, version := path.Split(strings.Trim(imported.Path.Value, `"`))
		if !strings.HasPrefix(dir, releases.Module+"/") || !strings.Contains(dir, "/api/") {
			continue
		}
		alias := version
		if imported.Name != nil {
			alias = imported.Name.Name
		}
		for _, name := range namesFrom(file, alias) {
			kind := strings.TrimSuffix(name, "List")
			if about, ok := s.subjectOfKind(version, kind); ok && about.isOld() && about.migration.Kind == kind {
				fix := "Import its " + about.newVersion + " package, from Cluster API " + capi.FirstWithV1Beta2 +
					" or later, and use its fields."
				finding := catalog.OldReference.Findingf("the code uses the Go type of %s", about)
				s.add(finding, positions.PositionFor(imported.Pos(), false).Line, fix)
				break
			}
		}
	}
}

func namesFrom(file *ast.File, alias string) (names []string) {
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if from, ok := selector.X.(*ast.Ident); ok && from.Name == alias {
				names = append(names, selector.Sel.Name)
			}
		}
	}
	return names
}
