package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	// levelsWithoutGit is how far above a path the search begins outside a repository.
	levelsWithoutGit = 2
	// entriesWithoutGit is how many entries of other folders are looked at there.
	entriesWithoutGit = 20_000
)

// downloadFolders hold copies of other projects.
var downloadFolders = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}

// Repository lists the whole of the repositories that the paths given are in.
type Repository struct {
	// Tops are their top folders.
	Tops []string
	// Files is sorted, and includes Links, the symbolic links.
	Files, Links []string
}

// ListRepository also lists what is excluded and what Git ignores, since other tools still read it.
func (t *Tree) ListRepository(ctx context.Context) *Repository {
	r := &Repository{}
	for _, root := range t.Roots {
		top, isRepository := surroundingFolder(root)
		if slices.Contains(r.Tops, top) {
			continue
		}
		r.Tops = append(r.Tops, top)
		entries := 0
		// What cannot be read is skipped, so the walk has no error to return.
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
			entries++
			switch {
			case ctx.Err() != nil || entry == nil:
				return fs.SkipAll
			case !entry.IsDir():
				r.Files = append(r.Files, path)
				if entry.Type()&fs.ModeSymlink != 0 {
					r.Links = append(r.Links, path)
				}
			case t.leadsToRoot(path):
			case slices.Contains(downloadFolders, entry.Name()):
				return fs.SkipDir
			case !isRepository && entries > entriesWithoutGit && !t.Covers(path):
				return fs.SkipDir
			}
			return nil
		})
	}
	slices.Sort(r.Files)
	r.Files = slices.Compact(r.Files)
	return r
}

func (t *Tree) leadsToRoot(dir string) bool {
	return slices.ContainsFunc(t.Roots, func(root string) bool { return IsBelow(root, dir) })
}

// surroundingFolder returns the top of the repository that holds a path, or else a folder a little above it.
func surroundingFolder(path string) (dir string, isRepository bool) {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
	}
	home, _ := os.UserHomeDir()
	temporary, _ := filepath.EvalSymlinks(os.TempDir())
	dir = path
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		dir = filepath.Dir(path)
	}
	for range levelsWithoutGit {
		if parent := filepath.Dir(dir); parent != home && parent != temporary && parent != filepath.Dir(parent) {
			dir = parent
		}
	}
	return dir, false
}
