package patching

import (
	"fmt"
	"slices"
	"strings"
)

// step is an enabled operation with its value worked out, as JSON.
type step struct {
	*Operation
	value string
}

// run is what a reference's operations come to in one scenario.
type run struct {
	steps   []step
	reached []*branch
	err     error
	// signature is the same for runs that patch a template alike.
	signature digest
}

// script is a reference's operations, ready to be run.
type script struct {
	original *original
	lines    []line
	runs     map[scenarioKey]*run
}

// line is an operation, with the program that computes its value or else with that value.
type line struct {
	step
	condition, computed *program
}

func (t *original) newScript(operations []*Operation) *script {
	s := &script{original: t, runs: map[scenarioKey]*run{}}
	for _, op := range operations {
		l := line{step: step{Operation: op}, condition: t.program(op.Definition.Patch.source())}
		if op.isComputed() {
			l.computed = t.program(op.source())
		} else {
			l.value = toJSON(op.Value)
		}
		s.lines = append(s.lines, l)
	}
	return s
}

// convertedScript returns one script for all converted classes that have the same operations.
func (t *original) convertedScript(operations []*Operation) *script {
	var parts []string
	for _, op := range operations {
		patch := op.Definition.Patch
		parts = append(parts, op.Path.String(), patch.Name, patch.EnabledIf,
			op.Op, op.Pointer, op.Variable, op.Template, toJSON(op.Value))
	}
	key := digestOf(toJSON(parts))
	if t.converted[key] == nil {
		t.converted[key] = t.newScript(operations)
	}
	return t.converted[key]
}

// run remembers its results.
func (c *script) run(s *scenario) *run {
	key := s.key()
	if known := c.runs[key]; known != nil {
		return known
	}
	r := &run{}
	if r.err = c.execute(s, r); r.err != nil {
		r.steps = nil
	}
	r.signature = digestOf(r.String())
	if !s.base.ofCluster {
		c.runs[key] = r
	}
	return r
}

func (c *script) execute(s *scenario, r *run) (err error) {
	evaluate := func(p *program) (string, error) {
		if s.forced != nil {
			p = c.original.program(s.forced.applyTo(p.source))
		}
		o := p.runIn(s)
		r.reached = append(r.reached, o.reached...)
		return o.value()
	}
	var patch *Patch
	enabled := ""
	for _, l := range c.lines {
		if l.Definition.Patch != patch {
			patch = l.Definition.Patch
			enabled, err = evaluate(l.condition)
		}
		if err != nil {
			return fmt.Errorf("the enabledIf of patch %s fails: %w", patch.Name, err)
		}
		if enabled != "true" {
			continue
		}
		if l.computed != nil {
			l.value, err = evaluate(l.computed)
		}
		if err != nil {
			return fmt.Errorf("%s %s in patch %s fails: %w", l.Op, l.Pointer, patch.Name, err)
		}
		r.steps = append(r.steps, l.step)
	}
	return nil
}

func (r *run) String() string {
	if r.err != nil {
		return r.err.Error()
	}
	var b strings.Builder
	for i, s := range r.steps {
		if i > 0 && s.Definition != r.steps[i-1].Definition {
			b.WriteString("---\n")
		}
		b.WriteString(s.Op + " " + s.Pointer + " " + s.value + "\n")
	}
	return b.String()
}

func (r *run) enables(op *Operation) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.Operation == op })
}

// printsNoValue reports whether an operation's template printed a field that is not there.
func (r *run) printsNoValue(op *Operation) bool {
	escaped := strings.Trim(toJSON(noValue), `"`)
	return slices.ContainsFunc(r.steps, func(s step) bool {
		return s.Operation == op && strings.Contains(s.value, escaped)
	})
}
