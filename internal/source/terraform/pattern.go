package terraform

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The parts of a string that are not known. They are characters of Unicode's private use area.
const (
	// wildcard stands for any text, slashes included.
	wildcard = "\ue000"

	// The others stand for a field of the object that a finding is about. With them, the key of
	// a resource that is made for each document of a file can be named.
	objectAPIVersion = "\ue001"
	objectGroup      = "\ue002"
	objectKind       = "\ue003"
	objectResource   = "\ue004"
	objectNamespace  = "\ue005"
	objectName       = "\ue006"

	unknownParts = wildcard + objectAPIVersion + objectGroup + objectKind + objectResource +
		objectNamespace + objectName
	// unknownStart begins each of them in UTF-8, and is quick to search for.
	unknownStart = "\xee\x80"
)

var unknownRun = regexp.MustCompile("[" + unknownParts + "]+")

func isExact(s string) bool { return !strings.Contains(s, unknownStart) || !unknownRun.MatchString(s) }

// anyPath matches a pattern of wildcards, with at most an extension.
var anyPath = regexp.MustCompile("^[/" + wildcard + "]*" + wildcard + `(\.[a-zA-Z]+)*$`)

// cleanPattern gives a path forward slashes, and a wildcard for each unknown part.
func cleanPattern(pattern string) string {
	pattern = unknownRun.ReplaceAllString(filepath.ToSlash(pattern), wildcard)
	if up := strings.LastIndex(pattern+"/", "/../"); up >= 0 && !isExact(pattern[:up]) {
		pattern = wildcard + pattern[up+len("/.."):] // Above an unknown folder may be any other.
	}
	return path.Clean(pattern)
}

// locate makes a clean pattern absolute as Terraform does, from the folder of the root module, and
// resolves the links before its first wildcard. One whose start is not known may begin anywhere.
func locate(root, pattern string, startIsKnown bool) string {
	if !startIsKnown {
		return pattern
	}
	if !filepath.IsAbs(pattern) {
		pattern = path.Join(filepath.ToSlash(root), pattern)
	}
	exact, _, isPartial := strings.Cut(pattern, wildcard)
	if isPartial {
		exact = path.Dir(exact)
	}
	if resolved, err := filepath.EvalSymlinks(exact); err == nil {
		return path.Join(filepath.ToSlash(resolved), strings.TrimPrefix(pattern, exact))
	}
	return pattern
}

// matching returns those of some sorted paths that fit a pattern.
func matching(pattern string, paths []string) []string {
	parts := strings.Split(filepath.FromSlash(pattern), wildcard)
	first, _ := slices.BinarySearch(paths, parts[0])
	var found []string
	for _, p := range paths[first:] {
		rest, hasPrefix := strings.CutPrefix(p, parts[0])
		if !hasPrefix {
			break
		}
		if fitsAfterWildcards(rest, parts[1:]) {
			found = append(found, p)
		}
	}
	return found
}

// fitsAfterWildcards reports whether a text consists of some parts, with any text before each.
func fitsAfterWildcards(s string, parts []string) bool {
	if len(parts) == 0 {
		return s == ""
	}
	for _, part := range parts[:len(parts)-1] {
		_, after, found := strings.Cut(s, part)
		if !found {
			return false
		}
		s = after
	}
	return strings.HasSuffix(s, parts[len(parts)-1])
}

// globSyntax matches what is not literal in a pattern of fileset. A ** takes its slash along,
// as it may match no folder.
var globSyntax = regexp.MustCompile(`\*\*/|[*?]|\[[^\]]*\]|\{[^}]*\}`)
