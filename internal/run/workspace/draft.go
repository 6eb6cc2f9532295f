package workspace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

const newFileMode, newFolderMode, privateMode = 0o644, 0o755, 0o600

const draftExtension = ".tmp"

// draftPrefix begins the name of each draft of a file. The rest is random, so that two runs never
// share one. Helm skips a template whose name begins with a dot.
func draftPrefix(path string) string {
	sum := sha256.Sum256([]byte(filepath.Base(path)))
	return fmt.Sprintf(".capi-migrate-%x", sum[:8])
}

// writeDraft puts a file's next text beside it, with the file's mode and owner, and returns the
// draft's path. The mode given is for a file that does not exist.
func writeDraft(path, text string, mode fs.FileMode) (string, error) {
	draft, err := os.CreateTemp(filepath.Dir(path), draftPrefix(path)+"-*"+draftExtension)
	if err != nil {
		return "", err
	}
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode()
		keepOwner(draft, old)
	}
	_ = draft.Chmod(mode) // Some file systems have no modes.
	_, err = draft.WriteString(text)
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		_ = os.Remove(draft.Name())
		return "", err
	}
	return draft.Name(), nil
}

// replace gives a file another text in one step.
func replace(path, text string, mode fs.FileMode) error {
	draft, err := writeDraft(path, text, mode)
	if err != nil {
		return err
	}
	if err := atomic.ReplaceFile(draft, path); err != nil {
		_ = os.Remove(draft)
		return err
	}
	return nil
}

// WritePrivate replaces a file of no tree, which only its owner may read.
func WritePrivate(path, text string) error {
	if err := replace(path, text, privateMode); err != nil {
		return plain("cannot write "+path, err)
	}
	return nil
}

// RemoveDrafts clears away what killed runs left beside some files. Call it once those files are
// written: a draft that a live run still has of one is then out of date too.
func RemoveDrafts(paths ...string) {
	prefixes := map[string]map[string]bool{}
	for _, path := range paths {
		dir := filepath.Dir(path)
		if prefixes[dir] == nil {
			prefixes[dir] = map[string]bool{}
		}
		prefixes[dir][draftPrefix(path)] = true
	}
	length := len(draftPrefix(""))
	for dir, isWanted := range prefixes {
		entries, _ := os.ReadDir(dir) // A draft that stays does no harm.
		for _, entry := range entries {
			name := entry.Name()
			if len(name) > length && isWanted[name[:length]] && strings.HasSuffix(name, draftExtension) {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}
}
