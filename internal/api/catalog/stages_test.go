package catalog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/report"
)

// inspect visits the syntax of the Go files below a folder, without the tests.
func inspect(t *testing.T, root string, visit func(ast.Node)) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		for node := range ast.Preorder(file) {
			visit(node)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryRuleOfTheAuditHasADecision(t *testing.T) {
	ruleNames := map[string]string{} // by the name of the variable
	var variable string
	inspect(t, ".", func(node ast.Node) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			variable = node.Names[0].Name
		case *ast.KeyValueExpr:
			key, _ := node.Key.(*ast.Ident)
			value, _ := node.Value.(*ast.BasicLit)
			if key != nil && key.Name == "Name" && value != nil {
				ruleNames[variable], _ = strconv.Unquote(value.Value)
			}
		}
	})
	used := map[string]bool{}
	for _, root := range []string{"../../command/audit", "../../check/contract"} {
		inspect(t, root, func(node ast.Node) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				pkg, _ := selector.X.(*ast.Ident)
				if name := ruleNames[selector.Sel.Name]; pkg != nil && pkg.Name == "catalog" && name != "" {
					used[name] = true
				}
			}
		})
	}
	for name := range used {
		if DecisionIndex(name) < 0 {
			t.Errorf("the audit reports %s, which has no row in Decisions", name)
		}
	}
	for i, decision := range Decisions {
		if name := decision.Rule.Name; !used[name] || DecisionIndex(name) != i {
			t.Errorf("%s is in Decisions twice, or the audit does not report it", name)
		}
	}
}

func TestBlocks(t *testing.T) {
	for _, c := range []struct {
		stage    Stage
		rule     string
		severity report.Severity
		want     bool
	}{
		{BeforeUpgrade, "value-dropped", report.Warning, true},
		{BeforeUpgrade, "value-dropped", report.Info, false},
		{Migrated, "old-managed-fields", report.Warning, false},
		{Migrated, "old-managed-fields", report.Error, true},
		{NotServed, "old-managed-fields", report.Warning, true},
		{Migrated, "not-checked", report.Error, false},
		{Migrated, "a-rule-without-a-decision", report.Warning, true},
	} {
		if got := c.stage.Blocks(report.Finding{Rule: c.rule, Severity: c.severity}); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
