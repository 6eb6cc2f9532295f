package manifest

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// partsAtOnce is how many parts are converted before they are joined, so that the new text is not in memory twice.
const partsAtOnce = 256

// convertInOrder converts some parts side by side, and joins them between a head and a tail. If one is
// unreadable it returns that one's result and index, and otherwise -1.
func convertInOrder(
	head string, parts []yamledit.Part, tail string, convert func(yamledit.Part) documentResult,
) (whole documentResult, failedAt int) {
	var text strings.Builder
	done := 0
	for some := range slices.Chunk(parts, partsAtOnce) {
		results := make([]documentResult, len(some))
		parallel.Each(len(some), func(i int) { results[i] = convert(some[i]) })
		if i := slices.IndexFunc(results, documentResult.isUnreadable); i >= 0 {
			return results[i], done + i
		}
		if len(parts) == 1 && head+tail == "" {
			return results[0], -1
		}
		if done == 0 {
			text.Grow(len(head) + expectedSize(results, parts[len(some):]) + len(tail))
			text.WriteString(head)
		}
		for _, r := range results {
			text.WriteString(r.Text)
			whole.Findings = append(whole.Findings, r.Findings...)
			whole.Objects = append(whole.Objects, r.Objects...)
			whole.clusters = append(whole.clusters, r.clusters...)
			whole.fromCluster = append(whole.fromCluster, r.fromCluster...)
		}
		done += len(some)
	}
	text.WriteString(tail)
	whole.Text = text.String()
	return whole, -1
}

// expectedSize leaves room for the parts that are still to do to grow by a quarter.
func expectedSize(done []documentResult, toDo []yamledit.Part) (size int) {
	for _, r := range done {
		size += len(r.Text)
	}
	for _, part := range toDo {
		size += len(part.Text) + len(part.Text)/4
	}
	return size
}
