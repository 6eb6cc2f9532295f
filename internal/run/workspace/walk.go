package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
)

// Options say which files a walk takes.
type Options struct {
	// Exclude holds patterns as in .gitignore.
	Exclude []string
	// Extensions are those of the files in a folder that may become the tree's Files. A file that is
	// given by name always may.
	Extensions []string
	// Domains are the endings of the API groups to look for. A file that mentions one becomes one of
	// the tree's Files. With no domains, every file that is read does.
	Domains []string
	// Note picks the files for [Tree.Noted], whether or not they mention a domain. It may be nil.
	Note func(text []byte) bool
	// Search picks the text files, of any name, for [Tree.Others]. If it is nil, only files with the
	// Extensions are read.
	Search func(text []byte) bool
	// Hints are words of which a file needs one, or a domain, before Note and Search are asked.
	Hints []string
	// IsCopy is asked about each folder below those given. One that is a copy of another project is not
	// walked. It may be nil.
	IsCopy func(dir string, entries []fs.DirEntry) bool
	// HasOldObjects is asked about files behind a link that leads outside the paths given.
	HasOldObjects func(text string) bool
}

// place is a file or folder, under the name to show and its real path.
type place struct{ name, path string }

func (p place) child(name string) place {
	return place{path.Join(p.name, name), p.path + string(filepath.Separator) + name}
}

// candidate is a file to read. Unless it is editable, it can only become one of [Tree.Others].
type candidate struct {
	place
	isEditable bool
}

type walker struct {
	Options
	tree       *Tree
	hints      *hintSet
	candidates []candidate
	links      []place
}

// Load walks files and folders. It skips .git, what .gitignore ignores and what is excluded, and
// follows no link but a path that was itself given.
func Load(ctx context.Context, paths []string, opts Options) (*Tree, error) {
	w := &walker{Options: opts, tree: &Tree{names: map[string]string{}, opened: map[string]*File{}}}
	w.hints = newHintSet(slices.Concat(opts.Domains, opts.Hints))
	for _, given := range paths {
		if err := w.addRoot(ctx, given); err != nil {
			return nil, err
		}
	}
	if err := w.readCandidates(ctx); err != nil {
		return nil, err
	}
	w.checkLinks()
	return w.tree, nil
}

func (w *walker) addRoot(ctx context.Context, given string) error {
	info, err := os.Stat(given)
	if err != nil {
		return fileError(given, err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; use - to read a stream from stdin", given)
	}
	resolved, err := resolve(given)
	if err != nil {
		return fileError(given, err)
	}
	w.tree.Roots = append(w.tree.Roots, resolved)
	root := place{filepath.ToSlash(filepath.Clean(given)), resolved}
	filter := newFilter(root, info.IsDir(), w.Exclude)
	switch {
	case info.IsDir():
		return w.walk(ctx, root, filter)
	case filter.excludes(root, false):
		w.skip(root, false, Excluded)
	default:
		w.add(root, true)
	}
	return nil
}

func resolve(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// fileError drops the system call's name from an error about a file.
func fileError(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (w *walker) walk(ctx context.Context, dir place, filter filter) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		return w.unreadable(dir, err)
	}
	if w.IsCopy != nil && !slices.Contains(w.tree.Roots, dir.path) && w.IsCopy(dir.path, entries) {
		w.skip(dir, true, Vendored)
		w.tree.Copies = append(w.tree.Copies, Folder{dir.name, dir.path})
		return nil
	}
	filter = filter.within(dir, entries)
	for _, entry := range entries {
		child := dir.child(entry.Name())
		switch {
		case entry.Name() == ".git":
		case filter.excludes(child, entry.IsDir()):
			w.skip(child, entry.IsDir(), Excluded)
		case filter.ignores(child, entry.IsDir()):
			w.skip(child, entry.IsDir(), GitIgnored)
		case entry.IsDir():
			if err := w.walk(ctx, child, filter); err != nil {
				return err
			}
		case entry.Type().IsRegular():
			w.add(child, HasExtension(entry.Name(), w.Extensions...))
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, child)
		}
	}
	return nil
}

// unreadable reports a path that may not be read. If the user gave that path, it is an error instead.
func (w *walker) unreadable(p place, err error) error {
	if !errors.Is(err, fs.ErrPermission) || slices.Contains(w.tree.Roots, p.path) {
		return fileError(p.name, err)
	}
	w.tree.Skip(p.name, Unreadable)
	finding := catalog.UnreadablePath.Findingf("%v", fileError("not searched", err))
	finding.File, finding.Fix = p.name, "Make it readable and run the command again, or skip it with --exclude."
	w.tree.Findings = append(w.tree.Findings, finding)
	return nil
}

func (w *walker) add(file place, isEditable bool) {
	if !w.tree.Has(file.path) {
		w.tree.names[file.path] = file.name
	}
	if isEditable || w.Search != nil {
		w.candidates = append(w.candidates, candidate{place{w.tree.names[file.path], file.path}, isEditable})
	}
}

// IsBelow reports whether a path is a root, or lies in it.
func IsBelow(path, root string) bool {
	const separator = string(filepath.Separator)
	return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, separator)+separator)
}
