package helm

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

// maxTries is how often an object is converted, each time with more of it at render time.
const maxTries = 8

// problem is something that the proof found.
type problem struct {
	verify.Problem
	// suspects are the objects that may have rendered it. With none, any may be the cause.
	suspects []*chartObject
}

// convertUntilProved converts the objects until the proof holds for all that are not skipped.
func (c *chart) convertUntilProved(ctx context.Context) {
	for ctx.Err() == nil {
		c.convertObjects()
		problems := c.prove(ctx, c.active())
		if len(problems) == 0 {
			return
		}
		causes := c.findCauses(ctx, problems)
		if len(causes) == 0 {
			c.skipAll(problems[0].Finding)
			return
		}
		for o, own := range causes {
			o.retry(own)
		}
	}
}

func (c *chart) convertObjects() {
	defined := map[string]bool{}
	for _, parsed := range c.parsed {
		for name := range parsed.Trees {
			defined[name] = true
		}
	}
	hasClass := c.hasClass()
	for _, o := range c.activeDocuments() {
		conversion, findings := o.document.Convert(source.Options{
			Chart:   c.chartName(o.templateFile),
			Defined: defined,
			Patched: hasClass && strings.HasSuffix(o.document.Kind, "Template"),
		})
		o.conversion = conversion
		if conversion == nil {
			o.skip(findings...)
		} else if conversion.NeedsHelpers && !c.canWriteHelpers(o) {
			o.skip(newFinding(catalog.TemplateTangled,
				"Rename the file that is there, or stop excluding it here and in .helmignore, and convert again.",
				"the object needs %s, which cannot be written", o.helpersName()))
		}
	}
}

// findCauses returns the objects whose conversion causes some problems. Where a problem has no single
// suspect, each object that may be the cause is proved alone.
func (c *chart) findCauses(ctx context.Context, problems []problem) map[*chartObject][]problem {
	causes := map[*chartObject][]problem{}
	if !slices.ContainsFunc(problems, func(p problem) bool { return len(p.suspects) != 1 }) {
		for _, p := range problems {
			causes[p.suspects[0]] = append(causes[p.suspects[0]], p)
		}
		return causes
	}
	for _, o := range c.active() {
		mayCause := func(p problem) bool { return len(p.suspects) == 0 || slices.Contains(p.suspects, o) }
		if !slices.ContainsFunc(problems, mayCause) {
			continue
		}
		if own := c.prove(ctx, []*chartObject{o}); len(own) > 0 {
			causes[o] = own
		}
	}
	return causes
}

// retry has more of an object converted at render time, or skips the object if that cannot help.
func (o *chartObject) retry(problems []problem) {
	o.tries++
	var paths []fieldpath.Path
	for _, p := range problems {
		isFinal := p.Rule == catalog.OutputHashed.Name || p.Rule == catalog.InvalidValue.Name
		if isFinal || o.document == nil || o.tries == maxTries {
			o.skip(p.Finding)
			return
		}
		paths = append(paths, p.Path)
	}
	if o.tries == maxTries-1 {
		paths = nil // The last try takes the whole spec.
	}
	if !o.document.MoveToRenderTime(paths) {
		o.skip(problems[0].Finding)
	}
}

// prove renders the chart with some objects converted, and returns the problems that forbid keeping that.
func (c *chart) prove(ctx context.Context, objects []*chartObject) []problem {
	changed := c.changedFiles(objects)
	found := make([][]problem, len(c.trials))
	parallel.Each(len(c.trials), func(i int) {
		t := c.trials[i]
		t.after, t.warnings = t.before, nil
		if len(changed) == 0 {
			return
		}
		after, _, err := c.render(ctx, t, changed)
		if err != nil {
			found[i] = notProved(catalog.NotProved, "the converted chart does not render: %s", oneLine(err))
		} else {
			t.after = after
			found[i] = append(c.compare(t, objects), c.compareClasses(t)...)
		}
		for j := range found[i] {
			found[i][j].Message = "with " + t.name + ", " + found[i][j].Message
		}
	})
	return slices.Concat(found...)
}

func notProved(rule *catalog.Rule, format string, args ...any) []problem {
	return []problem{{Problem: verify.Problem{Finding: newFinding(rule, byHandFix, format, args...)}}}
}

// compare checks each object of a trial's output against its original.
func (c *chart) compare(t *trial, objects []*chartObject) []problem {
	var problems []problem
	for i, before := range t.before {
		after := t.after[i].objects
		if len(after) != len(before.objects) {
			return notProved(catalog.NotProved, "%s would render %d objects instead of %d",
				before.Source, len(after), len(before.objects))
		}
		for j, old := range before.objects {
			migration, converted := c.migrations.For(old.APIVersion(), old.Kind()), after[j]
			if len(c.oldReferences(converted)) < len(c.oldReferences(old)) {
				converted = patching.Aligned(c.migrations, old, converted) // Patches are compared on their own.
			}
			switch {
			case reflect.DeepEqual(old, converted):
				continue
			case old.Name() != converted.Name():
				return notProved(catalog.OutputHashed, "%s would be renamed to %s", old.Identity(), converted.Name())
			case migration == nil || converted.APIVersion() != migration.NewAPIVersion():
				return notProved(catalog.OutputHashed, "%s would change too", old.Identity())
			}
			suspects := slices.DeleteFunc(slices.Clone(objects), func(o *chartObject) bool {
				return !t.mayHaveRendered(o, before.Source, old.Kind())
			})
			for _, p := range compareObject(migration, old, converted) {
				switch {
				case p.Severity == report.Error && (hasValidName(old) || p.Rule != catalog.InvalidResult.Name):
					problems = append(problems, problem{p, suspects})
				case hasValidName(old):
					t.warnings = append(t.warnings, problem{p, suspects})
				}
			}
		}
	}
	return problems
}

// hasValidName is false where default values leave the cluster's name to the user. No server accepts
// such an object, so its other schema violations do not count.
func hasValidName(o capi.Object) bool {
	return o.Text("metadata", "generateName") != "" || len(validation.IsDNS1123Subdomain(o.Name())) == 0
}

func compareObject(m *rules.Migration, old, converted capi.Object) []verify.Problem {
	problems := verify.Options{ByRules: rewrite.Decoded}.Compare(m, old.Clone(), converted.Clone())
	if !verify.Blocks(problems) {
		return problems
	}
	// If the original has a value that cannot be converted, that is the cause to report.
	for _, finding := range manifest.Convert(m.Set(), "", encode(old), manifest.Options{SkipProof: true}).Findings {
		if finding.Rule == catalog.InvalidValue.Name {
			finding.Line, finding.Column = 0, 0
			return []verify.Problem{{Finding: finding}}
		}
	}
	return problems
}
