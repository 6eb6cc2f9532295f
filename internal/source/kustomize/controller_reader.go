package kustomize

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// controllerReader adds to a tree the objects of Flux and Argo CD that build a folder with patches
// or components of their own. Each becomes a kustomization on top of that folder's.
type controllerReader struct {
	tree      *tree
	checkouts *checkouts
	flux      *fluxSources
	// plain holds the kustomization files.
	plain []*kustomization
	// usedOverrides holds the Argo CD override files that some Application here gets.
	usedOverrides map[*file]bool
	added         map[controllerKey]bool
	replaced      []replacedPatches
	// sourcePatches remembers the answers of patchesOn.
	sourcePatches map[gitRepository][][]*yaml.Node
}

// controllerKey tells apart the controllers that build different things.
type controllerKey struct {
	dir                 string
	patches, components place
}

func readControllers(t *tree, paths []string) {
	r := &controllerReader{
		tree: t, checkouts: &checkouts{given: t.plan.Tree}, plain: slices.Clone(t.all),
		usedOverrides: map[*file]bool{}, added: map[controllerKey]bool{},
		sourcePatches: map[gitRepository][][]*yaml.Node{},
	}
	r.flux = &fluxSources{checkouts: r.checkouts, patchesOn: r.patchesOn}
	for _, path := range paths {
		if f := t.open(path); f != nil {
			t.controllerFiles = append(t.controllerFiles, f)
			r.flux.repositories = append(r.flux.repositories, gitRepositoriesIn(f)...)
		}
	}
	for _, f := range t.controllerFiles {
		for _, d := range f.documents() {
			r.read(d)
		}
	}
	for _, k := range r.plain {
		r.addUnusedOverrides(k.dir)
	}
	r.addReplaced()
}

func (r *controllerReader) read(d *document) {
	root := d.outline()
	if !isController(root) {
		return
	}
	switch spec := field(root, "spec"); fieldText(root, "kind") {
	case "Kustomization":
		r.addFlux(d, root)
	case "Application":
		r.addApplication(d, application{node: root})
	case "ApplicationSet":
		r.addApplication(d, application{node: field(spec, "template"), set: spec})
	case "HelmRelease":
		for _, renderer := range yamledit.Items(field(spec, "postRenderers")) {
			c := &controller{layers: []place{{d, field(renderer, "kustomize")}}}
			c.reach = reach{isRelease: true, chart: plainText(spec, "chart", "spec", "chart")}
			r.add(c, folder{unseen: "a Helm chart renders them"})
		}
	}
}

func (r *controllerReader) addFlux(d *document, root *yaml.Node) {
	settings := place{d, field(root, "spec")}
	if !hasOwnEdits(settings) {
		return
	}
	c := &controller{layers: []place{settings}, source: r.flux.resolve(d.file, root)}
	r.add(c, r.locate(c, plainText(settings.node, "path"), application{}))
}

func (r *controllerReader) addApplication(d *document, a application) {
	for _, source := range a.sources() {
		if source == nil {
			continue
		}
		own := controller{layers: []place{{d, field(source, "kustomize")}}, source: a.resolve(r.checkouts, d.file, source)}
		at := r.locate(&own, plainText(source, "path"), a)
		if at.dir == "" || own.source.isRemote() {
			r.add(&own, at)
			continue
		}
		for _, stack := range readOverrides(at.dir, r.tree.open).stacks(a) {
			r.addStack(own, stack, at)
			for _, layer := range slices.Backward(stack) {
				r.usedOverrides[layer.doc.file] = true
				if field(layer.node, "patches") != nil {
					break // The shared patches are for other Applications.
				}
			}
		}
	}
}

// addUnusedOverrides adds the override files of Applications that are defined somewhere else.
func (r *controllerReader) addUnusedOverrides(dir string) {
	o := readOverrides(dir, r.tree.open)
	for _, settings := range slices.Concat(o.shared, o.named) {
		if !r.usedOverrides[settings.doc.file] {
			r.addStack(controller{}, distinct(append(slices.Clip(o.shared), settings)), folder{dir: dir})
		}
	}
}

// addStack adds a controller with some overrides, and notes the patches that those replace.
func (r *controllerReader) addStack(c controller, overrides []place, at folder) {
	layers := slices.Concat(c.layers, overrides)
	r.add(&controller{layers: layers, source: c.source}, at)
	for i, layer := range layers[:len(layers)-1] {
		if field(layer.node, "patches") != nil {
			r.replaced = append(r.replaced, replacedPatches{&controller{layers: layers[:i+1], source: c.source}, at})
		}
	}
}

// replacedPatches is a controller as it would be without the overrides above its last layer.
type replacedPatches struct {
	*controller
	at folder
}

// addReplaced gives a build to the patches that none applies, so that they are right on the day
// that the override is deleted.
func (r *controllerReader) addReplaced() {
	applied := map[place]bool{}
	for key := range r.added {
		applied[key.patches] = true
	}
	for _, replaced := range r.replaced {
		if last := replaced.layers[len(replaced.layers)-1]; !applied[last] {
			applied[last] = true
			r.add(replaced.controller, replaced.at)
		}
	}
}

func hasOwnEdits(settings place) bool {
	return (&kustomization{place: settings}).edits() || field(settings.node, "components") != nil
}

