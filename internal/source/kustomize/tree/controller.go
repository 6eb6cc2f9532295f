package tree

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// Controller is what sets a Flux or Argo CD object apart from a kustomization file.
type Controller struct {
	// Layers hold its settings. A field of a later one replaces that of an earlier one.
	Layers []files.Place
	Source gitops.Source
	// reach is set if the folder that it builds is not followed.
	reach reach
}

// Layers returns the mappings that hold a kustomization's settings. Only a controller has several.
func (k *Kustomization) Layers() []files.Place {
	if k.Controller == nil {
		return []files.Place{k.Place}
	}
	return k.Controller.Layers
}

// LayerWith returns the settings that decide a field, or else the kustomization's own.
func (k *Kustomization) LayerWith(name string) files.Place {
	for _, layer := range slices.Backward(k.Layers()) {
		if layer.Has(name) {
			return layer
		}
	}
	return k.Place
}

// mergedLayers returns all settings in one mapping, which is only to be read.
func (k *Kustomization) mergedLayers() files.Place {
	all := yamledit.Mapping()
	for _, layer := range k.Layers() {
		for key, value := range yamledit.Entries(layer.Node) {
			all.Content = append(all.Content, key, value)
		}
	}
	return files.Place{Doc: k.Doc, Node: all}
}

// controllerReader adds to a tree the objects of Flux and Argo CD that build a folder with patches
// or components of their own. Each becomes a kustomization on top of that folder's.
type controllerReader struct {
	tree      *Tree
	checkouts *gitops.Checkouts
	flux      *gitops.Flux
	// usedOverrides holds the Argo CD override files that some Application here gets.
	usedOverrides map[*files.File]bool
	added         map[controllerKey]bool
	overridden    []overriddenController
}

// controllerKey tells apart the controllers that build different things.
type controllerKey struct {
	dir                 string
	patches, components files.Place
}

// overriddenController is a controller as it would be without the overrides above its last layer.
type overriddenController struct {
	*Controller
	at folder
}

// folder is where a controller builds, or why that cannot be read here.
type folder struct{ root, dir, unreadable string }

func (t *Tree) readControllers(paths []string) {
	for _, path := range paths {
		if f := t.Files.Open(path); f != nil && gitops.MayHoldController([]byte(f.Text)) {
			t.ControllerFiles = append(t.ControllerFiles, f)
		}
	}
	plain := slices.Clone(t.All)
	r := &controllerReader{
		tree: t, checkouts: gitops.NewCheckouts(t.Plan.Tree),
		usedOverrides: map[*files.File]bool{}, added: map[controllerKey]bool{},
	}
	r.flux = gitops.NewFlux(r.checkouts, t.ControllerFiles, newSourceOverlays(t).apply)
	for _, f := range t.ControllerFiles {
		for _, d := range f.Documents() {
			r.read(d.Outline())
		}
	}
	for _, k := range plain {
		r.addUnusedOverrides(k.Dir)
	}
	r.addOverridden()
}

func (r *controllerReader) read(object files.Place) {
	if !gitops.IsController(object) {
		return
	}
	switch spec := object.Get("spec"); object.Text("kind") {
	case "Kustomization":
		if hasEdits(spec) || spec.Has("components") {
			c := &Controller{Layers: []files.Place{spec}, Source: r.flux.Resolve(object)}
			r.add(c, r.locate(c, spec.Text("path"), gitops.Application{}))
		}
	case "Application":
		r.addApplication(gitops.Application{Place: object})
	case "ApplicationSet":
		r.addApplication(gitops.Application{Place: spec.Get("template"), Set: spec})
	case "HelmRelease":
		for _, renderer := range spec.Items("postRenderers") {
			c := &Controller{Layers: []files.Place{renderer.Get("kustomize")}}
			c.reach = reach{isRelease: true, chart: spec.Text("chart", "spec", "chart")}
			r.add(c, folder{unreadable: "a Helm chart renders them"})
		}
	}
}

func hasEdits(settings files.Place) bool { return (&Kustomization{Place: settings}).HasEdits() }

func (r *controllerReader) addApplication(a gitops.Application) {
	for _, source := range a.Sources() {
		own := Controller{Layers: []files.Place{source.Get("kustomize")}, Source: a.Resolve(r.checkouts, source)}
		at := r.locate(&own, source.Text("path"), a)
		if at.dir == "" || own.Source.IsElsewhere() {
			r.add(&own, at)
			continue
		}
		for _, stack := range gitops.ReadOverrides(r.tree.Files, at.dir).Stacks(a) {
			r.addStack(own, stack, at)
			for _, layer := range slices.Backward(stack) {
				r.usedOverrides[layer.File()] = true
				if layer.Has("patches") {
					break // The shared patches are for other Applications.
				}
			}
		}
	}
}

// addUnusedOverrides adds the override files of Applications that are defined somewhere else.
func (r *controllerReader) addUnusedOverrides(dir string) {
	o := gitops.ReadOverrides(r.tree.Files, dir)
	for _, settings := range slices.Concat(o.Shared, o.Named) {
		if !r.usedOverrides[settings.File()] {
			r.addStack(Controller{}, values.Distinct(append(slices.Clip(o.Shared), settings)), folder{dir: dir})
		}
	}
}

