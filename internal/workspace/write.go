package workspace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

const newFileMode, newFolderMode, privateMode = 0o644, 0o755, 0o600

// Write replaces a file on disk in one step, and keeps its mode and owner.
func (f *File) Write() error {
	text, err := f.Encode(f.Text)
	if err == nil && f.New {
		err = os.MkdirAll(filepath.Dir(f.Path), newFolderMode)
	}
	if err == nil {
		err = replace(f.Path, text, newFileMode)
	}
	return writeError(f.Name, err)
}

// WritePrivate is [File.Write] for a file of no tree, which only its owner may read.
func WritePrivate(path, text string) error {
	return writeError(path, replace(path, text, privateMode))
}

func writeError(name string, err error) error {
	if err == nil {
		return nil
	}
	return plain("cannot write "+name, err)
}

// draftOf is the same in every run, so that writing a file again clears away what a kill left. Helm
// passes over a template whose name begins with a dot.
func draftOf(path string) string {
	dir, name := filepath.Split(path)
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s.capi-migrate-%x.tmp", dir, sum[:8])
}

// replace uses the mode only for a file that does not exist.
func replace(path, text string, mode fs.FileMode) error {
	name := draftOf(path)
	_ = os.Remove(name) // If one stays, creating it says so.
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateMode)
	if err != nil {
		return err
	}
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode()
		keepOwner(draft, old)
	}
	_ = draft.Chmod(mode) // Some file systems have no modes.
	_, err = draft.WriteString(text)
	if err = cmp.Or(err, draft.Sync(), draft.Close()); err == nil {
		err = atomic.ReplaceFile(name, path)
	}
	if err != nil {
		_ = os.Remove(name)
	}
	return err
}
