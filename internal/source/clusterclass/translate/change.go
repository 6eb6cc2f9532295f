package translate

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

// change is what one old operation does, in terms of v1beta2.
type change struct {
	*patching.Operation
	// write has no path where v1beta2 has no such field.
	write
	// side is for the fields that lay inside the old path and now lie elsewhere.
	side []write
	// keeps lists the fields that lay outside the old path and now lie inside the new one.
	keeps []fieldpath.Path
	// done is set on a planner's own copy, once it was made along with an earlier one.
	done bool
}

// write sets a field, or clears it if it has no value.
type write struct {
	path    fieldpath.Path
	value   *value
	content *field
	// isArgument is set where the path ends in an argument's name.
	isArgument bool
	// comment stood above a field that became an operation of its own.
	comment string
	// guard is when the value is not empty, if the write must be skipped otherwise.
	guard *logic.Formula
	// onlyNull is set where v1beta1 refused the empty value too, so that the guard can be done without.
	onlyNull bool
	// isPartial is set where guards inside the value may leave fields out.
	isPartial bool
}

func isExpression(n *yaml.Node) bool { return placeholder.In(n.Value) }

func (m *move) translate(op *patching.Operation) *change {
	old := op.Target()
	target := m.Migration.Map(old)
	c := &change{Operation: op, write: write{path: target.Path}}
	static := yamledit.Get(m.node(op.Path), "value")
	switch {
	case len(old) == 0 || op.Op != patching.Remove && static == nil && op.Variable == "" && op.Template == "",
		!slices.Contains([]string{patching.Add, patching.Replace, patching.Remove}, op.Op):
		m.refuse(op, "Correct it, and convert again.", "an operation lacks its path or its value, or is not add, replace or remove")
		return c
	case m.hidesRule(old):
		m.refuse(op, "Write the path out, and convert again.", "a variable in the path %s hides which field it means", op.Pointer)
		return c
	case target.Path == nil:
		if op.Op != patching.Remove {
			m.dropped(op, rewrite.Dropped{Rule: target.Rule, Key: yamledit.String(""), Value: yamledit.Plain(yamledit.Text(m.node(op.Path), "value"))})
		}
		return c
	case len(target.Rest) > 0 && target.Rule.Change.ChangesValue() && !target.Rule.Change.IsArgumentList:
		m.refuse(op, "Set the whole of "+target.Rule.From.Last()+" in one operation, and convert again.",
			"%s picks one entry of a field that must be %s", op.Pointer, target.Rule.Change.Form)
		return c
	}
	c.isArgument = stepAt(m.Migration, old[:len(old)-1]).Change().IsArgumentList
	c.findNeighbours(m.Migration, old, target)
	switch {
	case op.Op == patching.Remove:
	case op.Variable != "":
		m.fromVariable(c)
	case op.Template != "":
		m.fromTemplate(c, op.Template)
	default:
		m.fromNodes(c, static)
	}
	m.guard(op, &c.write)
	for i := range c.side {
		m.guard(op, &c.side[i])
	}
	return c
}

// hidesRule reports whether a placeholder stands where a path's step decides which rule applies.
func (m *move) hidesRule(old fieldpath.Path) bool {
	i := slices.IndexFunc(old, placeholder.In)
	return i >= 0 && (len(m.Migration.Map(old[:i]).Below) > 0 || stepAt(m.Migration, old[:i]).Change().IsArgumentList)
}

func (c *change) findNeighbours(migration *rules.Migration, old fieldpath.Path, target rules.Target) {
	if target.Also != nil {
		c.side = append(c.side, write{path: target.Also})
	}
	for _, rule := range migration.Rules {
		for _, to := range []fieldpath.Path{rule.To, rule.Also} {
			if rule.From == nil || to == nil || slices.Contains(to, fieldpath.Item) {
				continue
			}
			wasInside, isInside := rule.From.HasPrefix(old), to.HasPrefix(c.path)
			switch {
			case wasInside && !isInside && len(rule.From) > len(old):
				c.side = append(c.side, write{path: to})
			case isInside && !wasInside && !old.HasPrefix(rule.From):
				c.keeps = append(c.keeps, to)
			}
		}
	}
}

func (m *move) dropped(op *patching.Operation, d rewrite.Dropped) {
	finding := manifest.DroppedFinding(d, "")
	finding.Message, finding.Line, finding.Column = "in patch "+op.Definition.Patch.Name+", "+finding.Message, 0, 0
	m.report(op.Path, finding)
}

// rewriteAt runs rules on an operation's value, and returns the object that was made up around it.
func (m *move) rewriteAt(c *change, n *yaml.Node, migration *rules.Migration, opts rewrite.Options) *yaml.Node {
	object := yamledit.Nest(c.Target(), n)
	result := rewrite.Object(object, migration, opts)
	for _, finding := range result.Findings {
		if finding.Severity == report.Error {
			m.refuse(c.Operation, finding.Fix, "%s", placeholder.Restore(finding.Message))
		} else {
			finding.Line, finding.Column = 0, 0
			m.report(c.Path, finding)
		}
	}
	for _, d := range result.Dropped {
		m.dropped(c.Operation, d)
	}
	return object
}

func (m *move) fromNodes(c *change, n *yaml.Node) {
	if c.isArgument {
		list := nodeAt(m.rewriteAt(c, n, m.Migration, rewrite.Options{}), c.path[:len(c.path)-1])
		if len(yamledit.Items(list)) == 1 {
			c.value = literally(n)
			c.content = known(c.value)
		}
		return
	}
	object := m.rewriteAt(c, n, m.Migration, rewrite.Options{})
	if converted := nodeAt(object, c.path); converted != nil {
		c.value, c.content = literally(converted), m.describe(c.path, converted, reading{scalar: literally})
	}
	c.readSides(object, literally)
}

// readSides returns the comments that go with the fields.
func (c *change) readSides(object *yaml.Node, scalar func(*yaml.Node) *value) (comments string) {
	for i := range c.side {
		w := &c.side[i]
		parent := nodeAt(object, w.path[:len(w.path)-1])
		if at := yamledit.Index(parent, w.path.Last()); at >= 0 {
			w.value, w.comment = scalar(parent.Content[at+1]), parent.Content[at].HeadComment
			w.content, comments = known(w.value), comments+w.comment
			if remark := parent.Content[at+1].LineComment; remark != "" {
				if comments += remark + "\n"; w.value != nil && w.value.node == nil {
					w.comment += remark + "\n"
				}
			}
		}
	}
	return comments
}
