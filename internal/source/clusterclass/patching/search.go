package patching

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
)

const (
	// noValue is what a template prints for a field that is not there.
	noValue = "<no value>"
	// mostStarts bounds the scenarios from which the settings of one patch are tried.
	mostStarts = 48
	// guesses is how many random combinations are searched for a branch, or for other enabled patches.
	guesses = 200
	// mixtures is how many combinations of patches are tried in any case, and mostMixtures at most.
	mixtures     = 8
	mostMixtures = 64
)

// patchRun is what the templates of one patch do in a scenario.
type patchRun struct {
	runState
	lines   []string
	reached []*branch
}

type runState struct {
	enabled, failed bool
	// unset is true if it prints a field that is not there: the class was not written for that.
	unset bool
}

// explorer searches for the scenarios of one patch, as a coverage-guided fuzzer would. It tries each
// setting from the defaults. One that reaches a new branch becomes a start from which each setting
// is tried again. One that only prints something new is kept to be compared.
type explorer struct {
	*refScenarios
	patch     *Patch
	condition *program
	programs  []*program
	settings  []setting

	starts   []*scenario
	emptied  []*scenario
	branches map[*branch]bool
	states   map[runState]bool
	effects  map[string]bool

	wasEnabled, wasDisabled bool
}

// search fills in the scenarios, with the simplest first.
func (p *refScenarios) search() {
	var explorers []*explorer
	for _, op := range p.operations {
		patch := op.Definition.Patch
		if len(explorers) == 0 || explorers[len(explorers)-1].patch != patch {
			next := &explorer{refScenarios: p, patch: patch, condition: p.program(patch.source())}
			explorers = append(explorers, next)
		}
		if e := explorers[len(explorers)-1]; op.isComputed() {
			e.programs = append(e.programs, p.program(op.source()))
		}
	}
	var repairs []setting
	for _, e := range explorers {
		e.explore()
		repairs = append(repairs, e.repair()...)
		if p.stopped != nil {
			return
		}
	}
	full := p.fullBase("")
	p.addFallbacks(repairs, full, p.fullBase(madeUpDuration))
	p.addClashes(explorers, full)
	p.mixEmptied(explorers)
	p.mix(explorers)
}

func (e *explorer) explore() {
	e.branches, e.states, e.effects = map[*branch]bool{}, map[runState]bool{}, map[string]bool{}
	e.listSettings()
	e.exploreFrom(e.defaults)

	// Where no variables were found that switch the patch on or off, its enabledIf is overruled.
	condition := e.Condition(e.patch)
	if condition == expr.Always {
		return
	}
	overruled := func(value bool) *scenario {
		s := e.defaults.base.scenario()
		s.forced = &forcedCondition{patch: e.patch, value: value}
		if strings.Contains(condition, " ") && !expr.IsField(strings.TrimPrefix(condition, "not ")) {
			s.forced.expression = condition
		}
		return s
	}
	if on := overruled(true); !e.wasEnabled {
		e.scenarios = append(e.scenarios, on)
		e.exploreFrom(on)
	}
	if off := overruled(false); !e.wasDisabled && (off.forced.expression != "" || condition == "") {
		e.scenarios = append(e.scenarios, off)
	}
}

func (e *explorer) exploreFrom(first *scenario) {
	e.starts = append(e.starts, first)
	e.isNew(e.runPatch(first))
	for i := len(e.starts) - 1; i < min(len(e.starts), mostStarts) && e.stopped == nil; i++ {
		e.vary(e.starts[i])
		e.emptyAll(e.starts[i])
		if i == len(e.starts)-1 {
			e.guess()
		}
	}
}

func (e *explorer) listSettings() {
	s := &sampler{schemas: e.schemas, exhausted: e.exhausted, usage: e.condition.usage}
	for _, p := range e.programs {
		s.usage = s.joined(p.usage)
	}
	names := s.names
	if s.readsAll {
		names = sortedSet(slices.AppendSeq(slices.Clone(names), maps.Keys(e.schemas.byName)))
	}
	for _, name := range names {
		if schema := e.schemaOf(name); schema != nil {
			optional := name != builtinName && !e.schemas.required[name]
			whole := !s.mentions(name)
			s.sample(variableField{path: []string{name}, schema: schema, name: name, optional: optional, whole: whole})
		}
	}
	seen := map[string]bool{}
	for _, set := range s.settings {
		// A reference's worker class is fixed.
		isFixed := set.path[0] == builtinName && len(set.path) == 3 && set.path[2] == "class"
		if key := set.path.String() + toJSON(set.value); !seen[key] && !isFixed {
			seen[key] = true
			e.settings = append(e.settings, set)
		}
	}
	slices.SortStableFunc(e.settings, func(a, b setting) int { return cmp.Compare(a.purpose, b.purpose) })
}

