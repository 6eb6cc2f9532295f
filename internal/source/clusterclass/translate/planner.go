package translate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

// edit is an operation of the converted class.
type edit struct {
	op    string
	path  fieldpath.Path
	value *value
	// at is the old operation in whose place it stands, and from the one whose node it takes over, if any.
	at, from *patching.Operation
	comment  string
}

// purpose says why a patch is added to the class. Added patches stand around their neighbour in this order.
type purpose int

const (
	parentsBefore purpose = iota
	removalBefore
	parentsLast
	ownPatch
	continued
	removalAfter
	parentsAfter
	guarded
)

// section is the edits to one template that stand in one patch.
type section struct {
	patch   *patching.Patch
	purpose purpose
	when    *logic.Formula
	// level counts how often the patch had to be split before this section. See [planner.split].
	level int
	// round keeps apart the sections that add parents and must stay in their order.
	round int
	edits []edit
}

// stage is changes that are made under one condition.
type stage struct {
	section
	changes []*change
}

// planner follows the changes through one template.
type planner struct {
	*move
	target   Target
	object   *field
	sections []*section
	// stages begins with the current one. at is the operation being replaced.
	stages []*stage
	at     *change
	// cleared lists the paths whose parents the current stage may have left empty.
	cleared []fieldpath.Path
	round   int
	// guardedPaths lists where a guard may leave out what v1beta1 had as an empty value.
	guardedPaths []fieldpath.Path
}

func (m *move) plan(target Target) *planner {
	p := &planner{move: m, target: target, object: m.describeTemplate(target)}
	hadSpec := p.field(templateSpec).present == logic.True
	var emptier *patching.Operation
	for p.stages = p.findStages(); len(p.stages) > 0 && !m.stuck(); p.stages = p.stages[1:] {
		p.round = 0
		p.supplyParents()
		for changes := p.stages[0].changes; len(changes) > 0; changes = changes[1:] {
			switch c := changes[0]; {
			case c.done:
			case c.isArgument:
				p.changeArguments(changes)
			default:
				p.change(c)
			}
		}
		p.sweep()
		if emptier == nil && p.lacksSpec() != logic.False {
			emptier = p.at.Operation
		}
	}
	if hadSpec && p.lacksSpec() != logic.False {
		p.assumeSpec(emptier)
	}
	return p
}

func (m *move) describeTemplate(target Target) *field {
	if target.Template == nil {
		return opaque()
	}
	// What a tool writes into the template cannot be repeated in the class.
	written := map[[2]int]bool{}
	yamledit.Walk(target.Template, func(n *yaml.Node) {
		written[[2]int{n.Line, n.Column}] = rewrite.HasSetter(n) || target.OtherFile && (isExpression(n) || strings.Contains(n.Value, "$$"))
	})
	object := yamledit.Copy(target.Template)
	if yamledit.Text(object, "apiVersion") == m.Migration.OldAPIVersion() {
		rewrite.Object(object, m.Migration, rewrite.Options{})
	}
	return m.describe(nil, object, reading{scalar: func(n *yaml.Node) *value {
		if written[[2]int{n.Line, n.Column}] {
			return nil
		}
		return &value{node: n, fromTemplate: true}
	}})
}

func overlap(a, b fieldpath.Path) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

func (p *planner) when() *logic.Formula { return p.stages[0].when }

func (p *planner) field(path fieldpath.Path) *field {
	f := p.object
	for depth := range path {
		f = p.conditions.child(f, path[:depth+1])
	}
	return f
}

func (p *planner) note(path fieldpath.Path, when *logic.Formula, content *field) {
	p.object = p.conditions.put(p.object, path, 0, when, content)
}

// section returns the one for a purpose beside the current patch.
func (p *planner) section(why purpose, when *logic.Formula) *section {
	s := &section{patch: p.stages[0].patch, purpose: why, when: when, level: p.stages[0].level}
	if why == parentsBefore || why == parentsAfter {
		s.round = p.round
	}
	i := slices.IndexFunc(p.sections, s.isLike)
	if i < 0 {
		i, p.sections = len(p.sections), append(p.sections, s)
	}
	return p.sections[i]
}

// write adds an operation in the place of the current one.
func (p *planner) write(e edit) {
	s := p.section(p.stages[0].purpose, p.when())
	e.at = p.at.Operation
	s.edits = append(s.edits, e)
}

func (p *planner) change(c *change) {
	p.at = c
	kept := p.readKept(c)
	switch {
	case c.value != nil:
		p.set(c.write, c.Operation)
	case p.fillsLater(c):
		empty := container("")
		if original := yamledit.Get(p.node(c.Path), "value"); len(original.Content) == 0 && original.Kind == yaml.SequenceNode {
			empty = original
		} else if p.isList(c.path) {
			empty = container("-")
		}
		p.set(write{path: c.path, value: literally(p.withDefaults(c.path, empty)), content: emptyParent()}, c.Operation)
	case c.guard != nil:
		p.clearForGuard(c.write)
	default:
		p.clear(c.path, c.Operation)
	}
	for _, w := range slices.Concat(kept, c.side) {
		if w.value != nil {
			p.set(w, nil)
		} else {
			p.clear(w.path, nil)
		}
	}
}

