package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Resume gives a tree the texts that an interrupted run had yet to write, and returns what there is
// to say about that run. It writes nothing.
func Resume(tree *workspace.Tree) ([]report.Finding, error) {
	j, err := find(tree)
	if err != nil {
		return nil, err
	}
	pending := slices.DeleteFunc(slices.Clone(j.Files), func(e entry) bool { return e.written })
	if len(pending) == len(j.Files) {
		return nil, nil // Nothing was written, or all was put back.
	}
	for _, e := range pending {
		if err := tree.Resume(e.Path, e.Text); err != nil {
			return nil, fmt.Errorf("an interrupted run has yet to write %w; give the paths that it was given", err)
		}
	}
	finding := catalog.InterruptedRun.Findingf("a run was interrupted after %d of %d files", len(j.Files)-len(pending), len(j.Files))
	finding.Fix = "Nothing, once `capi-migrate convert` has run to its end. Until then, commit and apply none of its files."
	return append(j.Notes, finding), nil
}

// find gathers the journals in and above a tree, and sees how far their runs came.
func find(tree *workspace.Tree) (*journal, error) {
	paths := tree.Find(Name)
	for _, root := range tree.Roots {
		if info, err := os.Stat(root); err == nil && !info.IsDir() {
			root = filepath.Dir(root)
		}
		for dir, below := root, ""; dir != below; dir, below = filepath.Dir(dir), dir {
			paths = append(paths, filepath.Join(dir, Name))
		}
	}
	all := &journal{}
	for _, path := range paths {
		if slices.Contains(all.Copies, path) {
			continue
		}
		j, err := read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = j.seeProgress()
		}
		if err != nil {
			return nil, fmt.Errorf("%s, from an interrupted run: %w; restore that run's files from version control, and delete the journal", path, err)
		}
		all.Copies, all.Files, all.Notes = slices.Concat(all.Copies, j.Copies, []string{path}), append(all.Files, j.Files...), append(all.Notes, j.Notes...)
	}
	return all, nil
}

func read(path string) (*journal, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var j journal
	if err := json.Unmarshal(data, &j); err != nil {
		return nil, err
	}
	if j.Version != formatVersion {
		return nil, fmt.Errorf("its format is version %d, and this capi-migrate reads %d", j.Version, formatVersion)
	}
	// The copies are deleted in the end, so none may be anything but a journal.
	j.Copies = slices.DeleteFunc(j.Copies, func(other string) bool { return filepath.Base(other) != Name })
	return j.withPaths(func(other string) string {
		if filepath.IsAbs(other) {
			return other
		}
		return filepath.Join(filepath.Dir(path), other)
	}), nil
}

func (j *journal) seeProgress() error {
	for i, e := range j.Files {
		f, err := workspace.ReadOnly(e.Path)
		switch {
		case err == nil && f.Text == e.Text:
			j.Files[i].written = true
		case err == nil && digest(f.Text) == e.Was, errors.Is(err, fs.ErrNotExist) && e.Was == "":
		default:
			return fmt.Errorf("%s has changed since", e.Path)
		}
	}
	return nil
}
