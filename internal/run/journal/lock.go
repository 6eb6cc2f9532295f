package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// Name is the journal's file name. While one run has that name in a folder, the next adds -2, and so on.
const Name = ".capi-migrate-journal"

// lockExtension makes the name of the file that a run keeps locked for as long as its journal
// exists. The system releases the lock of a run that is killed.
const lockExtension = ".lock"

var journalName = regexp.MustCompile(`^` + regexp.QuoteMeta(Name) + `(-\d+)?$`)

func isJournal(path string) bool { return journalName.MatchString(filepath.Base(path)) }

// reservation is the sole right to a journal's path.
type reservation struct {
	path string
	lock *flock.Flock
}

// reserve takes the first name in a folder that no other run, live or interrupted, has.
func reserve(dir string) (*reservation, error) {
	for n := 1; ; n++ {
		path := filepath.Join(dir, Name)
		if n > 1 {
			path = fmt.Sprintf("%s-%d", path, n)
		}
		r, err := tryReserve(path)
		if err != nil {
			return nil, err
		}
		if r == nil {
			continue
		}
		_, err = os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return r, nil
		}
		r.release()
		if err != nil {
			return nil, err
		}
	}
}

// tryReserve returns nil if another run holds the lock.
func tryReserve(path string) (*reservation, error) {
	lock := flock.New(path+lockExtension, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o644))
	isLocked, err := lock.TryLock()
	if errors.Is(err, errors.ErrUnsupported) {
		return &reservation{path, lock}, nil // A journal without a lock is better than none.
	}
	if !isLocked {
		return nil, err
	}
	// The last holder may have removed the file after it was opened here.
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	if heldErr != nil || namedErr != nil || !os.SameFile(held, named) {
		return nil, lock.Unlock()
	}
	return &reservation{path, lock}, nil
}

// release ignores errors: a lock file that stays is removed by the next run.
func (r *reservation) release() {
	workspace.RemoveTempFiles(r.path)
	err := os.Remove(r.lock.Path())
	_ = r.lock.Unlock()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(r.lock.Path()) // Windows removes no file that is open.
	}
}

// isLive reports whether a journal's run is still going. It creates no file.
func isLive(path string) bool {
	lock := flock.New(path+lockExtension, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	isFree, err := lock.TryRLock()
	return err == nil && !isFree
}
