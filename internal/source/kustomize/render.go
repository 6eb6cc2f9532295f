package kustomize

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

// render gives each file its new text. An object or a document that turns out not to convert takes
// its group with it, whose files are then rendered again.
func (t *tree) render() {
	for len(t.stale) > 0 {
		active, by := edits{}, map[*file][]*change{}
		for _, c := range t.changes {
			for _, e := range c.edits {
				if !c.dropped {
					active[e.doc], by[e.doc.file] = append(active[e.doc], e), append(by[e.doc.file], c)
				}
			}
		}
		files := slices.DeleteFunc(slices.Clone(t.owned), func(f *file) bool { return !t.stale[f] })
		clear(t.stale)
		for _, f := range files {
			t.renderFile(f, active, by[f])
		}
	}
}

func (t *tree) renderFile(f *file, active edits, changes []*change) {
	result := manifest.Result{Text: f.text}
	if f.isResource || !f.isPatch {
		result = t.convertObjects(f)
	}
	if len(changes) > 0 {
		var text strings.Builder
		parts := yamledit.Split(result.Text)
		for i, d := range f.documents() {
			printed, err := active.print(d)
			if err != nil {
				failure := manifest.Failure(f.name, d.part, err)
				t.findings = append(t.findings, failure)
				for _, c := range changes {
					t.drop(c, causeAt(failure))
				}
				return
			}
			if printed == d.part.Text {
				text.WriteString(parts[i].Text)
			} else {
				text.WriteString(placeholder.Restore(printed))
			}
		}
		result.Text = text.String()
	}
	t.results[f] = result
}

// convertObjects converts the objects of a resource file that are not held.
func (t *tree) convertObjects(f *file) manifest.Result {
	origins, isEdited := map[report.Object]*origin{}, false
	for _, o := range f.objects {
		origins[o.origin.identity], isEdited = o.origin, isEdited || o.origin.isEdited
	}
	t.provedByBuilds[f] = isEdited && t.isBuilt[f]
	result := manifest.Convert(providers.Builtin(), f.name, f.text, manifest.Options{
		SkipProof: t.provedByBuilds[f],
		Hold: func(m manifest.Object) bool {
			o := origins[m.Object]
			return o != nil && o.held != nil && !o.isStuck
		},
	})
	result.Text = moveClasses(f, result)
	done := map[report.Object]bool{}
	for _, outcome := range result.Objects {
		done[outcome.Object] = outcome.State != manifest.Left
	}
	for _, o := range f.objects {
		if from := o.origin; !done[from.identity] && from.held == nil {
			from.isStuck = true
			t.hold(from, &cause{f.name, from.doc.line(from.node), from})
		}
	}
	return result
}
