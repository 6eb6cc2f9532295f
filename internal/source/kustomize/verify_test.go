package kustomize

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/build"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/prove"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/report"
)

const drainOverlay = `resources: [../base]
patches:
- target: {kind: MachineDeployment}
  patch: |
    - {op: replace, path: /spec/template/spec/nodeDrainTimeout, value: 1m}
`

// loadDrainTree returns the plan for a base and an overlay that patches its MachineDeployment.
func loadDrainTree(t *testing.T) *plan.Plan {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "base"), os.DirFS("testdata/base")); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(dir, "overlay"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "overlay", "kustomization.yaml"), []byte(drainOverlay), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	options := workspace.Options{Extensions: []string{".yaml"}, Domains: []string{capi.CoreGroup}}
	given, err := workspace.Load(t.Context(), []string{"."}, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan.New(providers.Builtin(), given)
}

// TestWrongRewriteIsRefused spoils a text between the rewrite and its proof. Each result still
// builds, so only the comparison can tell.
func TestWrongRewriteIsRefused(t *testing.T) {
	const deletion = "/spec/template/spec/deletion/"
	for name, c := range map[string]struct {
		inBase       bool
		right, wrong string
	}{
		"control":       {},
		"control, base": {inBase: true},
		"patch's value": {false, "value: 60", "value: 6"},
		"patch's field": {false, "replace, path: " + deletion + "nodeDrain", "add, path: " + deletion + "nodeDeletion"},
		"patch is lost": {false, "replace, path: " + deletion + "nodeDrainTimeoutSeconds, value: 60",
			"test, path: /kind, value: MachineDeployment"},
		"base's reference": {true, "apiGroup: bootstrap.", "apiGroup: other."},
		"base under patch": {true, "nodeDrainTimeoutSeconds: ", "nodeDrainTimeoutSeconds: 1"},
	} {
		t.Run(name, func(t *testing.T) {
			p := loadDrainTree(t)
			traced := trace.Run(tree.Read(t.Context(), p))
			builds := build.Originals(t.Context(), traced)
			rewritten := rewrite.Run(traced, nil)

			change := rewritten.Changes[0]
			if c.inBase {
				doc := change.Origins[0].Doc
				converted := manifest.Convert(providers.Builtin(), doc.File.Name, doc.Part.Text, manifest.Options{})
				change.Edits = append(change.Edits, files.Edit{Doc: doc, Text: converted.Text})
			}
			last := &change.Edits[len(change.Edits)-1]
			if !strings.Contains(last.Text, c.right) {
				t.Fatalf("%q is not in:\n%s", c.right, last.Text)
			}
			last.Text = strings.Replace(last.Text, c.right, c.wrong, 1)

			if err := record(p, prove.Run(t.Context(), traced, builds, nil, rewritten)); err != nil {
				t.Fatal(err)
			}
			isRefused := slices.ContainsFunc(p.Findings(), func(f report.Finding) bool {
				return f.Rule == catalog.NotProved.Name
			})
			var changed []string
			for _, f := range p.Changed() {
				changed = append(changed, f.Name)
			}
			want := []string{"base/control-plane.yaml", "base/workers.yaml"}
			if c.wrong == "" {
				want = append(slices.Insert(want, 1, "base/deployment.yaml"), "overlay/kustomization.yaml")
			}
			if isRefused != (c.wrong != "") || !slices.Equal(changed, want) {
				t.Errorf("%v change, with the findings %v", changed, p.Findings())
			}
		})
	}
}
