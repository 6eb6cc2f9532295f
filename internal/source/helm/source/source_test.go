package source

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
)

// FuzzConvert checks that any template is read without a panic, keeps its bytes, and is still a
// template once it is converted.
func FuzzConvert(f *testing.F) {
	paths, _ := filepath.Glob("../../../../testdata/before/helm*/templates/*")
	if len(paths) == 0 {
		f.Fatal("no seeds")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Open(providers.Builtin(), nil, text)
		if err != nil {
			return
		}
		if got := file.Apply(nil, ""); got != text {
			t.Fatalf("reading and printing gives %q", got)
		}
		var edits []Edit
		defines, opts := "", Options{Chart: "demo", Names: helpers.NewNames(nil)}
		for _, d := range file.Documents {
			d.HasFixedStructure()
			view := d.AsManifest()
			view.Template(view.Text)
			if d.Migration == nil {
				continue
			}
			if conversion, findings := d.Convert(opts); conversion != nil {
				edits, defines = append(edits, conversion.Edit), defines+conversion.Defines
			} else if len(findings) == 0 {
				t.Errorf("the object at line %d is skipped without a finding", d.Line)
			}
		}
		if _, err := gotemplate.Parse(file.Apply(edits, defines)); err != nil {
			t.Errorf("the result is no template: %v", err)
		}
	})
}
