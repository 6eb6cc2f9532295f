package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

const ignoreFile = ".gitignore"

// filter holds the patterns that are in force in one folder.
type filter struct {
	ignored, excluded []gitignore.Pattern
}

func newFilter(root place, isDir bool, exclude []string) filter {
	f := filter{ignored: inheritedPatterns(root.path)}
	if isDir {
		f.excluded = exclusions(root, exclude)
	} else {
		f.excluded = exclusions(place{path.Dir(root.name), filepath.Dir(root.path)}, exclude)
	}
	if matches(f.ignored, root.path, true) {
		f.ignored = nil // An ignored folder is searched if the user names it.
	}
	return f
}

// exclusions anchors each pattern at the folder given and at the working directory. A pattern may
// also begin with the path of the folder given. The folders above those are never matched.
func exclusions(dir place, exclude []string) []gitignore.Pattern {
	var patterns []gitignore.Pattern
	here, err := resolve(".")
	for _, pattern := range exclude {
		pattern = strings.TrimPrefix(filepath.ToSlash(pattern), "./")
		patterns = append(patterns, gitignore.ParsePattern(pattern, splitPath(dir.path)))
		if err == nil {
			patterns = append(patterns, gitignore.ParsePattern(pattern, splitPath(here)))
		}
		for _, spelled := range []string{dir.name, filepath.ToSlash(dir.path)} {
			if rest, ok := strings.CutPrefix(pattern, spelled+"/"); ok {
				patterns = append(patterns, gitignore.ParsePattern("/"+rest, splitPath(dir.path)))
			}
		}
	}
	return patterns
}

// inheritedPatterns reads the ignore files above a folder, if it is inside a repository.
func inheritedPatterns(dir string) []gitignore.Pattern {
	var patterns []gitignore.Pattern
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return patterns
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
		dir = filepath.Dir(dir)
		patterns = append(readPatterns(dir), patterns...)
	}
}

func readPatterns(dir string) []gitignore.Pattern {
	data, err := readFile(filepath.Join(dir, ignoreFile), nil)
	if err != nil {
		return nil
	}
	var patterns []gitignore.Pattern
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, splitPath(dir)))
		}
	}
	return patterns
}

func (f filter) within(dir place, entries []fs.DirEntry) filter {
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		f.ignored = nil
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ignoreFile }) {
		f.ignored = slices.Concat(f.ignored, readPatterns(dir.path))
	}
	return f
}

func (f filter) ignores(p place, isDir bool) bool { return matches(f.ignored, p.path, isDir) }

func (f filter) excludes(p place, isDir bool) bool { return matches(f.excluded, p.path, isDir) }

func matches(patterns []gitignore.Pattern, path string, isDir bool) bool {
	return len(patterns) > 0 && gitignore.NewMatcher(patterns).Match(splitPath(path), isDir)
}

func splitPath(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}
