package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// translation is a patch rewritten for one demand. It may serve the others too.
type translation struct {
	demand
	// omit holds argument lists that the patch leaves to its users. With appends, new arguments
	// go to the end.
	omit    []fieldpath.Path
	appends bool
	// isLoose leaves what difference remains to a later patch.
	isLoose bool

	root     *yaml.Node
	text     string
	findings []report.Finding
	// needsBase is set if the rewrite depends on what the patch meets, and repeats if it copies from that.
	needsBase, repeats bool
	// isDisplaced is set if omit took something out of the patch.
	isDisplaced bool
}

func (t *translation) note(result rewrite.Result) {
	t.findings = append(t.findings, result.Findings...)
	for _, dropped := range result.Dropped {
		if !yamledit.IsNull(dropped.Value) {
			t.findings = append(t.findings, manifest.DroppedFinding(dropped, t.old.Namespace()))
		}
	}
}

func (t *translation) run(p *patch) *translation {
	opened, err := p.doc.open()
	if err == nil {
		if t.root = opened.Root; p.isJSON() {
			t.jsonPatch(t.root)
		} else {
			t.mergePatch(t.root)
		}
		if t.text = p.doc.part.Text; firstError(t.findings) == nil && !yamledit.Equal(t.root, p.doc.root) {
			t.text, err = printMasked(opened)
		}
	}
	if err != nil {
		t.findings = append(t.findings, manifest.Failure("", yamledit.Part{Line: 1}, err))
	}
	for i, finding := range t.findings {
		t.findings[i] = place{p.doc, &yaml.Node{Line: finding.Line}}.on(finding, finding.Fix)
		t.findings[i].Column = 0
	}
	if t.root, err = yamledit.Read(t.text); err != nil || t.root == nil {
		t.root = p.doc.root
	}
	return t
}

// isEmpty reports whether the rewritten patch does nothing.
func (t *translation) isEmpty() bool {
	if t.root.Kind == yaml.SequenceNode {
		return len(t.root.Content) == 0
	}
	return len(body(objectOf(t.root))) == 0 && onlyNames(t.root)
}

// mayBecomeJSON reports whether a merge patch does nothing but set arguments, given its rewrite
// without them. A JSON patch does that without repeating any base's.
func (p *patch) mayBecomeJSON(without *translation) bool {
	return !p.isJSON() && without.isEmpty() &&
		len(withContent(p.doc.documents)) == 1 && !strings.Contains(p.doc.part.Text, "#") &&
		!slices.ContainsFunc(p.entries, func(e *entry) bool { return e.form != anyPatch })
}

func onlyNames(patch *yaml.Node) bool {
	for key := range yamledit.Entries(yamledit.Get(patch, "metadata")) {
		if key.Value != "name" && key.Value != "namespace" {
			return false
		}
	}
	return true
}

func (p *patch) asJSON(d demand) *translation {
	t := &translation{demand: d, root: p.doc.root, text: p.doc.part.Text}
	operations := yamledit.Sequence(t.difference(d.before)...)
	if text, err := printNew(operations, p.doc); err == nil && len(operations.Content) > 0 {
		if t.root, t.text = operations, text; strings.HasSuffix(p.doc.part.Text, "\n") {
			t.text += "\n"
		}
		t.text = endedLike(p.doc.part.Text, t.text)
	}
	return t
}

// asObject returns the one rewrite that a patch can have if it is also a resource, and else nil.
func (p *patch) asObject(d demand) *translation {
	i := slices.IndexFunc(p.doc.file.objects, func(o *object) bool { return o.origin.node == p.doc.root && !isClass(o.Object) })
	if i < 0 {
		return nil
	}
	p.change.origins = append(p.change.origins, p.doc.file.objects[i].origin)
	result := manifest.Convert(providers.Builtin(), "", placeholder.Restore(p.doc.part.Text), manifest.Options{SkipProof: true})
	t := &translation{demand: d, text: placeholder.MaskVariables(result.Text)}
	if t.root, _ = yamledit.Read(t.text); t.root == nil {
		return nil
	}
	return t
}
