package patching

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/proof"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/report"
)

// comparison is that of one slot's patches before and after.
type comparison struct {
	*Trial
	slot                     Slot
	table                    *rules.Table
	before, after            []*Operation
	oldTemplate, newTemplate capi.Object
	// unseen is set to the table where the template is not known, for [apply].
	unseen *rules.Table
	// shown holds the old operations that were enabled in a comparison that passed.
	shown map[*Operation]bool
	// refusal is why the old patches failed, the first time that they did.
	refusal   error
	reordered []reordering
	// inherited are the faults that the old patches had too.
	inherited []Problem
}

type reordering struct {
	list rules.Path
	scenario
}

func (c *comparison) readTemplates(old, current capi.Object) (err error) {
	if old == nil || current == nil {
		old = capi.Object{"apiVersion": c.table.NewAPIVersion(), "kind": c.slot.Kind, "metadata": map[string]any{"name": "unseen"}}
		current, c.unseen = old, c.table
	}
	if c.newTemplate, err = newView(current, c.table); err == nil {
		c.oldTemplate, err = oldView(old, c.table)
	}
	return err
}

func (c *comparison) run() []Problem {
	c.shown = map[*Operation]bool{}
	tried := map[string]bool{}
	for _, r := range c.runsFor(c.slot) {
		steps, failed := c.renderer.steps(c.after, r.scenario, r.variables)
		if key := signature(r.steps) + "\n" + signature(steps); !tried[key] || failed != nil {
			tried[key] = true
			if problem := c.compare(r, steps, failed); problem != nil {
				name := c.simplest(r.scenario, func(_ *comparison, again *Problem) bool {
					return again != nil && slices.Equal(again.Path, problem.Path)
				})
				problem.Message = fmt.Sprintf("with %s, %s", name, problem.Message)
				return []Problem{*problem}
			}
		}
	}
	for _, op := range c.before {
		if !c.shown[op] && !c.standsAsItIs(op) {
			problem := notProved(op.Path, "no variables were found under which %s %s applies to the v1beta1 template", op.Op, op.Pointer)
			if cause := cmp.Or(c.refusal, c.failures[c.slot.Path.String()]); cause != nil {
				problem.Message += ": " + cause.Error()
			}
			problem.Fix = "Mend the patch, or add a Cluster that uses it to the paths given, and convert again."
			return []Problem{problem}
		}
	}
	return append(c.inherited, c.orderProblems()...)
}

// standsAsItIs holds for an operation that was kept, and that no rule is about.
func (c *comparison) standsAsItIs(op *Operation) bool {
	return isUntouched(c.table, op) && slices.ContainsFunc(c.after, func(kept *Operation) bool { return sameOperation(op, kept) })
}

func signature(steps []step) string {
	var b strings.Builder
	for _, s := range steps {
		fmt.Fprintf(&b, "%p%s", s.Operation, s.value)
	}
	return b.String()
}

func (c *comparison) compare(r run, steps []step, failed *failure) *Problem {
	want, refused := apply(c.oldTemplate, r.steps, c.table)
	if refused != nil {
		c.refuse(refused.err)
		return nil
	}
	if failed != nil && strings.Contains(failed.err.Error(), `invalid duration "`+madeUp) {
		return nil // The variable must hold a duration, which the scenario did not know.
	}
	var got capi.Object
	if failed == nil {
		got, failed = apply(c.newTemplate, steps, c.unseen)
	}
	var problems []Problem
	var unsorted []rules.Path
	switch {
	case failed != nil:
		problems = []Problem{notProved(c.slot.Path, "once converted, %v", failed.err)}
	case hasSpec(want) && hasSpec(c.newTemplate) && !hasSpec(got):
		// The controller copies the patched spec over the template's, and passes over one that is missing.
		problems = []Problem{notProved(c.slot.Path, "the patches leave nothing of the template, and v1beta2 has no way to say that")}
		problems[0].Fix = emptiedFix
	default:
		unsorted = sortArguments(got, c.table)
		problems = append(c.nullProblems(want, got), c.differences(want, got, r.real)...)
	}
	if i := slices.IndexFunc(problems, func(p Problem) bool { return p.Severity == report.Error }); i >= 0 {
		if err := c.undecodable(want); err != nil {
			c.refuse(err)
			return nil
		}
		return c.blame(problems[i], r, failed)
	}
	for _, s := range r.steps {
		c.shown[s.Operation] = true
	}
	c.noteInherited(r, problems)
	for _, list := range unsorted {
		c.reordered = append(c.reordered, reordering{list, r.scenario})
	}
	return nil
}

func hasSpec(template capi.Object) bool { return template.At("spec", "template", "spec") != nil }

func (c *comparison) refuse(err error) {
	if c.refusal == nil {
		c.refusal = err
	}
}

// undecodable tells why the API server refused what the old patches made.
func (c *comparison) undecodable(old capi.Object) error {
	t := c.table.Type()
	if t == nil {
		return nil
	}
	old = old.Clone()
	for _, path := range c.table.ArgumentPaths() {
		arguments := old.Child(path...)
		for name, value := range arguments {
			arguments[name] = fmt.Sprint(value)
		}
	}
	_, err := t.Decode(old)
	return err
}

func (c *comparison) differences(old, got capi.Object, isReal bool) []Problem {
	if c.table.Type() == nil {
		if want := rewritten(old, c.table); !reflect.DeepEqual(withoutEmpty(want["spec"]), withoutEmpty(got["spec"])) {
			return []Problem{notProved(nil, "the spec would differ")}
		}
		return nil
	}
	var problems []Problem
	for _, p := range proof.Compare(old.Clone(), got.Clone()) {
		value, _ := got.Lookup(p.Path)
		parent, _ := got.Lookup(p.Path[:max(len(p.Path)-1, 0)])
		text, _ := value.(string)
		_, isField := parent.(map[string]any)
		isInvalid := p.Rule == catalog.InvalidResult.Name || p.Rule == catalog.InvalidOriginal.Name
		switch {
		case isInvalid && (strings.Contains(text, madeUp) || text == madeUpDuration || value == madeUpNumber && !isReal):
			continue
		case isInvalid && c.unseen != nil && value == nil:
			continue // An unseen template may hold whatever the result seems to lack.
		case isInvalid && isField && isEmpty(value):
			// A webhook's conversion drops an empty field, so the old schema's refusal does not count.
			p.Rule, p.Severity, p.Message = catalog.InvalidResult.Name, report.Error, fmt.Sprintf("v1beta2 would refuse an empty %s", p.Path)
		}
		problems = append(problems, p)
	}
	if c.unseen != nil {
		return problems
	}
	return append(problems, hollowProblems(nil, map[string]any(got), c.table.Type().Current.Shape())...)
}

func isEmpty(value any) bool {
	items, isList := value.([]any)
	fields, isMap := value.(map[string]any)
	return value == "" || isList && len(items) == 0 || isMap && len(fields) == 0
}

func withoutEmpty(value any) any {
	fields, ok := value.(map[string]any)
	if !ok {
		return value
	}
	kept := map[string]any{}
	for key, field := range fields {
		if field = withoutEmpty(field); field != nil {
			kept[key] = field
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return kept
}
