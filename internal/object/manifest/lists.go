package manifest

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// A parsed document takes about a hundred times its size in memory. So a long list is converted
// in batches of items, each wrapped as a list of its own, and anything else has a limit.
const (
	batchSize = 32 << 10
	// MaxDocumentSize is in bytes. An API server stores no object above 1.5 MiB.
	MaxDocumentSize = 4 << 20
)

var errDocumentSize = fmt.Errorf("%w: one object, or a list whose items share anchors, is larger than %d MiB",
	yamledit.ErrLimit, MaxDocumentSize>>20)

// alias matches where a YAML alias may stand.
var alias = regexp.MustCompile(`[ \[{,]\*[\w-]`)

// convertPart converts a document of any size.
func (c fileConverter) convertPart(part yamledit.Part) documentResult {
	if Ignored(part.Text) || len(part.Text) > MaxDocumentSize && !c.migrations.Mentions(part.Text) {
		return documentResult{Result: Result{Text: part.Text}}
	}
	if result, encrypted := c.refuseEncrypted(part); encrypted {
		return documentResult{Result: result}
	}
	if list := CutList(part); list != nil {
		if result, ok := c.convertList(list); ok {
			return result
		}
	}
	return c.convertDocument(part)
}

// convertList converts a list in batches. It returns false if the list has to be converted as one document.
func (c fileConverter) convertList(l *List) (documentResult, bool) {
	migration := c.migrations.For(l.apiVersion, l.itemKind)
	head, tail := l.Head, l.Tail
	if migration != nil {
		const key = `(?m)^([^#\n]*apiVersion["']?\s*:\s*["']?)`
		old := regexp.MustCompile(key + regexp.QuoteMeta(migration.OldAPIVersion()))
		head = old.ReplaceAllString(head, "${1}"+migration.NewAPIVersion())
		tail = old.ReplaceAllString(tail, "${1}"+migration.NewAPIVersion())
	}
	whole, failedAt := convertInOrder(head, l.Batches, tail, func(batch yamledit.Part) documentResult {
		result := c.convertDocument(l.Wrap(batch))
		var isIntact bool
		result.Text, isIntact = l.Unwrap(result.Text)
		if !isIntact && !result.isUnreadable() {
			result.unreadable = new(Failure(c.name, batch, yamledit.ErrUnsupported))
		}
		return result
	})
	if failedAt >= 0 {
		// A list that is too large to try as a whole gets the batch's error, unless the cause may be an
		// anchor in another batch.
		isTooLarge := l.end+len(l.Tail) > MaxDocumentSize
		return whole, isTooLarge && !alias.MatchString(l.Batches[failedAt].Text)
	}
	if migration != nil && whole.hasRefusal() { // The list keeps its version.
		whole.Text = l.Head + whole.Text[len(head):len(whole.Text)-len(tail)] + l.Tail
	}
	// If there are fewer objects than items, some items take their kind from the list, which no batch has.
	return whole, migration == nil || len(whole.Objects) == len(l.starts)
}

func (r documentResult) isUnreadable() bool { return r.unreadable != nil }

func (r documentResult) hasRefusal() bool {
	return slices.ContainsFunc(r.Objects, func(o Outcome) bool { return o.State == NotConverted })
}
