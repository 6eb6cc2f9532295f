package patching

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/report"
)

// comparison compares one reference's patches before and after their conversion.
type comparison struct {
	*refScenarios
	verifier *Verifier
	// ofClusters holds the scenarios of the verifier's Clusters.
	ofClusters []*scenario
	// name is the template's, as findings give it.
	name                     string
	migration                *rules.Migration
	after                    *script
	oldTemplate, newTemplate capi.Object
	// unseen is set where the template is not known.
	unseen bool
	// templatesKey stands for the two templates in the cache.
	templatesKey digest
	// bases holds the base on which the old class worked, for each scenario that has been tried.
	bases map[*scenario]*base

	// covered and reached hold the old operations and branches that ran in a comparison that passed.
	covered map[*Operation]bool
	reached map[*branch]bool
	// refusal is why the old patches failed, the first time that they did.
	refusal   error
	reordered []reordering
	assumed   []result
	// inherited are the faults that the old patches had too.
	inherited []Problem
}

// verdict is what became of a template under both classes.
type verdict struct {
	// oldErr is why the old class fails. The scenario then shows nothing.
	oldErr error
	// oldRefusal is why the schema refuses what the old class made. It rules out a sample, but not a real Cluster.
	oldRefusal error
	// fault is the first difference, or nil.
	fault *Problem
	// rolls is set if the controller can write the differing template, and isEmpty if the fault is
	// an empty value in it.
	rolls, isEmpty bool
	warnings       []Problem
}

// result is a verdict with the scenario that led to it.
type result struct {
	*scenario
	verdict
	old *run
}

type reordering struct {
	list fieldpath.Path
	*scenario
}

func (t *Verifier) newComparison(
	p *refScenarios, ref TemplateRef, after []*Operation, ofClusters []*scenario,
) *comparison {
	return &comparison{
		refScenarios: p, verifier: t, ofClusters: ofClusters,
		name: ref.Name, migration: ref.Migration, after: p.convertedScript(after),
		bases: map[*scenario]*base{}, covered: map[*Operation]bool{}, reached: map[*branch]bool{},
	}
}

func (c *comparison) readTemplates(old, current capi.Object) (err error) {
	if old == nil || current == nil {
		old = capi.Object{"apiVersion": c.migration.NewAPIVersion(), "kind": c.ref.Kind}
		current, c.unseen = old, true
	}
	if c.migration.Converter == nil {
		current = old // Both views must come from one object, since one of them may hold made-up values.
	}
	c.newTemplate, err = newView(current, c.migration)
	if err != nil {
		return err
	}
	c.oldTemplate, err = oldView(old, c.migration)
	if err != nil {
		return err
	}
	if !c.unseen && old.APIVersion() != c.migration.OldAPIVersion() {
		if err := c.useDeprecatedTwins(); err != nil {
			return err
		}
	}
	if c.ref.makesObject() {
		addOwnMetadata(c.oldTemplate, c.operations)
		addOwnMetadata(c.newTemplate, c.operations)
	}
	c.templatesKey = digestOf(toJSON([]any{c.oldTemplate, c.newTemplate, c.unseen}))
	return nil
}

func (c *comparison) compareAll() []Problem {
	for _, s := range slices.Concat([]*scenario{c.defaults}, c.ofClusters, c.scenarios) {
		if s.hasEdge() && c.isAssumedAway(s) {
			continue
		}
		switch r := c.compareOnSomeBase(s); {
		case errors.Is(r.oldErr, errLimit) && r.isReal():
			return []Problem{*limitExceeded(c.ref.Path, r.scenario, r.oldErr)}
		case r.oldErr != nil:
			c.refusal = cmp.Or(c.refusal, r.oldErr)
		case r.fault != nil:
			r = c.simplest(r)
			if !c.isAssumable(r) {
				return []Problem{c.explainFault(r)}
			}
			c.assumed = append(c.assumed, r)
		default:
			c.record(r)
		}
	}
	for _, op := range c.operations {
		if !c.covered[op] && !c.isUnchanged(op) {
			return []Problem{c.neverApplied(op)}
		}
	}
	return slices.Concat(c.inherited, c.orderProblems(), c.assumptions(), c.unreachedBranches())
}

// compareOnSomeBase moves a scenario to other variables if the old class fails with the defaults.
func (c *comparison) compareOnSomeBase(s *scenario) result {
	moved := s
	known := c.bases[s.from]
	if known != nil && known != s.base {
		moved = c.rebuilt(s, known, s.settings)
	}
	r := c.compare(moved)
	if r.oldErr != nil && r.isReal() {
		c.noteFailure(r)
	}
	// If a scenario worked before an edge value was added, that value is the cause.
	if r.oldErr != nil && s.base == c.defaults.base && (known == nil || !s.hasEdge()) {
		fallbacks := slices.Clip(c.fallbacks)
		if len(c.ofClusters) > 0 {
			fallbacks = append(fallbacks, c.ofClusters[0].base)
		}
		for i := 0; r.oldErr != nil && i < len(fallbacks); i++ {
			if again := c.compare(c.rebuilt(s, fallbacks[i], s.settings)); again.oldErr == nil {
				r = again
			}
		}
	}
	if r.oldErr == nil {
		c.bases[s] = r.base
	}
	return r
}

func (c *comparison) compare(s *scenario) result {
	r := result{scenario: s, old: c.before.run(s)}
	c.verifier.runs = append(c.verifier.runs, r.old)
	if r.old.err != nil {
		r.oldErr = r.old.err
		return r
	}
	converted := c.after.run(s)
	c.verifier.runs = append(c.verifier.runs, converted)
	key := [...]digest{c.templatesKey, r.old.signature, converted.signature}
	judged, _ := c.cache.verdicts.Get(key, func() (*verdict, error) { return c.judge(r.old, converted), nil })
	r.verdict = *judged
	if r.oldErr == nil && !s.isReal() {
		r.oldErr = r.oldRefusal
	}
	return r
}

