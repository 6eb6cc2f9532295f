package translate

import (
	"fmt"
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
	// at is the old operation in whose place it stands. from is the one whose YAML node it reuses, or nil.
	at, from *patching.Operation
	comment  string
}

// patchRole says what a patch of the converted class is for. The patches that come from one old
// patch run in this order.
type patchRole int

const (
	parentsBefore patchRole = iota // adds the parents that the old patch writes into
	removalBefore                  // removes a field that only some other patches leave there
	parentsLast                    // adds the parents for an old patch that got a guard as its enabledIf
	ownPatch                       // the old patch itself
	continued                      // its operations that had to wait for a guarded patch
	gathering                      // writes an argument list for many patches
	removalAfter                   // removes the parents that it left empty
	parentsAfter                   // adds the parents that a guarded patch writes into
	guarded                        // writes the values that may be empty, when they are not
)

// section is the edits to one template that go into one patch of the converted class.
type section struct {
	patch *patching.Patch
	role  patchRole
	when  *logic.Formula
	// level counts how often the patch had to be split before this section. See [planner.split].
	level int
	// round keeps apart the sections that add parents and must stay in their order.
	round int
	edits []edit
}

// stage is changes that are made under one condition.
type stage struct {
	section
	changes []*opChange
}

// planner follows the changes through one template.
type planner struct {
	*translation
	target   Target
	object   *fieldState
	sections []*section
	// stages holds those that are still to do, beginning with the current one.
	stages []*stage
	// at is the change that is being planned.
	at *opChange
	// cleared lists the paths whose parents the current stage may have left empty.
	cleared []fieldpath.Path
	round   int
	// guardedPaths lists where a guard may leave out what the old version had as an empty value.
	guardedPaths []fieldpath.Path
	// restatements counts how often each argument list was written again. See [mostRestatements].
	restatements map[string]int
	gathered     []fieldpath.Path
	toGather     fieldpath.Path
}

// plan gathers the given argument lists, and any other that turns out to need it.
func (m *translation) plan(target Target, gathered ...fieldpath.Path) *planner {
	p := &planner{translation: m, target: target, object: m.describeTemplate(target), gathered: gathered}
	p.restatements, p.stages = map[string]int{}, p.findStages()
	for _, list := range gathered {
		p.gather(list)
	}
	earlierProblems := len(m.problems)
	hadSpec := p.field(templateSpec).present == logic.True
	var emptiedBy *patching.Operation
	for ; len(p.stages) > 0 && !m.failed(); p.stages = p.stages[1:] {
		p.round = 0
		p.addSharedParents()
		for changes := p.stages[0].changes; len(changes) > 0; changes = changes[1:] {
			switch c := changes[0]; {
			case c.done:
			case c.isArgument:
				p.changeArguments(changes)
			default:
				p.planChange(c)
			}
		}
		if p.toGather != nil {
			m.problems = m.problems[:earlierProblems]
			return m.plan(target, append(gathered, p.toGather)...)
		}
		p.removeEmptiedParents()
		if emptiedBy == nil && p.at != nil && p.lacksSpec() != logic.False {
			emptiedBy = p.at.Operation
		}
	}
	if hadSpec && p.lacksSpec() != logic.False {
		p.warnOfEmptySpec(emptiedBy)
	}
	p.warnOfWholeSpec()
	return p
}

func (m *translation) describeTemplate(target Target) *fieldState {
	if target.Template == nil {
		return unknownContent()
	}
	// A value that another tool fills into the template cannot be repeated in the class.
	written := map[[2]int]bool{}
	yamledit.Walk(target.Template, func(n *yaml.Node) {
		isSubstituted := isExpression(n) || strings.Contains(n.Value, "$$")
		written[[2]int{n.Line, n.Column}] = rewrite.HasSetter(n) || target.OtherFile && isSubstituted
	})
	object := yamledit.Copy(target.Template)
	if yamledit.Text(object, "apiVersion") == m.Migration.OldAPIVersion() {
		rewrite.Object(object, m.Migration, rewrite.Options{})
	}
	return m.describe(nil, object, nodeReader{scalar: func(n *yaml.Node) *value {
		if written[[2]int{n.Line, n.Column}] {
			return nil
		}
		return &value{node: n, fromTemplate: true}
	}})
}

func overlap(a, b fieldpath.Path) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

func (p *planner) when() *logic.Formula { return p.stages[0].when }

func (p *planner) field(path fieldpath.Path) *fieldState {
	f := p.object
	for depth := range path {
		f = p.conditions.child(f, path[:depth+1])
	}
	return f
}

// record notes that a field has some content from now on, where a condition holds.
func (p *planner) record(path fieldpath.Path, when *logic.Formula, content *fieldState) {
	p.object = p.conditions.put(p.object, path, 0, when, content)
}

// section returns the current patch's section for a role and a condition, and adds it if need be.
func (p *planner) section(why patchRole, when *logic.Formula) *section {
	s := &section{patch: p.stages[0].patch, role: why, when: when, level: p.stages[0].level}
	if why == parentsBefore || why == parentsAfter {
		s.round = p.round
	}
	if i := slices.IndexFunc(p.sections, s.isLike); i >= 0 {
		return p.sections[i]
	}
	p.sections = append(p.sections, s)
	return s
}

// write adds an operation in the place of the current one.
func (p *planner) write(e edit) {
	s := p.section(p.stages[0].role, p.when())
	e.at = p.at.Operation
	s.edits = append(s.edits, e)
}

