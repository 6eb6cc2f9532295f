package translate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

// The converter sorted arguments by name, and any other order rolls Machines. But a patch can only add
// at either end of a list. For the operations that set single arguments, the planner takes the first
// of these that works. Each costs the class's maintainer more than the one before:
//
//  1. Add each at /0 or /-, if it sorts before or after all that the list may hold. Nothing is repeated.
//  2. Write the whole list again, if all that it may hold is known. That repeats other arguments.
//  3. The same through a dictionary, if a variable gives some of the names.
//  4. Append it, if the list is not known to have the name. The order may change, which is reported.
//
// On a template with the arguments b and m, setting a or z takes the first way, and setting c or m the second.
// Where many patches would take the second or third, one patch does it for them all (gather.go).

// listPosition is where an argument belongs in a sorted list.
type listPosition int

const (
	last listPosition = iota
	first
	// within is also for a name that the list may have already.
	within
)

func (p *planner) positionOf(list fieldpath.Path, name string, when *logic.Formula) listPosition {
	f := p.field(list)
	names := slices.DeleteFunc(f.keys(), func(other string) bool { return !f.fields[other].present.Overlaps(when) })
	switch {
	case f.hasUnknown.Overlaps(when):
		return within
	case len(names) == 0 || name > names[len(names)-1]:
		return last
	case name < names[0]:
		return first
	}
	return within
}

// changeArguments makes a change to an argument, with those that its definition goes on to make
// to the same list.
func (p *planner) changeArguments(changes []*opChange) {
	list := changes[0].path[:len(changes[0].path)-1]
	var batch []*opChange
	for _, c := range changes {
		mayAffectList := !c.isArgument && (overlap(c.path, list) || c.value == nil || len(c.movedOut) > 0)
		if c.Definition != changes[0].Definition && c.when == nil || mayAffectList {
			break
		}
		if c.isArgument && c.path.HasPrefix(list) {
			batch = append(batch, c)
		}
	}
	p.at = batch[0]
	switch order, fitsEnds := p.orderForEnds(list, batch); {
	case fitsEnds:
		p.addAtEnds(list, batch, order)
	case p.restate(list, batch):
		p.countRestatement(list)
	case p.at.when != nil:
		p.giveUp(simplerConditionsFix, "many patches set arguments in %s, and their conditions cannot be "+
			"repeated in one patch that writes the list", short(list))
	default:
		p.appendUnsorted(list, batch)
	}
	for _, c := range batch {
		c.done = true
	}
}

// orderForEnds returns the changes in an order in which each can be added at an end of the list.
func (p *planner) orderForEnds(list fieldpath.Path, batch []*opChange) ([]*opChange, bool) {
	fits := func(order []*opChange) bool {
		before := p.object
		defer func() { p.object = before }()
		for _, c := range order {
			if c.value == nil || c.when != nil || p.positionOf(list, c.path.Last(), p.when()) == within {
				return false
			}
			p.record(c.path, p.when(), c.content)
		}
		return true
	}
	if fits(batch) {
		return batch, true
	}
	byName := func(a, b *opChange) int { return strings.Compare(a.path.Last(), b.path.Last()) }
	order := slices.SortedStableFunc(slices.Values(batch), byName)
	// Those that go to the front are added in reverse.
	front := 0
	for front < len(order) && p.positionOf(list, order[front].path.Last(), p.when()) == first {
		front++
	}
	slices.Reverse(order[:front])
	return order, fits(order)
}

func (p *planner) addAtEnds(list fieldpath.Path, batch, order []*opChange) {
	for i, c := range order {
		p.at = batch[i]
		end := "-"
		if p.positionOf(list, c.path.Last(), p.when()) == first {
			end = "0"
		}
		w := write{path: list.Child(end), value: item(c.path.Last(), c.value), isArgument: true}
		if c.value.node == nil && !p.field(list).present.Overlaps(p.when()) {
			w.path, w.value = list, &value{template: itemText("- ", c.path.Last(), c.value)}
		}
		p.set(w, c.Operation)
		p.record(c.path, p.when(), c.content)
	}
}

