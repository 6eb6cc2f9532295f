// Package gitrepo tells which Git repository a folder is a checkout of. It reads files only.
package gitrepo

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Root returns the top folder of the checkout that holds a path, or "".
func Root(path string) string {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// Checkout is what a working tree knows about its repository.
type Checkout struct {
	// Remotes are the addresses that it fetches from or pushes to.
	Remotes []Address
	// Branches and Tags hold short names. The branches of remotes count too.
	Branches, Tags map[string]bool
}

// Open reads the checkout at a [Root], which may be a linked worktree or a submodule.
func Open(root string) (Checkout, error) {
	c := Checkout{Branches: map[string]bool{}, Tags: map[string]bool{}}
	dir, err := commonDir(root)
	if err != nil {
		return c, err
	}
	c.Remotes, err = readRemotes(filepath.Join(dir, "config"))
	return c, errors.Join(err, c.readRefs(dir))
}

// commonDir returns the folder with the configuration and the refs, which all worktrees share.
func commonDir(root string) (string, error) {
	dir := filepath.Join(root, ".git")
	info, err := os.Stat(dir)
	if err != nil || info.IsDir() {
		return dir, err
	}
	link, err := readOptional(dir)
	if err != nil {
		return "", err
	}
	dir = relativeTo(root, strings.TrimPrefix(string(link), "gitdir:"))
	common, err := readOptional(filepath.Join(dir, "commondir"))
	return relativeTo(dir, string(common)), err
}

func relativeTo(dir, path string) string {
	path = strings.TrimSpace(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// readOptional treats anything but a regular file as empty.
func readOptional(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	return os.ReadFile(path)
}

func readRemotes(path string) ([]Address, error) {
	data, err := readOptional(path)
	if err != nil {
		return nil, err
	}
	settings := config.New()
	if err := config.NewDecoder(bytes.NewReader(data)).Decode(settings); err != nil {
		return nil, fmt.Errorf("the Git configuration: %w", err)
	}
	var remotes []Address
	for _, remote := range settings.Section("remote").Subsections {
		for _, url := range append(remote.OptionAll("url"), remote.OptionAll("pushurl")...) {
			for _, spelling := range spellings(url, settings.Section("url").Subsections) {
				if address, ok := ParseAddress(spelling); ok {
					remotes = append(remotes, address)
				}
			}
		}
	}
	return remotes, nil
}

// spellings returns a URL, and what each insteadOf setting makes of it.
func spellings(url string, rewrites config.Subsections) []string {
	all := []string{url}
	for _, rewrite := range rewrites {
		for _, prefix := range rewrite.OptionAll("insteadOf") {
			if rest, ok := strings.CutPrefix(url, prefix); ok {
				all = append(all, rewrite.Name+rest)
			}
		}
	}
	return all
}

func (c Checkout) readRefs(dir string) error {
	packed, err := readOptional(filepath.Join(dir, "packed-refs"))
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(packed)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		c.addRef(name)
	}
	err = fs.WalkDir(os.DirFS(dir), "refs", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			c.addRef(name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (c Checkout) addRef(ref string) {
	kind, name, _ := strings.Cut(strings.TrimPrefix(ref, "refs/"), "/")
	switch kind {
	case "tags":
		c.Tags[name] = true
	case "heads":
		c.Branches[name] = true
	case "remotes":
		_, branch, _ := strings.Cut(name, "/")
		c.Branches[branch] = true
	}
}
