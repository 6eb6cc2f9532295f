package tree

import (
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// Edits is what a kustomization does to the objects that it has gathered.
type Edits struct {
	// Kustomize runs these three in this order. The first two are patchesStrategicMerge and patches.
	MergeEntries, PatchEntries []*Entry
	Transformers               []Transformer
	// References holds its replacements, variables and field specs.
	References []*Reference
	// EditFiles are the files that hold any of these.
	EditFiles []*files.File
	// LacksPatch is set if it names a patch file that is not there.
	LacksPatch bool
}

// Transformer is one of the steps that follow `patches`. Exactly one field is set.
type Transformer struct {
	Entry       *Entry
	Replacement *Reference
	Renaming    *Renaming
}

// Entries returns all its uses of patches, in the order in which they run.
func (e *Edits) Entries() []*Entry {
	entries := slices.Concat(e.MergeEntries, e.PatchEntries)
	for _, transformer := range e.Transformers {
		if transformer.Entry != nil {
			entries = append(entries, transformer.Entry)
		}
	}
	return entries
}

// ReadEdits sets a kustomization's Edits, unless they are set already.
func (t *Tree) ReadEdits(k *Kustomization) {
	if k.Edits != nil {
		return
	}
	k.Edits = &Edits{}
	k.refuseSplices()
	k.MergeEntries = t.readEntries(k, "patchesStrategicMerge", MergeOnly)
	k.PatchEntries = t.readEntries(k, "patches", AnyPatch)
	k.Transformers = []Transformer{{Renaming: &Renaming{k.mergedLayers()}}}
	for _, e := range t.readEntries(k, "patchesJson6902", JSONOnly) {
		k.Transformers = append(k.Transformers, Transformer{Entry: e})
	}
	t.readReplacements(k, k.Place)
	for _, item := range k.Items("transformers") {
		t.readTransformers(k, item)
	}
	for _, item := range k.Items("generators") {
		t.readGenerators(k, item)
	}
	for _, item := range k.Items("configurations") {
		k.refuseRemote(item)
		for _, d := range t.documentsAt(k, item) {
			t.readFieldSpecs(k, d.Top())
		}
	}
	// Kustomize parses these files, and the conversion has no other use for them.
	for _, item := range append(k.Items("crds"), k.Get("openapi", "path")) {
		if f := t.Files.OpenNamed(k.Dir, item.Text()); f != nil {
			k.refuseOverLimit(f)
		}
	}
	for _, label := range k.Items("labels") {
		t.readFieldSpecs(k, label.Get("fields"))
	}
	for _, item := range k.Items("vars") {
		k.References = append(k.References, readVariable(item))
	}
}

// refuseSplices is for a variable that stands alone on a line. It could add any patch, and kustomize
// cannot read the file until it is substituted.
func (k *Kustomization) refuseSplices() {
	if k.Doc.HasSplices && k.Dir != "" && !k.IsGenerated() {
		k.refuse(k.Findingf(catalog.OverlayNotConverted,
			"Take that line out, convert, and put it back once what it adds is right for the new version.",
			"a variable alone on a line adds YAML here, so it is not known what is built"))
	}
}

// documentsAt reads a string that is either YAML or the name of a file. Some documents may have no root.
func (t *Tree) documentsAt(k *Kustomization, at files.Place) []*files.Document {
	if at.HoldsYAML() {
		return at.Inner()
	}
	if at.Text() == "" {
		return nil
	}
	f := t.Files.OpenNamed(k.Dir, at.Text())
	if f != nil {
		k.EditFiles = append(k.EditFiles, f)
	}
	return f.Documents()
}

// pluginConfigurations reads an item of transformers or generators, which may also be a folder that
// lists such files.
func (t *Tree) pluginConfigurations(k *Kustomization, item files.Place) (docs []*files.Document) {
	path, isDir := t.Files.Resolve(k.Dir, item.Text())
	if !isDir || t.load(path) == nil {
		docs = t.documentsAt(k, item)
		k.refuseOverLimit(k.EditFiles...) // That is the better reason for a file that then looks empty.
		return files.WithContent(docs)
	}
	for _, folder := range Closure(t.load(path)) {
		if folder.HasEdits() || folder.Unreadable != "" {
			return nil
		}
		for _, f := range t.Resources(folder) {
			k.EditFiles = append(k.EditFiles, f)
			docs = append(docs, files.WithContent(f.Documents())...)
		}
	}
	return docs
}

// allOf reports whether there are documents, and each passes a test.
func allOf(docs []*files.Document, test func(*files.Document) bool) bool {
	return len(docs) > 0 && len(values.Filter(docs, test)) == len(docs)
}

func isBuiltin(d *files.Document) bool { return d.Top().Text("apiVersion") == "builtin" }

func (t *Tree) readTransformers(k *Kustomization, item files.Place) {
	docs := t.pluginConfigurations(k, item)
	if !allOf(docs, isBuiltin) {
		k.Skipped[item.Text()] = true
		// This program's own function converts or checks, and has nothing to do afterwards.
		if !allOf(docs, func(d *files.Document) bool { return strings.Contains(d.Part.Text, "capi-migrate") }) {
			k.refuse(item.Findingf(catalog.OverlayNotConverted,
				"Take the entry out, convert, and put it back once the transformer handles the new version.",
				"the transformer cannot be run here, and may depend on old fields"))
		}
		return
	}
	for _, d := range docs {
		switch config := d.Top(); {
		case strings.HasPrefix(config.Text("kind"), "Patch"):
			e := t.readEntry(k, config, files.Place{}, Configured)
			k.Transformers = append(k.Transformers, Transformer{Entry: e})
		case config.Text("kind") == "ReplacementTransformer":
			t.readReplacements(k, config)
		default:
			k.Transformers = append(k.Transformers, Transformer{Renaming: &Renaming{config}})
			t.readFieldSpecs(k, config.Get("fieldSpecs"))
		}
	}
}

func (t *Tree) readGenerators(k *Kustomization, item files.Place) {
	docs := t.pluginConfigurations(k, item)
	allAre := func(kinds ...string) bool {
		return allOf(docs, func(d *files.Document) bool { return slices.Contains(kinds, d.Top().Text("kind")) })
	}
	switch {
	case allAre("ConfigMapGenerator", "SecretGenerator") && isBuiltin(docs[0]):
	case allAre("ksops"): // It decrypts Secrets.
		k.Skipped[item.Text()] = true
	default:
		k.skip(item.Text(), k.File().Name+" has a generator that cannot be run here")
	}
}

// Renaming is the settings that change what later selectors see: names, namespaces and labels.
type Renaming struct{ files.Place }

// Namespace returns the namespace that it sets, or "".
func (r *Renaming) Namespace() string {
	if r.Text("kind") == "NamespaceTransformer" {
		return r.Masked("metadata", "namespace")
	}
	return r.Masked("namespace") + r.Masked("targetNamespace")
}

// Apply returns an object with its new metadata.
func (r *Renaming) Apply(o capi.Object) capi.Object {
	added := map[string][]files.Place{
		"labels":      {r.Get("commonLabels"), r.Get("labels")},
		"annotations": {r.Get("commonAnnotations"), r.Get("annotations")},
	}
	for _, item := range r.Items("labels") {
		added["labels"] = append(added["labels"], item.Get("pairs"))
	}
	return values.WithMetadata(o, func(metadata capi.Object) {
		prefix := r.Masked("namePrefix") + r.Masked("prefix")
		metadata["name"] = prefix + o.Name() + r.Masked("nameSuffix") + r.Masked("suffix")
		if r.Namespace() != "" {
			metadata["namespace"] = r.Namespace()
		}
		for name, mappings := range added {
			all := map[string]any{}
			maps.Copy(all, metadata.Child(name))
			for _, mapping := range mappings {
				for key, value := range yamledit.Entries(mapping.Node) {
					all[key.Value] = value.Value
					metadata[name] = all
				}
			}
		}
	})
}
