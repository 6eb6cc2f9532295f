package terraform

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// Parsing is slow, and most modules have nothing to do with Kubernetes. The searches here only
// choose what to parse, so they may find too much but never too little.

var moduleSource = regexp.MustCompile(`source"?\s*[=:]\s*"([^"\n]*)"`)

func mayApply(text []byte) bool {
	return bytes.Contains(text, []byte(applierSuffix)) || bytes.Contains(text, []byte("kustomization_resource"))
}

// sketch is what a search of a folder's configuration shows.
type sketch struct {
	mayApply, readsFile, callsRemote bool
	// callees are the folders of the local modules that it may call.
	callees []string
}

func sketchOf(dir string, configs []string) sketch {
	var s sketch
	for _, path := range configs {
		workspace.Glimpse(path, func(text []byte) bool {
			s.add(dir, text)
			return true
		})
	}
	return s
}

func (s *sketch) add(dir string, text []byte) {
	s.mayApply = s.mayApply || mayApply(text)
	s.readsFile = s.readsFile || bytes.Contains(text, []byte("file("))
	if !bytes.Contains(text, []byte("module")) {
		return
	}
	for _, match := range moduleSource.FindAllSubmatch(text, -1) {
		if callee := localModule(dir, string(match[1])); callee != "" {
			s.callees = append(s.callees, callee)
		} else if !bytes.HasPrefix(match[1], []byte(".")) {
			s.callsRemote = true
		}
	}
}

// foldersToParse returns the modules that may apply a manifest or give one to a remote module, and
// all that call them.
func (p *project) foldersToParse() []string {
	all := slices.Sorted(maps.Keys(p.configs))
	sketches := make([]sketch, len(all))
	parallel.Each(len(all), func(i int) { sketches[i] = sketchOf(all[i], p.configs[all[i]]) })

	var queue []string
	callers := map[string][]string{}
	for i, s := range sketches {
		if s.mayApply || s.readsFile && s.callsRemote {
			queue = append(queue, all[i])
		}
		for _, callee := range s.callees {
			callers[callee] = append(callers[callee], all[i])
		}
	}
	isChosen := map[string]bool{}
	for next := 0; next < len(queue); next++ {
		if dir := queue[next]; !isChosen[dir] {
			isChosen[dir] = true
			queue = append(queue, callers[dir]...)
		}
	}
	return slices.Sorted(maps.Keys(isChosen))
}
