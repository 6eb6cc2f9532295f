// Package logic reasons about conditions that are built from numbered atoms with and, or and not.
package logic

import "slices"

// Formula is a reduced decision tree that tests higher atoms first. It never changes.
type Formula struct {
	// atom is negative in the two constants.
	atom    int
	yes, no *Formula
}

// The constants. A formula that always or never holds is identical to one of them.
var (
	True  = &Formula{atom: -1}
	False = &Formula{atom: -2}
)

// Atom returns the formula that holds when an atom does.
func Atom(number int) *Formula { return &Formula{number, True, False} }

func branch(atom int, yes, no *Formula) *Formula {
	if Equal(yes, no) {
		return yes
	}
	return &Formula{atom, yes, no}
}

// Equal reports whether two formulas hold in the same cases.
func Equal(a, b *Formula) bool {
	return a == b || a.atom == b.atom && Equal(a.yes, b.yes) && Equal(a.no, b.no)
}

func (f *Formula) split(atom int) (yes, no *Formula) {
	if f.atom == atom {
		return f.yes, f.no
	}
	return f, f
}

// If is one formula where a test holds, and another where it does not.
func If(test, then, otherwise *Formula) *Formula {
	switch {
	case test == True || then == otherwise:
		return then
	case test == False:
		return otherwise
	case then == True && otherwise == False:
		return test
	}
	top := max(test.atom, then.atom, otherwise.atom)
	testYes, testNo := test.split(top)
	thenYes, thenNo := then.split(top)
	otherYes, otherNo := otherwise.split(top)
	return branch(top, If(testYes, thenYes, otherYes), If(testNo, thenNo, otherNo))
}

// Not holds where f does not.
func (f *Formula) Not() *Formula { return If(f, False, True) }

// And holds where both do.
func (f *Formula) And(g *Formula) *Formula { return If(f, g, False) }

// Or holds where either does.
func (f *Formula) Or(g *Formula) *Formula { return If(f, True, g) }

// Without holds where f does and g does not.
func (f *Formula) Without(g *Formula) *Formula { return If(g, False, f) }

// Implies reports whether g holds wherever f does.
func (f *Formula) Implies(g *Formula) bool { return f.Without(g) == False }

// Overlaps reports whether both can hold at once.
func (f *Formula) Overlaps(g *Formula) bool { return f.And(g) != False }

// Exceeds reports whether f makes more than some number of tests, in all of its branches together.
func (f *Formula) Exceeds(tests int) bool { return f.spend(tests) < 0 }

func (f *Formula) spend(budget int) int {
	if f.atom < 0 || budget < 0 {
		return budget
	}
	return f.no.spend(f.yes.spend(budget - 1))
}

// Given simplifies f for use only where a premise holds.
func (f *Formula) Given(premise *Formula) *Formula {
	switch {
	case premise.atom < 0 || f.atom < 0:
		return f
	case premise.atom > f.atom:
		return f.Given(premise.yes.Or(premise.no))
	}
	yes, no := premise.split(f.atom)
	switch {
	case yes == False:
		return f.no.Given(no)
	case no == False:
		return f.yes.Given(yes)
	}
	return branch(f.atom, f.yes.Given(yes), f.no.Given(no))
}

// Assume gives a value to every atom that a function picks.
func (f *Formula) Assume(picks func(atom int) bool, value bool) *Formula {
	switch {
	case f.atom < 0:
		return f
	case !picks(f.atom):
		return branch(f.atom, f.yes.Assume(picks, value), f.no.Assume(picks, value))
	case value:
		return f.yes.Assume(picks, value)
	}
	return f.no.Assume(picks, value)
}

// Term is a formula to write out: an atom, or "and", "or" or "not" with its operands.
type Term struct {
	Operator string
	Operands []Term
	Atom     int
}

// Term must not be called on a constant. Lower atoms come first.
func (f *Formula) Term() Term {
	atom := Term{Atom: f.atom}
	not := Term{Operator: "not", Operands: []Term{atom}}
	switch {
	case f.yes == True && f.no == False:
		return atom
	case f.yes == False && f.no == True:
		return not
	case f.yes == True:
		return join("or", f.no.Term(), atom)
	case f.no == False:
		return join("and", f.yes.Term(), atom)
	case f.yes == False:
		return join("and", f.no.Term(), not)
	case f.no == True:
		return join("or", f.yes.Term(), not)
	case f.no.Implies(f.yes):
		return join("or", f.no.Term(), f.yes.Given(f.no.Not()).And(Atom(f.atom)).Term())
	}
	return join("or", join("and", f.yes.Term(), atom), join("and", f.no.Term(), not))
}

func join(operator string, first, second Term) Term {
	if first.Operator == operator {
		return Term{Operator: operator, Operands: append(slices.Clip(first.Operands), second)}
	}
	return Term{Operator: operator, Operands: []Term{first, second}}
}
