// Package helpers generates the named templates that convert fields while a chart renders. A chart
// gets one file of them for each new version. It holds a small interpreter, engine.tpl, and for each
// [Site] a list of instructions that is derived from the migration's rules and its new schema.
package helpers

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// signature marks a file whose interpreter understands the instructions that are generated here.
const signature = "Written by capi-migrate, format 1."

//go:embed engine.tpl
var engine string

// FileName is the name of the file, in a chart's templates folder, that serves a migration.
func FileName(m *rules.Migration) string { return "_" + m.To + ".tpl" }

func prefix(chart string, m *rules.Migration) string { return chart + "." + m.To }

// Expand fills in the placeholders of a text from [changes.Chart].
func Expand(text, chart string, m *rules.Migration) string {
	return strings.NewReplacer("PREFIX", prefix(chart, m), "OLDVERSION", m.From, "NEWVERSION", m.To).Replace(text)
}

// CanExtend reports whether an existing file was generated here, and can make all of a migration's changes.
func CanExtend(text, chart string, m *rules.Migration) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	text = squeeze(text)
	for _, change := range chartChanges(m) {
		if !strings.Contains(text, squeeze(Expand(change.Chart.Statements, chart, m))) {
			return false
		}
	}
	return strings.Contains(text, signature)
}

// File returns the text of the file that serves a migration. It adds to an existing text, which may be "".
func File(existing, chart string, m *rules.Migration, sites []Site) string {
	text := cmp.Or(existing, Expand(interpreter(m), chart, m))
	byName := func(a, b Site) int { return strings.Compare(a.Name(chart), b.Name(chart)) }
	for _, s := range slices.SortedFunc(slices.Values(sites), byName) {
		opening := fmt.Sprintf("{{- define %q }}", s.Name(chart))
		if !strings.Contains(text, opening) {
			text += fmt.Sprintf("\n%s\n{{- include %q (list . `\n%s\n`) }}\n{{- end }}\n",
				opening, prefix(chart, m), strings.Join(s.instructions(), "\n"))
		}
	}
	return text
}

// chartChanges returns the value changes of some migrations that a chart can make, sorted by name.
func chartChanges(migrations ...*rules.Migration) []*changes.Change {
	found := map[*changes.Change]bool{}
	for _, m := range migrations {
		for _, rule := range m.Rules {
			if rule.Change.Chart != nil {
				found[rule.Change] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *changes.Change) int { return cmp.Compare(a.Name, b.Name) })
}

// interpreter completes engine.tpl with a branch for each change of the migrations that share m's file.
func interpreter(m *rules.Migration) string {
	sharing := slices.DeleteFunc(slices.Clone(m.Set().All()), func(o *rules.Migration) bool { return o.To != m.To })
	var defines, branches string
	var bodies []string
	names := map[string][]string{} // Changes with the same statements share a branch.
	for _, change := range chartChanges(sharing...) {
		body := change.Chart.Statements
		if names[body] == nil {
			bodies = append(bodies, body)
		}
		names[body] = append(names[body], strconv.Quote(change.Name))
		if change.Chart.Define != "" {
			defines += change.Chart.Define + "\n\n"
		}
	}
	keyword := "if"
	for _, body := range slices.Backward(bodies) { // The order of released files.
		test := "eq $change " + names[body][0]
		if len(names[body]) > 1 {
			test = "has $change (list " + strings.Join(names[body], " ") + ")"
		}
		branches += "    {{- " + keyword + " " + test + " }}" + strings.ReplaceAll("\n"+body, "\n", "\n      ") + "\n"
		keyword = "else if"
	}
	if branches != "" {
		branches += "    {{- end }}\n"
	}
	return strings.NewReplacer("DEFINES\n", defines, "BRANCHES\n", branches).Replace(engine)
}