// appendUnsorted is the last resort for a list that cannot be written again. The verification reports its order.
func (p *planner) appendUnsorted(list fieldpath.Path, batch []*opChange) {
	for _, c := range batch {
		p.at = c
		f, name := p.field(list), c.path.Last()
		was := cmp.Or(f.fields[name], absent)
		mayBeSet := was.present.And(p.when())
		isKnownName := !mayBeSet.Implies(f.hasUnknown) || len(was.valuesWhen(mayBeSet)) > 0
		if c.value == nil || p.target.Template == nil || isKnownName {
			p.giveUp("Move the argument into the earlier patch that writes the list, and convert again.",
				"%s in %s can only be set or removed by writing the whole list, whose other arguments are not known",
				name, short(list))
			return
		}
		if f.hasUnknown.Overlaps(p.when()) {
			p.warnOfClash(c.Operation, name)
		}
		p.set(write{path: list.Child("-"), value: item(name, c.value), isArgument: true}, c.Operation)
		p.record(c.path, p.when(), c.content)
	}
}

func (m *translation) warnOfClash(op *patching.Operation, name string) {
	finding := catalog.ClassArgumentClash.Findingf(
		"patch %s adds %s to a list in which a variable may put the same name", op.Definition.Patch.Name, name)
	finding.Fix = "Make sure that no Cluster does, or make the template that reads the variable skip the name: " +
		"it may appear only once."
	m.report(op.Path, finding)
}

func (m *translation) warnOfOrder(c *opChange) {
	finding := catalog.ClassValueAssumed.Findingf(
		"patch %s is converted on the assumption that no Cluster takes a branch that puts %s out of order",
		c.Definition.Patch.Name, short(c.path))
	finding.Fix = "Give each argument an {{ if }} of its own, in the order of their names, and convert again."
	finding.Rolls = true
	m.report(c.Path, finding)
}

// restate writes the whole list again, if all that it may hold is known.
func (p *planner) restate(list fieldpath.Path, batch []*opChange) bool {
	before := p.object
	for _, c := range batch {
		content := c.content
		if c.value == nil {
			content = known(nil)
			content.present = logic.False
		}
		p.record(c.path, cmp.Or(c.when, p.when()), content)
	}
	f, after := p.field(list), p.object
	p.object = before
	if !f.holdsOther("").Overlaps(p.when()) {
		p.clear(list, batch[0].Operation)
		return true
	}
	v, ok := p.listOf(f)
	if f.hasUnknown.Overlaps(p.when()) {
		v, ok = p.dictionaryOf(f)
	}
	if !ok {
		return false
	}
	p.set(write{path: list, value: v, isArgument: true, comment: p.warnOfRestated(list, f)}, batch[0].Operation)
	p.object = after
	written := *f
	written.present = logic.True
	p.record(list, p.when(), &written)
	p.cleared = append(p.cleared, batch[0].path)
	return true
}

// warnOfRestated warns of the template's arguments that a patch now repeats, and returns a comment that says so.
func (p *planner) warnOfRestated(list fieldpath.Path, f *fieldState) string {
	repeated := slices.DeleteFunc(f.keys(), func(name string) bool {
		isFromTemplate := func(s possibleValue) bool { return s.value != nil && s.value.fromTemplate }
		return !slices.ContainsFunc(f.fields[name].valuesWhen(p.when()), isFromTemplate)
	})
	if len(repeated) == 0 {
		isFromEarlierPatch := func(name string) bool {
			setsIt := func(c *opChange) bool { return slices.Equal(c.path, list.Child(name)) }
			return f.fields[name].present.Overlaps(p.when()) && !slices.ContainsFunc(p.stages[0].changes, setsIt)
		}
		if slices.ContainsFunc(f.keys(), isFromEarlierPatch) {
			return "# This replaces the list of earlier patches: keep them in step.\n"
		}
		return ""
	}
	const mostNamed = 4
	names := strings.Join(repeated, ", ")
	if len(repeated) > mostNamed {
		names = strconv.Itoa(len(repeated)) + " arguments"
	}
	finding := catalog.ClassArgumentsRestated.Findingf(
		"patch %s now writes the whole of %s, so it repeats %s from the template %s",
		p.at.Definition.Patch.Name, short(list), names, p.target.Name)
	finding.Fix = "From now on, change the template's arguments in this patch too."
	p.report(p.at.Path, finding)
	return "# This replaces the template's list: keep the two in step.\n"
}

