package translate

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

// The converter drops "", 0, false, [] and {} from most fields, while the new version stores or
// refuses them. So a converted value must leave out each such field whenever it is empty.
//
// For each field of a template, a formula says when it is not empty: for a scalar it follows from the
// variables' schemas, and for a mapping or list it is the "or" of its entries. A field whose formula can be
// false gets an {{ if }}, and the formula of the whole value becomes the operation's enabledIf:
//
//	local:                         enabledIf: '{{ if or .tag .dir }}true{{ end }}'
//	  imageTag: "{{ .tag }}"       with {{ if .tag }} around this line
//	  dataDir: "{{ .dir }}"        and {{ if .dir }} around this one

// guarder adds the guards to one value.
type guarder struct {
	*translation
	op *patching.Operation
	// premise is when the operation's patch is enabled.
	premise *logic.Formula

	script *script
	trace  *trace
	root   *yaml.Node
	// edited is set once the script has gained or lost a line.
	edited bool
}

// entry is a field, or the whole value.
type entry struct {
	presence
	to destination
	// key is nil for the whole value and for a list's item. last is the index of the entry's last line.
	key  *yaml.Node
	last int
	// keep is when the entry must be written.
	keep    *logic.Formula
	entries []*entry
	// wasObject is set if the old value was a mapping even where it has no fields.
	wasObject bool
}

// guard makes a write skip the fields that its variables leave empty.
func (m *translation) guard(op *patching.Operation, w *write) {
	if w.value == nil || w.value.node != nil || w.isArgument {
		return
	}
	to := m.destinationAt(w.path)
	// A variable that was written out field by field printed {} where the template prints nothing.
	isProvidersVariable := m.Migration.Provider != "" && op.Variable != ""
	wasObject := isProvidersVariable && w.value.template != "" && to.form() == crd.Struct
	if !to.mustOmit && !to.holdsOmissions() && !wasObject {
		return
	}
	g := &guarder{translation: m, op: op, premise: m.conditions.premiseOf(op.Definition.Patch)}
	text := w.value.template
	if w.value.variable != "" {
		text = "{{ " + lookup(w.value.variable) + " | toJson }}"
	}
	isYAML, err := g.read(text, to)
	if err != nil {
		return // It does not run at either version.
	}
	whole := g.examineWhole(to, isYAML)
	if wasObject || isProvidersVariable && g.edited && to.keepsEmptyStruct() {
		whole.written, whole.wasObject = logic.True, true
	}
	isPlainVariable := w.value.variable != "" && len(whole.entries) == 0
	if isPlainVariable && g.premise.Implies(g.trace.knownFilled(lookup(w.value.variable), true)) {
		return // Any test of it will do: the operation fails if the variable is not set.
	}
	premise := g.premise
	if to.mustOmit && !premise.Implies(whole.filled) {
		premise = g.guardWhole(w, whole)
	}
	g.placeGuards(whole, premise)
	if !g.edited || w.value == nil {
		return
	}
	text = g.script.text()
	if _, err := gotemplate.Parse(text); err != nil { // A guard has ended the scope of a variable.
		m.warnIfEmpty(op, w.path.Child("*"))
		return
	}
	w.value, w.isPartial = &value{template: text}, true
	if !m.isArguments(w.path) {
		w.content = g.describeGuarded(w.path, text, premise)
	}
}

// guardWhole returns the condition under which the operation runs afterwards.
func (g *guarder) guardWhole(w *write, whole *entry) *logic.Formula {
	guard := whole.filled.Given(g.premise)
	expression, ok := g.conditions.expression(guard)
	switch {
	case whole.filled == logic.False:
		w.value, w.content = nil, nil
	case ok && !expr.HasVariable(expression):
		w.guard, w.onlyNull = guard, !g.wasAccepted(whole, g.premise)
		return whole.filled
	case g.wasAccepted(whole, g.premise):
		g.warnIfEmpty(g.op, w.path)
	}
	return g.premise
}

// wasAccepted reports whether the old version accepted an entry in some case in which it must now be left out.
func (g *guarder) wasAccepted(e *entry, premise *logic.Formula) bool {
	// A map of arguments could be {}, whatever its list is now written with.
	return g.isArguments(e.to.path) || e.written.Without(e.keep).Overlaps(premise)
}

func (m *translation) warnIfEmpty(op *patching.Operation, path fieldpath.Path) {
	finding := catalog.ClassValueAssumed.Findingf(
		"patch %s is converted on the assumption that %s never leaves %s empty",
		op.Definition.Patch.Name, variablesOf(op), short(path))
	finding.Rolls = true
	finding.Fix = "Check that no Cluster has such values: its Machines would roll, or it would stop reconciling. " +
		"To rule it out, skip the empty value with an {{ if }} or an enabledIf."
	m.report(op.Path, finding)
}

