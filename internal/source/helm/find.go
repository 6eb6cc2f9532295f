package helm

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

const (
	chartFile    = "Chart.yaml"
	valuesFile   = "values.yaml"
	schemaFile   = "values.schema.json"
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

// findCharts returns the charts that may give objects of the plan's kinds, and claims their templates.
func findCharts(p *plan.Plan, given []Values) []*chart {
	folders, charts := locator{}, map[string]*chart{}
	chartAt := func(dir string) *chart {
		if dir = folders.outermost(p, dir); charts[dir] == nil {
			charts[dir] = newChart(p, dir)
			charts[dir].hasParent = folders.parentOf(dir) != ""
		}
		return charts[dir]
	}
	isMentioning := map[string]bool{}
	for _, f := range p.Files {
		if f.Path == "" {
			continue
		}
		isMentioning[f.Path] = true
		if dir, isTemplate := folders.chartOf(f.Path); isTemplate {
			p.Claim(f)
			chartAt(dir).claimed = append(chartAt(dir).claimed, f)
		} else if dir != "" {
			chartAt(dir).others = append(chartAt(dir).others, f)
		}
	}
	inFolder := func(path, name string) bool { return strings.Contains(filepath.ToSlash(path), "/"+name+"/") }
	for _, path := range p.FindFunc(func(string) bool { return true }) {
		isPacked := strings.HasSuffix(path, ".tgz") && inFolder(path, subchartsDir)
		if isMentioning[path] || !isPacked && !inFolder(path, templatesDir) {
			continue
		}
		if dir, isTemplate := folders.chartOf(path); dir != "" && isPacked {
			chartAt(dir).hasPacked = true
		} else if isTemplate {
			if f, err := p.Open(path); err == nil { // Helm reports what it cannot read.
				chartAt(dir).silent = append(chartAt(dir).silent, f)
			}
		}
	}
	maps.DeleteFunc(charts, func(_ string, c *chart) bool { return !c.mayGiveObjects(given) })
	return slices.SortedFunc(maps.Values(charts), func(a, b *chart) int { return strings.Compare(a.path, b.path) })
}

// mayGiveObjects reports whether the chart has to be rendered: something in it or in the values names a known
// group, a template has a known kind under a computed version, or a dependency is packed.
func (c *chart) mayGiveObjects(given []Values) bool {
	gives := func(v Values) bool { return c.migrations.Mentions(fmt.Sprint(v.content)) }
	hasKind := func(f *workspace.File) bool {
		return computedVersion.MatchString(f.Text) &&
			slices.ContainsFunc(c.migrations.All(), func(m *rules.Migration) bool {
				return strings.Contains(f.Text, "kind: "+m.Kind)
			})
	}
	return len(c.claimed)+len(c.others) > 0 || c.hasPacked || slices.ContainsFunc(given, gives) ||
		slices.ContainsFunc(c.silent, hasKind)
}

var computedVersion = regexp.MustCompile(`(?m)^apiVersion:.*\{\{`)