// only puts an `if` around some lines, unless its condition holds whenever the patch runs.
func (p *planner) only(when *logic.Formula, lines string) (string, bool) {
	if p.when().Implies(when) {
		return lines, true
	}
	test, ok := p.conditions.expression(when.Given(p.when()))
	return "{{- if " + test + " }}\n" + lines + "{{- end }}\n", ok
}

// listOf writes a list whose names are all known, as plain nodes if nothing in it varies.
func (p *planner) listOf(f *fieldState) (*value, bool) {
	static := yamledit.Sequence()
	isStatic, text := true, ""
	// Neighbours with the same condition share its `if`.
	pending, when := "", logic.True
	flush := func() bool {
		lines, ok := p.only(when, pending)
		text, pending = text+lines, ""
		return ok
	}
	for _, name := range f.keys() {
		for _, s := range f.fields[name].valuesWhen(p.when()) {
			if s.value == nil {
				continue
			}
			if !logic.Equal(s.when, when) && !flush() {
				return nil, false
			}
			pending, when = pending+itemText("- ", name, s.value), s.when
			isStatic = isStatic && s.value.node != nil && p.when().Implies(s.when)
			if isStatic {
				static.Content = append(static.Content, item(name, s.value.copy()).node)
			}
		}
		if f.fields[name].valueUnknown().Overlaps(p.when()) {
			return nil, false
		}
	}
	if isStatic {
		return literal(static), true
	}
	ok := flush()
	return &value{template: text}, ok
}

// dictionaryOf writes a template that replays the changes on a map from a variable, and lists the result.
func (p *planner) dictionaryOf(f *fieldState) (*value, bool) {
	text, ok, covered := args.declare(), true, logic.False
	var cases []valueCase
	add := func(s possibleValue, statements string) {
		lines, known := p.only(s.when, statements)
		text, ok = text+lines, ok && known
	}
	for _, s := range f.valuesWhen(p.when()) {
		if s.value.statements != "" {
			add(s, s.value.statements)
			covered = covered.Or(s.when)
		}
	}
	for _, name := range f.keys() {
		for _, s := range f.fields[name].valuesWhen(p.when()) {
			if s.value == nil {
				add(s, "{{- $_ := unset $args "+strconv.Quote(name)+" }}\n")
				continue
			}
			t := p.conditions.newTrace(s.when)
			argument, isExpression := t.yamlOperand(s.value, t.here)
			if !isExpression {
				argument = `""`
				cases = append(cases, p.caseFor(name, s))
			}
			add(s, args.set(strconv.Quote(name), argument)+"\n")
		}
		// An argument whose value is not known must be one that the statements set.
		ok = ok && !f.fields[name].valueUnknown().Without(covered).Overlaps(p.when())
	}
	return &value{template: text + rangeWithCases(cases)}, ok && f.hasUnknown.And(p.when()).Implies(covered)
}

// valueCase is an argument whose template cannot be turned into an expression to put in a dictionary.
type valueCase struct{ test, text string }

func (p *planner) caseFor(name string, s possibleValue) valueCase {
	test := "eq $name " + strconv.Quote(name)
	if condition, ok := p.conditions.expression(s.when.Given(p.when())); ok {
		test = "and (" + test + ") " + expr.Operand(condition)
	}
	return valueCase{test, strings.ReplaceAll(s.value.scalarText(), "\n", "\n  ")}
}

// rangeWithCases lists $args. `with $` gives the cases the dot that they had outside the range.
func rangeWithCases(cases []valueCase) string {
	if len(cases) == 0 {
		return args.list()
	}
	text, keyword := "{{- range $name, $value := $args }}{{ with $ }}\n- name: {{ $name | quote }}\n", "if"
	for _, c := range cases {
		text, keyword = text+"  {{- "+keyword+" "+c.test+" }}\n  value: "+c.text+"\n", "else if"
	}
	return text + "  {{- else }}\n  value: {{ $value }}\n  {{- end }}\n{{- end }}{{ end }}\n"
}
