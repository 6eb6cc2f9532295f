package journal

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/capi-migrate/capi-migrate/report"
)

const formatVersion = 1

// journal has its paths relative to its own folder on disk, and absolute in memory.
type journal struct {
	Version int `json:"version"`
	// Copies holds the journal's own paths.
	Copies []string `json:"copies"`
	Files  []entry  `json:"files,omitempty"`
	// Notes are the findings that an interrupted run never showed, and no later run can make.
	Notes []report.Finding `json:"notes,omitempty"`
}

type entry struct {
	Path string `json:"path"`
	// Was is the digest of the old text, and empty for a new file.
	Was  string `json:"was,omitempty"`
	Text string `json:"text,omitempty"`
	// Group is the same for files that move together. In a journal without it, all of them do.
	Group int `json:"group,omitempty"`
}

// pieceSize is how much of a file's text is copied at a time. The text may be hundreds of megabytes.
const pieceSize = 64 << 10

func digest(text string) string {
	sum := sha256.New()
	for piece := range pieces(text) {
		sum.Write([]byte(piece))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// pieces cuts a text between characters.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := min(pieceSize, len(text))
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}

// encode writes the content of the copy at a path. It takes the files' texts in pieces, since encoding/json
// would hold several copies of them.
func (j *journal) encode(w io.Writer, path string) error {
	rest := j.withPaths(func(other string) string {
		if relative, err := filepath.Rel(filepath.Dir(path), other); err == nil {
			return filepath.ToSlash(relative)
		}
		return other
	})
	b := bufio.NewWriterSize(w, pieceSize)
	write := func(text string) { _, _ = b.WriteString(text) } // Flush returns any error.
	var failure error
	// writeInside leaves out a value's quotes or braces.
	writeInside := func(value any) {
		data, err := json.Marshal(value)
		if failure = cmp.Or(failure, err); err == nil {
			_, _ = b.Write(data[1 : len(data)-1])
		}
	}
	write(`{"files":[`)
	for i, e := range rest.Files {
		if i > 0 {
			write(",")
		}
		write(`{"text":"`)
		for piece := range pieces(e.Text) {
			writeInside(piece)
		}
		write(`",`)
		e.Text = ""
		writeInside(e)
		write("}")
	}
	write("],")
	rest.Files = nil
	writeInside(rest)
	write("}")
	return cmp.Or(failure, b.Flush())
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
