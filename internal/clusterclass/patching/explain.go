package patching

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// ByHand is the way out that is always open.
const ByHand = "Or move the reference, its selectors and their operations to v1beta2 by hand."

const (
	leaveOut   = "Make the patch leave the field out in that case, with `{{ if }}` or an enabledIf"
	emptiedFix = "Move what the patches take away from the template into a patch, and convert again. " + ByHand
)

func notProved(path rules.Path, format string, args ...any) Problem {
	problem := Problem{Finding: catalog.ClassPatchLeft.Findingf(format, args...), Path: path}
	problem.Fix = "Write the operation more plainly, with one field in its path, and convert again. " + ByHand
	return problem
}

// blame turns a problem with a patched template into one with the operation that caused it.
func (c *comparison) blame(found Problem, r run, failed *failure) *Problem {
	problem := notProved(c.slot.Path, "%s", found.Message)
	switch found.Rule {
	case catalog.InvalidResult.Name:
		problem.Fix = leaveOut + ", and convert again."
	case catalog.ClassPatchLeft.Name:
		problem.Fix = found.Fix
	}
	if failed != nil {
		return &problem
	}
	if op := c.writer(found.Path, r.enables); op != nil {
		problem.Path = op.Path
	}
	return &problem
}

// noteInherited passes on a warning about what an operation wrote, if no value was made up for it.
func (c *comparison) noteInherited(r run, warnings []Problem) {
	for _, warning := range warnings {
		op := c.writer(warning.Path, r.enables)
		isKnown := func(p Problem) bool { return p.Rule == warning.Rule && slices.Equal(p.Path, op.Path) }
		if op == nil || slices.ContainsFunc(c.inherited, isKnown) {
			continue
		}
		if warning.Rule == catalog.InvalidOriginal.Name && !r.real {
			continue
		}
		warning.Message, warning.Path = "with "+r.name+", "+warning.Message, op.Path
		c.inherited = append(c.inherited, warning)
	}
}

func (r run) enables(op *Operation) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.Operation == op })
}

// writer returns the last old operation that touches a v1beta2 path, or nil.
func (c *comparison) writer(path rules.Path, counts func(*Operation) bool) *Operation {
	for _, op := range slices.Backward(c.before) {
		written := c.table.Map(op.Target()).Path
		if n := len(written); n > 0 && written.Last() == "-" {
			written = written[:n-1]
		}
		if path != nil && written != nil && (path.HasPrefix(written) || written.HasPrefix(path)) && counts(op) {
			return op
		}
	}
	return nil
}

// simplest names a random combination by the variables without which an outcome does not come about.
func (c *comparison) simplest(s scenario, recurs func(*comparison, *Problem) bool) string {
	defaults := c.scenarios(c.slot, nil)[0].values
	for _, name := range s.mixed {
		simpler := s.without(name, defaults)
		r, again := run{scenario: simpler, variables: simpler.variables(c.slot)}, *c
		again.shown, again.reordered, again.inherited = map[*Operation]bool{}, nil, nil
		var failed *failure
		if r.steps, failed = c.renderer.steps(c.before, simpler, r.variables); failed != nil || len(simpler.mixed) == 0 {
			continue
		}
		if steps, failed := c.renderer.steps(c.after, simpler, r.variables); recurs(&again, again.compare(r, steps, failed)) {
			s = simpler
		}
	}
	return s.name
}

// orderProblems names, for each list, the simplest scenarios in which its order changes.
func (c *comparison) orderProblems() []Problem {
	const mostNamed = 4
	var problems []Problem
	for i, first := range c.reordered {
		sameList := func(r reordering) bool { return slices.Equal(r.list, first.list) }
		if slices.IndexFunc(c.reordered, sameList) < i {
			continue
		}
		scenarios := []string{c.simplest(first.scenario, func(again *comparison, _ *Problem) bool { return slices.ContainsFunc(again.reordered, sameList) })}
		for _, r := range c.reordered[i:] {
			isSimple := r.mixed == nil && r.forced == nil && !r.partial && first.name != defaultsName
			if sameList(r) && isSimple && len(scenarios) < mostNamed && !slices.Contains(scenarios, r.name) {
				scenarios = append(scenarios, r.name)
			}
		}
		list := first.list[len(first.list)-min(3, len(first.list)):]
		problem := Problem{Path: c.slot.Path, Finding: catalog.ClassArgumentOrder.Findingf(
			"Machines will roll: %s of %s changes its order with %s", list, c.slot.Name, strings.Join(scenarios, ", or with "))}
		problem.Fix = fmt.Sprintf("Make the patches give %s sorted by name, or apply the class when a rollout suits you.", list.Last())
		if op := c.writer(first.list, func(*Operation) bool { return true }); op != nil {
			problem.Path = op.Path
		}
		problems = append(problems, problem)
	}
	return problems
}
