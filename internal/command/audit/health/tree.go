package health

import (
	"iter"

	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// Tree is a Cluster with its objects. Name is empty for the objects of a namespace that belong to no Cluster.
type Tree struct {
	Namespace, Name string
	State           State
	// Roots is the Cluster alone if it was read, and else the objects that have no owner here.
	Roots []*Node
}

// Node is an object with those that it owns, the worst first.
type Node struct {
	Object *fleet.Object
	// Worst is the worst state of the node and all below it.
	State, Worst State
	Notes        []*Note
	Children     []*Node

	parent *Node
}

// Note is a finding about a node.
type Note struct {
	report.Finding
	// InheritedBy are the conditions, here and above, that are Unknown only because of this note.
	InheritedBy []string
	// Source is the note that has this one in its InheritedBy, or nil.
	Source *Note

	// unknown has the types of the conditions, if the note is about Unknown ones.
	unknown []string
}

func (n *Node) note(f report.Finding, fix string) *Note {
	if f.Severity == report.Info {
		fix = ""
	}
	note := &Note{Finding: n.Object.About(f, fix)}
	n.Notes = append(n.Notes, note)
	return note
}

// Cluster returns the Cluster's own node, or nil.
func (t *Tree) Cluster() *Node {
	if t.Roots[0].Object.GroupKind == fleet.ClusterKind {
		return t.Roots[0]
	}
	return nil
}

// All yields every node of the tree, owners first.
func (t *Tree) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { walk(t.Roots, yield) }
}

// All yields the node and every node below it, owners first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { walk([]*Node{n}, yield) }
}

func walk(nodes []*Node, yield func(*Node) bool) bool {
	for _, n := range nodes {
		if !yield(n) || !walk(n.Children, yield) {
			return false
		}
	}
	return true
}

// buildTrees arranges the objects that report their health, or should.
func buildTrees(f *fleet.Fleet) []*Tree {
	nodes := map[*fleet.Object]*Node{}
	for _, o := range f.Objects {
		if len(o.Conditions) > 0 || len(requiredOf(o)) > 0 || o.Failure != "" {
			nodes[o] = &Node{Object: o}
		}
	}
	var trees []*Tree
	byName := map[[2]string]*Tree{}
	for _, o := range f.Objects {
		n := nodes[o]
		if n == nil {
			continue
		}
		n.parent = parentOf(n, f, nodes)
		if n.parent != nil {
			n.parent.Children = append(n.parent.Children, n)
			continue
		}
		name := [2]string{o.Namespace, o.Cluster}
		if byName[name] == nil {
			byName[name] = &Tree{Namespace: o.Namespace, Name: o.Cluster}
			trees = append(trees, byName[name])
		}
		byName[name].Roots = append(byName[name].Roots, n)
	}
	return trees
}

// parentOf prefers the controlling owner, then any other, then the Cluster.
func parentOf(n *Node, f *fleet.Fleet, nodes map[*fleet.Object]*Node) *Node {
	if n.Object.GroupKind == fleet.ClusterKind {
		return nil
	}
	for _, controller := range []bool{true, false} {
		for _, ref := range n.Object.Owners {
			owner := nodes[f.Get(ref.In(n.Object.Namespace))]
			if owner != nil && ref.Controller == controller && !owner.isBelow(n) {
				return owner
			}
		}
	}
	return nodes[f.ClusterOf(n.Object)]
}

// isBelow guards against owners that form a cycle, which the API server allows.
func (n *Node) isBelow(other *Node) bool {
	for ; n != nil; n = n.parent {
		if n == other {
			return true
		}
	}
	return false
}
