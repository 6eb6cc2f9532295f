package journal

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/capi-migrate/capi-migrate/report"
)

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
	// Group is the same for files that move together. In a journal without it, all of them do.
	Group int `json:"group,omitempty"`
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// encode gives the content of the copy at a path.
func (j *journal) encode(path string) ([]byte, error) {
	return json.Marshal(j.withPaths(func(other string) string {
		if relative, err := filepath.Rel(filepath.Dir(path), other); err == nil {
			return filepath.ToSlash(relative)
		}
		return other
	}))
}

func decode(path string, data []byte) (*journal, error) {
	var j journal
	if err := json.Unmarshal(data, &j); err != nil {
		return nil, err
	}
	if j.Version != formatVersion {
		return nil, fmt.Errorf("its format is version %d, and this capi-migrate reads %d", j.Version, formatVersion)
	}
	// The copies are deleted in the end, so none may be anything but a journal.
	j.Copies = slices.DeleteFunc(j.Copies, func(other string) bool { return !isJournal(other) })
	return j.withPaths(func(other string) string {
		if filepath.IsAbs(other) {
			return other
		}
		return filepath.Join(filepath.Dir(path), other)
	}), nil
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

// groups divides the entries by their group.
func (j *journal) groups() map[int][]entry {
	groups := map[int][]entry{}
	for _, e := range j.Files {
		groups[e.Group] = append(groups[e.Group], e)
	}
	return groups
}