// addStack adds a controller with some overrides, and notes the patches that those replace.
func (r *controllerReader) addStack(c Controller, overrides []files.Place, at folder) {
	layers := slices.Concat(c.Layers, overrides)
	r.add(&Controller{Layers: layers, Source: c.Source}, at)
	for i, layer := range layers[:len(layers)-1] {
		if layer.Has("patches") {
			below := &Controller{Layers: layers[:i+1], Source: c.Source}
			r.overridden = append(r.overridden, overriddenController{below, at})
		}
	}
}

// addOverridden gives a build to the patches that none applies, so that they are right on the day
// that the override is deleted.
func (r *controllerReader) addOverridden() {
	isApplied := map[files.Place]bool{}
	for key := range r.added {
		isApplied[key.patches] = true
	}
	for _, c := range r.overridden {
		if last := c.Layers[len(c.Layers)-1]; !isApplied[last] {
			isApplied[last] = true
			r.add(c.Controller, c.at)
		}
	}
}

// locate finds a controller's folder. If it is not followed, it notes what the patches may reach.
func (r *controllerReader) locate(c *Controller, path string, a gitops.Application) folder {
	own := c.Layers[0]
	if c.Source.Kind == gitops.Unclear && r.tree.Plan.Silences(catalog.SourceUnclear, own.Doc.Part.Text) {
		c.Source.Kind = gitops.Remote
	}
	if c.Source.Kind == gitops.Remote {
		return folder{unreadable: c.Source.Why}
	}
	at := r.tree.findFolder(own.File(), c.Source.Root, path)
	switch {
	case gitops.IsTemplate(path):
		c.reach = foldersFrom(c.Source.Root, a.PathPrefixes(path)...)
		return folder{unreadable: "the path " + path + " is a template"}
	case at.dir == "":
		return folder{unreadable: "the path " + path + " is not in this repository"}
	case c.Source.Root != "" && gitrepo.Root(at.dir) != c.Source.Root:
		c.Source = c.Source.AtLeast(gitops.Pinned, "the path "+path+" is in a Git submodule")
	}
	// Components are fetched with the folder, so they move with it at any revision.
	if c.Source.Kind == gitops.Pinned && hasEdits(own) {
		c.reach = foldersFrom(at.dir, "")
		return folder{unreadable: c.Source.Why}
	}
	return at
}

// findFolder looks for a path from the root of a checkout. Outside Git, it tries each folder above the file.
func (t *Tree) findFolder(from *files.File, root, path string) folder {
	var starts []string
	switch {
	case root != "":
		starts = []string{root}
	case filepath.Join("/", path) == string(filepath.Separator):
		starts = values.Filter(t.Plan.Roots, func(root string) bool { return workspace.IsBelow(from.Path, root) })
	default:
		for dir := filepath.Dir(from.Path); filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
			starts = append(starts, dir)
		}
	}
	for _, start := range starts {
		if dir, isDir := t.Files.Resolve(start, filepath.Join(".", path)); isDir {
			return folder{root: start, dir: dir}
		}
	}
	return folder{}
}

func (r *controllerReader) add(c *Controller, at folder) {
	k := &Kustomization{
		Place: c.Layers[0], Controller: c, Dir: at.dir, Unreadable: at.unreadable, Skipped: map[string]bool{},
	}
	// New patches go where the others are, or else beside the components.
	components := k.LayerWith("components")
	k.Place = components
	k.Place = k.LayerWith("patches")
	if !components.Has("components") {
		components = files.Place{}
	}
	key := controllerKey{at.dir, k.Place, components}
	if r.added[key] || !k.HasEdits() && !components.Has() {
		return
	}
	r.added[key] = true
	if k.Place != c.Layers[0] {
		c.Source = gitops.Source{} // An override file is in the folder, wherever the Application points.
	}
	if k.Dir != "" {
		k.Extends = r.tree.load(at.dir)
		if k.Extends == nil {
			k.Extends = r.tree.generate(k.Doc, at, c.Source)
		}
		k.include(k.Extends, files.Place{})
		r.tree.addInputs(k, "components")
	}
	r.tree.All = append(r.tree.All, k)
}

// generate returns the kustomization that Flux writes for a folder without one.
func (t *Tree) generate(controller *files.Document, at folder, source gitops.Source) *Kustomization {
	k := &Kustomization{Place: files.Place{Doc: controller}, Dir: at.dir, size: 1}
	ignore := gitops.NewSourceIgnore(t.Plan.Migrations, cmp.Or(at.root, at.dir), source.Ignore)
	// The function skips what it cannot read, so the walk has no error to return.
	_ = filepath.WalkDir(at.dir, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			if below := t.load(path); below != nil && !ignore.Excludes(below.File().Path) {
				k.include(below, files.Place{})
				return fs.SkipDir
			}
		case isYAMLFile(path, entry) && !ignore.Excludes(path):
			k.Inputs = append(k.Inputs, Input{Path: path})
		}
		return nil
	})
	t.All = append(t.All, k)
	return k
}