// variablesOf names what an operation reads.
func variablesOf(op *patching.Operation) string {
	if op.Variable != "" {
		return "the variable " + op.Variable
	}
	fields := expr.Fields(op.Template)
	if len(fields) == 0 {
		return "its template"
	}
	return "its template, which reads " + strings.Join(fields, ", ") + ","
}

// read parses a template, after writing out the values inside which a field may need a guard.
func (g *guarder) read(text string, to destination) (isYAML bool, err error) {
	document, err := g.open(text)
	if document == nil {
		return false, err
	}
	if block, changed := toBlockStyle(document, to); changed {
		text = block
	}
	document, err = g.open(text)
	if document == nil {
		return false, err
	}
	if !g.expandValues(to) {
		return true, nil
	}
	g.edited = true
	document, err = g.open(g.script.text())
	return document != nil, err
}

// open returns no document for a template that is not YAML until it has run.
func (g *guarder) open(text string) (*yamledit.Document, error) {
	s, err := readScript(text)
	if err != nil {
		return nil, err
	}
	g.script, g.trace, g.root = s, g.conditions.follow(s, g.premise), nil
	document, notYAML := s.asIndented().parse()
	if notYAML == nil {
		g.root = document.Root
	}
	return document, nil
}

func (g *guarder) examineWhole(to destination, isYAML bool) *entry {
	whole := &entry{to: to, last: len(g.script.lines) - 1}
	if isYAML {
		g.examine(whole, g.root, 0)
	} else {
		whole.presence = g.trace.presenceOf(g.piecesOf(whole, nil, 0), to.form(), 0)
		g.checkText(whole, g.piecesOf(whole, nil, 0))
	}
	whole.keep = whole.filled
	return whole
}

// examine works out the presence of an entry, whose value is a node and begins on a line.
func (g *guarder) examine(e *entry, n *yaml.Node, first int) {
	e.presence = nothing
	switch {
	case n.Kind == yaml.ScalarNode || n.Style&yaml.FlowStyle != 0:
		pieces := g.piecesOf(e, n, first)
		e.presence = g.trace.presenceOf(pieces, e.to.form(), n.Style)
		if n.Style&blockStyles != 0 {
			e.written = g.trace.whenAt(n)
		}
		if !isFlowOfStructs(n) {
			g.checkText(e, pieces)
		}
		return
	case yamledit.IsMapping(n):
		g.examineFields(e, n)
	default:
		for _, item := range n.Content {
			when := g.trace.whenAt(item)
			below := &entry{to: e.to.child(fieldpath.Item), keep: when}
			below.last = g.script.lastLine(item.Line-1, n.Column-1, false)
			g.examine(below, item, item.Line-1)
			e.entries = append(e.entries, below)
			e.presence = g.trace.join(e.presence, presence{when, when})
		}
	}
	for i := first; i <= e.last; i++ {
		if g.script.lines[i].isEmptyValue {
			e.written = g.trace.either(e.written, g.trace.lines[i].when)
		}
	}
}

func (g *guarder) examineFields(e *entry, n *yaml.Node) {
	// erased is when a later entry of the same name wins with an empty value.
	erased := map[string]*logic.Formula{}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		key, first := n.Content[i], n.Content[i].Line-1
		name, when := g.script.withoutControl(key.Value), g.trace.lines[first].when
		field := &entry{to: e.to.child(name), key: key, last: g.script.lastLine(first, key.Column-1, true), keep: when}
		g.examine(field, n.Content[i+1], first)
		// An unquoted scalar that prints nothing is null, which never worked. In a struct that may be {}, a
		// guard would need a branch for that too, which is not worth it.
		isOnlyNull := n.Content[i+1].Kind == yaml.ScalarNode && logic.Equal(field.written, field.filled)
		if field.to.mustOmit && (!isOnlyNull || !e.to.keepsEmptyStruct()) {
			later := cmp.Or(erased[name], logic.False)
			field.keep = field.filled.Without(later)
			erased[name] = later.Or(when.Without(field.filled))
		} else {
			field.written = when
		}
		e.entries = append(e.entries, field)
		e.presence = g.trace.join(presence{field.written, field.keep}, e.presence)
	}
}

// piecesOf returns what an entry's lines print as its value. The node is nil if it is not known.
func (g *guarder) piecesOf(e *entry, n *yaml.Node, first int) []piece {
	isBlock := n != nil && n.Style&blockStyles != 0
	if isBlock {
		first = n.Line
	}
	var pieces []piece
	pastKey := e.key == nil || isBlock
	for _, l := range g.trace.lines[min(first, e.last+1) : e.last+1] {
		for _, p := range l.pieces {
			if !pastKey {
				_, p.text, pastKey = strings.Cut(p.text, ":")
				p.expression = ""
			}
			text, hasComment := p.text, false
			if !isBlock {
				text, hasComment = cutComment(p.text, n)
			}
			p.text = strings.TrimSpace(text)
			if p.text != "" || p.expression != "" {
				pieces = append(pieces, p)
			}
			if hasComment {
				break
			}
		}
	}
	return pieces
}

