package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

// Writers is how many files are written at a time: more than there are cores, since each waits for the disk.
const Writers = 16

// ErrEdited is the cause of a [WriteError] for a file that somebody changed after it was read.
var ErrEdited = errors.New("it was edited during the run")

// ErrPartlyWritten is added to the error of a group whose files could not all be put back.
var ErrPartlyWritten = errors.New("only some of the files that move together are written")

// WriteError names the file that kept its group from being written.
type WriteError struct {
	File *File
	Err  error
}

func (e *WriteError) Error() string { return fileError("cannot write "+e.File.Name, e.Err).Error() }

func (e *WriteError) Unwrap() error { return e.Err }

// Write puts all of a group's files on disk, or none. It first writes a temporary file for each,
// which is slow and may fail. Only then does it check for edits, and rename the temporary files.
func (g Group) Write(ctx context.Context) error {
	steps := make([]replacement, len(g.Files))
	errs := make([]error, len(g.Files))
	parallel.With(Writers, len(steps), func(i int) {
		steps[i].File = g.Files[i]
		errs[i] = ctx.Err()
		if errs[i] == nil {
			errs[i] = steps[i].failure(steps[i].prepare())
		}
	})
	defer func() {
		for _, step := range steps {
			step.cleanUp()
		}
	}()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	// commit checks the first file before anything is renamed.
	for _, f := range slices.Concat(g.Inputs, g.Files[1:]) {
		if _, err := f.isWritten(); err != nil {
			return f.failure(err)
		}
	}
	for i := range steps {
		if err := steps[i].commit(); err != nil {
			return errors.Join(steps[i].failure(err), undo(steps[:i]))
		}
	}
	return nil
}

func (f *File) failure(err error) error {
	if err == nil {
		return nil
	}
	return &WriteError{File: f, Err: err}
}

// isWritten reports whether the disk has the file's new text, as it does when another run got
// there first. If it has neither the old text nor the new, the error is [ErrEdited].
func (f *File) isWritten() (bool, error) {
	current, original := &matcher{rest: f.Text}, &matcher{rest: f.Original}
	if f.encoding != nil { // A byte that decode added to spoil the text is not on disk.
		current.rest, original.rest = strings.TrimSuffix(f.Text, "\xff"), strings.TrimSuffix(f.Original, "\xff")
	}
	switch err := f.copyTo(io.MultiWriter(current, original), max(len(f.Text), len(f.Original))+1); {
	case errors.Is(err, fs.ErrNotExist) && f.New:
		return false, nil
	case errors.Is(err, fs.ErrNotExist):
		return false, ErrEdited
	case err != nil:
		return false, err
	case current.matched():
		return true, nil
	case original.matched() && !f.New:
		return false, nil
	}
	return false, ErrEdited
}

// copyTo reads the file's text a piece at a time, and no more than some bytes of it.
func (f *File) copyTo(w io.Writer, limit int) error {
	file, _, err := openRegular(f.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var text io.Reader = file
	if f.encoding != nil {
		text = f.encoding.NewDecoder().Reader(file)
	}
	_, err = io.Copy(w, io.LimitReader(text, int64(limit)))
	return err
}

// matcher compares what is written to it with a text.
type matcher struct {
	rest    string
	differs bool
}

func (m *matcher) Write(piece []byte) (int, error) {
	n := min(len(piece), len(m.rest))
	m.differs, m.rest = m.differs || m.rest[:n] != string(piece), m.rest[n:]
	return len(piece), nil
}

func (m *matcher) matched() bool { return !m.differs && m.rest == "" }

// replacement is the writing of one file.
type replacement struct {
	*File
	temp                  string
	madeFolder, isRenamed bool
}

func (r *replacement) prepare() error {
	text, err := r.Encode(r.Text)
	if err != nil {
		return err
	}
	if r.New {
		_, err := os.Lstat(filepath.Dir(r.Path))
		r.madeFolder = err != nil
		if err := os.MkdirAll(filepath.Dir(r.Path), newFolderMode); err != nil {
			return err
		}
	}
	r.temp, err = writeTemp(r.Path, writing(text), newFileMode)
	return err
}

func (r *replacement) commit() error {
	if isWritten, err := r.isWritten(); isWritten || err != nil {
		return err
	}
	err := atomic.ReplaceFile(r.temp, r.Path)
	if err == nil {
		r.isRenamed = true
		return nil
	}
	// Another run may have written the same text just now, and removed this temporary file.
	if isWritten, _ := r.isWritten(); isWritten {
		return nil
	}
	return err
}

func (r *replacement) cleanUp() {
	if r.temp != "" && !r.isRenamed {
		_ = os.Remove(r.temp) // The next write of the file tries again.
	}
	if r.madeFolder {
		_ = os.Remove(filepath.Dir(r.Path)) // This fails, as it should, once the folder has a file.
	}
}

func undo(steps []replacement) error {
	var errs []error
	for _, step := range steps {
		if !step.isRenamed {
			continue
		}
		if err := step.restore(); err != nil {
			errs = append(errs, fmt.Errorf("%w: %w", ErrPartlyWritten, fileError("cannot restore "+step.Name, err)))
		}
	}
	return errors.Join(errs...)
}

func (r *replacement) restore() error {
	if isWritten, err := r.isWritten(); !isWritten {
		return err
	}
	if r.New {
		return os.Remove(r.Path)
	}
	text, err := r.Encode(r.Original)
	if err != nil {
		return err
	}
	return replace(r.Path, writing(text), newFileMode)
}
