package dependents

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// goModule is Cluster API's.
const goModule = "sigs.k8s.io/cluster-api"

// goImports reports an import of Cluster API's old types, if the file uses a kind's. Providers import them for
// their own deprecated fields too, which calls no API.
func (s *search) goImports() {
	if !strings.Contains(s.file.Text, goModule+"/") {
		return
	}
	positions := token.NewFileSet()
	file, _ := parser.ParseFile(positions, "", s.file.Text, parser.SkipObjectResolution) // A part is enough.
	for _, imported := range file.Imports {
		dir, version := path.Split(strings.Trim(imported.Path.Value, `"`))
		if !strings.HasPrefix(dir, goModule+"/") || !strings.Contains(dir, "/api/") {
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
			if from, ok := selector.X.(*ast.Ident); ok && from.Name == alias && !slices.Contains(names, selector.Sel.Name) {
				names = append(names, selector.Sel.Name)
			}
		}
	}
	return names
}

// isInOwnModule reports whether a file is part of Cluster API itself.
func isInOwnModule(file string) bool {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if f, err := workspace.ReadOnly(filepath.Join(dir, "go.mod")); err == nil {
			return strings.HasPrefix(modfile.ModulePath([]byte(f.Text))+"/", goModule+"/")
		}
	}
	return false
}
