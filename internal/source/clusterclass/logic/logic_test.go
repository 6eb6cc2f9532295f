package logic

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A truth table over four atoms has one bit for each case.
var atomTables = []uint16{0xaaaa, 0xcccc, 0xf0f0, 0xff00}

func random(r *rand.Rand, depth int) (*Formula, uint16) {
	if depth == 0 {
		atom := r.IntN(len(atomTables))
		return Atom(atom), atomTables[atom]
	}
	f, a := random(r, depth-1)
	g, b := random(r, r.IntN(depth))
	choice := r.IntN(4)
	return []*Formula{f.And(g), f.Or(g), f.Without(g), f.Not()}[choice], []uint16{a & b, a | b, a &^ b, ^a}[choice]
}

func migrationOf(f *Formula) uint16 {
	if i := slices.Index([]*Formula{False, True}, f); i >= 0 {
		return uint16(i) * 0xffff
	}
	return evaluate(f.Term())
}

func evaluate(t Term) uint16 {
	if t.Operator == "" {
		return atomTables[t.Atom]
	}
	migration := evaluate(t.Operands[0])
	for _, operand := range t.Operands[1:] {
		migration = map[string]uint16{"and": migration & evaluate(operand), "or": migration | evaluate(operand)}[t.Operator]
	}
	if t.Operator == "not" {
		return ^migration
	}
	return migration
}

func TestFormulasAgreeWithTruthTables(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		f, a := random(r, 4)
		g, b := random(r, 3)
		if migrationOf(f) != a || Equal(f, g) != (a == b) || f.Implies(g) != (a&^b == 0) || f.Overlaps(g) != (a&b != 0) || migrationOf(f.Given(g))&b != a&b {
			t.Fatalf("formulas with the tables %016b and %016b", a, b)
		}
	}
}
