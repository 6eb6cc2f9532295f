package helm

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/run/plan"
)

const (
	chartFile    = "Chart.yaml"
	templatesDir = "templates"
	subchartsDir = "charts"
)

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

// findCharts claims the templates of each chart that holds one of the plan's files.
func findCharts(p *plan.Plan) []*chart {
	folders, charts := locator{}, map[string]*chart{}
	for _, f := range p.Files {
		if f.Path == "" {
			continue
		}
		dir, isTemplate := folders.chartOf(f.Path)
		if dir == "" {
			continue
		}
		dir = folders.outermost(p, dir)
		if charts[dir] == nil {
			charts[dir] = newChart(p, dir)
			charts[dir].hasParent = folders.parentOf(dir) != ""
		}
		if c := charts[dir]; isTemplate {
			p.Claim(f)
			c.claimed = append(c.claimed, f)
		} else {
			c.others = append(c.others, f)
		}
	}
	return slices.SortedFunc(maps.Values(charts), func(a, b *chart) int { return strings.Compare(a.path, b.path) })
}
