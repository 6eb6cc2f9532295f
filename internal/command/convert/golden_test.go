package convert_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
)

var update = flag.Bool("update", false, "rewrite testdata/after")

// findingsFile lists, in each folder of testdata/after, what the run reported.
const findingsFile = "findings.txt"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func planWith(t *testing.T, migrations *rules.Set, path string) *plan.Plan {
	tree := must(convert.Load(t.Context(), migrations, []string{path}, nil))
	return must(convert.Plan(t.Context(), migrations, tree, convert.Options{}))
}

func convertHere(t *testing.T) *plan.Plan {
	t.Helper()
	// A page is only converted by its name.
	paths := append(must(filepath.Glob("*.md")), ".")
	tree := must(convert.Load(t.Context(), providers.Builtin(), paths, nil))
	p := must(convert.Plan(t.Context(), providers.Builtin(), tree, convert.Options{Terraform: true}))
	if err := convert.Write(t.Context(), p); err != nil {
		t.Fatal(err)
	}
	return p
}

func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// TestGoldens converts each folder of testdata/before as a tree, twice.
func TestGoldens(t *testing.T) {
	testdata := must(filepath.Abs("../../../testdata"))
	for _, folder := range must(os.ReadDir(filepath.Join(testdata, "before"))) {
		t.Run(folder.Name(), func(t *testing.T) {
			work, after := t.TempDir(), filepath.Join(testdata, "after", folder.Name())
			must(0, os.CopyFS(work, os.DirFS(filepath.Join(testdata, "before", folder.Name()))))
			t.Chdir(work)

			var findings strings.Builder
			for _, f := range convertHere(t).Findings() {
				fmt.Fprintf(&findings, "%s:%d:%d: %s %s: %s: %s\n", f.File, f.Line, f.Column, f.Severity, f.Rule, f.Object, f.Message)
			}
			for _, f := range convertHere(t).Changed() {
				t.Errorf("a second run changed %s", f.Name)
			}
			if findings.Len() > 0 {
				must(0, os.WriteFile(findingsFile, []byte(findings.String()), 0o644))
			}
			if *update {
				must(0, os.RemoveAll(after))
				must(0, os.CopyFS(after, os.DirFS(work)))
			}
			if diff := cmp.Diff(readTree(t, after), readTree(t, work)); diff != "" {
				t.Errorf("-want +got (go test ./internal/command/convert -update rewrites the goldens):\n%s", diff)
			}
		})
	}
}
