package tree

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// Patch is one merge patch, or one list of JSON patch operations.
type Patch struct {
	files.Place
	// Entries are those of the relevant kustomizations that use it.
	Entries []*Entry
}

// IsJSON tells a JSON patch from a merge patch.
func (p *Patch) IsJSON() bool { return p.Node.Kind == yaml.SequenceNode }

// EntryForm is the list that an entry stands in, which decides what can be put beside it.
type EntryForm int

const (
	// AnyPatch is `patches`.
	AnyPatch EntryForm = iota
	// MergeOnly is `patchesStrategicMerge`.
	MergeOnly
	// JSONOnly is `patchesJson6902`.
	JSONOnly
	// Configured is a transformer's configuration, which stands in no list.
	Configured
)

// Entry is an item of a kustomization that names some patches, or holds them as text.
type Entry struct {
	files.Place
	List files.Place
	Form EntryForm
	// Target is nil if each merge patch names its own object.
	Target  *Selector
	Patches []*Patch
	// ReadFailure is set if it also has a patch that cannot be read.
	ReadFailure *report.Finding
}

func (t *Tree) readEntries(k *Kustomization, list string, form EntryForm) (entries []*Entry) {
	for _, item := range k.Items(list) {
		entries = append(entries, t.readEntry(k, item, k.Get(list), form))
	}
	return entries
}

func (t *Tree) readEntry(k *Kustomization, item, list files.Place, form EntryForm) *Entry {
	e := &Entry{Place: item, List: list, Form: form}
	if target := e.Get("target"); yamledit.IsMapping(target.Node) {
		e.Target = NewSelector(target)
	}
	var docs []*files.Document
	for _, name := range append([]files.Place{item, e.Get("path")}, e.Items("paths")...) {
		found := t.documentsAt(k, name)
		docs = append(docs, found...)
		if IsRemote(name.Text()) {
			e.fail(name.Text()+" is remote", localCopyFix)
		} else if name.Text() != "" && found == nil {
			k.LacksPatch = true
		}
	}
	for _, name := range []string{"patch", "patches", "jsonOp"} {
		if e.Text(name) != "" {
			docs = append(docs, e.Get(name).Inner()...)
		}
	}
	if e.Items("patch") != nil || form == MergeOnly && yamledit.IsMapping(e.Node) {
		e.fail("it is in a field that Flux has retired", "Move it to spec.patches, and convert again.")
	}
	for _, d := range docs {
		if d.Err != nil {
			e.fail(fmt.Sprintf("it is not YAML (%v)", d.Err), "Fix it, or convert it and its objects by hand.")
		}
	}
	for _, d := range files.WithContent(docs) {
		if t.patchIn[d] == nil {
			t.patchIn[d] = &Patch{Place: d.Top()}
		}
		e.Patches = append(e.Patches, t.patchIn[d])
	}
	return e
}

func (e *Entry) fail(why, fix string) {
	finding := e.Findingf(catalog.OverlayNotConverted, fix,
		"the patch may depend on old fields, and cannot be read: %s", why)
	e.ReadFailure = cmp.Or(e.ReadFailure, &finding)
}

// TargetOf returns the entry's target, or else a new selector for the object that a merge patch names.
func (e *Entry) TargetOf(p *Patch) *Selector {
	if e.Target != nil {
		return e.Target
	}
	s := NewSelector(p.Place)
	s.Name = NewPattern(p.Text("metadata", "name"))
	s.Namespace = NewPattern(cmp.Or(p.Text("metadata", "namespace"), "default"))
	return s.literally()
}

// Apply runs a patch with the entry's options. It returns nil for an object that the patch deletes.
func (e *Entry) Apply(patch *yaml.Node, o capi.Object) (capi.Object, error) {
	if patch.Kind == yaml.SequenceNode {
		return values.ApplyOperations(o, patch.Content...)
	}
	merged, err := values.ApplyMerge(o, patch)
	if merged == nil || err != nil {
		return nil, err
	}
	merged["apiVersion"] = o["apiVersion"]
	if e.Text("options", "allowKindChange") != "true" {
		merged["kind"] = o["kind"]
	}
	return values.WithMetadata(merged, func(metadata capi.Object) {
		if e.Text("options", "allowNameChange") != "true" {
			metadata["name"] = o.Name()
		}
		metadata["namespace"] = o.Namespace()
		if o.Namespace() == "" {
			delete(metadata, "namespace")
		}
	}), nil
}

// InlineEntries returns the entries anywhere in some documents that hold their patch as text, also
// those inside such a text.
func (t *Tree) InlineEntries(docs []*files.Document) (entries []*Entry) {
	for _, d := range docs {
		for _, at := range d.Top().All() {
			if at.Masked("patch") != "" {
				nowhere := &Kustomization{Edits: &Edits{}}
				entries = append(entries, t.readEntry(nowhere, at, files.Place{}, Configured))
			}
			if at.HoldsYAML() && strings.Contains(at.Masked(), "patches") {
				entries = append(entries, t.InlineEntries(at.Inner())...)
			}
		}
	}
	return entries
}
