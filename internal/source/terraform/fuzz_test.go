package terraform

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// No expression may make the evaluation or the matching of its paths panic.
func FuzzEval(f *testing.F) {
	for _, seed := range []string{
		`file("${var.a}/../${path.module}.yaml")`, `merge([for k, v in a.b[*].c : {(k) = file(v)}]...)`,
		`templatefile(format("%s/%d", 1))`, `"%{ for a in b }${file(a)}%{ endfor }"`, `{for a in [null] : a => a...}`,
		`lookup(element(flatten([])))`, `file(join())`,
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(_ *testing.T, source string) {
		expr, problems := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
		if problems.HasErrors() {
			return
		}
		in := newProject(&workspace.Repository{Tops: []string{dir}}).instantiateRoot(newModule(dir))
		s := scope{instance: in}
		for _, found := range computedFrom(s.eval(expr)).everyRead() {
			matching(use{read: found, scope: s}.location(), []string{dir})
		}
	})
}
