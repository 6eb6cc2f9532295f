package diff

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestGitTakesAnyFileName(t *testing.T) {
	for _, name := range []string{"a b.yaml", "a\tb.yaml", `é "a".yaml`, `a\b.yaml`} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("old\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		git := exec.CommandContext(t.Context(), "git", "apply")
		git.Dir, git.Stdin = dir, strings.NewReader(Unified(name, "old\n", "new\n"))
		out, err := git.CombinedOutput()
		if text, _ := os.ReadFile(filepath.Join(dir, name)); err != nil || string(text) != "new\n" {
			t.Errorf("%q holds %q: %v %s", name, text, err, out)
		}
	}
}

func TestLinesOfALongListKeepTheirOrigins(t *testing.T) {
	const count = 5000
	before := "items:\n" + strings.Repeat("- a: 1\n  b: 2\n  c: 3\n", count)
	origins := Origins(before, "items:\n"+strings.Repeat("- a: 1\n  c: 3\n", count))
	if len(origins) != 1+2*count {
		t.Fatalf("got %d lines", len(origins))
	}
	for i := range count {
		if origins[1+2*i] != 2+3*i || origins[2+2*i] != 4+3*i {
			t.Fatalf("item %d comes from lines %v", i, origins[1+2*i:3+2*i])
		}
	}
}
