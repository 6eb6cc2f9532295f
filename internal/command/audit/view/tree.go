package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/audit/health"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// How much of the fleet is shown without --verbose.
const (
	treesShown    = 10 // of each state
	siblingsShown = 3  // of each kind and state
)

var stateColors = map[health.State]report.Severity{
	health.Fault: report.Error, health.Warning: report.Warning, health.NotReady: report.Warning,
}

// treePrinter draws the trees into one table.
type treePrinter struct {
	*printer
	rows table
	// blocking counts each Cluster's findings that are in the way of the next step.
	blocking map[group]int
}

func (p *printer) trees() {
	if len(p.result.Trees) == 0 {
		return
	}
	p.linef("\nClusters (DESIRED is intent; CURRENT, READY and UP-TO-DATE are status)")
	f := &treePrinter{printer: p, blocking: map[group]int{}}
	f.rows = table{{cells: strings.Fields("NAME STATE DESIRED CURRENT READY UP-TO-DATE")}}
	for _, finding := range p.result.Findings {
		if finding.Blocks {
			for _, owner := range groupsOf(p.result, finding) {
				f.blocking[owner]++
			}
		}
	}
	byState := map[health.State][]*health.Tree{}
	for _, tree := range p.result.Trees {
		// Classes and resource sets belong to no Cluster, and get a row only when something is wrong.
		if tree.Name != "" || tree.State >= health.NotReady || p.Verbose {
			byState[tree.State] = append(byState[tree.State], tree)
		}
	}
	for state := health.Fault; state >= health.Healthy; state-- {
		trees := byState[state]
		slices.SortStableFunc(trees, func(a, b *health.Tree) int { return f.blockersOf(b) - f.blockersOf(a) })
		shown := p.limit(len(trees), treesShown)
		for _, tree := range trees[:shown] {
			f.tree(tree)
		}
		if rest := len(trees) - shown; rest > 0 {
			f.addRow(fmt.Sprintf("and %d more", rest), state)
		}
	}
	f.rows.write(p)
}

func (f *treePrinter) addRow(title string, state health.State, counts ...string) {
	f.rows = append(f.rows, row{cells: append([]string{title, state.String()}, counts...), color: stateColors[state]})
}

func (f *treePrinter) blockersOf(t *health.Tree) int { return f.blocking[group{t.Namespace, t.Name}] }

func (f *treePrinter) tree(t *health.Tree) {
	top := len(f.rows)
	if cluster := t.Cluster(); cluster != nil {
		f.node(cluster, treeTitle(t), t.State, "")
	} else {
		f.addRow(f.text(treeTitle(t)), t.State)
		f.children(f.worthShowing(t.Roots), "")
	}
	// A healthy Cluster can still be in the way.
	if n := f.blockersOf(t); n > 0 && t.Name != "" {
		f.rows[top].remark = output.Paint(fmt.Sprintf("%d blocking", n), report.Error, f.Options)
	}
}

func treeTitle(t *health.Tree) string {
	title := group{t.Namespace, t.Name}.title()
	if t.Name != "" && t.Cluster() == nil {
		return title + " (Cluster not seen)"
	}
	return title
}

func (f *treePrinter) node(n *health.Node, title string, state health.State, indent string) {
	replicas := n.Object.Replicas
	f.addRow(f.text(title), state, count(replicas.Desired, ""), count(replicas.Current, ""),
		count(replicas.Ready, ""), count(replicas.UpToDate, ""))
	children := f.worthShowing(n.Children)
	prefix := indent + "   "
	if len(children) > 0 {
		prefix = indent + "│  "
	}
	linef := func(format string, args ...any) {
		f.rows = append(f.rows, row{line: prefix + fmt.Sprintf(format, args...)})
	}
	// An owner that is not ready repeats what its children say, so only the deepest one says why.
	if waiting := n.Waiting(); waiting != "" && (len(children) == 0 || n.State != health.NotReady || f.Verbose) {
		linef("%s", f.text(waiting))
	}
	for _, note := range n.Notes {
		if note.Source != nil || note.Severity == report.Info && !f.Verbose {
			continue
		}
		linef("%s: %s [%s]", f.severity(note.Severity), f.text(note.Message), note.Rule)
		if len(note.InheritedBy) > 0 {
			linef("  inherited by %s", f.text(strings.Join(note.InheritedBy, "; ")))
		}
	}
	f.children(children, indent)
}

func (f *treePrinter) worthShowing(nodes []*health.Node) []*health.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *health.Node) bool {
		return n.Worst < health.NotReady && !f.Verbose
	})
}

func (f *treePrinter) children(nodes []*health.Node, indent string) {
	type siblings struct {
		kind  string
		state health.State
	}
	var shown []*health.Node
	var folded []siblings
	seen := map[siblings]int{}
	for _, n := range nodes {
		s := siblings{n.Object.Kind, n.Worst}
		seen[s]++
		if seen[s] <= siblingsShown || f.Verbose {
			shown = append(shown, n)
		} else if seen[s] == siblingsShown+1 {
			folded = append(folded, s)
		}
	}
	left := len(shown) + len(folded)
	branch := func() (here, below string) {
		left--
		if left == 0 {
			return indent + "└─ ", indent + "   "
		}
		return indent + "├─ ", indent + "│  "
	}
	for _, n := range shown {
		here, below := branch()
		f.node(n, here+n.Object.Kind+" "+n.Object.Name, n.State, below)
	}
	for _, s := range folded {
		here, _ := branch()
		f.addRow(here+"and "+output.Plural(seen[s]-siblingsShown, "more "+f.text(s.kind)), s.state)
	}
}
