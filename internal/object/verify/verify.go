// Package verify is the one verifier. Every source renders an object before and after its rewrite,
// and asks here whether an API server would store the same for both.
//
// The answer comes from Cluster API's own conversion webhook and schemas. The rules are asked
// only where an old field's fault now shows, so a wrong rule cannot excuse a difference.
//
// A provider's kind has no converter here. Its result is validated instead: the user's CRD must accept
// it, and every old value must be accounted for.
package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/report"
)

// Problem is a finding about one field. An error means that the conversion must not be kept.
type Problem struct {
	report.Finding
	// Path is the field in the converted object, with an index for each list item.
	Path fieldpath.Path

	// isDifference is set if the two objects would be stored differently, and addsEmpty if only by "", [] or {}.
	isDifference, addsEmpty bool
}

func (p Problem) blocks() bool { return p.Severity == report.Error }

// Blocks reports whether any problem is an error.
func Blocks(problems []Problem) bool { return slices.ContainsFunc(problems, Problem.blocks) }

// Options say how the objects reach the API server, and what the caller made up.
type Options struct {
	// Reordered, if set, is the rule that reports an argument list in another order than the
	// webhook's. Otherwise that is an error, like any other difference.
	Reordered *catalog.Rule
	// ServerSide is for objects written by server-side apply, which refuses a null that any other write drops.
	ServerSide bool
	// AllDifferences keeps the differences that follow an error, for a caller that may excuse the error.
	AllDifferences bool
	// MadeUp, if set, recognises sample values. The schema may refuse those.
	MadeUp func(value any) bool
	// ByRules, if set, stands in where a migration has no converter. It shows that a translated patch or
	// template does what the rules would do to the original's result. It cannot show that the rules are right.
	ByRules func(*rules.Migration, capi.Object) (capi.Object, error)
}

// reference is what a result is compared with.
type reference struct {
	// name is for messages.
	name          string
	up, normalize func(capi.Object) (capi.Object, error)
}

// referenceFor returns nil if a result can only be validated.
func (o Options) referenceFor(m *rules.Migration) *reference {
	switch {
	case m.Converter != nil:
		return &reference{name: "Cluster API's converter", up: m.Converter.Up, normalize: m.Converter.NormalizeNew}
	case o.ByRules != nil:
		return &reference{
			name:      "the rule table",
			up:        func(old capi.Object) (capi.Object, error) { return o.ByRules(m, old) },
			normalize: func(current capi.Object) (capi.Object, error) { return current, nil },
		}
	}
	return nil
}

// Compare is [Options.Compare] without options.
func Compare(m *rules.Migration, old, converted capi.Object) []Problem {
	return Options{}.Compare(m, old, converted)
}

// Compare checks that converted is valid, and would be stored as the migration's converter would
// store old. Without a converter it is only validated. Both objects are rendered, without
// placeholders, and may be changed.
func (o Options) Compare(m *rules.Migration, old, converted capi.Object) []Problem {
	if o.AllDifferences {
		return o.compare(m, old, converted)
	}
	return firstDifference(o.compare(m, old, converted))
}

func (o Options) compare(m *rules.Migration, old, converted capi.Object) []Problem {
	problems := unknownFields(m, old, converted)
	if o.ServerSide {
		problems = append(problems, nulls(m, old, converted)...)
	}
	if o.Reordered != nil {
		problems = append(problems, sortArguments(m, converted, o.Reordered)...)
	}
	quoteArguments(m, old)
	// The schemas' defaults are left out on both sides: no applier owns them, so none takes them away.
	m.OldSchema.Prune(old)
	m.NewSchema.Prune(converted)
	invalid := violations(m, old, converted, o.MadeUp)
	problems = slices.Concat(problems, invalid, refusedByRelease(m, converted, invalid, o.MadeUp))
	if ref := o.referenceFor(m); ref != nil {
		problems = append(problems, ref.compare(m, old, converted, problems)...)
	}
	if m.Converter == nil {
		problems = append(problems, notYetNamed(unaccounted(m, old, converted), problems)...)
	}
	return append(problems, caveats(m, old)...)
}

func (r *reference) compare(m *rules.Migration, old, converted capi.Object, known []Problem) []Problem {
	want, err := r.expected(m, old, converted)
	if err != nil {
		// Both versions refuse such an object, which is among the known problems. The rest of it is compared.
		dropMistyped(old, m.OldShape())
		dropMistyped(converted, m.NewShape())
		want, err = r.expected(m, old, converted)
	}
	if err != nil {
		return []Problem{notProved(nil, "%s refuses the original: %v", r.name, err)}
	}
	return notYetNamed(r.differences(m, want, converted), known)
}

// notYetNamed leaves out the differences that a known error names in plainer words.
func notYetNamed(differences, known []Problem) []Problem {
	return slices.DeleteFunc(differences, func(difference Problem) bool {
		return slices.ContainsFunc(known, func(p Problem) bool {
			return p.blocks() && (p.Path.HasPrefix(difference.Path) || difference.Path.HasPrefix(p.Path))
		})
	})
}

// firstDifference drops the differences that follow an error. They tend to have the same cause.
func firstDifference(problems []Problem) (kept []Problem) {
	for _, p := range problems {
		if !p.isDifference || !Blocks(kept) {
			kept = append(kept, p)
		}
	}
	return kept
}

// expected returns what the webhook makes of the original.
func (r *reference) expected(m *rules.Migration, old, converted capi.Object) (capi.Object, error) {
	want, err := r.up(old)
	if err != nil {
		return nil, err
	}
	if old["status"] == nil && converted["status"] == nil {
		delete(want, "status") // The webhook adds one of zeros.
	}
	// The items of a typed list may take these from the list.
	for _, key := range []string{"apiVersion", "kind"} {
		if old[key] == nil {
			delete(want, key)
		}
	}
	raiseOwners(m.Set(), want)
	return want, nil
}

// raiseOwners does what Cluster API's controllers do to the ownerReferences of a stored object. A
// reference to a remediation template finds the same object at either version.
func raiseOwners(migrations *rules.Set, o capi.Object) {
	for _, references := range capi.VersionedReferences {
		for _, path := range present(o, references) {
			ref := objectAt(map[string]any(o), path)
			if m := migrations.For(ref.APIVersion(), ref.Kind()); m != nil {
				ref["apiVersion"] = m.NewAPIVersion()
			}
		}
	}
}

func notProved(path fieldpath.Path, format string, args ...any) Problem {
	problem := Problem{Finding: catalog.NotProved.Findingf(format, args...), Path: path}
	problem.Fix = "Correct that field, or convert this object by hand."
	return problem
}

const longestShown = 60

func show(value any) string {
	switch value := value.(type) {
	case nil:
		return "nothing"
	case string:
		return fmt.Sprintf("%.*q", longestShown, value)
	case []any:
		return fmt.Sprintf("a list of %d", len(value))
	case map[string]any:
		if len(value) == 0 {
			return "{}"
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%.*s", longestShown, fmt.Sprint(value)))
}
