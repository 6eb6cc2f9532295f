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

// opChange is what one old operation does, in terms of the new version.
type opChange struct {
	*patching.Operation
	// write has no path if the field was removed.
	write
	// movedOut is for the fields that lay inside the old path and now lie elsewhere.
	movedOut []write
	// movedIn lists the fields that lay outside the old path and now lie inside the new one.
	movedIn []fieldpath.Path
	// when is the condition of a change that was gathered from its own patch, and otherwise nil.
	when *logic.Formula
	// done is set on a planner's own copy, once it was made along with an earlier one.
	done bool
}

// write sets a field, or clears it if it has no value.
type write struct {
	path    fieldpath.Path
	value   *value
	content *fieldState
	// isArgument is set where the path ends in an argument's name.
	isArgument bool
	// comment stood above a field that became an operation of its own.
	comment string
	// guard is when the value is not empty, if the write must be skipped otherwise.
	guard *logic.Formula
	// onlyNull is set if the empty value is a null. That never worked, so the guard is optional.
	onlyNull bool
	// isPartial is set where guards inside the value may leave fields out.
	isPartial bool
}

func isExpression(n *yaml.Node) bool { return placeholder.In(n.Value) }

func (m *translation) translate(op *patching.Operation) *opChange {
	old := op.Target()
	target := m.Migration.Map(old)
	c := &opChange{Operation: op, write: write{path: target.Path}}
	static := yamledit.Get(m.node(op.Path), "value")
	switch {
	case len(old) == 0 || op.Op != patching.Remove && static == nil && op.Variable == "" && op.Template == "",
		!slices.Contains([]string{patching.Add, patching.Replace, patching.Remove}, op.Op):
		m.refuse(op, "Correct it, and convert again.",
			"an operation lacks its path or its value, or is not add, replace or remove")
		return c
	case m.hidesRule(old):
		m.refuse(op, "Write the path out, and convert again.",
			"a variable in the path %s hides which field it means", op.Pointer)
		return c
	case target.Path == nil:
		if op.Op != patching.Remove {
			text := yamledit.Plain(yamledit.Text(static))
			m.dropped(op, rewrite.Dropped{Rule: target.Rule, Key: yamledit.String(""), Value: text})
		}
		return c
	case len(target.Rest) > 0 && target.Rule.Change.ChangesValue() && !target.Rule.Change.IsArgumentList:
		m.refuse(op, "Set the whole of "+target.Rule.From.Last()+" in one operation, and convert again.",
			"%s picks one entry of a field that must be %s", op.Pointer, target.Rule.Change.Form)
		return c
	}
	c.isArgument = stepAt(m.Migration, old[:len(old)-1]).Change().IsArgumentList
	c.findMovedFields(m.Migration, old, target)
	switch {
	case op.Op == patching.Remove:
	case op.Variable != "":
		m.fromVariable(c)
	case op.Template != "":
		m.fromTemplate(c, op.Template)
	default:
		m.fromLiteral(c, static)
	}
	m.guard(op, &c.write)
	for i := range c.movedOut {
		m.guard(op, &c.movedOut[i])
	}
	return c
}

// hidesRule reports whether a placeholder stands where a path's step decides which rule applies.
func (m *translation) hidesRule(old fieldpath.Path) bool {
	i := slices.IndexFunc(old, placeholder.In)
	return i >= 0 && (len(m.Migration.Map(old[:i]).Below) > 0 || stepAt(m.Migration, old[:i]).Change().IsArgumentList)
}

// findMovedFields lists the fields that move out of the operation's field, or into it.
func (c *opChange) findMovedFields(migration *rules.Migration, old fieldpath.Path, target rules.Target) {
	if target.Also != nil {
		c.movedOut = append(c.movedOut, write{path: target.Also})
	}
	for _, rule := range migration.Rules {
		if rule.Wraps() && slices.Equal(rule.Unless, old) && c.Op != patching.Remove {
			// The old version ignored the fallback from here on. The new one refuses the two together.
			c.movedOut = append(c.movedOut, write{path: rule.To})
		}
		for _, to := range []fieldpath.Path{rule.To, rule.Also} {
			if rule.From == nil || to == nil || slices.Contains(to, fieldpath.Item) {
				continue
			}
			wasInside, isInside := rule.From.HasPrefix(old), to.HasPrefix(c.path)
			switch {
			case wasInside && !isInside && len(rule.From) > len(old):
				c.movedOut = append(c.movedOut, write{path: to})
			case isInside && !wasInside && !old.HasPrefix(rule.From) && !c.isTwin(migration, rule):
				c.movedIn = append(c.movedIn, to)
			}
		}
	}
}

// isTwin reports whether a rule is about another old name for the operation's field, or a field inside that.
// The operation is meant to overwrite what came from there.
func (c *opChange) isTwin(migration *rules.Migration, rule *rules.Rule) bool {
	isTarget := func(r *rules.Rule) bool { return slices.Equal(r.To, c.path) }
	return slices.ContainsFunc(migration.Rules, func(r *rules.Rule) bool { return isTarget(r) && r.Unless != nil }) &&
		slices.ContainsFunc(migration.Rules, func(r *rules.Rule) bool {
			return isTarget(r) && r.From != nil && rule.From.HasPrefix(r.From)
		})
}

func (m *translation) dropped(op *patching.Operation, d rewrite.Dropped) {
	finding := manifest.DroppedFinding(d, "")
	finding.Message = "in patch " + op.Definition.Patch.Name + ", " + finding.Message
	finding.Line, finding.Column = 0, 0
	m.report(op.Path, finding)
}

// rewriteAt runs rules on an operation's value, and returns the object that was made up around it.
func (m *translation) rewriteAt(c *opChange, n *yaml.Node, only *rules.Migration, opts rewrite.Options) *yaml.Node {
	object := yamledit.Nest(c.Target(), n)
	result := rewrite.Object(object, only, opts)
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

// fromLiteral converts an operation's `value`.
func (m *translation) fromLiteral(c *opChange, n *yaml.Node) {
	object := m.rewriteAt(c, n, m.Migration, rewrite.Options{})
	if c.isArgument {
		if list := nodeAt(object, c.path[:len(c.path)-1]); len(yamledit.Items(list)) == 1 {
			c.value = literal(n)
			c.content = known(c.value)
		}
		return
	}
	if converted := nodeAt(object, c.path); converted != nil {
		c.value, c.content = literal(converted), m.describe(c.path, converted, nodeReader{scalar: literal})
	}
	c.readMovedOut(object, literal)
}

// readMovedOut takes the values of the fields that moved out from a converted object, and returns their comments.
func (c *opChange) readMovedOut(object *yaml.Node, scalar func(*yaml.Node) *value) (comments string) {
	for i := range c.movedOut {
		w := &c.movedOut[i]
		parent := nodeAt(object, w.path[:len(w.path)-1])
		at := yamledit.Index(parent, w.path.Last())
		if at < 0 {
			continue
		}
		w.value, w.comment = scalar(parent.Content[at+1]), parent.Content[at].HeadComment
		w.content = known(w.value)
		comments += w.comment
		if remark := parent.Content[at+1].LineComment; remark != "" {
			comments += remark + "\n"
			if w.value != nil && w.value.node == nil {
				w.comment += remark + "\n"
			}
		}
	}
	return comments
}