func (c *comparison) judge(old, converted *run) *verdict {
	want, err := c.applyToPartial(c.oldTemplate, old.steps)
	if err != nil {
		return &verdict{oldErr: err}
	}
	var got capi.Object
	switch {
	case converted.err != nil:
		err = converted.err
	case c.unseen:
		got, err = c.applyToPartial(c.newTemplate, converted.steps)
		c.addUnseenDefaults(got)
	default:
		got, err = apply(c.newTemplate, converted.steps)
	}
	v := &verdict{}
	if err != nil {
		v.fault = new(notVerified(nil, "once converted, %v", err))
	} else {
		v = c.verdictOn(want, got)
	}
	if v.fault == nil {
		return v
	}
	if last := len(converted.steps) - 1; last >= 0 && converted.steps[last].removesSpec() {
		// The controller copies the patched spec over the template's, and ignores one that is missing.
		v.fault = new(notVerified(nil, "the patches leave nothing of the template, and %s has no way to say that",
			c.migration.To))
		v.fault.Fix = emptiedFix
	}
	normalized, err := c.asWritten(want)
	v.oldErr = err
	if err == nil {
		v.oldRefusal = c.violations(normalized)
	}
	return v
}

func (s step) removesSpec() bool {
	return s.Op == Remove && fieldpath.Path{"spec", "template", "spec"}.HasPrefix(s.Target())
}

func (c *comparison) verdictOn(want, got capi.Object) *verdict {
	options := verify.Options{
		Reordered:  catalog.ClassArgumentOrder,
		ServerSide: true,
		ByRules:    rewrite.Decoded,
		// A template that is not known may hold the required fields that the result lacks.
		MadeUp: func(value any) bool { return isMadeUp(value) || value == "" && c.unseen },
	}
	problems := options.Compare(c.migration, want.Clone(), got.Clone())
	i := slices.IndexFunc(problems, func(p Problem) bool { return p.Severity == report.Error })
	if i < 0 {
		return &verdict{warnings: problems}
	}
	fault := problems[i]
	value, _ := got.Lookup(fault.Path)
	isRefused := slices.ContainsFunc(problems, func(p Problem) bool {
		return p.Rule == catalog.InvalidResult.Name ||
			p.Rule == catalog.InvalidOriginal.Name && slices.Equal(p.Path, fault.Path)
	})
	return &verdict{fault: &fault, rolls: !isRefused, isEmpty: value != nil && isZero(value)}
}

func isMadeUp(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, madeUp) || text == madeUpDuration || value == madeUpNumber
}

var errUnwritable = errors.New("the patches write an unknown field or a null, which server-side apply refuses")

// asWritten returns what the controller would write for the result of the old patches, or why it cannot.
func (c *comparison) asWritten(old capi.Object) (capi.Object, error) {
	pruned := old.Clone()
	c.migration.OldSchema.Prune(pruned)
	if !reflect.DeepEqual(pruned["spec"], old["spec"]) {
		return nil, errUnwritable
	}
	return converterOf(c.migration).Normalize(old)
}

// violations returns what the old schema refuses in a template.
func (c *comparison) violations(old capi.Object) error {
	violations := slices.DeleteFunc(c.migration.OldSchema.Admit(old).Invalid, func(violation *field.Error) bool {
		return isMadeUp(violation.BadValue) || c.unseen && violation.Type == field.ErrorTypeRequired
	})
	return violations.ToAggregate()
}

// record notes what a comparison that passed has covered.
func (c *comparison) record(r result) {
	for _, s := range r.old.steps {
		c.covered[s.Operation] = true
	}
	for _, b := range r.old.reached {
		c.reached[b] = true
	}
	for _, warning := range r.warnings {
		if warning.Rule == catalog.ClassArgumentOrder.Name {
			c.reordered = append(c.reordered, reordering{warning.Path, r.scenario})
		} else {
			c.noteInherited(r, warning)
		}
	}
}

// isUnchanged reports whether an operation was kept as it was, and no rule is about its path.
func (c *comparison) isUnchanged(op *Operation) bool {
	target := c.migration.Map(op.Target())
	isKept := slices.ContainsFunc(c.after.lines, func(kept line) bool { return sameOperation(op, kept.Operation) })
	return isKept && target.Rule == nil && len(target.Below) == 0
}

// simplest drops the settings that a fault does not need.
func (c *comparison) simplest(r result) result {
	return c.compare(c.reduced(r.scenario, func(s *scenario) bool {
		again := c.compare(s)
		return again.oldErr == nil && again.fault != nil && slices.Equal(again.fault.Path, r.fault.Path)
	}))
}

// isAssumable reports whether a fault takes a value that few Clusters use, and none in the input.
func (c *comparison) isAssumable(r result) bool {
	isFalse := func(s setting) bool { return s.value == false }
	storesFalse := r.isEmpty && slices.ContainsFunc(r.settings, isFalse)
	readsUnset := r.old.printsNoValue(c.writer(r.fault.Path, r.old.enables))
	return !r.isReal() && (r.hasEdge() || storesFalse || readsUnset)
}

// isAssumedAway reports whether a scenario has all the settings of one that was reported.
func (c *comparison) isAssumedAway(s *scenario) bool {
	isAbsent := func(set setting) bool {
		return !slices.ContainsFunc(s.settings, func(own setting) bool { return reflect.DeepEqual(own, set) })
	}
	return slices.ContainsFunc(c.assumed, func(r result) bool {
		return r.hasEdge() && !slices.ContainsFunc(r.settings, isAbsent)
	})
}