func cutComment(text string, n *yaml.Node) (string, bool) {
	if n != nil && n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 && n.LineComment == "" {
		return text, false
	}
	before, _, found := strings.Cut(" "+text, " #")
	return before, found
}

// checkText warns if a value's fields are only known once it has run, and one of them may be empty.
func (g *guarder) checkText(e *entry, pieces []piece) {
	if !e.to.holdsOmissions() || g.isArguments(e.to.path) {
		return
	}
	mayBeEmpty := func(p piece) bool {
		if p.expression == "" {
			_, value, isField := strings.Cut(p.text, ": ")
			return isField && slices.ContainsFunc([]string{"[]", "{}", `""`, "''", "false"}, func(empty string) bool {
				return strings.Contains(value, empty)
			})
		}
		o := readOutput(p.expression)
		f := g.trace.factsOf(o.source)
		if o.isJSON && needsExpanding(f, e.to) {
			return true
		}
		isYAML := f.kind() == stringType && !o.isJSON && !o.quoted && len(pieces) == 1
		return isYAML || len(pieces) > 1 && !p.when.Implies(g.trace.presenceOfOutput(p, crd.String, 0).filled)
	}
	if slices.ContainsFunc(pieces, mayBeEmpty) {
		g.warnIfEmpty(g.op, e.to.path.Child("*"))
	}
}

// placeGuards writes the guards of the entries inside one, which is only written where a premise holds.
func (g *guarder) placeGuards(e *entry, premise *logic.Formula) {
	hadFields := logic.False
	if e.wasObject {
		hadFields = premise
	}
	for _, field := range e.entries {
		g.placeGuards(field, premise.And(field.keep))
		if field.key == nil {
			continue
		}
		reached := premise.And(g.trace.whenAt(field.key))
		hadFields = g.trace.either(hadFields, reached)
		if !reached.Implies(field.keep) && !g.skip(field, reached) && g.wasAccepted(field, reached) {
			g.warnIfEmpty(g.op, field.to.path)
		}
	}
	// An empty struct that means something must not turn into null.
	emptied := hadFields.Without(e.filled)
	if emptied != logic.False && e.to.keepsEmptyStruct() {
		g.keepEmpty(e, emptied, premise)
	}
}

// skip makes a field depend on its condition, and reports whether its lines allow that.
func (g *guarder) skip(field *entry, reached *logic.Formula) bool {
	first := field.key.Line - 1
	if !g.script.standsAlone(first, field.last) {
		return false
	}
	if !field.keep.Overlaps(reached) {
		g.script.drop(first, field.last, field.key.Column-1)
		g.edited = true
		return true
	}
	test, ok := g.trace.writeAt(g.trace.lines[first].position, field.keep.Given(reached))
	if ok {
		g.script.wrap(first, field.last, field.key.Column-1, test)
		g.edited = true
	}
	return ok
}

func (g *guarder) keepEmpty(e *entry, emptied, premise *logic.Formula) {
	at, indent := g.trace.here, 0
	if e.key != nil {
		at, indent = g.trace.lines[e.key.Line-1].position, e.key.Column+1
	}
	test, ok := g.trace.writeAt(at, emptied.Given(premise.And(at.when)))
	if premise.And(at.when).Implies(emptied) {
		test, ok = expr.Always, true
	}
	if !ok {
		g.warnIfEmpty(g.op, e.to.path)
		return
	}
	pad := "\n" + strings.Repeat(" ", indent)
	g.script.lines[e.last].text += pad + placeholder.Token("{{- if "+test+" }}"+pad+"{}"+pad+"{{- end }}")
	g.edited = true
}

// describeGuarded tells the planner under which conditions each field of a guarded template is there.
func (g *guarder) describeGuarded(path fieldpath.Path, text string, premise *logic.Formula) *fieldState {
	g.premise = premise
	if document, err := g.open(text); err != nil || document == nil {
		return unknownContent()
	}
	return g.describe(path, g.root, nodeReader{scalar: scriptScalar, when: func(n *yaml.Node) *logic.Formula {
		at := g.trace.lines[n.Line-1]
		when := at.when.Given(premise)
		if expression, _ := g.conditions.expression(when); expr.HasVariable(expression) || at.names["."] != "." {
			return nil
		}
		return when
	}})
}
