package patching

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass/expr"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// run is what the old patches come to in one scenario.
type run struct {
	scenario
	variables capi.Object
	steps     []step
}

// force settles a condition that no variables were found for.
type force struct {
	enabledIf string
	// expression is the form in which the conversion repeats it, if that can be told from other text.
	expression string
	value      bool
}

func (s scenario) withForced(template string) string {
	for _, f := range slices.Backward(s.forced) {
		if template == f.enabledIf {
			return strconv.FormatBool(f.value)
		}
	}
	for _, f := range slices.Backward(s.forced) {
		if f.expression != "" {
			template = strings.ReplaceAll(template, f.expression, strconv.FormatBool(f.value))
		}
	}
	return template
}

// runner gathers the runs of one slot.
type runner struct {
	*Trial
	slot       Slot
	operations []*Operation
	runs       []run
}

// runsFor leaves out the scenarios in which the old patches have no value: they prove nothing.
func (t *Trial) runsFor(slot Slot) []run {
	if runs, ok := t.runs[slot.Path.String()]; ok {
		return runs
	}
	r := &runner{Trial: t, slot: slot, operations: t.Operations(slot)}
	var patches []*Patch
	for _, op := range r.operations {
		patches = append(patches, op.Definition.Patch)
	}
	patches = slices.Compact(patches)

	scenarios := r.workAround(patches, t.scenarios(slot, t.clusters))
	r.tryAll(patches, scenarios)
	for _, patch := range patches {
		r.tryEnabled(patch, scenarios)
		r.tryDisabled(patch)
	}
	t.runs[slot.Path.String()] = r.runs
	return r.runs
}

func (r *runner) tryAll(patches []*Patch, scenarios []scenario) {
	const mostConditions = 6
	conditions := map[string]bool{}
	for _, patch := range patches {
		conditions[patch.EnabledIf] = true
	}
	delete(conditions, "")
	enough := 1 << min(len(conditions), mostConditions)
	seen := map[string]bool{}
	for _, s := range scenarios {
		if s.spare && len(seen) >= enough {
			return
		}
		variables, combination := s.variables(r.slot), ""
		for _, patch := range patches {
			enabled, _ := r.renderer.enables(patch, s, variables) // The run meets the same error.
			combination += strconv.FormatBool(enabled)
		}
		if before := len(r.runs); !s.spare || !seen[combination] {
			if r.try(s); len(r.runs) > before {
				seen[combination] = true
			}
		}
	}
}

// unset is what a template prints for a field that is not there, as JSON.
var unset = []byte(`\u003cno value\u003e`)

func (r *runner) try(s scenario) {
	variables := s.variables(r.slot)
	steps, failed := r.renderer.steps(r.operations, s, variables)
	switch key := r.slot.Path.String(); {
	case failed != nil:
		r.failures[key] = cmp.Or(r.failures[key], failed.err)
	case s.partial && slices.ContainsFunc(steps, func(s step) bool { return bytes.Contains(s.value, unset) }):
		// The class was not written for such an object.
	default:
		r.runs = append(r.runs, run{s, variables, steps})
	}
}

func (r run) applies(patch *Patch) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.Definition.Patch == patch })
}

func (r *runner) force(patch *Patch, value bool) force {
	f := force{enabledIf: patch.EnabledIf, value: value}
	if condition := r.Condition(patch); strings.Contains(condition, " ") && !expr.IsField(strings.TrimPrefix(condition, "not ")) {
		f.expression = condition
	}
	return f
}

func (r *runner) tryEnabled(patch *Patch, scenarios []scenario) {
	for _, s := range scenarios {
		if slices.ContainsFunc(r.runs, func(other run) bool { return other.applies(patch) }) || patch.EnabledIf == "" {
			return
		}
		s.name, s.real = s.name+" and patch "+patch.Name+" enabled", false
		s.forced = append(slices.Clip(s.forced), r.force(patch, true))
		r.try(s)
	}
}

