package kustomize

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/report"
)

// demand is what one use of a patch asks of its conversion: to turn before into want. They are
// the conversions of what the old patch met and of what it made.
type demand struct {
	*step
	old, before, want capi.Object
	migration         *rules.Migration
	class             *class
}

// convertPatch works out a patch's change. It first converts the patches that come before it.
func (t *tree) convertPatch(p *patch) {
	if p.change != nil {
		return
	}
	c := &change{place: place{p.doc, p.doc.root}}
	p.change, t.changes = c, append(t.changes, c)
	var demands []demand
	for _, s := range p.steps {
		if migrationOf(s.before.Object) != nil || migrationOf(s.after) != nil {
			c.origins = append(c.origins, s.before.origin)
		}
	}
	if len(c.origins) > 0 {
		for _, s := range p.steps {
			demands = append(demands, t.demandOf(s, c))
		}
	}
	for _, e := range p.entries {
		if e.target != nil {
			c.edits = append(c.edits, e.target.raise()...)
		}
	}
	switch {
	case c.failure != nil && !c.isSilent:
		// The patch on its own has the same fault at a line of its own, unless it takes the object too.
		if alone := (&translation{demand: demand{migration: migrationOf(p.steps[0].before.Object)}}).run(p); firstError(alone.findings) != nil {
			c.failure.Line = firstError(alone.findings).Line
		}
	case c.failure != nil:
	case len(demands) > 0:
		p.meet(demands)
	case len(p.steps) == 0:
		p.convertUnused()
	}
	p.checkEntries()
}

func (t *tree) demandOf(s *step, c *change) demand {
	d := demand{step: s, old: s.before.Object, migration: migrationOf(s.before.Object)}
	var stuckBefore, stuckAfter *report.Finding
	d.before, stuckBefore = converted(d.old)
	d.want, stuckAfter = converted(s.after)
	if stuck := cmp.Or(stuckBefore, stuckAfter); stuck != nil {
		c.fail(c.on(*stuck, stuck.Fix))
		c.isSilent = stuckBefore != nil // What came before has the finding.
		return d
	}
	d.class = s.before.origin.class
	d.before, d.want = d.class.move(d.before).object, d.class.move(d.want).object
	s.ideal = d.want
	previous := s.before.last
	if previous == nil {
		return d
	}
	if previous.completion != nil {
		t.complete(previous.completion)
	} else {
		t.convertPatch(previous.patch)
	}
	switch ideal := d.before; {
	case previous.actual == nil:
	case d.class != nil:
		d.before = previous.actual
	default:
		if d.before = withBody(ideal, previous.actual); !sameBody(ideal, previous.ideal) {
			d.before = drifted(ideal, previous.ideal, previous.actual) // A replacement came in between.
		}
		d.want = drifted(d.want, ideal, d.before)
		s.reach(d.want)
	}
	return d
}

// maxTranslations is how many of a shared patch's rewrites are tried on all of its uses.
const maxTranslations = 4

// meet finds the rewrite that serves all demands with the fewest additions.
func (p *patch) meet(demands []demand) {
	first := demands[slices.IndexFunc(demands, func(d demand) bool { return d.migration != nil || migrationOf(d.after) != nil })]
	translations := []*translation{(&translation{demand: first}).run(p)}
	if failure := firstError(translations[0].findings); failure != nil {
		p.change.fail(*failure)
		return
	}
	if p.isJSON() && p.passClassesOn(demands) {
		return
	}
	whole := p.asObject(first)
	best := p.weigh(cmp.Or(whole, translations[0]), demands)
	if whole == nil && (best == nil || best.cost > 0) {
		var varying []fieldpath.Path
		for _, path := range argumentPaths(first.before) {
			if slices.ContainsFunc(demands, func(d demand) bool { return !reflect.DeepEqual(d.before.List(path), first.before.List(path)) }) {
				varying = append(varying, path)
			}
		}
		without := (&translation{demand: first, omit: varying}).run(p)
		without.isDisplaced = without.text != translations[0].text
		translations = append(commonest(demands, func(d demand) *translation { return (&translation{demand: d}).run(p) }),
			without, (&translation{demand: first, appends: true}).run(p))
		if p.mayBecomeJSON(without) {
			translations = append(translations, commonest(demands, p.asJSON)...)
		}
		for _, t := range translations {
			if other := p.weigh(t, demands); other != nil && (best == nil || other.cost < best.cost) {
				best = other
			}
		}
	}
	if best == nil {
		p.change.fail(p.change.on(catalog.OverlayNotConverted.Findingf("no one v1beta2 form of the patch is right for all of its %d uses", len(demands)),
			"Make a copy for each kustomization that uses it, or for each kind that it targets, and convert again."))
		return
	}
	if best.isDisplaced && p.doc.root.Style&yaml.FlowStyle == 0 {
		best.text = withNote(best.text, displacedNote)
	}
	p.adopt(best.translation)
	p.change.edits = append(p.change.edits, best.additions...)
	p.change.components = best.components
	for _, c := range best.components {
		if c.parent.added == nil {
			c.parent.added = map[string]newComponent{}
		}
		c.parent.added[c.folder] = c
	}
	for s, result := range best.results {
		s.reach(result)
	}
}

const displacedNote = "# Arguments are set by other patches where this one is used, since its objects have different ones.\n"

// withNote puts a comment line at the top of a document.
func withNote(text, note string) string {
	note = endedLike(text, note)
	if marker, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(marker, "---") {
		return marker + "\n" + note + rest
	}
	return note + text
}

// commonest returns the rewrites that the most demands lead to.
func commonest(demands []demand, translate func(demand) *translation) []*translation {
	var unlike []*translation
	count, textFor := map[string]int{}, map[string]string{}
	for _, d := range demands {
		key := fmt.Sprint(d.migration != nil, body(d.before), body(d.want))
		if textFor[key] == "" {
			t := translate(d)
			if textFor[key] = t.text; count[t.text] == 0 {
				unlike = append(unlike, t)
			}
		}
		count[textFor[key]]++
	}
	slices.SortStableFunc(unlike, func(a, b *translation) int { return cmp.Compare(count[b.text], count[a.text]) })
	return unlike[:min(len(unlike), maxTranslations)]
}

func (p *patch) adopt(t *translation) {
	c := p.change
	if c.findings = t.findings; t.text != p.doc.part.Text {
		c.edits = append(c.edits, edit{doc: p.doc, text: t.text})
	}
	if t.repeats {
		c.findings = append(c.findings, c.on(catalog.ArgumentsRepeated.Findingf("the patch now repeats its base's arguments, since a merge patch replaces a list"),
			"When the base's arguments change, change them here too."))
	}
}