// folder is where a controller builds, or why that cannot be read here.
type folder struct{ root, dir, unseen string }

// locate finds a controller's folder. If it is not followed, it notes what the patches may reach.
func (r *controllerReader) locate(c *controller, path string, a application) folder {
	own := c.layers[0]
	if c.source.kind == unclearSource && r.tree.plan.Silences(catalog.SourceUnclear, own.doc.part.Text) {
		c.source.kind = remoteSource
	}
	if c.source.kind == remoteSource {
		return folder{unseen: c.source.why}
	}
	at := r.find(own.doc.file.path, c.source.root, path)
	switch {
	case isTemplate(path):
		c.reach = foldersFrom(c.source.root, a.pathPrefixes(path)...)
		return folder{unseen: "the path " + path + " is a template"}
	case at.dir == "":
		return folder{unseen: "the path " + path + " is not in this repository"}
	case c.source.root != "" && gitrepo.Root(at.dir) != c.source.root:
		c.source = c.source.lessLocal(pinnedSource, "the path "+path+" is in a Git submodule", "")
	}
	// Components are fetched with the folder, so they move with it at any revision.
	if c.source.kind == pinnedSource && (&kustomization{place: own}).edits() {
		c.reach = foldersFrom(at.dir, "")
		return folder{unseen: c.source.why}
	}
	return at
}

// find looks for a path from the root of a checkout. Outside Git, it tries each folder above the file.
func (r *controllerReader) find(from, root, path string) folder {
	var starts []string
	switch {
	case root != "":
		starts = []string{root}
	case filepath.Join("/", path) == string(filepath.Separator):
		starts = slices.DeleteFunc(slices.Clone(r.tree.plan.Roots), func(root string) bool {
			return !workspace.IsBelow(from, root)
		})
	default:
		for dir := filepath.Dir(from); filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
			starts = append(starts, dir)
		}
	}
	for _, start := range starts {
		if dir, isDir := r.tree.resolve(start, filepath.Join(".", path)); isDir {
			return folder{root: start, dir: dir}
		}
	}
	return folder{}
}

func (r *controllerReader) add(c *controller, at folder) {
	k := &kustomization{place: c.layers[0], controller: c, dir: at.dir, unseen: at.unseen, skipped: map[string]bool{}}
	// New patches go where the others are, or else beside the components.
	components := k.layerWith("components")
	k.place = components
	k.place = k.layerWith("patches")
	if field(components.node, "components") == nil {
		components = place{}
	}
	key := controllerKey{at.dir, k.place, components}
	if r.added[key] || !k.edits() && components.node == nil {
		return
	}
	r.added[key] = true
	if k.place != c.layers[0] {
		c.source = gitSource{} // An override file is in the folder, wherever the Application points.
	}
	if k.dir != "" {
		k.extends = r.base(k.doc, at, c.source)
		k.include(k.extends)
		r.tree.addInputs(k, "components")
	}
	r.tree.all = append(r.tree.all, k)
}

// base returns a folder's kustomization, or the one that Flux writes for a folder without one.
func (r *controllerReader) base(d *document, at folder, source gitSource) *kustomization {
	if k := r.tree.kustomizationIn(at.dir); k != nil {
		return k
	}
	k := &kustomization{place: place{doc: d}, dir: at.dir, size: 1}
	ignore := newSourceIgnore(cmp.Or(at.root, at.dir), source.ignore)
	// The function skips what it cannot read, so the walk has no error to return.
	_ = filepath.WalkDir(at.dir, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			if below := r.tree.kustomizationIn(path); below != nil && !ignore.excludes(below.doc.file.path) {
				k.include(below)
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && workspace.HasExtension(path, ".yaml", ".yml") && !ignore.excludes(path):
			k.inputs = append(k.inputs, input{path: path})
		}
		return nil
	})
	r.tree.all = append(r.tree.all, k)
	return k
}

func (k *kustomization) isGenerated() bool { return k.node == nil && k.doc.err == nil }

// patchesOn returns, for each kustomization file that builds a GitRepository, its patches on that.
func (r *controllerReader) patchesOn(repository gitRepository) [][]*yaml.Node {
	overlays, known := r.sourcePatches[repository]
	if known {
		return overlays
	}
	lists := func(k *kustomization) bool {
		return slices.ContainsFunc(k.inputs, func(in input) bool { return in.path == repository.file.path })
	}
	building := r.tree.including(lists)
	for _, k := range r.plain {
		if building[k] && k.edits() {
			overlays = append(overlays, r.patchesIn(k, repository.name))
		}
	}
	r.sourcePatches[repository] = overlays
	return overlays
}

func (r *controllerReader) patchesIn(k *kustomization, name string) (patches []*yaml.Node) {
	for _, list := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for _, item := range yamledit.Items(field(k.node, list)) {
			scratch := &kustomization{dir: k.dir} // It takes the note that the file was read.
			docs := r.tree.documentsAt(scratch, k.doc, cmp.Or(field(item, "patch"), field(item, "path"), item))
			for _, d := range docs {
				target := (&patch{doc: d}).ownTarget()
				if n := field(item, "target"); n != nil {
					target = newSelector(k.doc, n)
				}
				if strings.Contains(target.kind.text, gitRepositoryKind) && target.name.matches(name) {
					patches = append(patches, d.root)
				}
			}
		}
	}
	return patches
}
