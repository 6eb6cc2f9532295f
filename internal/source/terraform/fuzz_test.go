package terraform

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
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
		r := &root{project: &project{modules: map[string]*module{}}, dir: dir}
		for _, found := range (scope{instance: r.instance()}).eval(expr).everyRead() {
			locate(dir, found.pattern).among([]string{dir})
		}
	})
}
