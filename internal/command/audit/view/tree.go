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

var tones = map[health.State]report.Severity{health.Fault: report.Error, health.Warning: report.Warning, health.NotReady: report.Warning}

// forest draws the trees into one table.
type forest struct {
	*printer
	rows table
}

func (p *printer) trees() {
	if len(p.result.Trees) == 0 {
		return
	}
	p.linef("\nClusters (DESIRED is intent; CURRENT, READY and UP-TO-DATE are status)")
	f := &forest{p, table{{cells: strings.Fields("NAME STATE DESIRED CURRENT READY UP-TO-DATE")}}}
	byState := map[health.State][]*health.Tree{}
	for _, tree := range p.result.Trees {
		// Classes and resource sets belong to no Cluster, and are worth a row only when they need care.
		if tree.Name != "" || tree.State >= health.NotReady || p.Verbose {
			byState[tree.State] = append(byState[tree.State], tree)
		}
	}
	for state := health.Fault; state >= health.Healthy; state-- {
		trees := byState[state]
		shown := p.limit(len(trees), treesShown)
		for _, tree := range trees[:shown] {
			f.tree(tree)
		}
		if rest := len(trees) - shown; rest > 0 {
			f.rows = append(f.rows, row{cells: []string{fmt.Sprintf("and %d more", rest), state.String()}, tone: tones[state]})
		}
	}
	f.rows.write(p)
}

func (f *forest) tree(t *health.Tree) {
	if cluster := t.Cluster(); cluster != nil {
		f.node(cluster, treeTitle(t), t.State, "")
		return
	}
	f.rows = append(f.rows, row{cells: []string{f.text(treeTitle(t)), t.State.String()}, tone: tones[t.State]})
	f.children(f.worthShowing(t.Roots), "")
}

func treeTitle(t *health.Tree) string {
	switch {
	case t.Name == "":
		return strings.TrimPrefix(t.Namespace+"/", "/") + "(no Cluster)"
	case t.Cluster() == nil:
		return t.Namespace + "/" + t.Name + " (Cluster not seen)"
	}
	return t.Namespace + "/" + t.Name
}

func (f *forest) node(n *health.Node, title string, state health.State, indent string) {
	replicas := n.Object.Replicas
	f.rows = append(f.rows, row{tone: tones[state], cells: []string{
		f.text(title), state.String(),
		count(replicas.Desired, ""), count(replicas.Current, ""), count(replicas.Ready, ""), count(replicas.UpToDate, ""),
	}})
	children := f.worthShowing(n.Children)
	margin := indent + "   "
	if len(children) > 0 {
		margin = indent + "│  "
	}
	linef := func(format string, args ...any) {
		f.rows = append(f.rows, row{line: margin + fmt.Sprintf(format, args...)})
	}
	// An owner that is not ready repeats what its children say, so only the last in line speaks.
	if waiting := n.Waiting(); waiting != "" && (len(children) == 0 || n.State != health.NotReady || f.Verbose) {
		linef("%s", f.text(waiting))
	}
	for _, note := range n.Notes {
		if note.Source != nil || note.Severity == report.Info && !f.Verbose {
			continue
		}
		linef("%s: %s [%s]", f.severity(note.Severity), f.text(note.Message), note.Rule)
		if len(note.Heirs) > 0 {
			linef("  inherited by %s", f.text(strings.Join(note.Heirs, "; ")))
		}
	}
	f.children(children, indent)
}

func (f *forest) worthShowing(nodes []*health.Node) []*health.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *health.Node) bool { return n.Worst < health.NotReady && !f.Verbose })
}

func (f *forest) children(nodes []*health.Node, indent string) {
	type sort struct {
		kind  string
		state health.State
	}
	var shown []*health.Node
	var folded []sort
	seen := map[sort]int{}
	for _, n := range nodes {
		s := sort{n.Object.Kind, n.Worst}
		if seen[s]++; seen[s] <= siblingsShown || f.Verbose {
			shown = append(shown, n)
		} else if seen[s] == siblingsShown+1 {
			folded = append(folded, s)
		}
	}
	left := len(shown) + len(folded)
	branch := func() (here, below string) {
		if left--; left == 0 {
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
		title := here + "and " + output.Plural(seen[s]-siblingsShown, "more "+f.text(s.kind))
		f.rows = append(f.rows, row{cells: []string{title, s.state.String()}, tone: tones[s.state]})
	}
}
