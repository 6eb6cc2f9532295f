package patching

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// ByHand ends the fix for a class that is not converted.
const ByHand = "Or move the reference, its selectors and their operations to the new version by hand."

const (
	leaveOut   = "Make the patch leave the field out in that case, with `{{ if }}` or an enabledIf"
	emptiedFix = "Move what the patches take away from the template into a patch, and convert again. " + ByHand
)

func notVerified(path fieldpath.Path, format string, args ...any) Problem {
	problem := Problem{Finding: catalog.ClassPatchLeft.Findingf(format, args...), Path: path}
	problem.Fix = "Write the operation more plainly, with one field in its path, and convert again. " + ByHand
	return problem
}

func limitExceeded(path fieldpath.Path, s *scenario, err error) *Problem {
	finding := catalog.LimitExceeded.Findingf("with %s, %v", s, err)
	finding.Fix = "Make the template loop less, and convert again. " + ByHand
	return &Problem{Finding: finding, Path: path}
}

// templateUnseen warns that a reference's patches were verified without its template.
func templateUnseen(ref TemplateRef) Problem {
	finding := catalog.ClassTemplateUnseen.Findingf("the patches for %s %s were moved without seeing it",
		ref.Kind, ref.Name)
	finding.Fix = "Make sure that no list which they add to is empty in the template: " +
		ref.Migration.To + " drops an empty list."
	return Problem{Finding: finding, Path: ref.Path}
}

// Coverage says which Clusters a class was not verified with.
func (t *Verifier) Coverage() []Problem {
	var problems []Problem
	for _, err := range t.unreadable {
		finding := catalog.ClassValueAssumed.Findingf("the class was verified without one Cluster's variables: %v", err)
		finding.Fix = "Correct that Cluster, and convert the original class again."
		problems = append(problems, Problem{Finding: finding})
	}
	if len(t.clusters)+len(t.unreadable) == 0 {
		finding := catalog.ClassClustersUnseen.Findingf("no Cluster of this class is among the input, " +
			"so its patches were verified with default and sampled values only")
		finding.Fix = "To verify them with your Clusters' values, convert the class together with their files."
		problems = append(problems, Problem{Finding: finding})
	}
	return problems
}

// explainFault turns a problem with a patched template into one with the operation that caused it.
func (c *comparison) explainFault(r result) Problem {
	problem := notVerified(c.placeOf(r), "with %s, %s", r.scenario, r.fault.Message)
	switch {
	case r.fault.Rule == catalog.ClassPatchLeft.Name:
		problem.Fix = r.fault.Fix
	case r.fault.Rule == catalog.InvalidResult.Name || r.isEmpty:
		problem.Fix = leaveOut + ", and convert again."
	}
	return problem
}

func (c *comparison) placeOf(r result) fieldpath.Path {
	if op := c.writer(r.fault.Path, r.old.enables); op != nil {
		return op.Path
	}
	return c.ref.Path
}

func (c *comparison) neverApplied(op *Operation) Problem {
	if i := slices.IndexFunc(c.assumed, func(r result) bool { return r.old.enables(op) }); i >= 0 {
		return c.explainFault(c.assumed[i])
	}
	problem := notVerified(op.Path, "no variables were found under which %s %s applies to the %s template",
		op.Op, op.Pointer, c.migration.From)
	if c.refusal != nil {
		problem.Message += ": " + c.refusal.Error()
	}
	problem.Fix = "Fix the patch, or add a Cluster that uses it to the paths given, and convert again."
	return problem
}

// assumptions gives a warning for each operation that is right only for some values.
func (c *comparison) assumptions() []Problem {
	var problems []Problem
	for i, first := range c.assumed {
		place := c.placeOf(first)
		isAlike := func(r result) bool { return r.rolls == first.rolls && slices.Equal(c.placeOf(r), place) }
		if slices.IndexFunc(c.assumed, isAlike) < i {
			continue
		}
		var cases []string
		for _, r := range c.assumed[i:] {
			if isAlike(r) && !slices.Contains(cases, r.String()) {
				cases = append(cases, r.String())
			}
		}
		outcome := "it would stop reconciling"
		if first.rolls {
			outcome = "its Machines would roll"
		}
		finding := catalog.ClassValueAssumed.Findingf("the class assumes that no Cluster has %s, or %s: %s",
			strings.Join(cases, "; nor "), outcome, strings.ReplaceAll(first.fault.Message, "spec.template.spec.", ""))
		finding.Rolls = first.rolls
		finding.Fix = "Check your Clusters for these values. " +
			"Then rule them out in the variable's schema, or make the patch skip them."
		problems = append(problems, Problem{Finding: finding, Path: place})
	}
	return problems
}

// unreachedBranches names the outermost branches that ran in no comparison.
func (c *comparison) unreachedBranches() []Problem {
	var problems []Problem
	for _, op := range c.operations {
		if op.Template == "" || !op.isComputed() || !c.covered[op] {
			continue
		}
		p := c.program(op.source())
		for _, offset := range slices.Sorted(maps.Keys(p.branches)) {
			b := p.branches[offset]
			if c.reached[b] || b.implicit || b.fails || b.parent != nil && !c.reached[b.parent] {
				continue
			}
			if c.isDead(b) || c.isAssumed(b) {
				continue
			}
			finding := catalog.ClassValueAssumed.Findingf("the class assumes that no Cluster reaches %s in patch %s: "+
				"no sampled value did, so it was not verified", b, op.Definition.Patch.Name)
			finding.Fix = "Convert the original class together with a Cluster that reaches it, " +
				"or give its variable an `example` that does."
			problems = append(problems, Problem{Finding: finding, Path: op.Path})
		}
	}
	return problems
}

