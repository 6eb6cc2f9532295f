// Package workspace finds the files below the paths that a user gave, holds their text while it
// is converted, and writes it back. It writes nowhere else.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/report"
)

// maxFileSize is the size in bytes of the largest file that is read.
const maxFileSize = 256 << 20

var (
	errTooLarge = fmt.Errorf("larger than %d MiB", maxFileSize>>20)
	errOutside  = errors.New("not among the paths given")
)

// Tree is the files below some paths.
type Tree struct {
	// Files are those that mention one of [Options.Domains], sorted by name.
	Files []*File
	// Others are the other files that [Options.Search] picked, sorted by name.
	Others []*File
	// Copies are the folders that [Options.IsCopy] picked.
	Copies []Folder
	// Roots are the paths given, absolute and with links resolved.
	Roots []string
	// Noted holds the paths of the files that [Options.Note] picked.
	Noted []string
	// Findings are about files that could not be read.
	Findings []report.Finding
	// Skipped is what was not searched, in no particular order.
	Skipped []Skipped

	// names holds every regular file that the walk saw, by path.
	names map[string]string

	mu     sync.Mutex
	opened map[string]*File
	// ties holds the paths of each call of [Tree.Tie].
	ties [][]string
}

// Folder has a name and a path, as a [File] does.
type Folder struct{ Name, Path string }

// FromReader makes a tree of one stream, which has no path.
func FromReader(name string, r io.Reader) (*Tree, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err == nil && len(data) > maxFileSize {
		err = errTooLarge
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f, err := newFile(name, "", data)
	if err != nil {
		return nil, err
	}
	return &Tree{Files: []*File{f}, opened: map[string]*File{"": f}}, nil
}

// Find returns the sorted paths of the files that have one of these base names.
func (t *Tree) Find(baseNames ...string) []string {
	return t.FindFunc(func(baseName string) bool { return slices.Contains(baseNames, baseName) })
}

// FindFunc returns the sorted paths of the files whose base name passes a test.
func (t *Tree) FindFunc(test func(baseName string) bool) []string {
	var paths []string
	for path := range t.names {
		if test(filepath.Base(path)) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Has reports whether the walk saw a file, which may then be opened and changed.
func (t *Tree) Has(path string) bool { return t.names[path] != "" }

// Covers reports whether a path, which need not exist, is one of those given or lies below one.
func (t *Tree) Covers(path string) bool {
	return slices.ContainsFunc(t.Roots, func(root string) bool { return IsBelow(path, root) })
}

// Open returns any file that the walk saw, by its absolute path with links resolved. Every call
// for one path gives the same File.
func (t *Tree) Open(path string) (*File, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.opened[path]; f != nil {
		return f, nil
	}
	if !t.Has(path) {
		return nil, fmt.Errorf("%s: %w", path, errOutside)
	}
	data, err := readFile(path, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.names[path], err)
	}
	f, err := newFile(t.names[path], path, data)
	if err == nil {
		t.opened[path] = f
	}
	return f, err
}

// Include makes an opened file one of the tree's Files, whatever its extension.
func (t *Tree) Include(f *File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, found := slices.BinarySearchFunc(t.Files, f, byName)
	if !found {
		t.Files = slices.Insert(t.Files, i, f)
	}
	if i, found := slices.BinarySearchFunc(t.Others, f, byName); found {
		t.Others = slices.Delete(t.Others, i, i+1)
	}
}

// Searched returns the Files and the Others, in a new list.
func (t *Tree) Searched() []*File {
	return slices.SortedFunc(slices.Values(slices.Concat(t.Files, t.Others)), byName)
}

// ReadOnly reads a file that the walk may not have seen. It is not part of any tree, and is never written.
func ReadOnly(path string) (*File, error) {
	data, err := readFile(path, nil)
	if err != nil {
		return nil, err
	}
	return newFile(path, path, data)
}

// Create adds an empty file in the folder of another, or below it.
func (t *Tree) Create(beside *File, baseName string) (*File, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := &File{New: true, Path: filepath.Join(filepath.Dir(beside.Path), baseName)}
	f.Name = strings.TrimSuffix(beside.Name, filepath.Base(beside.Name)) + baseName
	if _, err := os.Lstat(f.Path); !errors.Is(err, fs.ErrNotExist) || t.opened[f.Path] != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, fs.ErrExist)
	}
	t.opened[f.Path] = f
	return f, nil
}

// Resume gives a file the text that an earlier run meant it to have. It may be a new one, which
// the tree then has as if the walk had seen it.
func (t *Tree) Resume(path, text string) error {
	f, err := t.Open(path)
	if _, statErr := os.Lstat(path); errors.Is(statErr, fs.ErrNotExist) {
		f, err = t.addNew(path)
	}
	if err == nil {
		f.Text = text
	}
	return err
}

// addNew adds a file that does not exist yet. The walk must have seen a file in the nearest folder
// that exists, whose name tells how to show the new one.
func (t *Tree) addNew(path string) (*File, error) {
	for dir, below := filepath.Dir(path), ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if _, err := os.Lstat(dir); err != nil {
			continue
		}
		for _, other := range slices.Sorted(maps.Keys(t.names)) {
			if IsBelow(other, dir) && t.Covers(dir) {
				dirName := strings.TrimSuffix(t.names[other], filepath.ToSlash(other[len(dir)+1:]))
				t.names[path] = dirName + filepath.ToSlash(path[len(dir)+1:])
				t.opened[path] = &File{New: true, Path: path, Name: t.names[path]}
				return t.opened[path], nil
			}
		}
		break
	}
	return nil, fmt.Errorf("%s: %w", path, errOutside)
}

// Opened returns every file that was read or created, sorted by name.
func (t *Tree) Opened() []*File {
	return slices.SortedFunc(maps.Values(t.opened), byName)
}

// Changed returns the files to write, sorted by name.
func (t *Tree) Changed() []*File {
	return slices.DeleteFunc(t.Opened(), func(f *File) bool { return !f.Changed() })
}

func byName(a, b *File) int { return strings.Compare(a.Name, b.Name) }