// clearForGuard removes what an empty value overwrote in v1beta1.
func (p *planner) clearForGuard(w write) {
	parent := p.field(w.path[:len(w.path)-1])
	keepsParent := p.conditions.assume(parent.present.And(parent.holdsOther(w.path.Last())), false)
	switch {
	case w.onlyNull, p.conditions.isKnown(p.field(w.path).present.And(p.when()).Without(w.guard)):
	case p.when().Implies(keepsParent) && parent.opaque == logic.False:
		const comment = "# A remove needs the field to be there.\n"
		p.write(edit{op: patching.Add, path: w.path, value: literally(yamledit.String("removed")), comment: comment})
		p.note(w.path, p.when(), opaque())
	default:
		p.assumeFilled(p.at.Operation, w.path)
	}
	p.clear(w.path, nil)
}

// mayBeHidden reports whether an operation found a field in v1beta1 that it may not find in v1beta2.
func (p *planner) mayBeHidden(op *patching.Operation) bool {
	path := p.changes[op].path
	isGuarded := slices.ContainsFunc(p.guardedPaths, func(other fieldpath.Path) bool { return overlap(path, other) })
	return isGuarded || patching.MayBeHidden(p.Migration, op.Target())
}

// readKept returns writes that put back what a change must not overwrite.
func (p *planner) readKept(c *change) []write {
	var kept []write
	for _, path := range c.keeps {
		f := p.field(path)
		sources := f.sourcesWhen(p.when())
		switch {
		case !p.conditions.assume(f.present, p.target.Template == nil).Meets(p.when()):
		case len(sources) == 1 && p.when().Implies(sources[0].when) && sources[0].value != nil:
			kept = append(kept, write{path: path, value: sources[0].value.copy(), content: known(sources[0].value)})
		default:
			p.cannot("Set the fields inside it one by one, and convert again.", "%s now holds %s too, and replacing it would lose that", short(c.path), path[len(c.path):])
		}
	}
	return kept
}

// set writes a value, after any parents that are missing.
func (p *planner) set(w write, from *patching.Operation) {
	e := edit{op: patching.Add, path: w.path, value: w.value, from: from, comment: w.comment}
	present := p.field(w.path).present
	if from != nil && from.Op == patching.Replace && !w.isArgument && p.stages[0].purpose != guarded {
		// Where v1beta1 needed the field to be there and would have shown it, v1beta2 may too.
		if p.when().Implies(present) || present.Meets(p.when()) && !p.mayBeHidden(from) {
			e.op = patching.Replace
		}
	}
	if depth := p.firstMissing(w.path); e.op == patching.Add && depth > 0 {
		parent := w.path[:depth]
		if w.value.node != nil {
			e.path, e.value = parent, literally(p.withDefaults(parent, yamledit.Nest(w.path[depth:], w.value.node)))
		} else {
			empty := yamledit.Nest(w.path[depth:len(w.path)-1], container(w.path.Last()))
			comment := "# " + p.Migration.To + " has no empty " + parent.Last() + " to write into.\n"
			p.write(edit{op: patching.Add, path: parent, value: literally(p.withDefaults(parent, empty)), comment: comment})
		}
	}
	p.write(e)
	if w.content != nil {
		p.note(w.path, p.when(), w.content)
	}
}

// firstMissing returns the length of the first parent of a path that is not there, or 0.
func (p *planner) firstMissing(path fieldpath.Path) int {
	for depth := 1; depth < len(path); depth++ {
		if !p.field(path[:depth]).present.Meets(p.when()) {
			return depth
		}
	}
	if parent := path[:len(path)-1]; p.target.Template == nil && p.at.Op == patching.Add && !fieldpath.IsItem(path.Last()) && !p.when().Implies(p.field(parent).present) {
		p.cannot("", "%s needs its parent, which %s leaves out if the template has nothing in it",
			short(path), p.Migration.To)
	}
	return 0
}

// cannot gives up. Where the template was not seen, that is the cause to name.
func (p *planner) cannot(fix, format string, args ...any) {
	if p.target.Template != nil {
		p.refuse(p.at.Operation, fix, format, args...)
		return
	}
	finding := catalog.ClassTemplateUnseen.Findingf("the template %s is not among the input, and "+format, append([]any{p.target.Name}, args...)...)
	finding.Severity, finding.Fix = report.Error, "Convert the class together with that template: name both in one command. "+patching.ByHand
	if !p.stuck() {
		p.report(p.at.Path, finding)
	}
}
