package plan

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

// inBatches runs a stage on a document, or on a few items at a time of a list that is too large to parse.
func inBatches(d Document, wants func(string) bool, stage func(Document) Revision) Revision {
	list := manifest.CutList(yamledit.Part{Text: d.Text, Line: 1})
	switch {
	case len(d.Text) <= manifest.MaxDocumentSize && (list == nil || isTied(d.Text)):
		return stage(d)
	case list == nil || manifest.Ignored(d.Text):
		return Revision{} // The conversion has said that it is past the limit, or was told not to.
	}
	revisions := make([]Revision, len(list.Batches))
	parallel.Each(len(revisions), func(i int) {
		if batch := list.Batches[i]; wants(batch.Text) {
			revisions[i] = stage(Document{File: d.File, Text: list.Wrap(batch).Text, Changed: d.Changed, cache: d.cache})
		}
	})
	return joinRevisions(list, revisions)
}

// isTied reports whether anchors or ignore comments may reach from one batch into another.
func isTied(text string) bool {
	return strings.Contains(text, " &") || len(manifest.Ignores(text)) > 0
}

func joinRevisions(list *manifest.List, revisions []Revision) Revision {
	var whole Revision
	texts := []string{list.Head}
	for i, r := range revisions {
		batch := list.Batches[i]
		moved := func(findings []report.Finding) []report.Finding {
			for j := range findings {
				findings[j].Line = batch.Line + max(findings[j].Line-2, 0) // The wrapping is line 1.
			}
			return findings
		}
		whole.Findings, whole.Others = append(whole.Findings, moved(r.Findings)...), append(whole.Others, moved(r.Others)...)
		if text, ok := list.Unwrap(r.Text); ok {
			batch.Text = text
			whole.Done, whole.Pending = append(whole.Done, moved(r.Done)...), append(whole.Pending, moved(r.Pending)...)
		} else {
			whole.Findings = append(whole.Findings, moved(r.Pending)...)
		}
		texts = append(texts, batch.Text)
	}
	if slices.ContainsFunc(revisions, func(r Revision) bool { return r.Text != "" }) {
		whole.Text = strings.Join(append(texts, list.Tail), "")
	}
	return whole
}
