package translate

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

// Group is the references and definitions of one kind that must be converted together.
type Group struct {
	Migration   *rules.Migration
	Targets     []Target
	Definitions []*patching.Definition
}

// Target is a reference, and a template that it may mean.
type Target struct {
	patching.TemplateRef
	// Template has either version. It is nil if the input does not hold it.
	Template *yaml.Node
	// OtherFile is set for a template whose ${VARIABLES} may not be substituted in the class.
	OtherFile bool
}

// Editor edits one class.
type Editor struct {
	class *patching.Class
	root  *yaml.Node
	// nodes holds the class's collections by the paths that they had before any edit.
	nodes      map[string]*yaml.Node
	conditions *conditions
}

// NewEditor takes a class's nodes and what they decode to.
func NewEditor(root *yaml.Node, class *patching.Class) *Editor {
	e := &Editor{class: class, root: root, nodes: map[string]*yaml.Node{}, conditions: newConditions(class)}
	remember := func(path fieldpath.Path) { e.nodes[path.String()] = nodeAt(root, path) }
	for _, ref := range class.Refs {
		remember(ref.Path)
	}
	for _, patch := range class.Patches {
		remember(patch.Path)
		for _, d := range patch.Definitions {
			remember(d.Path)
			for _, op := range d.Operations {
				remember(op.Path)
			}
		}
	}
	return e
}

func (e *Editor) node(path fieldpath.Path) *yaml.Node { return e.nodes[path.String()] }

// nodeAt returns the node at a path, or nil. It takes "-" for a list's first item.
func nodeAt(n *yaml.Node, path fieldpath.Path) *yaml.Node {
	for _, step := range path {
		if step == "-" && yamledit.Items(n) != nil {
			step = "0"
		}
		n = yamledit.At(n, []string{step})
	}
	return n
}

// translation is one attempt to convert a group.
type translation struct {
	*Editor
	Group
	changes  map[*patching.Operation]*opChange
	problems []patching.Problem
}

// Convert rewrites a group. After an error the nodes are half edited, and must be thrown away.
func (e *Editor) Convert(g Group) []patching.Problem {
	m := &translation{Editor: e, Group: g, changes: map[*patching.Operation]*opChange{}}
	for _, d := range g.Definitions {
		for _, op := range d.Operations {
			m.changes[op] = m.translate(op)
		}
	}
	var plans []*planner
	for _, target := range g.Targets {
		if !m.failed() {
			plans = append(plans, m.plan(target))
		}
	}
	if !m.failed() {
		m.emit(plans)
	}
	return m.problems
}

func (m *translation) failed() bool { return verify.Blocks(m.problems) }

func (m *translation) report(at fieldpath.Path, finding report.Finding) {
	isSame := func(p patching.Problem) bool { return p.Finding == finding && slices.Equal(p.Path, at) }
	if !slices.ContainsFunc(m.problems, isSame) {
		m.problems = append(m.problems, patching.Problem{Finding: finding, Path: at})
	}
}

func (m *translation) refuse(op *patching.Operation, fix, format string, args ...any) {
	cause := fmt.Sprintf(format, args...)
	finding := catalog.ClassPatchLeft.Findingf("in patch %s, %s", op.Definition.Patch.Name, cause)
	finding.Fix = fix + " " + patching.ByHand
	m.report(op.Path, finding)
}

// short names a field by the end of its path.
func short(path fieldpath.Path) string { return path[max(0, len(path)-3):].String() }
