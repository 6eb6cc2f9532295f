// Package journal makes a run's writes one step. What is to be written goes to disk first, and is
// removed last, so that the next run can finish one that was interrupted. Without it, a tree with
// a converted base and an old overlay would look as if somebody had meant it.
//
// Each run has a journal of its own, and holds a lock beside it, so runs in parallel neither wait
// for each other nor take each other's journals for interrupted ones.
package journal

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Failure is a group of which nothing was written.
type Failure struct {
	workspace.Group
	Cause *workspace.WriteError
}

// Write puts a tree's changed files on disk. A group that cannot be written does not block the others.
// After an error the run is unfinished, and the one that finishes it shows the notes.
func Write(ctx context.Context, tree *workspace.Tree, notes []report.Finding) ([]Failure, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	earlier, err := find(tree)
	if err != nil {
		return nil, err
	}
	removeStaleLocks(earlier.locks)
	groups := tree.Groups()
	j := newJournal(earlier, groups, notes)

	var saveErr error
	if len(j.Files) > 1 {
		var reservations []*reservation
		reservations, saveErr = j.save(tree.Roots, groups)
		for _, r := range reservations {
			defer r.release()
		}
	}
	if len(j.Copies) > 0 {
		if err := remove(earlier.journals); err != nil {
			return nil, err
		}
		earlier.journals = nil
	}

	failures, wroteAny, err := writeAll(ctx, groups, saveErr)
	isUnderway := wroteAny || slices.ContainsFunc(earlier.groups, func(p progress) bool { return len(p.written) > 0 })
	if err != nil && isUnderway || errors.Is(err, workspace.ErrPartlyWritten) {
		return failures, err
	}
	if slices.ContainsFunc(earlier.groups, isStillPartlyWritten) {
		return failures, nil
	}
	return failures, errors.Join(err, remove(slices.Concat(j.Copies, earlier.journals)))
}

// newJournal lists the groups to write, after those that earlier runs have begun.
func newJournal(earlier *interruption, groups []workspace.Group, notes []report.Finding) *journal {
	j := &journal{Version: formatVersion, Notes: notes}
	planned := map[string]entry{}
	for i, g := range groups {
		for _, f := range g.Files {
			e := entry{Path: f.Path, Text: f.Text, Group: i + 1}
			if !f.New {
				e.Was = digest(f.Original)
			}
			planned[f.Path] = e
			j.Files = append(j.Files, e)
		}
	}
	for i, p := range earlier.groups {
		if len(p.written) == 0 {
			continue
		}
		for _, e := range slices.Concat(p.written, p.pending) {
			e = cmp.Or(planned[e.Path], e)
			e.Group = len(groups) + i + 1
			j.Files = append(j.Files, e)
		}
	}
	return j
}

// isStillPartlyWritten looks at the disk again. This run may have changed a text once more, so
// only a file that has its old text counts as not written.
func isStillPartlyWritten(p progress) bool {
	return p.isPartlyWritten() && len(progressOf(p.pending).pending) > 0
}

// writeAll writes only the groups of one file if there is no journal, since those cannot be half written.
// It returns the groups that failed, and whether any other was written.
func writeAll(ctx context.Context, groups []workspace.Group, saveErr error) ([]Failure, bool, error) {
	errs := make([]error, len(groups))
	parallel.With(workspace.Writers, len(groups), func(i int) {
		if saveErr != nil && len(groups[i].Files) > 1 {
			errs[i] = &workspace.WriteError{File: groups[i].Files[0], Err: saveErr}
		} else {
			errs[i] = groups[i].Write(ctx)
		}
	})
	var failures []Failure
	var written []string
	var interrupted, partial error
	for i, err := range errs {
		cause, isFailure := errors.AsType[*workspace.WriteError](err)
		switch {
		case err == nil:
			for _, f := range groups[i].Files {
				written = append(written, f.Path)
			}
		case errors.Is(err, workspace.ErrPartlyWritten):
			partial = errors.Join(partial, err)
		case isFailure:
			failures = append(failures, Failure{groups[i], cause})
		default:
			interrupted = err
		}
	}
	workspace.RemoveTempFiles(written...)
	return failures, len(written) > 0, errors.Join(interrupted, partial)
}

// save puts a copy where each of the paths given finds it again: in the path's own folder, or if
// that may not be written, beside one of its files. It fails if there is no copy at all.
func (j *journal) save(roots []string, groups []workspace.Group) ([]*reservation, error) {
	var reservations []*reservation
	var firstErr error
	tried := map[string]error{}
	for _, root := range roots {
		for _, dir := range foldersFor(root, groups) {
			if _, isTried := tried[dir]; !isTried {
				r, err := reserve(dir)
				tried[dir] = err
				firstErr = cmp.Or(firstErr, err)
				if err == nil {
					reservations = append(reservations, r)
					j.Copies = append(j.Copies, r.path)
				}
			}
			if tried[dir] == nil {
				break
			}
		}
	}
	if len(j.Copies) == 0 {
		return nil, firstErr
	}
	for _, path := range j.Copies {
		if err := workspace.WritePrivate(path, func(w io.Writer) error { return j.encode(w, path) }); err != nil {
			err = errors.Join(err, remove(j.Copies))
			j.Copies = nil
			return reservations, err
		}
	}
	return reservations, nil
}

// foldersFor returns where the journal for a path may go, best first. A path without a file to write needs none.
func foldersFor(root string, groups []workspace.Group) []string {
	var dirs []string
	for _, g := range groups {
		for _, f := range g.Files {
			if workspace.IsBelow(f.Path, root) {
				dirs = append(dirs, filepath.Dir(f.Path))
			}
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	return append([]string{folderOf(root)}, dirs...)
}

func removeStaleLocks(journals []string) {
	for _, path := range journals {
		if r, _ := tryReserve(path); r != nil {
			r.release()
		}
	}
}

func remove(journals []string) error {
	for _, path := range journals {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
