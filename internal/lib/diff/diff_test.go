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
