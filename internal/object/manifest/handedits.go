package manifest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// HandEdits tells how to convert an object that is written in any language. It has a line for each field
// that changes and whose names the text has, from the outermost to its own.
func HandEdits(m *rules.Migration, text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var edits []string
	for _, rule := range m.Old().Below() {
		if rule.From[0] == "status" || !hasInOrder(words, rule.From) {
			continue
		}
		edit := fmt.Sprintf("%s becomes %s. %s", rule.From, rule.To, rule.Change.HandEdit)
		switch {
		case rule.To == nil:
			edit = fmt.Sprintf("%s is removed.", rule.From)
		case rule.Also != nil:
			edit = fmt.Sprintf("%s becomes both %s and %s. %s", rule.From, rule.To, rule.Also, rule.Change.HandEdit)
		case slices.Equal(rule.From, rule.To):
			edit = fmt.Sprintf("%s changes its form. %s", rule.From, rule.Change.HandEdit)
		}
		edits = append(edits, strings.TrimSpace(edit))
	}
	intro := fmt.Sprintf("Write %s for the %s", m.To, m.Kind)
	if len(edits) == 0 {
		return intro + ", and check any fields of it that are set or read elsewhere."
	}
	return intro + ". Where it has these fields, change them:\n" + strings.Join(edits, "\n")
}

func hasInOrder(words []string, path fieldpath.Path) bool {
	for _, step := range path {
		if step == fieldpath.Item {
			continue
		}
		i := slices.Index(words, step)
		if i < 0 {
			return false
		}
		words = words[i+1:]
	}
	return true
}
