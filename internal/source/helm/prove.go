package helm

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/report"
)

// fault is something that the proof found.
type fault struct {
	report.Finding
	path fieldpath.Path
	// suspects are the objects that may have rendered it. With none, any may be the cause.
	suspects []*object
}

// prove renders the chart with some objects converted, and returns what must not be kept.
func (c *chart) prove(ctx context.Context, objects []*object) []fault {
	overlay := c.overlay(objects)
	found := make([][]fault, len(c.trials))
	parallel.Each(len(c.trials), func(i int) {
		t := c.trials[i]
		if t.after, t.notes = t.before, nil; len(overlay) == 0 {
			return
		}
		after, _, err := c.render(ctx, t, overlay)
		if err != nil {
			found[i] = []fault{unproved(catalog.NotProved, "the converted chart does not render: %s", oneLine(err))}
		} else {
			t.after = after
			if found[i] = t.compare(objects); len(c.classes) > 0 {
				found[i] = append(found[i], t.compareClasses()...)
			}
		}
		for j := range found[i] {
			found[i][j].Message = "with " + t.name + ", " + found[i][j].Message
		}
	})
	return slices.Concat(found...)
}

func unproved(rule *catalog.Rule, format string, args ...any) fault {
	f := fault{Finding: rule.Findingf(format, args...)}
	f.Fix = postRenderFix
	return f
}

func (t *trial) compare(objects []*object) []fault {
	var faults []fault
	for i, before := range t.before {
		after := t.after[i].objects
		if len(after) != len(before.objects) {
			return []fault{unproved(catalog.NotProved, "%s would render %d objects instead of %d", before.Source, len(after), len(before.objects))}
		}
		for j, old := range before.objects {
			migration, converted := t.migrations.For(old.APIVersion(), old.Kind()), after[j]
			if hasMoved(t.migrations, old, converted) {
				converted = patching.Aligned(t.migrations, old, converted)
			}
			switch {
			case reflect.DeepEqual(old, converted):
				continue
			case old.Name() != converted.Name():
				return []fault{unproved(catalog.OutputHashed, "%s would be renamed to %s", old.Identity(), converted.Name())}
			case migration == nil || converted.APIVersion() != migration.NewAPIVersion():
				return []fault{unproved(catalog.OutputHashed, "%s would change too", old.Identity())}
			}
			for _, problem := range compareObject(migration, old, converted) {
				f := fault{problem.Finding, problem.Path, t.suspects(objects, before.Source, old.Kind())}
				switch {
				case f.Severity == report.Error && (isNamed(old) || f.Rule != catalog.InvalidResult.Name):
					faults = append(faults, f)
				case isNamed(old):
					t.notes = append(t.notes, f)
				}
			}
		}
	}
	return faults
}

// isNamed is false where default values leave the cluster's name to the user. No server takes such
// an object, so what else it would refuse in it says nothing.
func isNamed(o capi.Object) bool {
	return o.Text("metadata", "generateName") != "" || len(validation.IsDNS1123Subdomain(o.Name())) == 0
}

func compareObject(m *rules.Migration, old, converted capi.Object) []verify.Problem {
	problems := verify.Compare(m, old.Clone(), converted.Clone())
	if !verify.Blocks(problems) {
		return problems
	}
	// A value that no conversion can take is the cause, and the difference only its effect.
	for _, finding := range manifest.Convert(m.Set(), "", encode([]capi.Object{old}), manifest.Options{SkipProof: true}).Findings {
		if finding.Rule == catalog.InvalidValue.Name {
			finding.Line, finding.Column = 0, 0
			return []verify.Problem{{Finding: finding}}
		}
	}
	return problems
}

func encode(objects []capi.Object) string {
	var b strings.Builder
	for _, o := range objects {
		data, _ := yaml.Marshal(o) // It was decoded from JSON.
		b.WriteString("---\n" + string(data))
	}
	return b.String()
}

// suspects returns those of some objects that may have rendered one of a kind in a file.
func (t *trial) suspects(objects []*object, file, kind string) []*object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *object) bool {
		return o.document == nil || o.document.Kind != kind || o.name != file && o.document.Define == "" || !t.reaches(o)
	})
}

func (t *trial) reaches(o *object) bool {
	if within := o.document.Within; len(within) > 0 {
		return t.runs(o.template, within[len(within)-1])
	}
	return slices.ContainsFunc(t.before, func(f output) bool { return f.Source == o.name })
}

func (t *trial) runs(file *template, opener *gotemplate.Action) bool {
	return t.reached[render.Branch{File: file.name, Offset: opener.Start}]
}

func (c *chart) isReached(o *object) bool {
	return slices.ContainsFunc(c.trials, func(t *trial) bool { return t.reaches(o) })
}

// oneLine keeps both ends of a long error: Helm names every include on the way to the cause.
func oneLine(err error) string {
	const end = 180
	text := []rune(strings.Join(strings.Fields(err.Error()), " "))
	if len(text) > 2*end {
		return string(text[:end]) + " … " + string(text[len(text)-end:])
	}
	return string(text)
}
