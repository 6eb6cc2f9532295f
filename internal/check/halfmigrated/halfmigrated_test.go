package halfmigrated_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/halfmigrated"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func finish(t testing.TB, text string) (string, *plan.Plan) {
	p := plan.New(providers.Builtin(), must(workspace.FromReader("a.yaml", strings.NewReader(text))))
	halfmigrated.Finish(t.Context(), p)
	return p.Files[0].Text, p
}

func decode(text string) capi.Object {
	return must(yamledit.Decode(must(yamledit.Read(text)))).(map[string]any)
}

// The goldens hold every kind and every rule. With nothing changed but the label, each object
// must be finished to what Cluster API's webhook makes of the original.
func TestRelabelledObjectsFinishAsTheWebhookConverts(t *testing.T) {
	proved := 0
	for _, name := range must(filepath.Glob("../../../testdata/before/manifests/*.yaml")) {
		for _, part := range yamledit.Split(string(must(os.ReadFile(name)))) {
			objects := manifest.Objects(providers.Builtin(), skim.Read(part.Text))
			if len(objects) != 1 || objects[0].Migration == nil || objects[0].Migration.From != capi.V1Beta1 {
				continue
			}
			// Under the new label the annotation is not read, and old conditions alone pass for new ones.
			status := decode(part.Text).Child("status")
			if strings.Contains(part.Text, capi.ConversionData) || status["conditions"] != nil && status["v1beta2"] == nil {
				continue
			}
			o, migration := objects[0], objects[0].Migration
			finished, p := finish(t, strings.Replace(part.Text, "apiVersion: "+o.APIVersion, "apiVersion: "+migration.NewAPIVersion(), 1))
			for _, f := range p.Findings() {
				if f.Severity == report.Error {
					t.Errorf("%s: %s. %s", o.Object, f.Message, f.Fix)
				}
			}
			for _, problem := range verify.Compare(providers.Builtin().For(decode(part.Text).APIVersion(), decode(part.Text).Kind()), decode(part.Text), withoutValidZeros(finished, migration)) {
				if problem.Severity == report.Error {
					t.Errorf("%s: %s", o.Object, problem.Message)
				}
			}
			if again, _ := finish(t, finished); again != finished {
				t.Errorf("%s: a second run changed it:\n%s", o.Object, cmp.Diff(finished, again))
			}
			proved++
		}
	}
	if proved < 10 {
		t.Errorf("only %d objects were compared", proved)
	}
}

// withoutValidZeros evens out the zeros that the webhook drops or adds, and that a v1beta2 object
// may well hold or lack.
func withoutValidZeros(text string, migration *rules.Migration) capi.Object {
	root := must(yamledit.Read(text))
	rewrite.Object(root, migration.Only(func(r *rules.Rule) bool { return r.Change == changes.OmitZero || r.Value == "false" }), rewrite.Options{})
	return must(yamledit.Decode(root)).(map[string]any)
}

func TestConvertedGoldensAreNotHalfMigrated(t *testing.T) {
	for _, folder := range []string{"manifests", "dumps", "forms", "templates"} {
		for _, name := range must(filepath.Glob("../../../testdata/after/" + folder + "/*.*")) {
			text := string(must(os.ReadFile(name)))
			_, p := finish(t, text)
			for _, f := range p.Check() {
				if f.Severity == report.Error {
					t.Errorf("%s:%d: %s", name, f.Line, f.Message)
				}
			}
		}
	}
}

func TestFinishingKeepsHowTheFileIsSaved(t *testing.T) {
	const head = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nspec:\n    topology:\n        version: v1.34.0\n"
	crlf := strings.NewReplacer("\n", "\r\n")
	got, _ := finish(t, crlf.Replace(head+"        class: a # why\n"))
	if diff := cmp.Diff(crlf.Replace(head+"        classRef:\n            name: a # why\n"), got); diff != "" {
		t.Error(diff)
	}
}

func TestAVariableThatAddsLinesMustLandWhereItDid(t *testing.T) {
	const text = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: MachineDeployment\nspec:\n  strategy:\n    type: OnDelete\n${MORE}\n"
	got, p := finish(t, text)
	if findings := p.Findings(); got != text || len(findings) != 1 || findings[0].Severity != report.Error {
		t.Errorf("got %v and\n%s", findings, got)
	}
}

func FuzzFinish(f *testing.F) {
	for _, name := range must(filepath.Glob("../../../testdata/before/half-migrated/*.yaml")) {
		for _, part := range yamledit.Split(string(must(os.ReadFile(name)))) {
			f.Add(part.Text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		finished, p := finish(t, text)
		for _, finding := range p.Findings() {
			if finding.Rule == "internal-error" {
				t.Fatal(finding.Message)
			}
		}
		if again, _ := finish(t, finished); again != finished {
			t.Errorf("a second run changed it:\n%s", cmp.Diff(finished, again))
		}
	})
}
