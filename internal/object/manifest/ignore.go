package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// ignoreComment captures the rule names, which end at the line's end or where a reason begins.
var ignoreComment = regexp.MustCompile(`(?m)(?:^|[ \t])(?:#|//)[ \t]*capi-migrate:[ \t]*ignore` +
	`(?:[ \t]+(\w[\w, \t-]*?))?[ \t]*(?:(?:[ \t]--|[#(]).*)?\r?$`)

var contentLine = regexp.MustCompile(`(?m)^[ \t]*[^#\s]`)

// Ignore is a `# capi-migrate: ignore` comment.
type Ignore struct {
	// Rules is empty for a comment that silences them all.
	Rules []string
	// Line is the comment's own. First and Last are those of its document.
	Line, First, Last int
	// Alone is set if the document holds nothing but comments.
	Alone bool
}

// Silences reports whether the comment is about a rule.
func (i Ignore) Silences(rule string) bool {
	return len(i.Rules) == 0 || slices.Contains(i.Rules, rule)
}

// Ignores returns the comments in a stream of documents.
func Ignores(text string) []Ignore {
	if !strings.Contains(text, "capi-migrate:") {
		return nil
	}
	var found []Ignore
	for _, part := range yamledit.Split(text) {
		last := part.Line + strings.Count(strings.TrimSuffix(part.Text, "\n"), "\n")
		for _, match := range ignoreComment.FindAllStringSubmatchIndex(part.Text, -1) {
			ignore := Ignore{Line: part.Line + strings.Count(part.Text[:match[0]], "\n"), First: part.Line, Last: last}
			ignore.Alone = !contentLine.MatchString(strings.TrimPrefix(part.Text, "---"))
			if match[2] >= 0 {
				ignore.Rules = strings.Fields(strings.ReplaceAll(part.Text[match[2]:match[3]], ",", " "))
			}
			found = append(found, ignore)
		}
	}
	return found
}

// Ignored reports whether a comment in a document's text asks to skip it. Findings
// need no such test: the plan drops those that a comment silences.
func Ignored(document string) bool { return Silenced(document, catalog.NotConverted) }

// Silenced reports whether a comment in a document's text silences a rule.
func Silenced(document string, rule *catalog.Rule) bool {
	return slices.ContainsFunc(Ignores(document), func(i Ignore) bool { return i.Silences(rule.Name) })
}
