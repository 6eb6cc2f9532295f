package helm

import (
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

// comparison is the key under which an object's problems are kept. Most values leave most objects as they are.
type comparison struct {
	before, after string
	isMadeUp      bool
}

// compare checks each object of a trial's output against its original.
func (c *chart) compare(t *trial, objects []*chartObject) []problem {
	var problems []problem
	for i, before := range t.before {
		after := t.after[i]
		if len(after.objects) != len(before.objects) {
			return notProved(catalog.NotProved, "%s would render %d objects instead of %d",
				before.Source, len(after.objects), len(before.objects))
		}
		for j, old := range before.objects {
			if before.texts[j] == after.texts[j] {
				continue
			}
			key := comparison{before.texts[j], after.texts[j], t.isMadeUp()}
			found, _ := c.compared.Get(key, func() ([]problem, error) {
				if repeatsKey(after.texts[j]) && !repeatsKey(before.texts[j]) {
					return notProved(catalog.NotProved, "%s would have a field twice", old.Identity()), nil
				}
				return c.compareObject(old, after.objects[j], t.isMadeUp()), nil
			})
			for _, p := range found {
				if p.Rule == catalog.OutputHashed.Name {
					return []problem{p}
				}
				p.suspects = slices.DeleteFunc(slices.Clone(objects), func(o *chartObject) bool {
					return !t.mayHaveRendered(o, before.Source, old.Kind())
				})
				switch {
				case p.Severity != report.Error:
					t.warnings = append(t.warnings, p)
				case !t.isMadeUp() || !c.isAssumed(p):
					problems = append(problems, p)
				}
			}
		}
	}
	return problems
}

// repeatsKey takes a document that has been decoded. Helm lets the last of two equal keys win, but kustomize, and
// so Flux and Argo CD, refuse them.
func repeatsKey(text string) bool {
	root, _ := yamledit.Read(text)
	isRepeated := false
	if root != nil {
		yamledit.Walk(root, func(n *yaml.Node) {
			seen := map[string]bool{}
			for key := range yamledit.Entries(n) {
				isRepeated, seen[key.Value] = isRepeated || seen[key.Value], true
			}
		})
	}
	return isRepeated
}

// isAssumed reports whether a warning names the values that a problem may come from. That is so in a template
// whose arguments a ClusterClass patches, where no if may be added.
func (c *chart) isAssumed(p problem) bool {
	return p.Rule == catalog.InvalidResult.Name && slices.ContainsFunc(p.suspects, func(o *chartObject) bool {
		return o.isPatched && len(o.conversion.Assumed) > 0
	})
}

func (c *chart) compareObject(old, converted capi.Object, isMadeUp bool) (problems []problem) {
	m := c.migrations.For(old.APIVersion(), old.Kind())
	if len(c.oldReferences(converted)) < len(c.oldReferences(old)) {
		converted = patching.Aligned(c.migrations, old, converted) // Patches are compared on their own.
	}
	switch {
	case reflect.DeepEqual(old, converted):
		return nil
	case old.Name() != converted.Name():
		return notProved(catalog.OutputHashed, "%s would be renamed to %s", old.Identity(), converted.Name())
	case m == nil && c.migrations.ForKind(converted.Group(), converted.Kind()) != nil:
		if isMadeUp && !c.hasWorkingVersion(old) {
			return nil
		}
		return notProved(catalog.OutputHashed, "%s is at %s, and would change too", old.Identity(), old.APIVersion())
	case m == nil || converted.APIVersion() != m.NewAPIVersion():
		return notProved(catalog.OutputHashed, "%s would change too", old.Identity())
	}
	compare := compareGiven
	if isMadeUp {
		compare = compareMadeUp
	}
	for _, p := range compare(m, old, converted) {
		value, _ := converted.Lookup(p.Path)
		problems = append(problems, problem{Problem: p, isEmpty: holdsNothing(value)})
	}
	return problems
}

func holdsNothing(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			if !holdsNothing(inner) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

// hasValidName is false where default values leave the cluster's name to the user. No server accepts
// such an object, so its other schema violations do not count.
func hasValidName(o capi.Object) bool {
	return o.Text("metadata", "generateName") != "" || len(validation.IsDNS1123Subdomain(o.Name())) == 0
}

func compareGiven(m *rules.Migration, old, converted capi.Object) []verify.Problem {
	problems := verify.Options{ByRules: rewrite.Decoded}.Compare(m, old.Clone(), converted.Clone())
	if verify.Blocks(problems) {
		// If the original has a value that cannot be converted, that is the cause to report.
		for _, finding := range manifest.Convert(m.Set(), "", encode(old), manifest.Options{SkipProof: true}).Findings {
			if finding.Rule == catalog.InvalidValue.Name {
				finding.Line, finding.Column = 0, 0
				return []verify.Problem{{Finding: finding}}
			}
		}
	}
	return slices.DeleteFunc(problems, func(p verify.Problem) bool {
		return !hasValidName(old) && (p.Severity != report.Error || p.Rule == catalog.InvalidResult.Name)
	})
}

// compareMadeUp returns only the errors that the template is to blame for. Many values are changed at once, and
// some make no sense. Those give a fault in their own field even if the rendered original is converted as a file.
func compareMadeUp(m *rules.Migration, old, converted capi.Object) []verify.Problem {
	options := verify.Options{ByRules: rewrite.Decoded, AllDifferences: true}
	problems := slices.DeleteFunc(options.Compare(m, old.Clone(), converted.Clone()), func(p verify.Problem) bool {
		// Nobody sets a Kubernetes version of "", or leaves a whole spec empty. The API server refuses both.
		isSenseless := len(p.Path) > 0 && slices.Contains([]string{"version", "spec", "template"}, p.Path.Last())
		value, _ := converted.Lookup(p.Path)
		// An empty matchLabels selects what an absent one does.
		isHarmless := len(p.Path) > 0 && m.NewShape().At(p.Path[:len(p.Path)-1]).IsSelector() && holdsNothing(value)
		return p.Severity != report.Error || isHarmless || isSenseless && p.Rule == catalog.InvalidResult.Name
	})
	if len(problems) == 0 || isBroken(m, old) {
		return nil
	}
	asFile, err := rewrite.Decoded(m, old)
	if err != nil {
		return nil
	}
	var excused []fieldpath.Path
	for _, violation := range m.OldSchema.Admit(old).Invalid {
		if path := m.Map(fieldpath.Parse(violation.Field)).Path; path != nil {
			excused = append(excused, path)
		}
	}
	for _, p := range options.Compare(m, old.Clone(), asFile) {
		if p.Severity == report.Error || p.Rule == catalog.InvalidOriginal.Name {
			excused = append(excused, p.Path)
		}
	}
	return slices.DeleteFunc(problems, func(p verify.Problem) bool {
		return slices.ContainsFunc(excused, func(path fieldpath.Path) bool {
			return path.HasPrefix(p.Path) || p.Path.HasPrefix(path)
		})
	})
}

// countMissing counts the fields that a trial's old objects lack, and that their new version requires.
func (c *chart) countMissing(t *trial) (count int) {
	for _, old := range objectsOf(t.before) {
		m := c.migrations.For(old.APIVersion(), old.Kind())
		if m == nil {
			continue
		}
		asFile, _ := rewrite.Decoded(m, old) // With an error it gives the rest.
		for _, violation := range m.NewSchema.Admit(asFile).Invalid {
			if violation.Type == field.ErrorTypeRequired {
				count++
			}
		}
	}
	return count
}

// isBroken reports whether an old object has a value of the wrong type, such as a duration of "soon".
func isBroken(m *rules.Migration, old capi.Object) bool {
	old = old.Clone()
	m.OldSchema.Prune(old)
	var err error
	if m.Converter != nil {
		_, err = m.Converter.Up(old)
	} else {
		_, err = rewrite.Decoded(m, old)
	}
	return err != nil
}
