package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// transformer is something that a kustomization does to the objects that it has gathered.
type transformer interface {
	trace(s *scope)
}

// entryForm is the list that an entry stands in, which decides what can be put after it.
type entryForm int

const (
	anyPatch entryForm = iota
	mergeOnly
	jsonOnly
	// configured is a transformer's configuration, which stands in no list.
	configured
)

// entry is one use of a patch.
type entry struct {
	place
	list    *yaml.Node
	form    entryForm
	target  *selector
	patches []*patch
	// unseen says why the entry may apply to objects that cannot be read here.
	unseen string
	// missed is an object that the entry would pick, were that not at v1beta2 already.
	missed *object
	// unread is set if the entry has a patch that cannot be read. It stays silent until it picks an object.
	unread *change
}

// patch is one merge patch, or one list of JSON patch operations.
type patch struct {
	doc     *document
	entries []*entry
	steps   []*step
	// failsOn is an object that the patch cannot be applied to. That build fails too.
	failsOn *object
	// change is set once the patch's conversion has begun.
	change *change
}

func (p *patch) isJSON() bool { return p.doc.root.Kind == yaml.SequenceNode }

// read finds what a kustomization does, in the order in which kustomize does it.
func (t *tree) read(k *kustomization) {
	if k.isRead {
		return
	}
	k.isRead = true
	entries := func(name string, form entryForm) (found []transformer) {
		list := field(k.node, name)
		for _, item := range yamledit.Items(list) {
			found = append(found, t.readEntry(k, &entry{place: place{k.doc, item}, list: list, form: form}))
		}
		return found
	}
	k.early = slices.Concat(entries("patchesStrategicMerge", mergeOnly), []transformer{t.newCompletion(k)}, entries("patches", anyPatch))
	k.late = slices.Concat([]transformer{renaming{k.merged()}}, entries("patchesJson6902", jsonOnly), t.readReplacements(k, k.place))
	for _, item := range yamledit.Items(field(k.node, "transformers")) {
		t.readTransformers(k, item)
	}
	for _, item := range yamledit.Items(field(k.node, "generators")) {
		t.readGenerators(k, item)
	}
	for _, item := range yamledit.Items(field(k.node, "configurations")) {
		k.refuseRemote(place{k.doc, item})
		for _, d := range t.documentsAt(k, k.doc, item) {
			t.readFieldSpecs(k, d, d.root)
		}
	}
	for _, item := range k.schemaEntries() {
		if path, isDir := t.resolve(k.dir, yamledit.Text(item)); !isDir && path != "" && t.open(path) != nil {
			k.refuseOverLimit(t.open(path))
		}
	}
	for _, label := range yamledit.Items(field(k.node, "labels")) {
		t.readFieldSpecs(k, k.doc, field(label, "fields"))
	}
	for _, item := range yamledit.Items(field(k.node, "vars")) {
		k.references = append(k.references, t.readVariable(k.doc, item))
	}
}

// documentsAt reads a string that is either YAML or the name of a file.
func (t *tree) documentsAt(k *kustomization, d *document, n *yaml.Node) []*document {
	return withContent(t.streamAt(k, d, n))
}

// streamAt also returns the documents that are empty or do not parse.
func (t *tree) streamAt(k *kustomization, d *document, n *yaml.Node) []*document {
	if n == nil || n.Value == "" {
		return nil
	}
	if strings.ContainsAny(n.Value, "\n{") {
		return d.inside(n)
	}
	path, isDir := t.resolve(k.dir, placeholder.Restore(n.Value))
	if path == "" || isDir || t.open(path) == nil {
		return nil
	}
	k.editFiles = append(k.editFiles, t.open(path))
	k.refuseOverLimit(t.open(path))
	return t.open(path).documents()
}

func withContent(docs []*document) []*document {
	return slices.DeleteFunc(slices.Clone(docs), func(d *document) bool { return d.root == nil })
}

