package patching

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/proof"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/report"
)

// Problem is a finding about a class. Its path is in the class as it was before, named as in
// v1beta2. An error means that the conversion must not be kept.
type Problem = proof.Problem

// Trial is a class before its conversion, against which conversions are held.
type Trial struct {
	*Class
	clusters []capi.Object
	renderer renderer
	runs     map[string][]run
}

// run is what the old patches come to in one scenario.
type run struct {
	scenario
	variables capi.Object
	steps     []step
}

// NewTrial takes a class at either version, and Clusters, of which those that use it count.
func NewTrial(class capi.Object, clusters []capi.Object) *Trial {
	return &Trial{Class: Read(class), clusters: clusters, renderer: renderer{}, runs: map[string][]run{}}
}

// runsFor leaves out the scenarios in which the old patches have no value: they prove nothing.
func (t *Trial) runsFor(slot Slot) []run {
	if runs, ok := t.runs[slot.Path.String()]; ok {
		return runs
	}
	var runs []run
	operations, enabled := t.Operations(slot), map[*Patch]bool{}
	try := func(s scenario) {
		variables := s.variables(slot)
		if steps, failed := t.renderer.steps(operations, s, variables); failed == nil {
			runs = append(runs, run{s, variables, steps})
			for _, step := range steps {
				enabled[step.Definition.Patch] = true
			}
		}
	}
	scenarios := t.scenarios(slot, t.clusters)
	for _, s := range scenarios {
		try(s)
	}
	for _, op := range operations {
		for patch, i := op.Definition.Patch, 0; i < len(scenarios) && !enabled[patch] && op == op.Definition.Operations[0]; i++ {
			s := scenarios[i]
			s.name, s.forced = s.name+" and patch "+patch.Name+" enabled", patch.EnabledIf
			try(s)
		}
	}
	t.runs[slot.Path.String()] = runs
	return runs
}

// Values returns the values that an operation was seen to write to a slot's template.
func (t *Trial) Values(slot Slot, operation rules.Path) []any {
	var values []any
	seen := map[string]bool{}
	for _, r := range t.runsFor(slot) {
		for _, s := range r.steps {
			var value any
			if slices.Equal(s.Path, operation) && !seen[string(s.value)] && kjson.Unmarshal(s.value, &value) == nil {
				values, seen[string(s.value)] = append(values, value), true
			}
		}
	}
	return values
}

// Check compares what the two classes make of one slot's template, which is given at either
// version, as it was and as it is now. Where the template is not known both are nil.
func (t *Trial) Check(slot Slot, converted *Class, oldTemplate, newTemplate capi.Object) []Problem {
	now := converted.SlotAt(slot.Path)
	if now.Path == nil {
		return []Problem{notProved(slot.Path, "the reference to %s %s is gone", slot.Kind, slot.Name)}
	}
	c := &comparison{Trial: t, slot: slot, table: slot.Table(), before: t.Operations(slot), after: converted.Operations(now)}
	if c.table == nil || now.APIVersion == slot.APIVersion {
		if !slices.EqualFunc(c.before, c.after, sameOperation) {
			return []Problem{notProved(slot.Path, "%s %s keeps its version, but its patches change", slot.Kind, slot.Name)}
		}
		return nil
	}
	if len(c.before)+len(c.after) == 0 {
		return nil
	}
	if err := c.readTemplates(oldTemplate, newTemplate); err != nil {
		return []Problem{notProved(slot.Path, "%s %s cannot be read: %v", slot.Kind, slot.Name, err)}
	}
	return c.run()
}

func sameOperation(a, b *Operation) bool {
	return a.Op == b.Op && a.Pointer == b.Pointer && a.Variable == b.Variable && a.Template == b.Template &&
		a.Definition.Patch.EnabledIf == b.Definition.Patch.EnabledIf && reflect.DeepEqual(a.Value, b.Value)
}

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
	list     rules.Path
	scenario string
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
				problem.Message = fmt.Sprintf("with %s, %s", r.name, problem.Message)
				return []Problem{*problem}
			}
		}
	}
	for _, op := range c.before {
		if !c.shown[op] && !c.standsAsItIs(op) {
			problem := notProved(op.Path, "no variables were found under which %s %s applies to the v1beta1 template", op.Op, op.Pointer)
			if c.refusal != nil {
				problem.Message += ": " + c.refusal.Error()
			}
			problem.Fix = "Mend the patch, or add a Cluster that uses it to the paths given, and convert again."
			return []Problem{problem}
		}
	}
	return append(c.inherited, c.orderProblems()...)
}

// standsAsItIs holds for an operation that was kept, and that no rule is about.
func (c *comparison) standsAsItIs(op *Operation) bool {
	target := c.table.Map(op.Target())
	return target.Rule == nil && len(target.Below) == 0 && slices.ContainsFunc(c.after, func(kept *Operation) bool { return sameOperation(op, kept) })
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
	if failed == nil {
		unsorted = sortArguments(got, c.table)
		problems = c.differences(want, got)
	} else {
		problems = []Problem{notProved(c.slot.Path, "once converted, %v", failed.err)}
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
		c.reordered = append(c.reordered, reordering{list, r.name})
	}
	return nil
}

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
	for _, rule := range c.table.Rules {
		if arguments := old.Child(rule.From...); rule.Change == rules.Arguments {
			for name, value := range arguments {
				arguments[name] = fmt.Sprint(value)
			}
		}
	}
	_, err := t.Decode(old)
	return err
}

func (c *comparison) differences(old, got capi.Object) []Problem {
	if c.table.Type() == nil {
		if want := rewritten(old, c.table); !reflect.DeepEqual(withoutEmpty(want["spec"]), withoutEmpty(got["spec"])) {
			return []Problem{notProved(nil, "the spec would differ")}
		}
		return nil
	}
	var problems []Problem
	for _, p := range proof.Compare(old.Clone(), got.Clone()) {
		var parent, value any = nil, map[string]any(got)
		for _, key := range p.Path {
			parent, value = value, child(value, key)
		}
		text, _ := value.(string)
		_, isField := parent.(map[string]any)
		isInvalid := p.Rule == catalog.InvalidResult.Name || p.Rule == catalog.InvalidOriginal.Name
		switch {
		case isInvalid && (strings.Contains(text, madeUp) || text == madeUpDuration):
			continue
		case isInvalid && c.unseen != nil && value == nil:
			continue // An unseen template may hold whatever the result seems to lack.
		case isInvalid && isField && isEmpty(value):
			// A webhook's conversion drops an empty field, so the old schema's refusal does not count.
			p.Rule, p.Severity, p.Message = catalog.InvalidResult.Name, report.Error, fmt.Sprintf("v1beta2 would refuse an empty %s", p.Path)
		}
		problems = append(problems, p)
	}
	return problems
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