// tryDisabled switches off a patch that was on in every run, as far as a Cluster could.
func (r *runner) tryDisabled(patch *Patch) {
	condition := r.Condition(patch)
	if len(r.runs) == 0 || condition == expr.Always || slices.ContainsFunc(r.runs, func(other run) bool { return !other.applies(patch) }) {
		return
	}
	s, path := r.runs[0].scenario, rules.ParsePath(condition)
	s.name, s.real = s.name+" and patch "+patch.Name+" disabled", false
	if f := r.force(patch, false); f.expression != "" || condition == "" {
		s.forced = append(slices.Clip(s.forced), f)
	} else if empty := emptyValue(r.Schema(path)); empty != nil && expr.IsField(condition) {
		if s.values = s.values.Clone(); s.values.Child(path[:len(path)-1]...) != nil {
			s.values.Child(path[:len(path)-1]...)[path.Last()] = empty
		}
	}
	r.try(s)
}

// emptyValue returns nil if a schema does not plainly allow one.
func emptyValue(schema capi.Object) any {
	for _, limit := range []string{"enum", "pattern", "format", "minLength", "minItems", "minimum"} {
		if schema[limit] != nil {
			return nil
		}
	}
	return map[string]any{"string": "", "boolean": false, "integer": int64(0), "array": []any{}}[schema.Text("type")]
}

// workAround keeps a template that needs real variables, such as an address to split, from making
// every scenario fail.
func (r *runner) workAround(patches []*Patch, scenarios []scenario) []scenario {
	failsIn := func(s scenario, template string) bool {
		_, err := r.renderer.render(template, s.variables(r.slot))
		return err != nil
	}
	full := scenarios[max(0, slices.IndexFunc(scenarios, func(s scenario) bool { return s.mixed != nil }))]
	isHard := func(template string) bool { return failsIn(scenarios[0], template) && failsIn(full, template) }
	patches = slices.DeleteFunc(slices.Clone(patches), func(p *Patch) bool { return !isHard(p.EnabledIf) })
	table := r.slot.Table()
	operations := slices.DeleteFunc(slices.Clone(r.operations), func(op *Operation) bool {
		return table == nil || !isUntouched(table, op) || !isHard(op.Template)
	})
	for i := range scenarios {
		s := &scenarios[i]
		s.standIns = map[string]json.RawMessage{}
		for _, patch := range patches {
			if failsIn(*s, patch.EnabledIf) {
				s.forced, s.real = append(s.forced, r.force(patch, false)), false
			}
		}
		for _, op := range operations {
			if failsIn(*s, op.Template) {
				s.standIns[op.key()], s.real = standInFor(table, op), false
			}
		}
	}
	return scenarios
}

func standInFor(table *rules.Table, op *Operation) json.RawMessage {
	var shape *capi.Shape
	if t := table.Type(); t != nil {
		shape = t.Shape().At(op.Target())
	}
	value, _ := json.Marshal(standIn(shape)) // It is plain data.
	return value
}

// isUntouched holds for an operation that no rule is about, whatever its value.
func isUntouched(table *rules.Table, op *Operation) bool {
	target := table.Map(op.Target())
	return target.Rule == nil && len(target.Below) == 0
}

// key is the same for an operation and for its unchanged copy in the converted class.
func (o *Operation) key() string { return o.Pointer + " " + o.Template }

// standIn makes up a value that is not empty.
func standIn(shape *capi.Shape) any {
	switch {
	case shape == nil:
	case shape.Form == capi.Integer:
		return madeUpNumber
	case shape.Form == capi.Boolean:
		return true
	case shape.Form == capi.List:
		return []any{standIn(shape.Elem)}
	case shape.Form == capi.Map:
		return map[string]any{madeUp + "key": standIn(shape.Elem)}
	case shape.Form == capi.Struct && len(shape.Fields) > 0:
		key := slices.Min(slices.Collect(maps.Keys(shape.Fields)))
		return map[string]any{key: standIn(shape.Fields[key])}
	}
	return madeUp + "value"
}
