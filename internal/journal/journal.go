// Package journal makes a run's writes one step. What is to be written goes to disk first, and is
// removed last, so that the next run can finish one that was interrupted. Without it, a tree with
// a converted base and an old overlay would pass for one that somebody left so on purpose.
package journal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/parallel"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Name is the journal's file name. Each path given that has a file to write gets a copy.
const Name = ".capi-migrate-journal"

const formatVersion = 1

// journal has its paths relative to its own folder on disk, and absolute in memory.
type journal struct {
	Version int `json:"version"`
	// Copies holds the journal's own paths.
	Copies []string `json:"copies"`
	Files  []entry  `json:"files"`
	// Notes are the findings that an interrupted run never showed, and no later run can make.
	Notes []report.Finding `json:"notes,omitempty"`
}

type entry struct {
	Path string `json:"path"`
	// Was is the digest of the old text, and empty for a new file.
	Was  string `json:"was,omitempty"`
	Text string `json:"text"`

	written bool
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Write puts a tree's changed files on disk. The notes are shown by the run that finishes the job,
// if this one does not.
func Write(ctx context.Context, tree *workspace.Tree, notes []report.Finding) error {
	earlier, err := find(tree)
	if err != nil {
		return err
	}
	files := tree.Changed()
	j := &journal{Version: formatVersion, Notes: notes}
	j.Files = slices.DeleteFunc(earlier.Files, func(e entry) bool {
		return !e.written || slices.ContainsFunc(files, func(f *workspace.File) bool { return f.Path == e.Path })
	})
	isUnderway := len(j.Files) > 0
	for _, f := range files {
		e := entry{Path: f.Path, Text: f.Text}
		if !f.New {
			e.Was = digest(f.Original)
		}
		j.Files = append(j.Files, e)
	}
	if len(j.Files) > 1 {
		j.Copies = places(tree.Roots, files)
	}
	if err = j.save(); err == nil {
		err = remove(slices.DeleteFunc(earlier.Copies, func(path string) bool { return slices.Contains(j.Copies, path) }))
	}
	if err == nil {
		errs := writeAll(ctx, files)
		err, isUnderway = cmp.Or(errs...), isUnderway || slices.Contains(errs, nil)
	}
	if err != nil && isUnderway {
		return err
	}
	return errors.Join(err, remove(j.Copies))
}

// writers is more than there are cores, since each waits for the disk.
const writers = 16

func writeAll(ctx context.Context, files []*workspace.File) []error {
	errs := make([]error, len(files))
	parallel.With(writers, len(files), func(i int) {
		if errs[i] = ctx.Err(); errs[i] == nil {
			errs[i] = files[i].Write()
		}
	})
	return errs
}

// places returns where a journal is found again from each of the paths given.
func places(roots []string, files []*workspace.File) []string {
	var paths []string
	for _, root := range roots {
		if slices.ContainsFunc(files, func(f *workspace.File) bool { return workspace.IsBelow(f.Path, root) }) {
			if info, err := os.Stat(root); err != nil || !info.IsDir() {
				root = filepath.Dir(root)
			}
			paths = append(paths, filepath.Join(root, Name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (j *journal) save() error {
	for _, path := range j.Copies {
		data, err := json.Marshal(j.withPaths(func(other string) string {
			if relative, err := filepath.Rel(filepath.Dir(path), other); err == nil {
				return filepath.ToSlash(relative)
			}
			return other
		}))
		if err == nil {
			err = workspace.WritePrivate(path, string(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) withPaths(change func(string) string) *journal {
	other := &journal{Version: j.Version, Notes: j.Notes}
	for _, path := range j.Copies {
		other.Copies = append(other.Copies, change(path))
	}
	for _, e := range j.Files {
		e.Path = change(e.Path)
		other.Files = append(other.Files, e)
	}
	return other
}

func remove(journals []string) error {
	for _, path := range journals {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
