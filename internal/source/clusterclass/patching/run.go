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
}

func (t *Verifier) run(operations []*Operation, s *scenario) run {
	var r run
	evaluate := func(from source) (string, error) {
		o := t.program(s.forced.applyTo(from)).run(s.variables)
		r.reached = append(r.reached, o.reached...)
		return o.value()
	}
	var patch *Patch
	enabled := ""
	for _, op := range operations {
		var err error
		if op.Definition.Patch != patch {
			patch = op.Definition.Patch
			enabled, err = evaluate(patch.source())
		}
		if err != nil {
			return run{err: fmt.Errorf("the enabledIf of patch %s fails: %w", patch.Name, err)}
		}
		if enabled != "true" {
			continue
		}
		var value string
		if op.isComputed() {
			value, err = evaluate(op.source())
		} else {
			value = toJSON(op.Value)
		}
		if err != nil {
			return run{err: fmt.Errorf("%s %s in patch %s fails: %w", op.Op, op.Pointer, patch.Name, err)}
		}
		r.steps = append(r.steps, step{op, value})
	}
	return r
}

// signature is the same for runs that patch a template alike.
func (r run) signature() string {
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

func (r run) enables(op *Operation) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.Operation == op })
}

// printsNoValue reports whether an operation's template printed a field that is not there.
func (r run) printsNoValue(op *Operation) bool {
	escaped := strings.Trim(toJSON(noValue), `"`)
	return slices.ContainsFunc(r.steps, func(s step) bool {
		return s.Operation == op && strings.Contains(s.value, escaped)
	})
}
