package kustomize

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/manifest"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// demand is what one use of a patch asks of its conversion: to turn before into want. They are
// the conversions of what the old patch met and of what it made.
type demand struct {
	*step
	old, before, want capi.Object
	table             *rules.Table
	class             *class
}

// translation is a patch rewritten for one demand. It may serve the others too.
type translation struct {
	demand
	// omit holds argument lists that the patch leaves to its users. With appends, new arguments
	// go to the end.
	omit    []rules.Path
	appends bool
	// isLoose leaves what difference remains to a later patch.
	isLoose bool

	root     *yaml.Node
	text     string
	findings []report.Finding
	// needsBase is set if the rewrite depends on what the patch meets, and repeats if it copies from that.
	needsBase, repeats bool
	// isDisplaced is set if omit took something out of the patch.
	isDisplaced bool
}

func (t *translation) note(result rewrite.Result) {
	t.findings = append(t.findings, result.Findings...)
	for _, dropped := range result.Dropped {
		if !yamledit.IsNull(dropped.Value) {
			t.findings = append(t.findings, manifest.DroppedFinding(dropped, t.old.Namespace()))
		}
	}
}

func (t *translation) run(p *patch) *translation {
	opened, err := p.doc.open()
	if err == nil {
		if t.root = opened.Root; p.isJSON() {
			t.jsonPatch(t.root)
		} else {
			t.mergePatch(t.root)
		}
		if t.text = p.doc.part.Text; firstError(t.findings) == nil && !yamledit.Equal(t.root, p.doc.root) {
			t.text, err = printMasked(opened)
		}
	}
	if err != nil {
		t.findings = append(t.findings, manifest.Failure("", yamledit.Part{Line: 1}, err))
	}
	for i, finding := range t.findings {
		t.findings[i] = place{p.doc, &yaml.Node{Line: finding.Line}}.on(finding, finding.Fix)
		t.findings[i].Column = 0
	}
	if t.root, err = yamledit.Read(t.text); err != nil || t.root == nil {
		t.root = p.doc.root
	}
	return t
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
		if tableOf(s.before.Object) != nil || tableOf(s.after) != nil {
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
		if alone := (&translation{demand: demand{table: tableOf(p.steps[0].before.Object)}}).run(p); firstError(alone.findings) != nil {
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
	d := demand{step: s, old: s.before.Object, table: tableOf(s.before.Object)}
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
	first := demands[slices.IndexFunc(demands, func(d demand) bool { return d.table != nil || tableOf(d.after) != nil })]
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
		var varying []rules.Path
		for _, path := range argumentPaths(first.before) {
			if slices.ContainsFunc(demands, func(d demand) bool { return !reflect.DeepEqual(listAt(d.before, path), listAt(first.before, path)) }) {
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

// asObject returns the one rewrite that a patch can have if it is also a resource, and else nil.
func (p *patch) asObject(d demand) *translation {
	i := slices.IndexFunc(p.doc.file.objects, func(o *object) bool { return o.origin.node == p.doc.root && !isClass(o.Object) })
	if i < 0 {
		return nil
	}
	p.change.origins = append(p.change.origins, p.doc.file.objects[i].origin)
	result := manifest.Convert("", placeholder.Restore(p.doc.part.Text), manifest.Options{SkipProof: true})
	t := &translation{demand: d, text: placeholder.MaskVariables(result.Text)}
	if t.root, _ = yamledit.Read(t.text); t.root == nil {
		return nil
	}
	return t
}

const displacedNote = "# Arguments are set by other patches where this one is used, since its objects have different ones.\n"

// withNote puts a comment line at the top of a document.
func withNote(text, note string) string {
	if strings.Contains(text, "\r\n") {
		note = strings.ReplaceAll(note, "\n", "\r\n")
	}
	if marker, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(marker, "---") {
		return marker + "\n" + note + rest
	}
	return note + text
}

// commonest returns the rewrites that the most demands lead to.
func commonest(demands []demand, translate func(demand) *translation) []*translation {
	var distinct []*translation
	count, textFor := map[string]int{}, map[string]string{}
	for _, d := range demands {
		key := fmt.Sprint(d.table != nil, body(d.before), body(d.want))
		if textFor[key] == "" {
			t := translate(d)
			if textFor[key] = t.text; count[t.text] == 0 {
				distinct = append(distinct, t)
			}
		}
		count[textFor[key]]++
	}
	slices.SortStableFunc(distinct, func(a, b *translation) int { return cmp.Compare(count[b.text], count[a.text]) })
	return distinct[:min(len(distinct), maxTranslations)]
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

// convertUnused rewrites a patch that applies to nothing, so that it is right if it ever does.
func (p *patch) convertUnused() {
	table := rules.For(fieldText(p.doc.root, "apiVersion"), fieldText(p.doc.root, "kind"))
	for _, e := range p.entries {
		if e.target != nil {
			table = cmp.Or(e.target.named(), table)
		}
	}
	if table == nil || p.isCurrent(table) {
		return
	}
	t := (&translation{demand: demand{table: table}}).run(p)
	if failure := firstError(t.findings); failure != nil {
		p.change.fail(*failure)
	} else if t.needsBase && p.failsOn != nil {
		p.change.fail(p.change.on(catalog.OverlayNotConverted.Findingf("the patch fails on %s even at v1beta1, so it is not known what it should give", p.failsOn.Identity()),
			"See what `kustomize build` says, and mend the patch for the v1beta2 object."))
	} else if t.needsBase {
		p.change.fail(p.change.on(catalog.OverlayNotConverted.Findingf("the patch applies to no object, and its arguments cannot be converted without one"),
			"Take the patch out or mend its target, and convert again."))
	}
	p.adopt(t)
}

// isCurrent reports whether a patch is written for v1beta2: it says so, or has arguments as a list.
func (p *patch) isCurrent(table *rules.Table) bool {
	lists := argumentPathsOf(table)
	for _, op := range yamledit.Items(p.doc.root) {
		path := parsePointer(yamledit.Text(op, "path"))
		for _, list := range lists {
			if len(path) > len(list) && path.HasPrefix(list) && strings.Trim(path[len(list)], "-0123456789") == "" ||
				list.HasPrefix(path) && yamledit.Items(yamledit.Get(yamledit.Get(op, "value"), list[len(path):]...)) != nil {
				return true
			}
		}
	}
	return fieldText(p.doc.root, "apiVersion") == table.NewAPIVersion()
}

// checkEntries keeps a patch as it is where it may meet objects that this run does not convert.
func (p *patch) checkEntries() {
	c := p.change
	for _, e := range p.entries {
		var finding report.Finding
		switch {
		case e.missed != nil && len(p.steps) == 0:
			finding = e.on(catalog.StalePatch.Findingf("the patch is for v1beta1, but %s is at v1beta2, so it does not apply", e.missed.Identity()),
				"Rewrite it for v1beta2, or put the object back to v1beta1 and convert both in one run.")
		case e.unseen != "" && (len(c.edits) > 0 || c.failure != nil):
			finding = e.on(unseenFinding("patch", e.unseen), unseenFix)
		default:
			continue
		}
		c.failure = &finding
	}
}

func unseenFinding(what, why string) report.Finding {
	return catalog.OverlayNotConverted.Findingf("the %s may apply to objects that cannot be read here: %s", what, why)
}

const unseenFix = "Convert it in one run with a local copy of those objects, or rewrite it by hand when they move to v1beta2."
