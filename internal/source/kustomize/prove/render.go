package prove

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/classes"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// render gives each stale file its new text. An object or a document that turns out not to convert
// takes its group with it, whose files are then rendered again.
func (p *prover) render() {
	for len(p.isStale) > 0 {
		edits := map[*files.Document][]files.Edit{}
		changesIn := map[*files.File][]*rewrite.Change{}
		for _, c := range p.remaining() {
			for _, e := range c.Edits {
				edits[e.Doc] = append(edits[e.Doc], e)
				changesIn[e.Doc.File] = append(changesIn[e.Doc.File], c)
			}
		}
		stale := values.Filter(p.traced.Tree.Owned, func(f *files.File) bool { return p.isStale[f] })
		clear(p.isStale)
		for _, f := range stale {
			p.renderFile(f, edits, changesIn[f])
		}
	}
}

func (p *prover) renderFile(f *files.File, edits map[*files.Document][]files.Edit, own []*rewrite.Change) {
	result := manifest.Result{Text: f.Text}
	if _, isResource := p.traced.Resources[f]; isResource || !p.traced.Tree.IsPatchFile[f] {
		result = p.convertObjects(f)
	}
	classIn := map[*files.Document]*classes.Class{}
	for _, o := range p.traced.Resources[f] {
		if p.blocked[o.Origin] == nil && p.classes[o.Origin] != nil {
			classIn[o.Origin.Doc] = cmp.Or(classIn[o.Origin.Doc], p.classes[o.Origin])
		}
	}
	if len(own) > 0 || len(classIn) > 0 {
		var text strings.Builder
		converted := yamledit.Split(result.Text)
		for i, d := range f.Documents() {
			edited, err := d.Print(edits)
			switch {
			case err != nil:
				p.drop(p.report(manifest.Failure(f.Name, d.Part, err)), own...)
				return
			case edited != d.Part.Text:
				text.WriteString(placeholder.Restore(edited))
			case classIn[d] != nil:
				text.WriteString(classIn[d].MoveInDocument(converted[i].Text))
			default:
				text.WriteString(converted[i].Text)
			}
		}
		result.Text = text.String()
	}
	p.results[f] = result
}

// convertObjects converts the objects of a resource file that are not blocked.
func (p *prover) convertObjects(f *files.File) manifest.Result {
	objects := p.traced.Resources[f]
	origins := map[report.Object]*trace.Origin{}
	for _, o := range objects {
		origins[o.Origin.Identity] = o.Origin
	}
	isEdited := slices.ContainsFunc(objects, func(o *trace.Object) bool { return o.Origin.IsEdited })
	p.onlyProvedBuilt[f] = isEdited && p.isBuilt[f]
	result := manifest.Convert(p.traced.Tree.Plan.Migrations, f.Name, f.Text, manifest.Options{
		Cache:     p.traced.Tree.Plan.Cache,
		SkipProof: p.onlyProvedBuilt[f],
		// An object that fails alone is tried again, so that it gets its own finding.
		Hold: func(o manifest.Object) bool {
			return p.blocked[origins[o.Object]] != nil && !p.failsAlone[origins[o.Object]]
		},
	})
	isDone := map[report.Object]bool{}
	for _, outcome := range result.Objects {
		isDone[outcome.Object] = outcome.State != manifest.NotConverted
	}
	for _, o := range objects {
		if !isDone[o.Origin.Identity] && p.blocked[o.Origin] == nil {
			p.failsAlone[o.Origin] = true
			p.blockForItself(o.Origin)
		}
	}
	return result
}
