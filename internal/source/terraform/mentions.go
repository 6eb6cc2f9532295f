package terraform

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// mentions returns what may be a path in any string of some values.
func mentions(values ...*value) []*read {
	var reads []*read
	isSeen := map[*value]bool{}
	for queue := slices.Clone(values); len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if isSeen[v] {
			continue
		}
		isSeen[v] = true
		for _, s := range v.texts {
			reads = append(reads, mentionsIn(s)...)
		}
		for _, it := range v.items {
			queue = append(queue, it.value())
		}
	}
	return reads
}

var (
	shellVariable = regexp.MustCompile(`\$\{[^}]*\}|\$\w+`)
	// unquoter also stands in for a command that gives a folder, as in $(pwd)/a.yaml.
	unquoter      = strings.NewReplacer(`)"/`, " "+wildcard+"/", `)/`, " "+wildcard+"/", `"`, "", `'`, "")
	word          = regexp.MustCompile("[^\\s`(),;|&<>=]+")
	looksLikePath = regexp.MustCompile(`/|\.[a-zA-Z]`)
	takesFolder   = regexp.MustCompile(`^(?:-[fkC]|--\w+|cd|pushd|build|kustomize)$`)
)

// mentionsIn takes a string for a path, and also for a command with paths in it.
func mentionsIn(s string) []*read {
	if s == wildcard || s == "" {
		return nil
	}
	var paths []string
	if !strings.Contains(s, "\n") {
		paths = append(paths, s)
	}
	words := word.FindAllString(unquoter.Replace(shellVariable.ReplaceAllString(s, wildcard)), -1)
	for i, w := range words {
		if looksLikePath.MatchString(w) || i > 0 && takesFolder.MatchString(words[i-1]) {
			paths = append(paths, w)
		}
	}
	var reads []*read
	for _, p := range distinct(paths) {
		if strings.HasPrefix(p, "*.") || strings.HasPrefix(p, "**/") {
			p = "./" + p // A glob starts in a known folder, which a wildcard does not.
		}
		reads = append(reads, &read{pattern: globSyntax.ReplaceAllString(p, wildcard), kind: mentioned})
	}
	return reads
}

var scriptName = regexp.MustCompile(`(?:\.(?:sh|bash|py|rb|ps1)(?:\.\w+)?|Makefile)$`)

// withScripts adds what the scripts among some files mention, from the root module's folder and from their own.
func (r *root) withScripts(reads []*read) []*read {
	reads = slices.Clone(reads)
	isRead := map[string]bool{}
	for i := 0; i < len(reads); i++ {
		if !scriptName.MatchString(reads[i].pattern) {
			continue
		}
		for _, script := range r.filesOf(reads[i].pattern) {
			if isRead[script] {
				continue
			}
			isRead[script] = true
			for _, m := range mentionsIn(readText(script)) {
				reads = append(reads, m)
				if !path.IsAbs(m.pattern) && !strings.HasPrefix(m.pattern, wildcard) {
					besideScript := path.Join(filepath.ToSlash(filepath.Dir(script)), m.pattern)
					reads = append(reads, &read{pattern: besideScript, kind: mentioned})
				}
			}
		}
	}
	return reads
}

// readText returns "" for a file that cannot be read.
func readText(path string) string {
	f, err := workspace.ReadOnly(path)
	if err != nil {
		return ""
	}
	return f.Text
}
