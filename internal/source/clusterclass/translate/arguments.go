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

// place is where an argument belongs in a sorted list. A patch can only add at either end.
type place int

const (
	last place = iota
	first
	// within is also for a name that the list may have already.
	within
)

func (p *planner) placeOf(list fieldpath.Path, name string, when *logic.Formula) place {
	f := p.field(list)
	names := slices.DeleteFunc(f.keys(), func(other string) bool { return !f.fields[other].present.Meets(when) })
	switch {
	case f.opaque.Meets(when):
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
func (p *planner) changeArguments(changes []*change) {
	list := changes[0].path[:len(changes[0].path)-1]
	var batch []*change
	for _, c := range changes {
		if c.Definition != changes[0].Definition || !c.isArgument && (overlap(c.path, list) || c.value == nil || len(c.side) > 0) {
			break
		}
		if c.isArgument && c.path.HasPrefix(list) {
			batch = append(batch, c)
		}
	}
	p.at = batch[0]
	if order, ok := p.orderForEnds(list, batch); ok {
		p.addAtEnds(list, batch, order)
	} else if !p.restate(list, batch) {
		p.appendUnsorted(list, batch)
	}
	for _, c := range batch {
		c.done = true
	}
}

// orderForEnds returns the changes in an order in which each can be added at an end of the list.
func (p *planner) orderForEnds(list fieldpath.Path, batch []*change) ([]*change, bool) {
	fits := func(order []*change) bool {
		before := p.object
		defer func() { p.object = before }()
		for _, c := range order {
			if c.value == nil || p.placeOf(list, c.path.Last(), p.when()) == within {
				return false
			}
			p.note(c.path, p.when(), c.content)
		}
		return true
	}
	if fits(batch) {
		return batch, true
	}
	order := slices.SortedStableFunc(slices.Values(batch), func(a, b *change) int { return strings.Compare(a.path.Last(), b.path.Last()) })
	if end := slices.IndexFunc(order, func(c *change) bool { return p.placeOf(list, c.path.Last(), p.when()) != first }); end < 0 {
		slices.Reverse(order)
	} else {
		slices.Reverse(order[:end])
	}
	return order, fits(order)
}

func (p *planner) addAtEnds(list fieldpath.Path, batch, order []*change) {
	for i, c := range order {
		p.at = batch[i]
		end := "-"
		if p.placeOf(list, c.path.Last(), p.when()) == first {
			end = "0"
		}
		w := write{path: list.Child(end), value: item(c.path.Last(), c.value), isArgument: true}
		if c.value.node == nil && !p.field(list).present.Meets(p.when()) {
			w.path, w.value = list, &value{template: itemText("- ", c.path.Last(), c.value)}
		}
		p.set(w, c.Operation)
		p.note(c.path, p.when(), c.content)
	}
}

// appendUnsorted is the last resort for a list that cannot be written again. The proof reports its order.
func (p *planner) appendUnsorted(list fieldpath.Path, batch []*change) {
	for _, c := range batch {
		p.at = c
		f, name := p.field(list), c.path.Last()
		was := cmp.Or(f.fields[name], absent)
		if mayBeSet := was.present.And(p.when()); c.value == nil || p.target.Template == nil || !mayBeSet.Implies(f.opaque) || len(was.sourcesWhen(mayBeSet)) > 0 {
			p.cannot("Move the argument into the earlier patch that writes the list, and convert again.",
				"%s in %s can only be set or removed by writing the whole list, whose other arguments are not known", name, short(list))
			return
		}
		if f.opaque.Meets(p.when()) {
			p.mayClash(c.Operation, name)
		}
		p.set(write{path: list.Child("-"), value: item(name, c.value), isArgument: true}, c.Operation)
		p.note(c.path, p.when(), c.content)
	}
}

func (m *move) mayClash(op *patching.Operation, name string) {
	finding := catalog.ClassArgumentClash.Findingf("patch %s adds %s to a list in which a variable may put the same name", op.Definition.Patch.Name, name)
	finding.Fix = "Make sure that no Cluster does, or make the template that reads the variable skip the name: it may appear only once."
	m.report(op.Path, finding)
}

func (m *move) mayBeUnsorted(c *change) {
	finding := catalog.ClassValueAssumed.Findingf(
		"patch %s is converted on the assumption that no Cluster takes a branch that puts %s out of order",
		c.Definition.Patch.Name, short(c.path))
	finding.Fix = "Give each argument an {{ if }} of its own, in the order of their names, and convert again."
	finding.Rolls = true
	m.report(c.Path, finding)
}

// restate writes the whole list again, if all that it may hold is known.
func (p *planner) restate(list fieldpath.Path, batch []*change) bool {
	before := p.object
	for _, c := range batch {
		content := c.content
		if c.value == nil {
			content = &field{present: logic.False, opaque: logic.False, sources: []source{{logic.True, nil}}}
		}
		p.note(c.path, p.when(), content)
	}
	f, after := p.field(list), p.object
	p.object = before
	if !f.holdsOther("").Meets(p.when()) {
		p.clear(list, batch[0].Operation)
		return true
	}
	v, ok := p.listOf(f)
	if f.opaque.Meets(p.when()) {
		v, ok = p.dictionaryOf(f)
	}
	if !ok {
		return false
	}
	p.set(write{path: list, value: v, isArgument: true, comment: p.noteRestated(list, f)}, batch[0].Operation)
	p.object = after
	p.note(list, p.when(), &field{present: logic.True, opaque: f.opaque, fields: f.fields, sources: f.sources})
	p.cleared = append(p.cleared, batch[0].path)
	return true
}

// noteRestated warns of the template's arguments that a patch now repeats, and returns a comment that says so.
func (p *planner) noteRestated(list fieldpath.Path, f *field) string {
	repeated := slices.DeleteFunc(f.keys(), func(name string) bool {
		return !slices.ContainsFunc(f.fields[name].sourcesWhen(p.when()), func(s source) bool { return s.value != nil && s.value.fromTemplate })
	})
	if len(repeated) == 0 {
		if slices.ContainsFunc(f.keys(), func(name string) bool { return f.fields[name].present.Meets(p.when()) && !p.isInPatch(list, name) }) {
			return "# This replaces the list of earlier patches: keep them in step.\n"
		}
		return ""
	}
	const mostNamed = 4
	names := strings.Join(repeated, ", ")
	if len(repeated) > mostNamed {
		names = strconv.Itoa(len(repeated)) + " arguments"
	}
	finding := catalog.ClassArgumentsRestated.Findingf("patch %s now writes the whole of %s, so it repeats %s from the template %s",
		p.at.Definition.Patch.Name, short(list), names, p.target.Name)
	finding.Fix = "From now on, change the template's arguments in this patch too."
	p.report(p.at.Path, finding)
	return "# This replaces the template's list: keep the two in step.\n"
}

func (p *planner) isInPatch(list fieldpath.Path, name string) bool {
	return slices.ContainsFunc(p.stages[0].changes, func(c *change) bool { return slices.Equal(c.path, list.Child(name)) })
}

// only writes lines that count only where a formula holds.
func (p *planner) only(when *logic.Formula, lines string) (string, bool) {
	if p.when().Implies(when) {
		return lines, true
	}
	test, ok := p.conditions.expression(when.Given(p.when()))
	return "{{- if " + test + " }}\n" + lines + "{{- end }}\n", ok
}

// listOf writes a list whose names are all known, as plain nodes if nothing in it varies.
func (p *planner) listOf(f *field) (*value, bool) {
	static := yamledit.Sequence()
	isStatic, text := true, ""
	// Neighbours that count under one condition share its `if`.
	pending, when := "", logic.True
	flush := func() bool {
		lines, ok := p.only(when, pending)
		text, pending = text+lines, ""
		return ok
	}
	for _, name := range f.keys() {
		for _, s := range f.fields[name].sourcesWhen(p.when()) {
			if s.value == nil {
				continue
			}
			if !logic.Equal(s.when, when) && !flush() {
				return nil, false
			}
			pending, when = pending+itemText("- ", name, s.value), s.when
			if isStatic = isStatic && s.value.node != nil && p.when().Implies(s.when); isStatic {
				static.Content = append(static.Content, item(name, s.value.copy()).node)
			}
		}
		if f.fields[name].unsourced().Meets(p.when()) {
			return nil, false
		}
	}
	if isStatic {
		return literally(static), true
	}
	ok := flush()
	return &value{template: text}, ok
}

// dictionaryOf writes a template that replays the changes on a map from a variable, and lists the result.
func (p *planner) dictionaryOf(f *field) (*value, bool) {
	text, ok, covered := newDictionary, true, logic.False
	var cases []valueCase
	add := func(s source, statements string) {
		lines, known := p.only(s.when, statements)
		text, ok = text+lines, ok && known
	}
	for _, s := range f.sourcesWhen(p.when()) {
		if s.value.statements != "" {
			add(s, s.value.statements)
			covered = covered.Or(s.when)
		}
	}
	for _, name := range f.keys() {
		for _, s := range f.fields[name].sourcesWhen(p.when()) {
			if s.value == nil {
				add(s, "{{- $_ := unset $args "+strconv.Quote(name)+" }}\n")
				continue
			}
			argument, isExpression := s.value.yamlOperand()
			if !isExpression {
				argument, cases = `""`, append(cases, p.caseFor(name, s))
			}
			add(s, setEntry(strconv.Quote(name), argument)+"\n")
		}
		// An argument without a source must be one that the statements set.
		ok = ok && !f.fields[name].unsourced().Without(covered).Meets(p.when())
	}
	return &value{template: text + rangeWithCases(cases)}, ok && f.opaque.And(p.when()).Implies(covered)
}

// valueCase is an argument whose template cannot be turned into an expression to put in a dictionary.
type valueCase struct{ test, text string }

func (p *planner) caseFor(name string, s source) valueCase {
	test := "eq $name " + strconv.Quote(name)
	if condition, ok := p.conditions.expression(s.when.Given(p.when())); ok {
		test = "and (" + test + ") " + expr.Operand(condition)
	}
	return valueCase{test, strings.ReplaceAll(s.value.scalarText(), "\n", "\n  ")}
}

// rangeWithCases lists $args. `with $` gives the cases the dot that they had outside the range.
func rangeWithCases(cases []valueCase) string {
	if len(cases) == 0 {
		return listDictionary
	}
	text, keyword := "{{- range $name, $value := $args }}{{ with $ }}\n- name: {{ $name | quote }}\n", "if"
	for _, c := range cases {
		text, keyword = text+"  {{- "+keyword+" "+c.test+" }}\n  value: "+c.text+"\n", "else if"
	}
	return text + "  {{- else }}\n  value: {{ $value }}\n  {{- end }}\n{{- end }}{{ end }}\n"
}