func (e *explorer) runPatch(s *scenario) patchRun {
	var t patchRun
	run := func(p *program) string {
		if e.stopped != nil {
			t.failed = true
			return ""
		}
		o := p.runIn(s)
		for _, b := range o.reached {
			b.wasFound = true
		}
		// A bound of a schema may be too large to loop over.
		if errors.Is(o.err, errLimit) && !s.hasEdge() {
			e.stopped = limitExceeded(e.patch.Path, s, fmt.Errorf("patch %s fails: %w", e.patch.Name, o.err))
		}
		t.failed = t.failed || o.err != nil || p.variable != "" && o.output == "null"
		t.reached = append(t.reached, o.reached...)
		return o.output
	}
	if s.forced != nil && s.forced.patch == e.patch {
		t.enabled = s.forced.value
	} else {
		t.enabled = strings.TrimSpace(run(e.condition)) == "true"
	}
	if !t.enabled {
		return t
	}
	for _, p := range e.programs {
		output := run(p)
		t.unset = t.unset || strings.Contains(output, noValue)
		t.lines = slices.AppendSeq(t.lines, strings.Lines(output))
	}
	return t
}

// isNew records a run, and reports whether it went somewhere that none before it did.
func (e *explorer) isNew(t patchRun) bool {
	isNew := !e.states[t.runState]
	e.states[t.runState] = true
	e.wasEnabled = e.wasEnabled || t.enabled
	e.wasDisabled = e.wasDisabled || !t.enabled && !t.failed
	for _, b := range t.reached {
		// A branch counts a second time when it first runs without a fault.
		worked, seen := e.branches[b]
		isNew = isNew || !seen || !worked && t.works()
		e.branches[b] = worked || t.works()
	}
	return isNew
}

func (t patchRun) works() bool { return !t.failed && !t.unset }

// vary tries each setting from one start.
func (e *explorer) vary(start *scenario) {
	before := e.runPatch(start)
	for _, set := range e.settings {
		if set.purpose == fallback && !before.failed {
			continue
		}
		next := e.with(start, set)
		after := e.runPatch(next)
		isNew := e.isNew(after)
		if isNew {
			e.starts = append(e.starts, next)
		}
		if after.failed {
			continue
		}
		change := cmp.Or(linesOnlyIn(after, before), linesOnlyIn(before, after))
		effect := set.String() + "\n" + change
		if isNew || after.enabled && change != "" && !e.effects[effect] {
			e.effects[effect] = true
			e.scenarios = append(e.scenarios, next)
		}
	}
}

func linesOnlyIn(a, b patchRun) string {
	isShared := func(line string) bool { return slices.Contains(b.lines, line) }
	return strings.Join(slices.DeleteFunc(slices.Clone(a.lines), isShared), "")
}

// emptyAll empties all that it can while the patch stays enabled, since that may empty a parent.
func (e *explorer) emptyAll(start *scenario) {
	s, before := start, e.runPatch(start)
	if !before.enabled {
		return
	}
	for _, set := range e.settings {
		if set.purpose != empty {
			continue
		}
		next := e.with(s, set)
		after := e.runPatch(next)
		if after.enabled && after.works() && len(strings.Join(after.lines, "")) < len(strings.Join(before.lines, "")) {
			s, before = next, after
		}
	}
	if s != start {
		s.from = start
		e.emptied = append(e.emptied, s)
		e.scenarios = append(e.scenarios, s)
	}
}

// guess looks for what takes several settings at once, such as both sides of an `and`.
func (e *explorer) guess() {
	random := rand.New(rand.NewPCG(1, 2))
	for round := 0; round < guesses && len(e.settings) > 1 && !e.isCovered(); round++ {
		next := e.with(e.starts[random.IntN(len(e.starts))], e.randomSettings(random, round)...)
		next.from = nil
		if t := e.runPatch(next); e.isNew(t) {
			next = e.reduced(next, func(simpler *scenario) bool { return e.runPatch(simpler).sameWay(t) })
			e.starts = append(e.starts, next)
			if !t.failed {
				e.scenarios = append(e.scenarios, next)
			}
		}
	}
}

// randomSettings picks at most one for each field. The early rounds keep to one purpose.
func (e *explorer) randomSettings(random *rand.Rand, round int) []setting {
	var picked []setting
	for _, i := range random.Perm(len(e.settings)) {
		set := e.settings[i]
		var fits bool
		switch {
		case round == 0:
			fits = set.purpose == filled
		case round < guesses/4:
			fits = set.purpose == ordinary || set.value == true
		case round < guesses/2:
			fits = set.purpose <= ordinary || set.value == false
		default:
			fits = set.purpose != edge && random.IntN(2) == 0
		}
		isSameField := func(other setting) bool { return slices.Equal(other.path, set.path) }
		if fits && !slices.ContainsFunc(picked, isSameField) {
			picked = append(picked, set)
		}
	}
	slices.SortStableFunc(picked, func(a, b setting) int { return cmp.Compare(len(a.path), len(b.path)) })
	return picked
}

