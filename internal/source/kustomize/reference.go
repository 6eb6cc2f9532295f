package kustomize

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// reference is a replacement, a variable or a field spec: selectors, and paths into what they pick.
type reference struct {
	place
	selectors   []*selector
	paths       []*fieldPath
	isFieldSpec bool
	picked      []*object
	creations   []creation
	unseen      string
}

func (t *tree) newReference(at place) *reference {
	r := &reference{place: at}
	t.references = append(t.references, r)
	return r
}

func (r *reference) addSelector(n *yaml.Node) *selector {
	r.selectors = append(r.selectors, newSelector(r.doc, n))
	return r.selectors[len(r.selectors)-1]
}

func (r *reference) addPath(n *yaml.Node, syntax syntax) *fieldPath {
	path := &fieldPath{node: n, syntax: syntax}
	if yamledit.Text(n) != "" {
		r.paths = append(r.paths, path)
	}
	return path
}

func (t *tree) readVariable(d *document, item *yaml.Node) *reference {
	r := t.newReference(place{d, item})
	r.addSelector(field(item, "objref")).literally()
	r.addPath(field(item, "fieldref", "fieldPath"), indexed)
	return r
}

// readFieldSpecs finds every list item below a node that has a path, or names a kind that others
// refer to.
func (t *tree) readFieldSpecs(k *kustomization, d *document, root *yaml.Node) {
	if root == nil {
		return
	}
	yamledit.Walk(root, func(list *yaml.Node) {
		for _, item := range yamledit.Items(list) {
			if t.referenceAt[item] == nil && fieldText(item, "path")+fieldText(item, "kind") != "" {
				r := t.newReference(place{d, item})
				r.isFieldSpec, t.referenceAt[item] = true, r
				r.addSelector(item)
				path := r.addPath(field(item, "path"), slashed)
				path.removeWith(removal(d, list, item))
				path.isNameReference = slices.ContainsFunc(yamledit.Items(field(root, "nameReference")), func(kind *yaml.Node) bool {
					return field(kind, "fieldSpecs") == list
				})
			}
			if r := t.referenceAt[item]; r != nil {
				k.references = append(k.references, r)
			}
		}
	})
}

// meet shows a variable or a field spec the objects of a whole build, to all of which it applies.
func (r *reference) meet(s *scope) {
	for _, o := range s.objects {
		if r.selectors[0].picks(o) {
			r.picked = append(r.picked, o)
			for _, path := range r.paths {
				path.objects = append(path.objects, o)
			}
		}
	}
	r.noteUnseen(s)
}

func (r *reference) noteUnseen(s *scope) {
	if len(r.picked) == 0 {
		r.unseen = cmp.Or(r.unseen, s.unseen)
	}
}

func (t *tree) convertReference(r *reference) {
	c := &change{place: r.place}
	t.changes = append(t.changes, c)
	for _, o := range r.picked {
		if migrationOf(o.Object) != nil {
			c.origins = append(c.origins, o.origin)
		}
	}
	for _, s := range r.selectors {
		c.edits = append(c.edits, s.raise()...)
	}
	var forms []*changes.Change
	for _, path := range r.paths {
		forms = append(forms, r.convertPath(path, c))
	}
	// A replacement's source comes first, and a variable has nothing else.
	changesForm := func(form *changes.Change) bool { return form == changes.Seconds || form == changes.Group }
	if !r.isFieldSpec && slices.ContainsFunc(forms, changesForm) && (len(forms) == 1 || len(slices.Compact(forms)) > 1) {
		c.fail(r.on(catalog.OverlayNotConverted.Findingf("the value is copied to or from a field whose form changes, as a duration becomes a number of seconds"),
			"Set the field with a patch instead, and convert again."))
	}
	c.edits = append(c.edits, reserve(r.creations)...)
	if r.unseen != "" && len(c.edits) > 0 {
		c.fail(r.on(unseenFinding("selector", r.unseen), unseenFix))
	}
}

// convertPath returns what happens to the value at the path's end.
func (r *reference) convertPath(path *fieldPath, c *change) (form *changes.Change) {
	var texts []string
	for _, o := range path.objects {
		text, change, applies := path.follow(o)
		if applies && !slices.Contains(texts, text) {
			texts, form = append(texts, text), change
		}
	}
	at := place{r.doc, path.node}
	switch {
	case len(texts) == 0 || slices.Equal(texts, []string{path.node.Value}):
	case len(texts) > 1:
		c.fail(at.on(catalog.OverlayNotConverted.Findingf("%s becomes %s in one object and %s in another", path.node.Value, cmp.Or(texts[0], "nothing"), cmp.Or(texts[1], "nothing")),
			"Write one entry for each kind, and convert again."))
	case texts[0] != "":
		c.edits = append(c.edits, setValue(r.doc, path.node, texts[0]))
	case path.removal != nil:
		finding := at.on(catalog.FieldRemoved.Findingf("%s was dropped, since v1beta2 has no such field", path.node.Value), "")
		if !r.isFieldSpec {
			finding.Severity, finding.Fix = report.Warning, "Make sure that nothing relies on the value that was copied there."
		}
		c.findings, c.edits = append(c.findings, finding), append(c.edits, *path.removal)
	default:
		c.fail(at.on(catalog.OverlayNotConverted.Findingf("v1beta2 has no field for %s", path.node.Value), "Take this path out, and convert again."))
	}
	return form
}
