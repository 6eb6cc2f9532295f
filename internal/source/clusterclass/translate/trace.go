package translate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
)

// trace follows a script's control structures, and knows under which condition each part of each
// line is written.
//
// Its expressions read as they would outside every structure, so that conditions from different
// places can be compared: inside `with .a`, `.b` is `.a.b`. A value that has no name outside, such
// as the item of a range, gets a made-up variable. [trace.writeAt] translates back.
type trace struct {
	*conditions
	lines []tracedLine
	// locals holds the facts about the made-up variables.
	locals map[string]facts
	// filled is when each dictionary that the script builds has an entry.
	filled map[string]*logic.Formula
	// changing holds the variables that are assigned or modified after their declaration.
	changing map[string]bool

	here position
	open []structure
}

// position is a point in a script.
type position struct {
	when *logic.Formula
	// names holds what the dot and each variable stand for.
	names map[string]string
}

type tracedLine struct {
	// position is that of the line's first piece.
	position
	pieces  []piece
	inRange bool
}

// piece is literal text, or an expression that is printed.
type piece struct {
	when             *logic.Formula
	text, expression string
}

// structure is an if, with or range that has not ended.
type structure struct {
	outside position
	// untaken is when none of its branches so far is taken.
	untaken *logic.Formula
	// interrupted is set on a range after a break or a continue.
	isRange, interrupted bool
}

// newTrace returns one for expressions that stand alone, where a premise holds.
func (c *conditions) newTrace(premise *logic.Formula) *trace {
	return &trace{
		conditions: c, locals: map[string]facts{}, filled: map[string]*logic.Formula{}, changing: map[string]bool{},
		here: position{when: premise, names: map[string]string{".": ".", "$": "."}},
	}
}

// follow traces a script that only runs where a premise holds.
func (c *conditions) follow(s *script, premise *logic.Formula) *trace {
	t := c.newTrace(premise)
	for _, a := range s.actions {
		t.noteChanges(a)
	}
	for _, l := range s.lines {
		traced := tracedLine{position: t.here}
		add := func(p piece) {
			p.when = t.when()
			if len(traced.pieces) == 0 {
				traced.position = position{p.when, t.here.names}
				traced.inRange = slices.ContainsFunc(t.open, func(s structure) bool { return s.isRange })
			}
			traced.pieces = append(traced.pieces, p)
		}
		rest := strings.TrimLeft(l.text, " ")
		for _, token := range placeholder.Tokens(rest) {
			a := s.actions[token]
			if a == nil {
				continue
			}
			var before string
			before, rest, _ = strings.Cut(rest, token)
			if strings.TrimSpace(before) != "" {
				add(piece{text: before})
			}
			switch {
			case a.Keyword == "template":
				add(piece{expression: t.newLocal(facts{})})
			case a.Role == gotemplate.Output:
				add(piece{expression: t.read(a)})
			default:
				t.run(a)
			}
		}
		if strings.TrimSpace(rest) != "" {
			add(piece{text: rest})
		}
		t.lines = append(t.lines, traced)
	}
	return t
}

func (t *trace) noteChanges(a *gotemplate.Action) {
	if a.Pipe == nil {
		return
	}
	if a.Pipe.IsAssign {
		t.changing[a.Pipe.Decl[0].Ident[0]] = true
	}
	for _, command := range a.Pipe.Cmds {
		modifies := slices.Contains([]string{"set", "unset", "merge", "mergeOverwrite"}, gotemplate.Function(command))
		if modifies && len(command.Args) > 1 {
			t.changing[command.Args[1].String()] = true
		}
	}
}

// when is the condition under which the current point is reached.
func (t *trace) when() *logic.Formula {
	if slices.ContainsFunc(t.open, func(s structure) bool { return s.interrupted }) {
		return t.here.when.And(t.fresh())
	}
	return t.here.when
}

// whenAt is the condition under which a node of the script is written.
func (t *trace) whenAt(n *yaml.Node) *logic.Formula {
	if n.Line == 0 { // The node is new.
		return t.here.when
	}
	return t.lines[n.Line-1].when
}

// read returns an action's expression in the trace's terms.
func (t *trace) read(a *gotemplate.Action) string {
	if a.Pipe == nil {
		return t.newLocal(facts{})
	}
	return expr.SubstituteIn(a.Pipe, t.here.resolve)
}

func (at position) resolve(chain expr.Chain) string {
	return expr.Chain{Root: expr.Operand(at.names[chain.Root]), Fields: chain.Fields}.String()
}

func (t *trace) newLocal(f facts) string {
	name := "$local" + strconv.Itoa(t.nextID())
	t.locals[name] = f
	return name
}

func (t *trace) bind(name, expression string) {
	t.here.names = maps.Clone(t.here.names)
	t.here.names[name] = expression
}

