// Package verify is the one verifier. Every source renders an object before and after its rewrite,
// and asks here whether an API server would store the same for both.
//
// The answer comes from Cluster API's own conversion webhook and schemas. The rule table is asked
// only where an old field's fault now shows, so a wrong rule cannot excuse a difference.
package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/report"
)

// Problem is a finding about one field. An error means that the conversion must not be kept.
type Problem struct {
	report.Finding
	// Path is the field in the converted object, with an index for each list item.
	Path rules.Path

	// isDifference is set if the two objects would be stored differently, and addsEmpty if only by an empty value.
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
	// MadeUp, if set, recognises sample values. The schema may refuse those.
	MadeUp func(value any) bool
}

// Compare is [Options.Compare] without options.
func Compare(old, converted capi.Object) []Problem { return Options{}.Compare(old, converted) }

// Compare checks that converted is valid, and would be stored as the webhook would store old.
// Both objects are rendered, without placeholders, and may be changed.
func (o Options) Compare(old, converted capi.Object) []Problem {
	t := old.Type()
	if t == nil || !t.IsOld() {
		return []Problem{notProved(nil, "Cluster API has no converter for %s %s", old.APIVersion(), old.Kind())}
	}
	return firstDifference(o.compare(t, old, converted))
}

func (o Options) compare(t *capi.Type, old, converted capi.Object) []Problem {
	table := rules.For(t.APIVersion(), t.Kind)
	problems := unknownFields(t, table, old, converted)
	if o.ServerSide {
		problems = append(problems, nulls(table, old, converted)...)
	}
	if o.Reordered != nil {
		problems = append(problems, sortArguments(t, converted, o.Reordered)...)
	}
	quoteArguments(t, old)
	// The schemas' defaults are left out on both sides: no applier owns them, so none takes them away.
	t.Prune(old)
	t.Current.Prune(converted)
	problems = append(problems, violations(t, table, old, converted, o.MadeUp)...)

	want, err := expected(t, old, converted)
	if err != nil {
		// Both versions refuse such an object, as was just said. The proof covers the rest of it.
		dropMistyped(old, t.Shape())
		dropMistyped(converted, t.Current.Shape())
		want, err = expected(t, old, converted)
	}
	if err != nil {
		return append(problems, notProved(nil, "Cluster API's converter refuses the original: %v", err))
	}
	for _, difference := range differences(t.Current, want, converted) {
		// A violation names the same field in plainer words.
		isKnown := slices.ContainsFunc(problems, func(p Problem) bool {
			return p.blocks() && !p.isDifference && (p.Path.HasPrefix(difference.Path) || difference.Path.HasPrefix(p.Path))
		})
		if !isKnown {
			problems = append(problems, difference)
		}
	}
	return append(problems, releaseWarnings(t, table, old)...)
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
func expected(t *capi.Type, old, converted capi.Object) (capi.Object, error) {
	want, err := t.Up(old)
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
	raiseOwners(want)
	return want, nil
}

// raiseOwners does what Cluster API's controllers do to the ownerReferences of a stored object.
func raiseOwners(o capi.Object) {
	for _, owner := range o.Child("metadata").Children("ownerReferences") {
		if t := owner.Type(); t != nil {
			owner["apiVersion"] = t.Current.APIVersion()
		}
	}
}

func notProved(path rules.Path, format string, args ...any) Problem {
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
