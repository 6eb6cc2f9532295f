package plan

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

// runStage runs a stage on a document. Of a long list it takes a few items at a time.
func runStage(d Document, wants func(string) bool, stage func(Document) Revision) Revision {
	list := manifest.CutList(yamledit.Part{Text: d.Text, Line: 1})
	switch {
	case len(d.Text) <= manifest.MaxDocumentSize && (list == nil || mayLinkItems(d.Text)):
		return stage(d)
	case list == nil || manifest.Ignored(d.Text):
		return Revision{} // The document is too large, which ConvertManifests reports unless it is ignored.
	}
	revisions := make([]Revision, len(list.Batches))
	parallel.Each(len(revisions), func(i int) {
		if wants(list.Batches[i].Text) {
			batch := d
			batch.Text = list.Wrap(list.Batches[i]).Text
			revisions[i] = stage(batch)
		}
	})
	return joinRevisions(list, revisions)
}

// mayLinkItems reports whether an anchor or an ignore comment may reach from one batch into another.
func mayLinkItems(text string) bool {
	return strings.Contains(text, " &") || len(manifest.Ignores(text)) > 0
}

func joinRevisions(list *manifest.List, revisions []Revision) Revision {
	var whole Revision
	texts := []string{list.Head}
	for i, r := range revisions {
		batch := list.Batches[i]
		// Line 1 is the one that Wrap added.
		r.relocate(func(finding *report.Finding) { finding.Line = batch.Line + max(finding.Line-2, 0) })
		whole.Findings = append(whole.Findings, r.Findings...)
		whole.Others = append(whole.Others, r.Others...)
		if text, ok := list.Unwrap(r.Text); ok {
			batch.Text = text
			whole.Done = append(whole.Done, r.Done...)
			whole.Pending = append(whole.Pending, r.Pending...)
		} else {
			whole.Findings = append(whole.Findings, r.Pending...)
		}
		texts = append(texts, batch.Text)
	}
	if slices.ContainsFunc(revisions, Revision.changesText) {
		whole.Text = strings.Join(append(texts, list.Tail), "")
	}
	return whole
}
