package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestExclude(t *testing.T) {
	top := filepath.Join(t.TempDir(), "above")
	for _, name := range []string{"repo/src/a", "repo/src/gen/b", "other/c", "other/gen/d"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(top, name+".yaml"), nil, 0o600))
	}
	t.Chdir(filepath.Join(top, "repo"))
	for _, c := range []struct{ given, exclude, want string }{
		{"src", "gen", "a"},
		{"src", "/gen", "a"},
		{"src", "./src/gen/", "a"},
		{"src", "TOP/repo/src/gen", "a"},
		{"src", "*.yaml !b.yaml", "b"},
		{"src/gen/b.yaml", "gen", ""},
		{"TOP/repo/src", "src/gen", "a"},
		{"TOP/repo", "above", "ab"},
		{"../other", "../other/gen", "c"},
		{"../other/c.yaml", "c.*", ""},
	} {
		expand := strings.NewReplacer("TOP", top).Replace
		opts := Options{Extensions: []string{".yaml"}}
		for _, pattern := range strings.Fields(c.exclude) {
			opts.Exclude = append(opts.Exclude, expand(pattern))
		}
		tree, err := Load(t.Context(), []string{expand(c.given)}, opts)
		must(t, err)
		got := ""
		for _, f := range tree.Files {
			got += strings.TrimSuffix(filepath.Base(f.Name), ".yaml")
		}
		if got != c.want {
			t.Errorf("%s without %s: got %q, want %q", c.given, c.exclude, got, c.want)
		}
	}
}
