package terraform

import (
	"path"
	"path/filepath"
	"regexp"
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

// location is where a path may lead. It has forward slashes, and links are resolved up to its first wildcard.
type location struct {
	pattern string
	// isUnknown is set if nothing but an extension is known. The pattern then covers the root module's folder.
	isUnknown bool
}

// saysNothing matches a path of wildcards, with at most an extension.
var saysNothing = regexp.MustCompile("^[/" + wildcard + "]*" + wildcard + `(\.[a-zA-Z]+)*$`)

// locate resolves a path as Terraform does, from the folder of the root module.
func locate(root, pattern string) location {
	pattern = unknownRun.ReplaceAllString(filepath.ToSlash(pattern), wildcard)
	if up := strings.LastIndex(pattern, "/../"); up >= 0 && !isExact(pattern[:up]) {
		pattern = wildcard + pattern[up+len("/.."):] // Above an unknown folder may be any other.
	}
	pattern = path.Clean(pattern)
	isUnknown := saysNothing.MatchString(pattern)
	switch {
	case isUnknown:
		pattern = path.Join(filepath.ToSlash(root), pattern[strings.LastIndex(pattern, wildcard):])
	case strings.HasPrefix(pattern, wildcard):
		// It may begin anywhere, also in the root module's own folder.
		return location{pattern: pattern}
	case !filepath.IsAbs(pattern):
		pattern = path.Join(filepath.ToSlash(root), pattern)
	}
	exact, _, isPartial := strings.Cut(pattern, wildcard)
	if isPartial {
		exact = path.Dir(exact)
	}
	if resolved, err := filepath.EvalSymlinks(exact); err == nil {
		pattern = path.Join(filepath.ToSlash(resolved), strings.TrimPrefix(pattern, exact))
	}
	return location{pattern, isUnknown}
}

// among returns the paths that a location may lead to.
func (l location) among(paths []string) []string {
	parts := strings.Split(l.pattern, wildcard)
	for i := range parts {
		parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(parts[i], ""))
	}
	matcher := regexp.MustCompile("(?s)^" + strings.Join(parts, ".*") + "$")
	var found []string
	for _, p := range paths {
		if matcher.MatchString(filepath.ToSlash(p)) {
			found = append(found, p)
		}
	}
	return found
}

// globSyntax matches what is not literal in a pattern of fileset. A ** takes its slash along,
// as it may match no folder.
var globSyntax = regexp.MustCompile(`\*\*/|[*?]|\[[^\]]*\]|\{[^}]*\}`)
