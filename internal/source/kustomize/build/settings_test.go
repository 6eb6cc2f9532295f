package build

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
)

// Each step only succeeds, or only has its effect, after the one that kustomize runs before it.
const deprecatedFields = `bases: [object.yaml]
commonLabels: {team: a}
patchesStrategicMerge: [merge.yaml]
patches:
- target: {kind: Thing}
  patch: '- {op: move, from: /spec/first, path: /spec/second}'
patchesJson6902:
- target: {kind: Thing, name: a}
  patch: '- {op: copy, from: /metadata/labels/team, path: /spec/third}'
replacements:
- source: {kind: Thing, fieldPath: spec.third}
  targets: [{select: {kind: Thing}, fieldPaths: [spec.fourth], options: {create: true}}]
`

func TestDeprecatedFieldsRunInOrderWithoutANotice(t *testing.T) {
	const header = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"kustomization.yaml": deprecatedFields, "object.yaml": header, "merge.yaml": header + "spec: {first: b}\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	given, err := workspace.Load(t.Context(), []string{"."}, workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	loaded := tree.Load(plan.New(providers.Builtin(), given))
	k, text := loaded.All[0], func(f *files.File) string { return f.Text }

	b := &Build{Output: &trace.Output{Kustomization: k}, tree: loaded}
	objects, err := b.Run(t.Context(), text, nil)
	const want = `"spec":{"fourth":"a","second":"b","third":"a"}`
	if err != nil || len(objects) != 1 || !strings.Contains(objects[0].JSON, want) {
		t.Errorf("built %v, with the error %v", objects, err)
	}

	d := &disk{tree: loaded, root: k, text: text, virtual: map[string]string{}}
	data, err := d.ReadFile(filepath.Join(k.Dir, "kustomization.yaml"))
	var read types.Kustomization
	if err != nil || read.Unmarshal(data) != nil || len(*read.CheckDeprecatedFields()) > 0 {
		t.Errorf("kustomize is given %s, with the error %v", data, err)
	}
}