func (p *planner) planChange(c *opChange) {
	p.at = c
	kept := p.restoreMovedIn(c)
	switch {
	case c.value != nil:
		p.set(c.write, c.Operation)
	case p.fillsLater(c):
		empty := yamledit.Get(p.node(c.Path), "value")
		if len(empty.Content) > 0 || empty.Kind != yaml.SequenceNode {
			empty = p.emptyAt(c.path)
		}
		p.set(write{path: c.path, value: literal(p.withDefaults(c.path, empty)), content: emptyParent()}, c.Operation)
	case c.guard != nil:
		p.clearForGuard(c.write)
	default:
		p.clear(c.path, c.Operation)
	}
	for _, w := range slices.Concat(kept, c.movedOut) {
		if w.value != nil {
			p.set(w, nil)
		} else {
			p.clear(w.path, nil)
		}
	}
}

// clearForGuard removes what an empty value overwrote at the old version.
func (p *planner) clearForGuard(w write) {
	parent := p.field(w.path[:len(w.path)-1])
	keepsParent := p.conditions.assume(parent.present.And(parent.holdsOther(w.path.Last())), false)
	switch {
	case w.onlyNull, p.conditions.isKnown(p.field(w.path).present.And(p.when()).Without(w.guard)):
	case p.when().Implies(keepsParent) && parent.hasUnknown == logic.False:
		const comment = "# A remove needs the field to be there.\n"
		standIn := literal(yamledit.String("removed"))
		p.write(edit{op: patching.Add, path: w.path, value: standIn, comment: comment})
		p.record(w.path, p.when(), unknownContent())
	default:
		p.warnIfEmpty(p.at.Operation, w.path)
	}
	p.clear(w.path, nil)
}

// mayNowBeAbsent reports whether an operation may have found a field that is absent at the new version.
func (p *planner) mayNowBeAbsent(op *patching.Operation) bool {
	path := p.changes[op].path
	isGuarded := slices.ContainsFunc(p.guardedPaths, func(other fieldpath.Path) bool { return overlap(path, other) })
	return isGuarded || patching.MayExistOnlyInOld(p.Migration, op.Target())
}

// restoreMovedIn returns writes that put back what a change must not overwrite.
func (p *planner) restoreMovedIn(c *opChange) []write {
	var kept []write
	for _, path := range c.movedIn {
		f := p.field(path)
		values := f.valuesWhen(p.when())
		switch {
		case !p.conditions.assume(f.present, p.target.Template == nil).Overlaps(p.when()):
		case len(values) == 1 && p.when().Implies(values[0].when) && values[0].value != nil:
			kept = append(kept, write{path: path, value: values[0].value.copy(), content: known(values[0].value)})
		default:
			p.giveUp("Set the fields inside it one by one, and convert again.",
				"%s now holds %s too, and replacing it would lose that", short(c.path), path[len(c.path):])
		}
	}
	return kept
}

// set writes a value, after any parents that are missing.
func (p *planner) set(w write, from *patching.Operation) {
	e := edit{op: patching.Add, path: w.path, value: w.value, from: from, comment: w.comment}
	present := p.field(w.path).present
	if from != nil && from.Op == patching.Replace && !w.isArgument && p.stages[0].role != guarded {
		// A replace needs its field. It stays a replace if the field is there whenever it was before.
		if p.when().Implies(present) || present.Overlaps(p.when()) && !p.mayNowBeAbsent(from) {
			e.op = patching.Replace
		}
	}
	if depth := p.firstMissing(w.path); e.op == patching.Add && depth > 0 {
		parent := w.path[:depth]
		if w.value.node != nil {
			e.path, e.value = parent, literal(p.withDefaults(parent, yamledit.Nest(w.path[depth:], w.value.node)))
		} else {
			innermost := w.path[:len(w.path)-1]
			empty := yamledit.Nest(innermost[depth:], p.emptyAt(innermost))
			comment := "# " + p.Migration.To + " has no empty " + parent.Last() + " to write into.\n"
			empty = p.withDefaults(parent, empty)
			p.write(edit{op: patching.Add, path: parent, value: literal(empty), comment: comment})
		}
	}
	p.write(e)
	if w.content != nil {
		p.record(w.path, p.when(), w.content)
	}
}

// firstMissing returns the length of the first parent of a path that must be made, or 0.
func (p *planner) firstMissing(path fieldpath.Path) int {
	for depth := 1; depth < len(path); depth++ {
		switch {
		case p.field(path[:depth]).present.Overlaps(p.when()):
		case depth <= itemDepth(path[:len(path)-1]):
			return 0
		default:
			return depth
		}
	}
	hasParent := p.when().Implies(p.field(path[:len(path)-1]).present)
	if p.target.Template == nil && p.at.Op == patching.Add && !fieldpath.IsItem(path.Last()) && !hasParent {
		p.giveUp("", "%s needs its parent, which %s leaves out if the template has nothing in it",
			short(path), p.Migration.To)
	}
	return 0
}

// giveUp refuses the current operation. If the template is not among the input, it names that as the cause.
func (p *planner) giveUp(fix, format string, args ...any) {
	if p.target.Template != nil {
		p.refuse(p.at.Operation, fix, format, args...)
		return
	}
	finding := catalog.ClassTemplateUnseen.Findingf("the template %s is not among the input, and %s",
		p.target.Name, fmt.Sprintf(format, args...))
	finding.Severity = report.Error
	finding.Fix = "Convert the class together with that template: name both in one command. " + patching.ByHand
	if !p.failed() {
		p.report(p.at.Path, finding)
	}
}
