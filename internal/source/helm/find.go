package helm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

const (
	chartFile    = "Chart.yaml"
	templatesDir = "templates"
	subchartsDir = "charts"
)

// folder is a chart on disk, with the subcharts below it.
type folder struct {
	path string
	// hasParent is set for a subchart whose parent the paths given do not cover.
	hasParent bool
	// templates are those that the paths given cover. others are the chart's remaining files that
	// mention Cluster API.
	templates, others []*workspace.File
}

// locator remembers which folders are charts.
type locator map[string]bool

func (l locator) isChart(dir string) bool {
	known, ok := l[dir]
	if !ok {
		info, err := os.Stat(filepath.Join(dir, chartFile))
		known = err == nil && info.Mode().IsRegular()
		l[dir] = known
	}
	return known
}

// chartOf returns the chart that a file is in, or "", and whether it is one of its templates. The
// chart may begin above the paths given.
func (l locator) chartOf(path string) (dir string, isTemplate bool) {
	for child := path; child != filepath.Dir(child); child = filepath.Dir(child) {
		if parent := filepath.Dir(child); l.isChart(parent) {
			return parent, child != path && filepath.Base(child) == templatesDir
		}
	}
	return "", false
}

// parentOf returns the chart that holds a subchart, or "".
func (l locator) parentOf(dir string) string {
	if above := filepath.Dir(dir); filepath.Base(above) == subchartsDir && l.isChart(filepath.Dir(above)) {
		return filepath.Dir(above)
	}
	return ""
}

// outermost follows a subchart up to the last parent that the paths given cover.
func (l locator) outermost(p *plan.Plan, dir string) string {
	for {
		parent := l.parentOf(dir)
		if parent == "" || !p.Has(filepath.Join(parent, chartFile)) {
			return dir
		}
		dir = parent
	}
}

// findCharts claims the templates of each chart in which a file mentions Cluster API.
func findCharts(p *plan.Plan) []*folder {
	charts, byPath := locator{}, map[string]*folder{}
	var folders []*folder
	for _, f := range p.Files {
		if f.Path == "" {
			continue
		}
		dir, isTemplate := charts.chartOf(f.Path)
		if dir == "" {
			continue
		}
		if dir = charts.outermost(p, dir); byPath[dir] == nil {
			byPath[dir] = &folder{path: dir, hasParent: charts.parentOf(dir) != ""}
			folders = append(folders, byPath[dir])
		}
		if c := byPath[dir]; isTemplate {
			p.Claim(f)
			c.templates = append(c.templates, f)
		} else {
			c.others = append(c.others, f)
		}
	}
	slices.SortFunc(folders, func(a, b *folder) int { return strings.Compare(a.path, b.path) })
	return folders
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
