package workspace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

const newFileMode, newFolderMode, privateMode = 0o644, 0o755, 0o600

const tempExtension = ".tmp"

// tempPrefix begins the name of the temporary files for a path. The rest is random, so that two runs
// never share one. Helm skips a template whose name begins with a dot.
func tempPrefix(path string) string {
	sum := sha256.Sum256([]byte(filepath.Base(path)))
	return fmt.Sprintf(".capi-migrate-%x", sum[:8])
}

// writeTemp puts a file's next text into a temporary file beside it, with the same mode and owner, and
// returns its path. The mode given is for a file that does not exist.
func writeTemp(path string, write func(io.Writer) error, mode fs.FileMode) (string, error) {
	temp, err := os.CreateTemp(filepath.Dir(path), tempPrefix(path)+"-*"+tempExtension)
	if err != nil {
		return "", err
	}
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode()
		keepOwner(temp, old)
	}
	_ = temp.Chmod(mode) // Some file systems have no modes.
	if err := cmp.Or(write(temp), temp.Sync(), temp.Close()); err != nil {
		_ = os.Remove(temp.Name())
		return "", err
	}
	return temp.Name(), nil
}

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// replace gives a file another text in one step.
func replace(path string, write func(io.Writer) error, mode fs.FileMode) error {
	temp, err := writeTemp(path, write, mode)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp) }() // It only remains if the rename fails.
	return atomic.ReplaceFile(temp, path)
}

// WritePrivate replaces a file that is not part of a tree. If it is new, only its owner may read it.
func WritePrivate(path string, write func(io.Writer) error) error {
	if err := replace(path, write, privateMode); err != nil {
		return fileError("cannot write "+path, err)
	}
	return nil
}

// RemoveTempFiles removes the temporary files that killed runs left beside some files. Call it once
// those files are written: the temporary file of a run in progress is then out of date too.
func RemoveTempFiles(paths ...string) {
	prefixes := map[string]map[string]bool{}
	for _, path := range paths {
		dir := filepath.Dir(path)
		if prefixes[dir] == nil {
			prefixes[dir] = map[string]bool{}
		}
		prefixes[dir][tempPrefix(path)] = true
	}
	length := len(tempPrefix(""))
	for dir, isWanted := range prefixes {
		entries, _ := os.ReadDir(dir) // A file that stays does no harm.
		for _, entry := range entries {
			name := entry.Name()
			if len(name) > length && isWanted[name[:length]] && strings.HasSuffix(name, tempExtension) {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}
}