func (c *comparison) isAssumed(b *branch) bool {
	return slices.ContainsFunc(c.assumed, func(r result) bool { return slices.Contains(r.old.reached, b) })
}

// isDead reports whether no Cluster can reach a branch: it never ran, and its conditions were tried with
// every value that makes a difference to them.
func (c *comparison) isDead(b *branch) bool {
	if b.wasFound || slices.ContainsFunc(c.verifier.runs, func(r *run) bool { return slices.Contains(r.reached, b) }) {
		return false
	}
	isLogic := func(function string) bool { return slices.Contains([]string{"not", "and", "or", "empty"}, function) }
	for ; b != nil; b = b.previous {
		if b.Pipe == nil {
			continue
		}
		found, functions := readPipe(b.Pipe)
		onlyPresence := len(slices.DeleteFunc(functions, isLogic)) == 0
		hasOpenField := slices.ContainsFunc(found.keys, func(name string) bool { return !c.exhausted[name] })
		if found.indirect || hasOpenField && !onlyPresence {
			return false
		}
	}
	return true
}

// noteFailure warns that nothing was verified for a Cluster, or for the defaults. Defaults often
// leave a variable unset that the patches need, which is no fault.
func (c *comparison) noteFailure(r result) {
	for name, value := range r.base.values {
		if name != builtinName && strings.Contains(value, madeUp) && !errors.Is(r.oldErr, errUnwritable) {
			return // A value that was made up may be the cause.
		}
	}
	if r.base == c.defaults.base && !errors.Is(r.oldErr, errUnwritable) {
		return
	}
	finding := catalog.InvalidOriginal.Findingf("with %s, the class fails at %s too, so that was not verified: %v",
		r.scenario, c.migration.From, r.oldErr)
	finding.Fix = "Nothing, if no Cluster runs with these values. " +
		"Otherwise correct the patch, and convert the original again."
	c.inherited = append(c.inherited, Problem{Finding: finding, Path: c.ref.Path})
}

// noteInherited passes on a warning about what an operation wrote, if no value was made up for it.
func (c *comparison) noteInherited(r result, warning Problem) {
	op := c.writer(warning.Path, r.old.enables)
	isKnown := func(p Problem) bool { return p.Rule == warning.Rule && slices.Equal(p.Path, op.Path) }
	if op == nil || slices.ContainsFunc(c.inherited, isKnown) {
		return
	}
	if warning.Rule == catalog.InvalidOriginal.Name && !r.isReal() {
		return
	}
	warning.Message, warning.Path = fmt.Sprintf("with %s, %s", r.scenario, warning.Message), op.Path
	c.inherited = append(c.inherited, warning)
}

// writer returns the last old operation that touches a new path, or nil.
func (c *comparison) writer(path fieldpath.Path, counts func(*Operation) bool) *Operation {
	for _, op := range slices.Backward(c.operations) {
		written := c.migration.Map(op.Target()).Path
		if n := len(written); n > 0 && written.Last() == "-" {
			written = written[:n-1]
		}
		if path != nil && written != nil && (path.HasPrefix(written) || written.HasPrefix(path)) && counts(op) {
			return op
		}
	}
	return nil
}

// orderProblems names, for each list, the simplest scenarios in which its order changes.
func (c *comparison) orderProblems() []Problem {
	var problems []Problem
	for i, first := range c.reordered {
		if slices.IndexFunc(c.reordered, func(r reordering) bool { return slices.Equal(r.list, first.list) }) < i {
			continue
		}
		list := first.list[len(first.list)-min(3, len(first.list)):]
		problem := Problem{Path: c.ref.Path, Finding: catalog.ClassArgumentOrder.Findingf(
			"Machines will roll: %s of %s changes its order with %s",
			list, c.name, strings.Join(c.causesOf(first), ", or with "))}
		problem.Fix = fmt.Sprintf("Make the patches give %s sorted by name, "+
			"or apply the class when a rollout suits you.", list.Last())
		if op := c.writer(first.list, func(*Operation) bool { return true }); op != nil {
			problem.Path = op.Path
		}
		problems = append(problems, problem)
	}
	return problems
}

// causesOf names the first scenario that reorders a list, and a few others that need no more than one setting.
func (c *comparison) causesOf(first reordering) []string {
	const mostNamed = 4
	simplest := c.reduced(first.scenario, func(s *scenario) bool {
		return slices.ContainsFunc(c.compare(s).warnings, func(p Problem) bool {
			return p.Rule == catalog.ClassArgumentOrder.Name && slices.Equal(p.Path, first.list)
		})
	})
	causes := []string{simplest.String()}
	for _, r := range c.reordered {
		isSimple := r.isReal() || len(r.settings) == 1 && r.settings[0].purpose == filled && r.forced == nil
		isWanted := causes[0] != defaultsName && len(causes) < mostNamed && !slices.Contains(causes, r.String())
		if slices.Equal(r.list, first.list) && isSimple && isWanted {
			causes = append(causes, r.String())
		}
	}
	return causes
}
