package view

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/health"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// camelWord finds where a long kind may break in the head of a column.
var camelWord = regexp.MustCompile(`[A-Z]+[^A-Z]*|[^A-Z]+`)

type page struct {
	*audit.Result
	Stages []audit.Stage
	First  []audit.Task
	Kinds  []string
	Grid   []gridRow
	Rows   []findingRow
	Rules  []string
	Style  template.CSS
	Script template.JS
	Policy string
}

type gridRow struct {
	ID      int
	Title   string
	State   health.State
	Waiting string
	Cells   []gridCell
}

// gridCell is the objects of one kind in one Cluster. State is the worst, and Worst how many have it.
type gridCell struct {
	Kind         string
	State        health.State
	Worst, Total int
}

type findingRow struct {
	report.Finding
	// Tree is the ID of the grid's row, or 0.
	Tree int
}

// HTML writes an audit's report as one page that loads nothing else.
func HTML(w io.Writer, r output.Report, _ output.Options) error {
	result := r.Summary.(*audit.Result)
	tasks := result.Tasks()
	p := page{
		Result: result, Stages: audit.Stages, First: tasks[:min(firstTasks, len(tasks))],
		Kinds: gridKinds(result.Trees), Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		Policy: fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'",
			digest(pageStyle), digest(pageScript)),
	}
	treeOf := map[report.Object]int{}
	for i, tree := range result.Trees {
		p.Grid = append(p.Grid, gridRowOf(i+1, tree, p.Kinds))
		for node := range tree.All() {
			treeOf[node.Object.Identity()] = i + 1
		}
	}
	rules := map[string]bool{}
	for _, f := range result.Findings {
		p.Rows = append(p.Rows, findingRow{f, treeOf[f.Object]})
		rules[f.Rule] = true
	}
	p.Rules = slices.Sorted(maps.Keys(rules))

	t, err := template.New("page").Funcs(template.FuncMap{
		"text": output.Printable, "join": strings.Join, "count": count[int], "dryRuns": dryRuns,
		"headline": headline, "percent": percentMigrated,
		"words": func(kind string) []string { return camelWord.FindAllString(kind, -1) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// digest lets the page's policy admit its own style and script, and no other.
func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// gridKinds returns the kinds that occur, those that make up a Cluster first.
func gridKinds(trees []*health.Tree) []string {
	present := map[string]bool{}
	for _, tree := range trees {
		for node := range tree.All() {
			present[node.Object.Kind] = true
		}
	}
	var kinds []string
	first := []string{"Cluster", "KubeadmControlPlane", "MachineDeployment", "MachineSet", "MachinePool", "Machine"}
	for _, kind := range first {
		if present[kind] {
			kinds = append(kinds, kind)
			delete(present, kind)
		}
	}
	return append(kinds, slices.Sorted(maps.Keys(present))...)
}

func gridRowOf(id int, tree *health.Tree, kinds []string) gridRow {
	r := gridRow{ID: id, Title: treeTitle(tree), State: tree.State, Cells: make([]gridCell, len(kinds))}
	if cluster := tree.Cluster(); cluster != nil {
		r.Waiting = cluster.Waiting()
	}
	for node := range tree.All() {
		cell := &r.Cells[slices.Index(kinds, node.Object.Kind)]
		cell.Kind, cell.Total = node.Object.Kind, cell.Total+1
		if node.State > cell.State {
			cell.State, cell.Worst = node.State, 0
		}
		if node.State == cell.State {
			cell.Worst++
		}
	}
	return r
}

// percentMigrated returns the share of a kind's objects that are stored at the new version, or -1 if it is unknown.
func percentMigrated(crd audit.CRD) int {
	switch {
	case crd.Migration == audit.Done:
		return 100
	case crd.Migration == audit.NotStarted:
		return 0
	case crd.Objects == nil || crd.StoredOld == nil || *crd.Objects == 0:
		return -1
	}
	return 100 * (*crd.Objects - *crd.StoredOld) / *crd.Objects
}