func (t patchRun) sameWay(other patchRun) bool {
	return t.enabled == other.enabled && t.works() == other.works() && slices.Equal(t.reached, other.reached)
}

func (e *explorer) isCovered() bool {
	total := len(e.condition.branches)
	for i, p := range e.programs {
		if slices.Index(e.programs, p) == i {
			total += len(p.branches)
		}
	}
	switchesOff := e.wasDisabled || e.patch.EnabledIf == ""
	return len(e.branches) == total && e.states[runState{enabled: true}] && switchesOff
}

// reduced drops the settings of a scenario that are not needed for something to hold.
func (p *refScenarios) reduced(s *scenario, holds func(*scenario) bool) *scenario {
	for i := len(s.settings) - 1; i >= 0; i-- {
		simpler := p.rebuilt(s, s.base, slices.Delete(slices.Clone(s.settings), i, i+1))
		if holds(simpler) {
			s = simpler
		}
	}
	return s
}

// repair returns the settings that make the patch work, if it does not with the defaults.
func (e *explorer) repair() []setting {
	i := slices.IndexFunc(e.starts, func(s *scenario) bool { return e.runPatch(s).works() })
	return e.starts[max(0, i)].settings
}

// fullBase sets every variable, and each string to the given text unless that is empty.
func (p *refScenarios) fullBase(text string) *base {
	values := merged(p.defaults.base.values)
	for name, schema := range p.schemas.byName {
		values[name] = toJSON(valueMaker{schemas: p.schemas, optional: true, text: text}.value(name, schema))
	}
	return &base{name: "every variable set", values: values}
}

// addFallbacks adds the bases on which a scenario is tried when the class fails with its defaults.
func (p *refScenarios) addFallbacks(repairs []setting, bases ...*base) {
	if len(repairs) > 0 {
		values := merged(p.defaults.base.values, p.with(p.defaults, repairs...).changed)
		repaired := &base{name: "the variables that the patches need", values: values, isImplied: true}
		bases = slices.Insert(bases, 0, repaired)
	}
	for _, b := range bases {
		p.scenarios = append(p.scenarios, b.scenario())
	}
	p.fallbacks = bases
}

// mixture returns the defaults with the settings of several patches. It varies no single scenario.
func (p *refScenarios) mixture(settings []setting) *scenario {
	s := p.with(p.defaults, settings...)
	s.from = nil
	return s
}

// mixEmptied empties several patches at once: a parent may be left to any one of them.
func (p *refScenarios) mixEmptied(explorers []*explorer) {
	if len(explorers) < 2 || !slices.ContainsFunc(explorers, func(e *explorer) bool { return e.emptied != nil }) {
		return
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range mixtures {
		var settings []setting
		for _, i := range random.Perm(len(explorers)) {
			choices := explorers[i].emptied
			if choices == nil || random.IntN(4) == 0 {
				choices = explorers[i].starts
			}
			settings = append(settings, choices[random.IntN(len(choices))].settings...)
		}
		p.scenarios = append(p.scenarios, p.mixture(settings))
	}
}

// mix combines the starts of different patches, until each combination of them has been enabled.
func (p *refScenarios) mix(explorers []*explorer) {
	explorers = slices.DeleteFunc(explorers, func(e *explorer) bool { return len(e.starts) == 1 })
	if len(explorers) < 2 {
		return
	}
	conditions := map[string]bool{}
	for _, e := range explorers {
		conditions[e.patch.EnabledIf] = true
	}
	delete(conditions, "")
	enough := min(1<<min(len(conditions), mostMixtures/2), mostMixtures)
	random := rand.New(rand.NewPCG(1, 2))
	seen := map[string]bool{}
	for round := 0; round < mixtures || round < guesses && len(seen) < enough; round++ {
		var settings []setting
		for _, i := range random.Perm(len(explorers)) {
			starts := explorers[i].starts
			settings = append(settings, starts[random.IntN(len(starts))].settings...)
		}
		next := p.mixture(settings)
		var states []byte
		works := true
		for _, e := range explorers {
			t := e.runPatch(next)
			states = strconv.AppendBool(states, t.enabled)
			works = works && !t.failed
		}
		combination := string(states)
		if works && (round < mixtures || !seen[combination]) {
			seen[combination] = true
			p.scenarios = append(p.scenarios, next)
		}
	}
}
