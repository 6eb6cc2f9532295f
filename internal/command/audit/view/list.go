package view

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/health"
	"github.com/capi-migrate/capi-migrate/report"
)

// list is the table at the end of the page, with the choices of its filters.
type list struct {
	Entries      []entry
	Rules, Kinds []string
	// Commands has the fixes' commands once each, since thousands of findings can share one long script.
	Commands []string
}

// entry is a finding, or else a controller's reason for a state that is no finding, such as not-ready.
type entry struct {
	report.Finding
	listedFix
	// State is set if the entry is no finding.
	State health.State
	// Task is the entry's number under "Fix first", or 0.
	Task int
	// groups are the grid's rows that it counts in.
	groups []group
}

// listedFix is a fix whose Commands are a number, from 1, among the list's. It is 0 if there are none.
type listedFix struct {
	Advice   string
	Commands int
}

// group is a Cluster. Without a name it is what belongs to no Cluster in a namespace, and without a
// namespace too it is the management cluster as a whole.
type group struct{ namespace, name string }

// id names the group in the page's address and attributes. It has no spaces.
func (g group) id() string { return url.PathEscape(g.namespace) + "/" + url.PathEscape(g.name) }

func (g group) title() string {
	switch {
	case g == group{}:
		return "(management cluster)"
	case g.name == "":
		return g.namespace + "/(no Cluster)"
	}
	return g.namespace + "/" + g.name
}

// groupsOf returns the Clusters that --cluster selects a finding for, or else its namespace.
func groupsOf(r *audit.Result, f report.Finding) []group {
	var groups []group
	for _, cluster := range r.ClustersOf(f) {
		groups = append(groups, group{cluster.Namespace, cluster.Name})
	}
	if groups == nil {
		return []group{{namespace: f.Object.Namespace}}
	}
	return groups
}

func listOf(r *audit.Result, first []audit.Task) list {
	taskOf := map[report.Finding]int{}
	for i, task := range first {
		for _, f := range task {
			taskOf[f] = i + 1
		}
	}
	var entries []entry
	var commands []string
	fixes := map[string]listedFix{}
	for _, f := range r.Findings {
		listed, seen := fixes[f.Fix]
		if !seen {
			fix := fixOf(f.Fix)
			listed.Advice = fix.Advice
			if fix.Commands != "" {
				commands = append(commands, fix.Commands)
				listed.Commands = len(commands)
			}
			fixes[f.Fix] = listed
		}
		entries = append(entries, entry{Finding: f, listedFix: listed, Task: taskOf[f], groups: groupsOf(r, f)})
	}
	// Why an object is not ready matters more than the notes, which come last among the findings.
	notes := slices.IndexFunc(entries, func(e entry) bool { return !e.isProblem() })
	if notes < 0 {
		notes = len(entries)
	}
	entries = slices.Insert(entries, notes, reasons(r.Trees)...)

	rules, kinds := map[string]bool{}, map[string]bool{}
	for _, e := range entries {
		rules[e.Rule], kinds[e.Object.Kind] = true, true
	}
	delete(rules, "")
	delete(kinds, "")
	return list{entries, slices.Sorted(maps.Keys(rules)), slices.Sorted(maps.Keys(kinds)), commands}
}

// reasons explains the states that no finding explains.
func reasons(trees []*health.Tree) []entry {
	var entries []entry
	for _, tree := range trees {
		for node := range tree.All() {
			waiting := node.Waiting()
			if node.State == health.Healthy || waiting == "" && len(node.Notes) > 0 {
				continue
			}
			reason := report.Finding{
				Object: node.Object.Identity(), Message: cmp.Or(waiting, "its controller gives no reason"),
			}
			groups := []group{{tree.Namespace, tree.Name}}
			entries = append(entries, entry{Finding: reason, State: node.State, groups: groups})
		}
	}
	return entries
}

func (e entry) isProblem() bool {
	return e.Blocks || e.Severity == report.Error || e.Severity == report.Warning
}

// Severities returns the values of the Severity filter that show the entry.
func (e entry) Severities() string {
	values := []string{cmp.Or(string(e.Severity), "state")}
	if e.Blocks {
		values = append(values, "blocking")
	}
	if e.isProblem() {
		values = append(values, "problem")
	}
	return strings.Join(values, " ")
}

// Groups returns the values of the Cluster filter that show the entry.
func (e entry) Groups() string {
	var ids []string
	for _, g := range e.groups {
		ids = append(ids, g.id())
	}
	return strings.Join(ids, " ")
}

// Aliases returns what a search finds the entry by, beside its text: its object as kubectl names it, and its Clusters.
func (e entry) Aliases() string {
	o := e.Object
	aliases := []string{o.Kind + "/" + o.Name}
	if apiGroup, _, hasGroup := strings.Cut(o.APIVersion, "/"); hasGroup {
		aliases = append(aliases, o.Kind+"."+apiGroup+"/"+o.Name)
	}
	for _, g := range e.groups {
		if g.name != "" {
			aliases = append(aliases, "cluster/"+g.name, g.namespace+"/"+g.name+"/"+o.Name)
		}
	}
	return strings.Join(aliases, " ")
}
