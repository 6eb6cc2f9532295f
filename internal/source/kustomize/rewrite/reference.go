package rewrite

import (
	"cmp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/translate"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// rewriteReference works out the change to a replacement, a variable or a field spec.
func (r *rewriter) rewriteReference(reference *tree.Reference) {
	c, use := r.newChange(reference.Place), r.traced.References[reference]
	// forms holds what happens to the value at the end of each path. A replacement's source comes first.
	var forms []*changes.Change
	for _, selection := range reference.Selections() {
		for _, o := range use.Picked[selection] {
			if o.Migration != nil {
				c.Origins = append(c.Origins, o.Origin)
			}
		}
		for _, s := range append([]*tree.Selector{selection.Selector}, selection.Rejects...) {
			c.Edits = append(c.Edits, r.raiseVersion(s)...)
		}
		for _, written := range selection.Paths {
			forms = append(forms, r.rewritePath(c, fieldPath{written, reference.Kind}, use.Picked[selection]))
		}
	}
	changesScalar := func(form *changes.Change) bool { return form.ChangesValue() && !form.MakesList }
	changeAlike := len(forms) > 1 && len(values.Distinct(forms)) == 1
	if i := slices.IndexFunc(forms, changesScalar); i >= 0 && !changeAlike && reference.Kind != tree.FieldSpec {
		c.failf("Set the field with a patch instead, and convert again.",
			"the value is copied to or from a field that becomes %s", forms[i].Form)
	}
	c.Edits = append(c.Edits, r.reserveArguments(use.Creations)...)
	if use.Unreadable != "" && len(c.Edits) > 0 {
		c.fail(unreadableFinding(c.Place, "selector", use.Unreadable, UnreadableFix))
	}
}

// rewritePath adds the edit to one path, and returns what happens to the value at its end.
func (r *rewriter) rewritePath(c *Change, p fieldPath, objects []*trace.Object) (form *changes.Change) {
	var texts []string
	version := ""
	for _, o := range objects {
		if !p.appliesTo(o) {
			continue
		}
		text, change := p.convertFor(o, r.converter)
		if !slices.Contains(texts, text) {
			texts, form = append(texts, text), change
		}
		if o.Migration != nil {
			version = o.Migration.To
		}
	}
	switch {
	case len(texts) == 0 || slices.Equal(texts, []string{p.Masked()}):
	case len(texts) > 1:
		c.fail(p.Findingf(catalog.OverlayNotConverted, "Write one entry for each kind, and convert again.",
			"%s becomes %s in one object and %s in another",
			p.Text(), cmp.Or(texts[0], "nothing"), cmp.Or(texts[1], "nothing")))
	case texts[0] != "":
		c.Edits = append(c.Edits, p.SetValue(texts[0]))
	case p.Removal != nil:
		finding := p.Findingf(catalog.FieldRemoved, "", "%s was dropped, since %s has no such field", p.Text(), version)
		if p.kind != tree.FieldSpec {
			finding.Severity = report.Warning
			finding.Fix = "Make sure that nothing relies on the value that was copied there."
		}
		c.Findings = append(c.Findings, finding)
		c.Edits = append(c.Edits, *p.Removal)
	default:
		c.fail(p.Findingf(catalog.OverlayNotConverted, "Take this path out, and convert again.",
			"%s has no field for %s", version, p.Text()))
	}
	return form
}

// reserveArguments is for replacements that create an argument, which they can only append. A patch
// before them adds it at its sorted place, for each object that needs the same patch in every build.
func (r *rewriter) reserveArguments(creations []trace.Creation) (edits []files.Edit) {
	type target struct {
		owner             *tree.Kustomization
		group, kind, name string
	}
	var targets []target
	patches := map[target][]string{}
	for _, c := range creations {
		// Patches run before a kustomization renames anything, and match an object's first name too.
		t := target{c.Owner, c.Before.Group(), c.Before.Kind(), c.Before.Names[0]}
		targets = append(targets, t)
		patches[t] = slices.Compact(append(patches[t], r.reservation(c)))
	}
	for _, t := range values.Distinct(targets) {
		if len(patches[t]) > 1 || patches[t][0] == "" || !t.owner.IsWritable() {
			continue
		}
		list := "patches"
		if t.owner.Items("patchesJson6902") != nil {
			list = "patchesJson6902"
		}
		const note = "# Keeps the sorted place of an argument that a replacement sets.\n"
		selector := yamledit.Encode(map[string]any{"group": t.group, "kind": t.kind, "name": exactly(t.name)})
		edits = append(edits, t.owner.AddTo(list, newEntry(selector, patches[t][0]), files.After, note))
	}
	return edits
}

// reservation returns the text of such a patch, or "" if appending keeps the arguments sorted.
func (r *rewriter) reservation(c trace.Creation) string {
	before, _ := r.converter.Convert(c.Before.Object)
	after, _ := r.converter.Convert(c.After)
	var operations []*yaml.Node
	for _, list := range r.converter.ArgumentPaths(after) {
		old, now := before.List(list), after.List(list)
		isNew := func(item any) bool { return values.IndexOf(old, changes.ItemName(item)) < 0 }
		if len(old) == 0 || len(now) == len(old)+1 && isNew(now[len(old)]) {
			continue
		}
		for i, item := range now {
			if isNew(item) {
				empty := map[string]any{changes.NameKey: changes.ItemName(item), changes.ValueKey: ""}
				operations = append(operations, translate.Operation("add", list.Child(strconv.Itoa(i)), empty))
			}
		}
	}
	text, err := c.Owner.Doc.PrintNew(yamledit.Sequence(operations...))
	if operations == nil || err != nil {
		return ""
	}
	return text
}
