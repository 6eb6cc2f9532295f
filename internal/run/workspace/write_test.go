//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

const nobody = 65534

func TestWriteKeepsModeAndOwnerAndRemovesAnOldTempFile(t *testing.T) {
	dir := t.TempDir()
	path, owner := filepath.Join(dir, "a.yaml"), os.Getuid()
	must(t, os.WriteFile(path, []byte("old"), 0o400))
	must(t, os.WriteFile(filepath.Join(dir, tempPrefix(path)+tempExtension), []byte("half of a text"), 0o400))
	if owner == 0 {
		owner = nobody
		must(t, os.Chown(path, owner, -1))
	}
	must(t, Group{Files: []*File{{Path: path, Original: "old", Text: "new"}}}.Write(t.Context()))
	RemoveTempFiles(path)

	info, err := os.Stat(path)
	must(t, err)
	text, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if uid := int(info.Sys().(*syscall.Stat_t).Uid); string(text) != "new" || len(entries) != 1 || info.Mode() != 0o400 || uid != owner {
		t.Errorf("got %q with mode %v and owner %d, among %v", text, info.Mode(), uid, entries)
	}
}

// The second file is edited after the first was renamed, which no caller can arrange on purpose.
func TestUndoPutsBackWhatWasRenamed(t *testing.T) {
	dir := t.TempDir()
	old, added := filepath.Join(dir, "a.yaml"), filepath.Join(dir, "new", "b.yaml")
	must(t, os.WriteFile(old, []byte("old"), 0o600))
	steps := []replacement{
		{File: &File{Path: old, Original: "old", Text: "new"}},
		{File: &File{Path: added, New: true, Text: "new"}},
	}
	for i := range steps {
		must(t, steps[i].prepare())
		must(t, steps[i].commit())
	}
	must(t, undo(steps))
	steps[1].cleanUp()

	text, _ := os.ReadFile(old)
	if entries, _ := os.ReadDir(dir); string(text) != "old" || len(entries) != 1 {
		t.Errorf("got %q, among %v", text, entries)
	}
}

func TestAnUnreadablePathBlocksNothingElse(t *testing.T) {
	dir := t.TempDir()
	if os.Getuid() == 0 {
		must(t, os.Chmod(filepath.Dir(dir), 0o755))
		must(t, os.Chown(dir, nobody, -1))
		must(t, syscall.Seteuid(nobody))
		defer func() { must(t, syscall.Seteuid(0)) }()
	}
	must(t, os.Mkdir(filepath.Join(dir, "closed"), 0))
	must(t, os.WriteFile(filepath.Join(dir, "closed.yaml"), nil, 0))
	must(t, os.WriteFile(filepath.Join(dir, "open.yaml"), nil, 0o600))
	opts := Options{Extensions: []string{".yaml"}}

	tree, err := Load(t.Context(), []string{dir}, opts)
	must(t, err)
	if len(tree.Files) != 1 || len(tree.Findings) != 2 || tree.Findings[0].Message != "not searched: permission denied" {
		t.Errorf("got %v and %v", tree.Files, tree.Findings)
	}
	for _, given := range []string{"closed", "closed.yaml"} {
		if _, err := Load(t.Context(), []string{filepath.Join(dir, given)}, opts); err == nil {
			t.Errorf("%s was given, and is no error", given)
		}
	}
}