// run follows an action that prints nothing.
func (t *trace) run(a *gotemplate.Action) {
	switch a.Role {
	case gotemplate.Open:
		t.open = append(t.open, structure{outside: t.here, untaken: t.here.when})
		t.enter(a.Keyword, a)
	case gotemplate.Else:
		s := &t.open[len(t.open)-1]
		t.here, s.isRange, s.interrupted = position{s.untaken, s.outside.names}, false, false
		if keyword, _, _ := strings.Cut(a.Body, " "); keyword != "" {
			t.enter(keyword, a)
		}
	case gotemplate.End:
		t.here, t.open = t.open[len(t.open)-1].outside, t.open[:len(t.open)-1]
	case gotemplate.Statement:
		t.runStatement(a)
	}
}

func (t *trace) enter(keyword string, a *gotemplate.Action) {
	s, expression := &t.open[len(t.open)-1], t.read(a)
	test := t.truth(expression)
	t.here.when, s.untaken = s.untaken.And(test), s.untaken.Without(test)
	switch keyword {
	case "define", "block":
		t.here.when = s.outside.when.And(t.fresh())
		t.bind(".", t.newLocal(facts{}))
		t.bind("$", t.here.names["."])
		return
	case "range":
		s.isRange, expression = true, t.newLocal(t.factsOf(expression).element())
		if len(a.Pipe.Decl) == 2 {
			t.bind(a.Pipe.Decl[0].Ident[0], t.newLocal(facts{}))
		}
	}
	if keyword != "if" {
		t.bind(".", expression)
	}
	t.declare(a, expression)
}

// declare binds the last variable that an action declares, if any.
func (t *trace) declare(a *gotemplate.Action, expression string) {
	if a.Pipe == nil || len(a.Pipe.Decl) == 0 || a.Pipe.IsAssign {
		return
	}
	name := a.Pipe.Decl[len(a.Pipe.Decl)-1].Ident[0]
	if t.changing[name] {
		local := t.newLocal(facts{})
		if expression == "dict" {
			t.filled[local] = logic.False
		}
		expression = local
	}
	t.bind(name, expression)
}

func (t *trace) runStatement(a *gotemplate.Action) {
	if a.Pipe == nil { // a break or a continue
		for i := len(t.open) - 1; i >= 0; i-- {
			if t.open[i].isRange {
				t.open[i].interrupted = true
				break
			}
		}
		return
	}
	expression := t.read(a)
	function, arguments := expr.Call(expression)
	switch {
	case a.Pipe.IsAssign:
		delete(t.filled, t.here.names[a.Pipe.Decl[0].Ident[0]])
	case len(arguments) == 0 || t.filled[arguments[0]] == nil:
	case function == "set":
		t.filled[arguments[0]] = t.either(t.filled[arguments[0]], t.when())
	default:
		delete(t.filled, arguments[0])
	}
	t.declare(a, expression)
}

// truth returns when an `if` takes an expression for true.
func (t *trace) truth(expression string) *logic.Formula {
	if filled := t.filled[expression]; filled != nil {
		return filled
	}
	function, arguments := expr.Call(expression)
	switch {
	case expression == expr.Always:
		return logic.True
	case (function == "not" || function == "empty") && len(arguments) == 1:
		return t.truth(arguments[0]).Not()
	case function == "eq" && len(arguments) == 2 && arguments[1] == `""`:
		return t.test(isNotBlank(arguments[0])).Not()
	case function == "and", function == "or":
		all, some := logic.True, logic.False
		for _, argument := range arguments {
			operand := t.truth(argument)
			all, some = all.And(operand), some.Or(operand)
		}
		if function == "and" {
			return all
		}
		return some
	}
	f := t.factsOf(expression)
	if f.neverEmpty && !f.mayBeUnset || t.here.when.Implies(t.knownFilled(expression, !f.mayBeUnset)) {
		return logic.True
	}
	return t.test(expression)
}

func isNotBlank(expression string) string { return "ne " + expr.Operand(expression) + ` ""` }

// writeAt writes a formula as an expression for a position, if all that it reads can be named there.
func (t *trace) writeAt(at position, f *logic.Formula) (string, bool) {
	expression, ok := t.expression(f)
	if !ok {
		return "", false
	}
	// "$" sorts first. Prefer the template's own variables, then the dot, then $.
	names := slices.Sorted(maps.Keys(at.names))[1:]
	names = append(names, "$")
	expression = expr.Substitute(expression, func(chain expr.Chain) string {
		for _, name := range names {
			base, isChain := expr.AsChain(at.names[name])
			if isChain && base.Root == chain.Root && fieldpath.Path(chain.Fields).HasPrefix(base.Fields) {
				return expr.Chain{Root: name, Fields: chain.Fields[len(base.Fields):]}.String()
			}
		}
		ok = false
		return chain.String()
	})
	return expression, ok
}
