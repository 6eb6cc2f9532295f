package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/command/audit/health"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// mainKinds make up a Cluster, and get a column each. More columns would not fit a screen.
var mainKinds = []string{"Cluster", "KubeadmControlPlane", "MachineDeployment", "MachineSet", "MachinePool", "Machine"}

// grid has a row for each Cluster, the most urgent first.
type grid struct {
	Kinds []string
	Rows  []*gridRow
}

type gridRow struct {
	tally
	ID, Title string
	// Cells has one for each of the grid's kinds, and Others one for each other kind that needs attention.
	Cells, Others []*gridCell
}

// gridCell is the objects of one kind in one Cluster.
type gridCell struct {
	tally
	Kind string
}

// tally sums up some objects: their entries in the list, and their conditions.
type tally struct {
	Entries, Blocking, Errors, Warnings int
	// State is the worst among the Objects that have conditions, and inState how many have it.
	State            health.State
	Objects, inState int
}

func (t *tally) addEntry(e entry) {
	t.Entries++
	if e.Blocks {
		t.Blocking++
	}
	switch e.Severity {
	case report.Error:
		t.Errors++
	case report.Warning:
		t.Warnings++
	}
}

func (t *tally) addObject(state health.State) {
	t.Objects++
	if state > t.State {
		t.State, t.inState = state, 0
	}
	if state == t.State {
		t.inState++
	}
}

// HasProblems reports whether any entry is more than a note or a state.
func (t *tally) HasProblems() bool { return t.Blocking+t.Errors+t.Warnings > 0 }

// Tone is the class that colours the objects. Findings count before conditions do.
func (t *tally) Tone() string {
	switch {
	case t.Blocking > 0:
		return "blocking"
	case t.Errors > 0:
		return "error"
	case t.Warnings > 0:
		return "warning"
	case t.Objects == 0:
		return "info"
	}
	return t.State.String()
}

// Label says why the objects have their tone.
func (t *tally) Label() string {
	switch {
	case t.Blocking > 0:
		return fmt.Sprintf("%d blocking", t.Blocking)
	case t.Errors > 0:
		return output.Plural(t.Errors, "error")
	case t.Warnings > 0:
		return output.Plural(t.Warnings, "warning")
	case t.Objects == 1:
		return t.State.String()
	}
	return fmt.Sprintf("%d/%d %s", t.inState, t.Objects, t.State)
}

func gridOf(trees []*health.Tree, entries []entry) grid {
	g := grid{Kinds: gridKinds(trees)}
	rows := map[group]*gridRow{}
	rowOf := func(owner group) *gridRow {
		if rows[owner] == nil {
			rows[owner] = newGridRow(owner, g.Kinds)
			g.Rows = append(g.Rows, rows[owner])
		}
		return rows[owner]
	}
	for _, tree := range trees {
		row := rowOf(group{tree.Namespace, tree.Name})
		row.Title = treeTitle(tree)
		// A Cluster's state is not simply the worst of its objects'.
		row.addObject(tree.State)
		for node := range tree.All() {
			row.cell(node.Object.Kind).addObject(node.State)
		}
	}
	for _, e := range entries {
		for _, owner := range e.groups {
			row := rowOf(owner)
			row.addEntry(e)
			if e.Object.Kind != "" {
				row.cell(e.Object.Kind).addEntry(e)
			}
		}
	}
	for _, row := range g.Rows {
		row.Others = slices.DeleteFunc(row.Others, func(cell *gridCell) bool {
			return !cell.HasProblems() && cell.State < health.Deleting
		})
	}
	slices.SortStableFunc(g.Rows, func(a, b *gridRow) int {
		return cmp.Or(b.Blocking-a.Blocking, b.Errors-a.Errors, cmp.Compare(b.State, a.State), b.Warnings-a.Warnings)
	})
	return g
}

func newGridRow(owner group, kinds []string) *gridRow {
	row := &gridRow{ID: owner.id(), Title: owner.title()}
	for _, kind := range kinds {
		row.Cells = append(row.Cells, &gridCell{Kind: kind})
	}
	return row
}

// cell returns the row's cell for a kind, which it adds if need be.
func (r *gridRow) cell(kind string) *gridCell {
	for _, cell := range slices.Concat(r.Cells, r.Others) {
		if cell.Kind == kind {
			return cell
		}
	}
	cell := &gridCell{Kind: kind}
	r.Others = append(r.Others, cell)
	return cell
}

// gridKinds returns those of the main kinds that occur.
func gridKinds(trees []*health.Tree) []string {
	present := map[string]bool{}
	for _, tree := range trees {
		for node := range tree.All() {
			present[node.Object.Kind] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(mainKinds), func(kind string) bool { return !present[kind] })
}
