package helm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
)

// maxTries is how often an object is converted, each time with more of it at render time.
const maxTries = 10

// problem is something that the proof found.
type problem struct {
	verify.Problem
	// suspects are the objects that may have rendered it. With none, any may be the cause.
	suspects []*chartObject
	// isEmpty is set if the field holds nothing but empty values.
	isEmpty bool
	trial   *trial
}

// convertUntilProved converts the objects until the proof holds for all that are not skipped.
func (c *chart) convertUntilProved(ctx context.Context) {
	// Made-up values fail most often. The values that failed are tried first, and the rest once those pass.
	first := slices.DeleteFunc(slices.Clone(c.trials), func(t *trial) bool { return !t.isMadeUp() })
	for ctx.Err() == nil {
		c.convertObjects()
		problems := c.prove(ctx, first, c.active())
		if len(problems) == 0 {
			problems = c.prove(ctx, c.trials, c.active())
		}
		if len(problems) == 0 {
			return
		}
		first = nil
		for _, p := range problems {
			first = append(first, p.trial)
		}
		first = slices.Compact(first)
		causes := c.findCauses(ctx, problems)
		if len(causes) == 0 {
			c.skipAll(problems[0].Finding)
			c.prove(ctx, c.trials, nil)
			return
		}
		for o, own := range causes {
			o.retry(own)
		}
	}
}

func (c *chart) convertObjects() {
	names, chartNames := helpers.NewNames(c.named), map[string]string{}
	hasClass := c.hasClass()
	for _, o := range c.activeDocuments() {
		if chartNames[o.owner] == "" {
			chartNames[o.owner] = c.chartName(o.owner)
		}
		o.isPatched = hasClass && strings.HasSuffix(o.document.Kind, "Template")
		conversion, findings := o.document.Convert(source.Options{
			Chart: chartNames[o.owner], Names: names, Patched: o.isPatched,
		})
		o.conversion = conversion
		if conversion == nil {
			o.skip(findings...)
		} else if len(conversion.Helpers) > 0 && !c.canWriteHelpers(o) {
			o.skip(newFinding(catalog.TemplateTangled,
				"Stop excluding that file, here and in .helmignore, and convert again.",
				"the object needs %s, which cannot be written", o.helpersName()))
		}
	}
}

// findCauses returns the objects whose conversion causes some problems. Where a problem has no single suspect,
// the suspects are proved in ever smaller groups, with the values that showed it.
func (c *chart) findCauses(ctx context.Context, problems []problem) map[*chartObject][]problem {
	causes := map[*chartObject][]problem{}
	var trials []*trial
	suspects := map[*chartObject]bool{}
	for _, p := range problems {
		if len(p.suspects) == 1 {
			causes[p.suspects[0]] = append(causes[p.suspects[0]], p)
			continue
		}
		isNew := false
		if len(p.suspects) == 0 {
			p.suspects = c.active()
		}
		for _, o := range p.suspects {
			isNew, suspects[o] = isNew || !suspects[o], true
		}
		if isNew && !slices.Contains(trials, p.trial) {
			trials = append(trials, p.trial)
		}
	}
	groups := [][]*chartObject{slices.DeleteFunc(c.active(), func(o *chartObject) bool { return !suspects[o] })}
	for ; len(groups) > 0 && len(suspects) > 0; groups = groups[1:] {
		switch group, own := groups[0], c.prove(ctx, trials, groups[0]); {
		case len(own) == 0:
		case len(group) == 1:
			causes[group[0]] = append(causes[group[0]], own...)
		default:
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		}
	}
	return causes
}

// retry has an object converted with more care, or skips it if that cannot help.
func (o *chartObject) retry(problems []problem) {
	o.tries++
	var faults []source.Fault
	for _, p := range problems {
		isFinal := p.Rule == catalog.OutputHashed.Name || p.Rule == catalog.InvalidValue.Name
		if isFinal || o.document == nil || o.tries == maxTries {
			o.skip(p.Finding)
			return
		}
		faults = append(faults, source.Fault{Path: p.Path, IsEmpty: p.isEmpty})
	}
	if o.tries == maxTries-1 {
		faults = nil // The last try takes the whole spec.
	}
	if !o.document.Remedy(faults) {
		o.skip(problems[0].Finding)
	}
}

// prove renders the chart with some objects converted, and returns the problems that forbid keeping that.
func (c *chart) prove(ctx context.Context, trials []*trial, objects []*chartObject) []problem {
	changed := c.changedFiles(objects)
	found := make([][]problem, len(trials))
	parallel.Each(len(trials), func(i int) {
		t := trials[i]
		found[i] = c.proveWith(ctx, t, changed, objects)
		for j := range found[i] {
			found[i][j].trial, found[i][j].Message = t, "with "+t.name+", "+found[i][j].Message
		}
	})
	return slices.Concat(found...)
}

func (c *chart) proveWith(ctx context.Context, t *trial, changed map[string]string, objects []*chartObject) []problem {
	t.warnings = nil
	if len(changed) == 0 {
		t.after, t.proved = t.before, nil
		return nil
	}
	if !maps.Equal(changed, t.proved) {
		t.after, t.proved = t.before, nil
		after, _, err := c.render(ctx, t, changed)
		if err != nil && t.isMadeUp() && c.countMissing(t) > c.countMissing(c.trials[0]) {
			t.after = nil
			return nil // The values leave out what the new version requires, so no conversion works with them.
		}
		if err != nil {
			return notProved(catalog.NotProved, "the converted chart does not render: %s", oneLine(err))
		}
		t.after, t.proved = after, changed
	}
	return append(c.compare(t, objects), c.compareClasses(t)...)
}

func notProved(rule *catalog.Rule, format string, args ...any) []problem {
	return []problem{{Problem: verify.Problem{Finding: newFinding(rule, byHandFix, format, args...)}}}
}
