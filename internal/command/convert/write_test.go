package convert_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/report"
)

func TestAFileEditedDuringARunBlocksItsGroup(t *testing.T) {
	for edited, partner := range map[string]string{
		"kustomize/base/control-plane.yaml":     "kustomize/json/control-plane.yaml",
		"clusterclass/split/control-plane.yaml": "clusterclass/split/class.yaml",
		"helm/templates/cluster.yaml":           "helm/templates/pools.yaml",
	} {
		t.Run(edited, func(t *testing.T) {
			dir := t.TempDir()
			source, _, _ := strings.Cut(edited, "/")
			for _, folder := range []string{source, "forms"} {
				must(0, os.CopyFS(filepath.Join(dir, folder), os.DirFS("../../../testdata/before/"+folder)))
			}
			t.Chdir(dir)
			before := readTree(t, ".")
			p := planWith(t, providers.Builtin(), ".")
			before[edited] += "# edited\n"
			must(0, os.WriteFile(edited, []byte(before[edited]), 0o644))
			must(0, convert.Write(t.Context(), p))

			after := readTree(t, ".")
			for name, rule := range map[string]*catalog.Rule{edited: catalog.EditedFile, partner: catalog.GroupLeft} {
				isExpected := func(f report.Finding) bool { return f.File == name && f.Rule == rule.Name }
				if after[name] != before[name] || !slices.ContainsFunc(p.Findings(), isExpected) {
					t.Errorf("%s was written, or has no %s among %v", name, rule.Name, p.Findings())
				}
			}
			var written []string
			for name := range after {
				if after[name] != before[name] {
					written = append(written, name)
				}
			}
			slices.Sort(written)
			if summary := p.Summarize(nil); !slices.Contains(written, "forms/flow.yml") || !slices.Equal(written, summary.Files) {
				t.Errorf("%v were written, and the summary names %v", written, summary.Files)
			}
		})
	}
}
