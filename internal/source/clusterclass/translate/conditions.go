package translate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

// maxEnabledIf is the length that the schema allows.
const maxEnabledIf = 256

// atom is a condition that is not taken apart any further. One of its fields is set.
type atom struct {
	// expression can be combined with others in a template.
	expression string
	// enabledIf can only be repeated as a whole.
	enabledIf string
	// unknown is the path of a field of which nobody can tell whether it is there.
	unknown string
}

// conditions turns enabledIf templates into formulas and back.
type conditions struct {
	class   *patching.Class
	atoms   []atom
	ofPatch map[*patching.Patch]*logic.Formula
	lastID  int
}

func newConditions(class *patching.Class) *conditions {
	c := &conditions{class: class, ofPatch: map[*patching.Patch]*logic.Formula{}}
	for _, patch := range class.Patches {
		switch expression := class.Condition(patch); expression {
		case expr.Always:
			c.ofPatch[patch] = logic.True
		case "":
			c.ofPatch[patch] = c.of(atom{enabledIf: patch.EnabledIf})
		default:
			c.ofPatch[patch] = c.test(expression)
		}
	}
	return c
}

func (c *conditions) of(a atom) *logic.Formula {
	if !slices.Contains(c.atoms, a) {
		c.atoms = append(c.atoms, a)
	}
	return logic.Atom(slices.Index(c.atoms, a))
}

func (c *conditions) test(expression string) *logic.Formula {
	if field, ok := strings.CutPrefix(expression, "not "); ok && expr.IsField(field) {
		return c.of(atom{expression: field}).Not()
	}
	return c.of(atom{expression: expression})
}

func (c *conditions) unknown(path fieldpath.Path) *logic.Formula {
	return c.of(atom{unknown: path.Pointer() + "/"})
}

func (c *conditions) nextID() int {
	c.lastID++
	return c.lastID
}

// fresh returns a condition of which nothing is known.
func (c *conditions) fresh() *logic.Formula { return c.of(atom{unknown: strconv.Itoa(c.nextID())}) }

// either is a.Or(b), or unknown where that is too large to reason about, let alone to write.
func (c *conditions) either(a, b *logic.Formula) *logic.Formula {
	const mostTests = 500
	if or := a.Or(b); !or.Exceeds(mostTests) {
		return or
	}
	return c.fresh()
}

// premiseOf returns a patch's condition taken apart, so that it can be compared with a template's.
func (c *conditions) premiseOf(patch *patching.Patch) *logic.Formula {
	if expression := c.class.Condition(patch); expression != "" {
		t := c.newTrace(logic.True)
		return t.truth(expr.Substitute(expression, t.here.resolve))
	}
	return logic.True
}

// assume takes every unknown atom as true, or as false.
func (c *conditions) assume(f *logic.Formula, value bool) *logic.Formula {
	return f.Assume(func(i int) bool { return c.atoms[i].unknown != "" }, value)
}

func (c *conditions) isKnown(f *logic.Formula) bool { return logic.Equal(f, c.assume(f, true)) }

// enabledIf writes a formula as a patch's condition, with the text of an equal enabledIf if the class has one.
func (c *conditions) enabledIf(f *logic.Formula) (text string, ok bool) {
	if f == logic.True {
		return "", true
	}
	for _, patch := range c.class.Patches {
		if logic.Equal(c.ofPatch[patch], f) {
			return patch.EnabledIf, true
		}
	}
	expression, ok := c.expression(f)
	text = "{{ if " + expression + " }}true{{ end }}"
	return text, ok && len(placeholder.Restore(text)) <= maxEnabledIf
}

// cover splits the "or" of some cases into a few formulas that each fit an enabledIf. It returns nil
// if one case alone is too long.
func (c *conditions) cover(cases []*logic.Formula) []*logic.Formula {
	fits := func(f *logic.Formula) bool { _, ok := c.enabledIf(f); return ok }
	if all := anyOf(cases); fits(all) {
		return []*logic.Formula{all}
	}
	var parts []*logic.Formula
	for _, f := range cases {
		switch i := slices.IndexFunc(parts, func(part *logic.Formula) bool { return fits(part.Or(f)) }); {
		case f.Implies(anyOf(parts)):
		case i >= 0:
			parts[i] = parts[i].Or(f)
		case fits(f):
			parts = append(parts, f)
		default:
			return nil
		}
	}
	return parts
}

func anyOf(cases []*logic.Formula) *logic.Formula {
	all := logic.False
	for _, f := range cases {
		all = all.Or(f)
	}
	return all
}

func (c *conditions) expression(f *logic.Formula) (string, bool) {
	if f == logic.True || f == logic.False {
		return "", false
	}
	return c.write(f.Term())
}

func (c *conditions) write(term logic.Term) (string, bool) {
	if term.Operator == "" {
		return c.atoms[term.Atom].expression, c.atoms[term.Atom].expression != ""
	}
	words := []string{term.Operator}
	for _, operand := range term.Operands {
		text, ok := c.write(operand)
		if !ok {
			return "", false
		}
		words = append(words, expr.Operand(text))
	}
	return strings.Join(words, " "), true
}
