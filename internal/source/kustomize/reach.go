package kustomize

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// reach is the local files that a controller's patches may meet, when no build shows which. The
// zero value reaches none.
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

// meets reports whether any file of a run is within reach.
func (r reach) meets(given *workspace.Tree, all []*kustomization) bool {
	if r.isRelease {
		return slices.ContainsFunc(given.Find("Chart.yaml"), r.isChart)
	}
	isWithin := func(path string) bool {
		return slices.ContainsFunc(r.prefixes, func(prefix string) bool {
			return strings.HasPrefix(path+string(filepath.Separator), prefix)
		})
	}
	if slices.ContainsFunc(given.Files, func(f *workspace.File) bool { return isWithin(f.Path) }) {
		return true
	}
	within := slices.DeleteFunc(slices.Clone(all), func(k *kustomization) bool { return !isWithin(k.dir) })
	return slices.ContainsFunc(closure(within...), func(k *kustomization) bool {
		return slices.ContainsFunc(k.inputs, func(in input) bool { return given.Has(in.path) })
	})
}

// isChart reports whether a Chart.yaml may be the release's, which names it by folder or by name.
func (r reach) isChart(chartFile string) bool {
	name := path.Base(r.chart)
	if name == "." || isTemplate(name) || name == filepath.Base(filepath.Dir(chartFile)) {
		return true
	}
	f, err := workspace.ReadOnly(chartFile)
	if err != nil {
		return true
	}
	root, err := yamledit.Read(f.Text)
	return err != nil || yamledit.Text(root, "name") == name
}
