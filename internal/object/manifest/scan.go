package manifest

import (
	"regexp"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

var (
	versionLine = regexp.MustCompile(`^[ \t-]*"?apiVersion"?: *["']?([\w.-]+/[^\s"',]+)`)
	kindLine    = regexp.MustCompile(`^[ \t-]*"?kind"?: *["']?(\w+)`)
)

// Scan finds the objects of any kind in the documents that mention one of the migrations' groups and are
// not ignored. The text need not parse. The outcomes have no state.
func Scan(migrations *rules.Set, text string) []Outcome {
	var found []Outcome
	for _, part := range yamledit.Split(text) {
		if migrations.Mentions(part.Text) && !Ignored(part.Text) {
			found = append(found, scanDocument(migrations, part)...)
		}
	}
	return found
}

// ScanOld returns the old objects of [Scan], as not converted.
func ScanOld(migrations *rules.Set, text string) []Outcome {
	var found []Outcome
	for _, outcome := range Scan(migrations, text) {
		if isOld(migrations, outcome.Object) {
			outcome.State = NotConverted
			found = append(found, outcome)
		}
	}
	return found
}

func scanDocument(migrations *rules.Set, part yamledit.Part) []Outcome {
	top := scanLines(part)
	if strings.HasSuffix(top.Kind, "List") || isArray(part.Text) {
		if cut, ok := cutItems(part.Text); ok {
			var items []Outcome
			for _, item := range cut.batches(part, 0) {
				items = append(items, scanItem(migrations, item)...)
			}
			return items
		}
	} else if top.Kind != "" {
		return []Outcome{top}
	}
	return scanParsed(migrations, part)
}

func scanItem(migrations *rules.Set, item yamledit.Part) []Outcome {
	item.Text = strings.TrimRight(item.Text, ", \t\r\n")
	if outcome := scanLines(item); outcome.Kind != "" {
		return []Outcome{outcome}
	}
	return scanParsed(migrations, item)
}

// scanLines reads the least indented lines that name a version and a kind.
func scanLines(part yamledit.Part) Outcome {
	var outcome Outcome
	versionIndent, kindIndent, number := len(part.Text), len(part.Text), part.Line
	for line := range strings.Lines(part.Text) {
		indent := len(line) - len(strings.TrimLeft(line, " \t-"))
		if indent < versionIndent && strings.Contains(line, "apiVersion") {
			versionIndent, outcome.APIVersion = indent, ""
			if match := versionLine.FindStringSubmatch(line); match != nil {
				outcome.APIVersion, outcome.Line, outcome.Column = match[1], number, indent+1
			}
		} else if match := kindLine.FindStringSubmatch(line); match != nil && indent < kindIndent {
			kindIndent, outcome.Kind = indent, match[1]
		}
		number++
	}
	return outcome
}

// scanParsed is for flow style, where keys share a line.
func scanParsed(migrations *rules.Set, part yamledit.Part) []Outcome {
	if len(part.Text) > MaxDocumentSize {
		return nil
	}
	root, _ := yamledit.Read(placeholder.MaskVariables(part.Text)) // What does not parse shows no object.
	if items := yamledit.Items(root); len(items) == 1 {
		root = items[0]
	}
	var found []Outcome
	for _, o := range Objects(migrations, root) {
		found = append(found, Outcome{Object: o.Object, Line: part.Line + o.head().Line - 1, Column: o.head().Column})
	}
	return found
}
