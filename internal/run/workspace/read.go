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

// openRegular also returns the file's size. Opening anything else, such as a pipe, could block.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errNotRegular
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

func readUpTo(limit int64, path string, buffer *bytes.Buffer) ([]byte, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	var tooLarge error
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
	// A file may be both in a folder and named.
	isEditable := map[place]bool{}
	for _, c := range w.candidates {
		if c.isEditable {
			isEditable[c.place] = true
		}
	}
	for i, c := range w.candidates {
		w.candidates[i].isEditable = isEditable[c.place]
	}
	slices.SortFunc(w.candidates, func(a, b candidate) int { return cmp.Compare(a.name, b.name) })
	w.candidates = slices.Compact(w.candidates)
	files, errs := make([]*File, len(w.candidates)), make([]error, len(w.candidates))
	parallel.Each(len(files), func(i int) {
		errs[i] = ctx.Err()
		if errs[i] == nil {
			files[i], errs[i] = w.read(&w.candidates[i])
		}
	})
	for i, f := range files {
		switch c := w.candidates[i]; {
		case errs[i] != nil:
			if err := w.notRead(c, errs[i]); err != nil {
				return err
			}
		case f != nil && c.isEditable:
			w.tree.Files, w.tree.opened[f.Path] = append(w.tree.Files, f), f
		case f != nil:
			w.tree.Others, w.tree.opened[f.Path] = append(w.tree.Others, f), f
		}
	}
	return nil
}

// notRead records why a file was not read. That is an error too, if it may hold objects.
func (w *walker) notRead(c candidate, err error) error {
	switch {
	case errors.Is(err, errNoByteOrderMark):
		w.tree.Skip(c.name, Undecodable)
	case errors.Is(err, errTooLarge):
		w.tree.Skip(c.name, TooLarge)
		if c.isEditable {
			finding := catalog.LimitExceeded.Findingf("the file is %v", err)
			finding.File, finding.Fix = c.name, "Split it, or skip it with --exclude."
			w.tree.Findings = append(w.tree.Findings, finding)
		}
	case !c.isEditable && errors.Is(err, fs.ErrPermission):
		w.tree.Skip(c.name, Unreadable)
	case !c.isEditable && errors.Is(err, fs.ErrNotExist): // It was another program's temporary file.
	default:
		return w.unreadable(c.place, err)
	}
	return nil
}

// read returns nil for a file that is not wanted. One that mentions none of the domains is no longer editable.
func (w *walker) read(c *candidate) (*File, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	data, readErr := readText(c.path, buffer, c.isEditable)
	if readErr != nil && !errors.Is(readErr, errTooLarge) {
		return nil, readErr
	}
	text, _, err := decode(data)
	if err != nil {
		return nil, err
	}
	hasHint := w.hints.mayBeIn(text)
	if hasHint && c.isEditable && w.Note != nil && w.Note(text) {
		w.tree.mu.Lock()
		w.tree.Noted = append(w.tree.Noted, c.path)
		w.tree.mu.Unlock()
	}
	isMentioned := func(domain string) bool { return bytes.Contains(text, []byte(domain)) }
	c.isEditable = c.isEditable && (len(w.Domains) == 0 || hasHint && slices.ContainsFunc(w.Domains, isMentioned))
	if readErr != nil || !c.isEditable && (!hasHint || w.Search == nil || !w.Search(text)) {
		return nil, readErr
	}
	return newFile(c.name, c.path, data)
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
			f, _ := w.read(&candidate{place{name, path}, true})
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
