// Package tree reads kustomizations: what each one includes, and the patches, replacements and
// field specs with which it edits that. It applies none of them to Cluster API's objects.
//
// [Load] gives the kustomization files below the paths of a run. [Read] adds those around the paths,
// and the objects of Flux and Argo CD, and then picks the ones that the conversion must follow.
package tree

import (
	"context"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// Tree is the kustomizations of a run.
type Tree struct {
	Plan      *plan.Plan
	Converter *values.Converter
	Files     *files.Set
	All       []*Kustomization

	// The other exported fields are set by [Read].

	// Relevant holds the kustomizations that the conversion must follow, bases first.
	Relevant []*Kustomization
	// Entries, Patches and References are those of the relevant kustomizations, each once.
	Entries    []*Entry
	Patches    []*Patch
	References []*Reference
	// IsPatchFile holds the files of those patches, whose documents are not whole objects.
	IsPatchFile map[*files.File]bool
	// Owned holds the files of the relevant kustomizations that the conversion may write.
	Owned []*files.File
	// ControllerFiles may hold objects of Flux or Argo CD.
	ControllerFiles []*files.File

	byDir       map[string]*Kustomization
	patchIn     map[*files.Document]*Patch
	referenceAt map[files.Place]*Reference
}

// Load reads the kustomization files below the paths given, and all that they include.
func Load(p *plan.Plan) *Tree {
	t := &Tree{
		Plan: p, Converter: values.NewConverter(p.Migrations), Files: files.NewSet(p),
		IsPatchFile: map[*files.File]bool{},
		byDir:       map[string]*Kustomization{},
		patchIn:     map[*files.Document]*Patch{},
		referenceAt: map[files.Place]*Reference{},
	}
	for _, path := range p.Find(konfig.RecognizedKustomizationFileNames()...) {
		t.load(filepath.Dir(path))
	}
	return t
}

// Read finds the kustomizations that edit Cluster API's objects or build on one that does, and reads
// them with all that they include.
func Read(ctx context.Context, p *plan.Plan) *Tree {
	t := Load(p)
	t.readControllers(t.loadSurroundings(ctx))
	t.follow(t.editingClusterAPI())
	// A patch file that is rewritten must still be right for whoever lists it as a resource.
	isPatchFile := func(path string) bool { return t.IsPatchFile[t.Files.Opened(path)] }
	t.follow(values.Filter(t.All, func(k *Kustomization) bool { return k.listsFile(isPatchFile) }))
	return t
}

// follow makes some kustomizations relevant, with all that they include.
func (t *Tree) follow(roots []*Kustomization) {
	isUnclaimed := map[string]bool{}
	for _, f := range t.Plan.Unclaimed() {
		isUnclaimed[f.Path] = true
	}
	known := len(t.Relevant)
	t.Relevant = Closure(append(t.Relevant, roots...)...)
	for _, k := range t.Relevant[known:] {
		t.ReadEdits(k)
		t.References = append(t.References, k.References...)
		for _, e := range k.Entries() {
			t.Entries = append(t.Entries, e)
			for _, p := range e.Patches {
				p.Entries = append(p.Entries, e)
				t.Patches = append(t.Patches, p)
				t.IsPatchFile[p.File()] = t.IsPatchFile[p.File()] || !p.Doc.IsInline()
			}
		}
		for _, f := range t.FilesOf(k) {
			k.refuseOverLimit(f)
			if f.Writable != nil && t.Converter.Mentions(f.Text) && !isUnclaimed[f.Path] {
				f.Writable = nil // A chart has claimed it.
			}
			if f.Writable != nil {
				t.Owned = append(t.Owned, f)
			}
		}
	}
	t.References = values.Distinct(t.References)
	t.Patches = values.Distinct(t.Patches)
	t.Owned = values.Distinct(t.Owned)
}

// In returns the kustomization that was loaded from a folder, or nil.
func (t *Tree) In(dir string) *Kustomization { return t.byDir[dir] }

// Resources returns the resource files that a kustomization itself lists.
func (t *Tree) Resources(k *Kustomization) (resources []*files.File) {
	for _, in := range k.Inputs {
		if in.Base == nil && t.Files.Open(in.Path) != nil {
			resources = append(resources, t.Files.Open(in.Path))
		}
	}
	return resources
}

// FilesOf returns the files that some relevant kustomizations name, and their own.
func (t *Tree) FilesOf(kustomizations ...*Kustomization) (all []*files.File) {
	for _, k := range kustomizations {
		all = append(all, k.EditFiles...)
		all = append(all, k.File(), k.LayerWith("components").File())
		all = append(all, t.Resources(k)...)
	}
	return all
}

// Including returns the kustomizations that pass a test, and those that include one that does.
func (t *Tree) Including(test func(*Kustomization) bool) map[*Kustomization]bool {
	users := map[*Kustomization][]*Kustomization{}
	for _, k := range t.All {
		for _, in := range k.Inputs {
			users[in.Base] = append(users[in.Base], k)
		}
	}
	found := map[*Kustomization]bool{}
	for queue := values.Filter(t.All, test); len(queue) > 0; queue = queue[1:] {
		if k := queue[0]; !found[k] {
			found[k] = true
			queue = append(queue, users[k]...)
		}
	}
	return found
}
