package terraform

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// linkDepth is how many symbolic links in one path are followed where the path has a wildcard.
const linkDepth = 3

// finder tells which of some files a read may read.
type finder struct {
	kustomizations []string
	// names holds, sorted, every path that leads to one of the files. fileAt gives the file.
	names  []string
	fileAt map[string]string
	found  map[read][]string
}

func (p *project) newFinder(files []string) *finder {
	linksTo := map[string][]string{}
	for _, link := range p.Links {
		if target, err := filepath.EvalSymlinks(link); err == nil {
			linksTo[target] = append(linksTo[target], link)
		}
	}
	fileAt := map[string]string{}
	for _, file := range files {
		fileAt[file] = file
	}
	for range linkDepth {
		for name, file := range maps.Clone(fileAt) {
			for target := name; target != filepath.Dir(target); target = filepath.Dir(target) {
				for _, link := range linksTo[target] {
					fileAt[link+strings.TrimPrefix(name, target)] = file
				}
			}
		}
	}
	return &finder{p.kustomizations, slices.Sorted(maps.Keys(fileAt)), fileAt, map[read][]string{}}
}

// find takes a pattern of absolute paths.
func (f *finder) find(location string, kind readKind) []string {
	key := read{pattern: location, kind: kind}
	if files, isDone := f.found[key]; isDone || location == "" {
		return files
	}
	names := matching(location, f.names)
	inside := path.Join(location, wildcard)
	if kind == mentioned {
		names = append(names, matching(inside, f.names)...)
	}
	inputs := map[string]bool{}
	switch {
	case kind == built && isExact(location):
		addBuildInputs(filepath.FromSlash(location), inputs)
	case kind != readAsText:
		for _, kustomization := range matching(inside, f.kustomizations) {
			addBuildInputs(filepath.Dir(kustomization), inputs)
		}
	}
	var files []string
	for _, name := range slices.AppendSeq(names, maps.Keys(inputs)) {
		if file := f.fileAt[name]; file != "" {
			files = append(files, file)
		}
	}
	f.found[key] = distinct(files)
	return f.found[key]
}

// filesOf returns the repository's files that a path from the root module may name.
func (r *root) filesOf(pattern string) []string {
	location := locate(r.dir, cleanPattern(pattern), !strings.HasPrefix(pattern, unknownStart))
	if location == wildcard {
		return nil // Reading it holds every file already.
	}
	return matching(location, r.Files)
}
