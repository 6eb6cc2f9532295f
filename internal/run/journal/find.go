package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// interruption is what the journals of interrupted runs say about a tree.
type interruption struct {
	// journals are the paths of their journals, and locks those of the journals that have a lock file.
	journals, locks []string
	notes           []report.Finding
	groups          []progress
}

// progress is how far the writing of one group came.
type progress struct {
	written, pending []entry
	// edited is the path of a file that has neither its old text nor its new one.
	edited string
}

func (p progress) isPartlyWritten() bool {
	return len(p.written) > 0 && (len(p.pending) > 0 || p.edited != "")
}

// find gathers the journals in and above a tree that name a file of it, and whose runs have ended.
func find(tree *workspace.Tree) (*interruption, error) {
	found := &interruption{}
	for _, path := range candidates(tree) {
		if locked, isLock := strings.CutSuffix(path, lockExtension); isLock {
			found.locks = append(found.locks, locked)
		} else if err := found.add(path, tree); err != nil {
			const advice = "restore that run's files from version control, and delete the journal"
			return nil, fmt.Errorf("%s, from an interrupted run: %w; %s", path, err, advice)
		}
	}
	return found, nil
}

func (found *interruption) add(path string, tree *workspace.Tree) error {
	if slices.Contains(found.journals, path) {
		return nil
	}
	j, err := readEnded(path)
	if j == nil || !slices.ContainsFunc(j.Files, func(e entry) bool { return tree.Covers(e.Path) }) {
		return err
	}
	groups := j.groups()
	for _, number := range slices.Sorted(maps.Keys(groups)) {
		p := progressOf(groups[number])
		if p.edited != "" && p.isPartlyWritten() {
			return fmt.Errorf("%s has changed since", p.edited)
		}
		found.groups = append(found.groups, p)
	}
	found.notes = append(found.notes, j.Notes...)
	found.journals = append(found.journals, path)
	for _, other := range j.Copies {
		// If that copy was deleted, its name may be another run's by now.
		if same, _ := readEnded(other); other != path && same != nil && slices.Equal(same.Files, j.Files) {
			found.journals = append(found.journals, other)
		}
	}
	return nil
}

// candidates returns the journals and lock files in and above a tree.
func candidates(tree *workspace.Tree) []string {
	isCandidate := func(name string) bool {
		return strings.HasPrefix(name, Name) && isJournal(strings.TrimSuffix(name, lockExtension))
	}
	paths := tree.FindFunc(isCandidate)
	isListed := map[string]bool{}
	for _, root := range tree.Roots {
		for dir := folderOf(root); !isListed[dir]; dir = filepath.Dir(dir) {
			isListed[dir] = true
			entries, _ := os.ReadDir(dir) // A run leaves no journal in a folder that it may not list.
			for _, entry := range entries {
				if isCandidate(entry.Name()) {
					paths = append(paths, filepath.Join(dir, entry.Name()))
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func folderOf(root string) string {
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		return root
	}
	return filepath.Dir(root)
}

// readEnded returns nil if there is no journal at a path, or if its run is still going.
func readEnded(path string) (*journal, error) {
	if isLive(path) {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || isLive(path) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// A whole run may have begun and ended between the two checks of the lock.
	if again, _ := os.ReadFile(path); !bytes.Equal(again, data) {
		return nil, nil
	}
	return decode(path, data)
}

func progressOf(group []entry) progress {
	var p progress
	for _, e := range group {
		f, err := workspace.ReadOnly(e.Path)
		switch {
		case err == nil && f.Text == e.Text:
			p.written = append(p.written, e)
		case err == nil && digest(f.Text) == e.Was, errors.Is(err, fs.ErrNotExist) && e.Was == "":
			p.pending = append(p.pending, e)
		default:
			p.edited = e.Path
		}
	}
	return p
}
