package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// levelsWithoutGit is how far above a path the search begins outside a repository.
	levelsWithoutGit = 2
	// entriesWithoutGit is how many entries of other folders are looked at there.
	entriesWithoutGit = 20_000
)

// downloadFolders hold copies of other projects.
var downloadFolders = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}

// FindInRepository is [Tree.FindFunc] for the whole of the repositories that the paths given are in,
// whatever was excluded. It lists no folder again that the first walk has, and skips what Git ignores.
func (t *Tree) FindInRepository(ctx context.Context, test func(baseName string) bool) []string {
	s := &search{tree: t, test: test, found: t.FindFunc(test)}
	for _, link := range t.links {
		if test(filepath.Base(link)) {
			s.found = append(s.found, link)
		}
	}
	isSearched := map[string]bool{}
	for _, root := range t.Roots {
		top, isRepository := surroundingFolder(root)
		if !isSearched[top] {
			s.isLimited = !isRepository
			s.walk(ctx, top, filter{})
		}
		isSearched[top] = true
	}
	slices.Sort(s.found)
	return slices.DeleteFunc(slices.Compact(s.found), func(path string) bool {
		return slices.ContainsFunc(t.Roots, func(root string) bool { return isDownloaded(path, root) })
	})
}

func isDownloaded(path, root string) bool {
	return IsBelow(path, root) && slices.ContainsFunc(steps(strings.TrimPrefix(path, root)), func(step string) bool {
		return slices.Contains(downloadFolders, step)
	})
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

type search struct {
	tree  *Tree
	test  func(baseName string) bool
	found []string

	isLimited bool
	entries   int
}

func (s *search) walk(ctx context.Context, dir string, filter filter) {
	if ctx.Err() != nil || !s.tree.hasExclusions && slices.Contains(s.tree.Roots, dir) {
		return
	}
	isFar := s.isLimited && !s.tree.Covers(dir) &&
		!slices.ContainsFunc(s.tree.Roots, func(root string) bool { return IsBelow(root, dir) })
	if isFar && s.entries > entriesWithoutGit {
		return
	}
	entries, _ := os.ReadDir(dir) // What may not be read outside the paths given is not the run's concern.
	s.entries += len(entries)
	filter = filter.within(place{path: dir}, entries)
	for _, entry := range entries {
		if !entry.IsDir() && !s.test(entry.Name()) || slices.Contains(downloadFolders, entry.Name()) {
			continue
		}
		switch path := filepath.Join(dir, entry.Name()); {
		case filter.skips(place{path: path}, entry.IsDir()):
		case entry.IsDir():
			s.walk(ctx, path, filter)
		default:
			s.found = append(s.found, path)
		}
	}
}
