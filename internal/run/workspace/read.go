package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

var errNotRegular = errors.New("not a regular file")

// readFile may use a buffer for its result. With errTooLarge it returns the file's beginning.
func readFile(path string, buffer *bytes.Buffer) ([]byte, error) {
	return readUpTo(maxFileSize, path, buffer)
}

func readUpTo(limit int64, path string, buffer *bytes.Buffer) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	size, tooLarge := info.Size(), error(nil)
	if size > limit {
		size, tooLarge = searchedBytes, errTooLarge
	}
	if buffer == nil {
		buffer = &bytes.Buffer{}
	}
	buffer.Reset()
	buffer.Grow(int(size) + bytes.MinRead)
	_, err = buffer.ReadFrom(io.LimitReader(file, size))
	return buffer.Bytes(), cmp.Or(err, tooLarge)
}

// searchedBytes is how much of an oversized file is searched for a mention.
const searchedBytes = 16 << 20

var buffers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

func (w *walker) readCandidates(ctx context.Context) error {
	slices.SortFunc(w.candidates, func(a, b place) int { return cmp.Compare(a.name, b.name) })
	w.candidates = slices.Compact(w.candidates)
	files, errs := make([]*File, len(w.candidates)), make([]error, len(w.candidates))
	parallel.Each(len(files), func(i int) {
		errs[i] = ctx.Err()
		if errs[i] == nil {
			files[i], errs[i] = w.readMentioning(w.candidates[i])
		}
	})
	for i, f := range files {
		switch err := errs[i]; {
		case errors.Is(err, errTooLarge):
			w.tree.Skip(w.candidates[i].name, TooLarge)
			finding := catalog.LimitExceeded.Findingf("the file is %v", err)
			finding.File, finding.Fix = w.candidates[i].name, "Split it, or skip it with --exclude."
			w.tree.Findings = append(w.tree.Findings, finding)
		case err != nil:
			if err := w.unreadable(w.candidates[i], err); err != nil {
				return err
			}
		case f != nil:
			w.tree.Files = append(w.tree.Files, f)
			w.tree.opened[f.Path] = f
		}
	}
	return nil
}

// readMentioning returns nil for a file that mentions none of the domains.
func (w *walker) readMentioning(p place) (*File, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	data, readErr := readFile(p.path, buffer)
	if readErr != nil && !errors.Is(readErr, errTooLarge) {
		return nil, readErr
	}
	text, _, err := decode(data)
	if w.Note != nil && w.Note(text) {
		w.tree.mu.Lock()
		w.tree.Noted = append(w.tree.Noted, p.path)
		w.tree.mu.Unlock()
	}
	isMentioned := func(domain string) bool { return bytes.Contains(text, []byte(domain)) }
	if err != nil || len(w.Domains) > 0 && !slices.ContainsFunc(w.Domains, isMentioned) {
		return nil, err
	}
	if readErr != nil {
		return nil, readErr
	}
	return newFile(p.name, p.path, data)
}

// Glimpse reports whether the beginning of a file that can be read passes a test.
func Glimpse(path string, test func(text []byte) bool) bool {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	data, _ := readUpTo(searchedBytes, path, buffer)
	text, _, err := decode(data)
	return err == nil && test(text)
}

// maxEntriesBehindLink is how many entries of a folder behind a link are looked at.
const maxEntriesBehindLink = 10_000

// checkLinks reports the links that lead to old objects outside the paths given.
func (w *walker) checkLinks() {
	for _, link := range w.links {
		target, err := filepath.EvalSymlinks(link.path)
		if err != nil || w.tree.Covers(target) {
			continue
		}
		w.tree.Skip(link.name, Link)
		if w.leadsToOldObjects(link, target) {
			finding := catalog.OutsidePaths.Findingf(
				"the link leads to old objects in %s, outside the paths given", target)
			finding.File, finding.Fix = link.name, "Name that path too, or skip the link with --exclude."
			w.tree.Findings = append(w.tree.Findings, finding)
		}
	}
}

func (w *walker) leadsToOldObjects(link place, target string) bool {
	found, seen := false, 0
	// The function skips what it cannot read, so the walk has no error to return.
	_ = filepath.WalkDir(target, func(path string, entry fs.DirEntry, err error) error {
		name := path
		if path == target {
			name = link.name
		}
		if err == nil && entry.Type().IsRegular() && HasExtension(name, w.Extensions...) {
			f, _ := w.readMentioning(place{name, path})
			found = f != nil && w.HasOldObjects(f.Original)
		}
		seen++
		if found || seen > maxEntriesBehindLink {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
