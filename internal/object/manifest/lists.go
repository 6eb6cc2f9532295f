package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// A parsed document takes about a hundred times its size in memory. So a long list is converted
// in batches of items, each wrapped as a list of its own, and anything else has a limit.
const (
	batchSize = 32 << 10
	// MaxDocumentSize is in bytes. An API server stores no object above 1.5 MiB.
	MaxDocumentSize = 4 << 20
)

var errDocumentSize = fmt.Errorf("%w: one object, or a list whose items share anchors, is larger than %d MiB", yamledit.ErrLimit, MaxDocumentSize>>20)

// convertPart converts a document of any size.
func convertPart(migrations *rules.Set, file string, part yamledit.Part, layout yamledit.Layout, opts Options) documentResult {
	if Ignored(part.Text) || len(part.Text) > MaxDocumentSize && !migrations.Mentions(part.Text) {
		return documentResult{Result: Result{Text: part.Text}}
	}
	if result, encrypted := refuseEncrypted(migrations, file, part); encrypted {
		return documentResult{Result: result}
	}
	if list := CutList(part); list != nil {
		if result, ok := list.convert(migrations, file, layout, opts); ok {
			return result
		}
	}
	return convertDocument(migrations, file, part, layout, opts)
}

// convert gives up, and leaves it to the whole document, at anything unusual.
func (l *List) convert(migrations *rules.Set, file string, layout yamledit.Layout, opts Options) (documentResult, bool) {
	results := make([]documentResult, len(l.Batches))
	parallel.Each(len(results), func(i int) {
		result := convertDocument(migrations, file, l.Wrap(l.Batches[i]), layout, opts)
		text, isWhole := l.Unwrap(result.Text)
		if result.Text = text; result.unreadable == nil && !isWhole {
			result.unreadable = new(Failure(file, l.Batches[i], yamledit.ErrUnsupported))
		}
		results[i] = result
	})
	if i := slices.IndexFunc(results, func(r documentResult) bool { return r.unreadable != nil }); i >= 0 {
		return results[i], l.end+len(l.Tail) > MaxDocumentSize && !strings.Contains(results[i].unreadable.Message, "anchor")
	}
	migration := migrations.For(l.apiVersion, l.itemKind)
	head, tail := l.Head, l.Tail
	if migration != nil && !slices.ContainsFunc(results, documentResult.leavesAny) {
		version := regexp.MustCompile(`(?m)^([^#\n]*apiVersion["']?\s*:\s*["']?)` + regexp.QuoteMeta(migration.OldAPIVersion()))
		raised := "${1}" + migration.NewAPIVersion()
		head, tail = version.ReplaceAllString(head, raised), version.ReplaceAllString(tail, raised)
	}
	whole := join(results, head, tail)
	// With fewer objects than items, those take their kind from the list.
	return whole, migration == nil || len(whole.Objects) == len(l.starts)
}

func (r documentResult) leavesAny() bool {
	return slices.ContainsFunc(r.Objects, func(o Outcome) bool { return o.State == Left })
}