func (t *tree) readEntry(k *kustomization, e *entry) *entry {
	if target := field(e.node, "target"); yamledit.IsMapping(target) {
		e.target = newSelector(e.doc, target)
	}
	var docs []*document
	for _, n := range append([]*yaml.Node{e.node, field(e.node, "path")}, yamledit.Items(field(e.node, "paths"))...) {
		found, name := t.streamAt(k, e.doc, n), placeholder.Restore(yamledit.Text(n))
		if docs = append(docs, found...); remote.MatchString(name) {
			t.noteUnread(e, name+" is remote", localCopyFix)
		} else if name != "" && found == nil {
			k.lacksPatch = true
		}
	}
	for _, name := range []string{"patch", "patches", "jsonOp"} {
		if fieldText(e.node, name) != "" {
			docs = append(docs, e.doc.inside(field(e.node, name))...)
		}
	}
	if yamledit.Items(field(e.node, "patch")) != nil || e.form == mergeOnly && yamledit.IsMapping(e.node) {
		t.noteUnread(e, "it is in a field that Flux has retired", "Move it to spec.patches, and convert again.")
	}
	if i := slices.IndexFunc(docs, func(d *document) bool { return d.err != nil }); i >= 0 {
		t.noteUnread(e, fmt.Sprintf("it is not YAML (%v)", docs[i].err), "Mend it, or convert it and its objects by hand.")
	}
	for _, d := range withContent(docs) {
		p := t.patchIn[d]
		if p == nil {
			p = &patch{doc: d}
			t.patchIn[d], t.patches = p, append(t.patches, p)
			d.file.isPatch = d.file.isPatch || d.host == nil
		}
		p.entries, e.patches = append(p.entries, e), append(e.patches, p)
	}
	return e
}

// noteUnread has an entry hold back every object that it may pick.
func (t *tree) noteUnread(e *entry, why, fix string) {
	if e.unread == nil {
		e.unread = &change{place: e.place}
		e.unread.fail(e.on(catalog.OverlayNotConverted.Findingf("the patch may depend on v1beta1 fields, and cannot be read: %s", why), fix))
		e.unread.isSilent, t.changes = true, append(t.changes, e.unread)
	}
}

// configurations reads an entry of transformers or generators, which may also be a folder that
// lists such files.
func (t *tree) configurations(k *kustomization, item *yaml.Node) []*document {
	path, isDir := t.resolve(k.dir, placeholder.Restore(item.Value))
	if !isDir || t.kustomizationIn(path) == nil {
		return t.documentsAt(k, k.doc, item)
	}
	var docs []*document
	for _, folder := range closure(t.kustomizationIn(path)) {
		if folder.edits() || folder.unseen != "" {
			return nil
		}
		for _, in := range folder.inputs {
			if in.base == nil && t.open(in.path) != nil {
				k.editFiles = append(k.editFiles, t.open(in.path))
				docs = append(docs, withContent(t.open(in.path).documents())...)
			}
		}
	}
	return docs
}

func isBuiltin(d *document) bool { return fieldText(d.root, "apiVersion") == "builtin" }

func (t *tree) readTransformers(k *kustomization, item *yaml.Node) {
	docs := t.configurations(k, item)
	if len(docs) == 0 || slices.ContainsFunc(docs, func(d *document) bool { return !isBuiltin(d) }) {
		k.skipped[placeholder.Restore(item.Value)] = true
		// This program's own function converts or checks, and has nothing to do afterwards.
		isOther := func(d *document) bool { return !strings.Contains(d.part.Text, "capi-migrate") }
		if len(docs) == 0 || slices.ContainsFunc(docs, isOther) {
			k.refuse(place{k.doc, item}.on(catalog.OverlayNotConverted.Findingf("the transformer cannot be run here, and may depend on v1beta1 fields"),
				"Take the entry out, convert, and put it back once the transformer handles v1beta2."))
		}
		return
	}
	for _, d := range docs {
		switch kind := fieldText(d.root, "kind"); {
		case strings.HasPrefix(kind, "Patch"):
			k.late = append(k.late, t.readEntry(k, &entry{place: place{d, d.root}, form: configured}))
		case kind == "ReplacementTransformer":
			k.late = append(k.late, t.readReplacements(k, place{d, d.root})...)
		default:
			k.late = append(k.late, renaming{d.root})
			t.readFieldSpecs(k, d, field(d.root, "fieldSpecs"))
		}
	}
}
