package tree

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// MayReachGivenFiles reports whether the patches in a file may apply to a file of the run, when no
// build shows what they apply to. The controller is nil for patches that the file gives to others.
func (t *Tree) MayReachGivenFiles(f *files.File, controller *Kustomization) bool {
	if controller == nil {
		return t.reachesGivenFiles(t.reachOfGivenPatches(f))
	}
	return t.reachesGivenFiles(controller.Controller.reach)
}

// reach is the local files that a controller's patches may apply to. The zero value reaches none.
type reach struct {
	// prefixes are how the paths of its folders begin.
	prefixes []string
	// isRelease is set for a HelmRelease. Its chart is "" if another object names that.
	isRelease bool
	chart     string
}

// foldersFrom reaches the folders of a checkout whose paths begin in one of some ways.
func foldersFrom(root string, prefixes ...string) (r reach) {
	for _, prefix := range prefixes {
		// The last element may be unfinished, so a letter protects it from being cleaned.
		r.prefixes = append(r.prefixes, strings.TrimSuffix(filepath.Join(root, prefix+"x"), "x"))
	}
	return r
}

func (t *Tree) reachesGivenFiles(r reach) bool {
	if r.isRelease {
		return slices.ContainsFunc(t.Plan.Find("Chart.yaml"), r.isChart)
	}
	isWithin := func(path string) bool {
		return slices.ContainsFunc(r.prefixes, func(prefix string) bool {
			return strings.HasPrefix(path+string(filepath.Separator), prefix)
		})
	}
	if slices.ContainsFunc(t.Plan.Files, func(f *workspace.File) bool { return isWithin(f.Path) }) {
		return true
	}
	within := values.Filter(t.All, func(k *Kustomization) bool { return isWithin(k.Dir) })
	return slices.ContainsFunc(Closure(within...), func(k *Kustomization) bool { return k.listsFile(t.Plan.Has) })
}

// isChart reports whether a Chart.yaml may be the release's, which names it by folder or by name.
func (r reach) isChart(chartFile string) bool {
	name := path.Base(r.chart)
	if name == "." || gitops.IsTemplate(name) || name == filepath.Base(filepath.Dir(chartFile)) {
		return true
	}
	f, err := workspace.ReadOnly(chartFile)
	if err != nil {
		return true
	}
	root, err := yamledit.Read(f.Text)
	return err != nil || yamledit.Text(root, "name") == name
}

// reachOfGivenPatches is for a file whose patches write the patches of controllers. Those may reach
// every folder that a controller or a patch names in the builds that use the file.
func (t *Tree) reachOfGivenPatches(f *files.File) reach {
	uses := t.Including(func(k *Kustomization) bool { return k.File() == f || slices.Contains(k.editPaths(), f.Path) })
	root := gitrepo.Root(f.Path)
	var paths []string
	for _, k := range Closure(values.Filter(t.All, func(k *Kustomization) bool { return uses[k] })...) {
		if k.Unreadable != "" || k.Has("replacements") {
			return foldersFrom(root, "")
		}
		paths = append(paths, pathsIn(k.Doc)...)
		for _, path := range k.editPaths() {
			paths = append(paths, pathsIn(t.Files.Open(path).Documents()...)...)
		}
		for _, resource := range t.Resources(k) {
			paths = append(paths, controllerPaths(resource)...)
		}
	}
	if len(paths) == 0 {
		return foldersFrom(root, "")
	}
	for i, path := range paths {
		paths[i] = gitops.TemplatePrefix(path + "/")
	}
	return foldersFrom(root, paths...)
}

func controllerPaths(f *files.File) (paths []string) {
	for _, d := range f.Documents() {
		switch kind := d.Top().Text("kind"); {
		case !gitops.IsController(d.Top()):
		case kind == "Kustomization":
			paths = append(paths, d.Top().Text("spec", "path"))
		case kind == "Application", kind == "ApplicationSet":
			paths = append(paths, pathsIn(d)...)
		}
	}
	return paths
}

// pathsIn returns every field named path, and the value of every operation that sets one, also from
// the patches that a document holds as text. Too many do no harm.
func pathsIn(docs ...*files.Document) (paths []string) {
	for _, d := range docs {
		for _, at := range d.Top().All() {
			switch path := at.Text("path"); {
			case at.HoldsYAML() && strings.Contains(at.Masked(), "path"):
				paths = append(paths, pathsIn(at.Inner()...)...)
			case path != "" && !at.Has("op"):
				paths = append(paths, path)
			case strings.HasSuffix(path, "/path"):
				paths = append(paths, at.Text("value"))
			}
		}
	}
	return paths
}
