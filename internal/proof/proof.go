// Package proof holds a converted object against Cluster API's own conversion webhook and
// against the v1beta2 schema. It takes nothing from the rule table but the names of things.
package proof

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/report"
)

// Problem is a finding about one field. An error means that the conversion must not be kept.
type Problem struct {
	report.Finding
	// Path is the field in the converted object, with an index for each list item.
	Path rules.Path
}

// Blocks reports whether any problem is an error.
func Blocks(problems []Problem) bool {
	for _, p := range problems {
		if p.Severity == report.Error {
			return true
		}
	}
	return false
}

// Compare checks that converted is valid, and means what the webhook makes of old. Both objects
// are rendered, without placeholders, and may be changed. An object of a kind without a converter
// gives no problem.
func Compare(old, converted capi.Object) []Problem {
	t := old.Type()
	if t == nil || !t.IsOld() {
		return nil
	}
	return compare(t, old, converted, func(string) bool { return false })
}

// compare ignores schema violations by values that were made up as samples.
func compare(t *capi.Type, old, converted capi.Object, isSample func(string) bool) []Problem {
	table := rules.For(t.APIVersion(), t.Kind)
	problems := unknownFields(t, table, old, converted)
	quoteArguments(map[string]any(old), table.Old())
	problems = append(problems, violations(t, table, old, converted, isSample)...)

	want, err := t.UpTyped(old)
	if err != nil {
		// Both versions refuse such an object, as was just said. The proof covers the rest of it.
		dropMistyped(old, t.Shape())
		dropMistyped(converted, t.Current.Shape())
		if want, err = t.UpTyped(old); err != nil {
			return append(problems, notProved(nil, "Cluster API's converter refuses the original: %v", err))
		}
	}
	got, err := t.Current.Decode(converted)
	if err != nil && Blocks(problems) {
		return problems // They name the field, in plainer words.
	}
	if err != nil {
		return append(problems, notProved(nil, "the result cannot be read as v1beta2: %v", err))
	}
	// The webhook adds a status of zeros, which would send every object down the slow comparison.
	if status := reflect.ValueOf(want).Elem().FieldByName("Status"); status.IsValid() && old["status"] == nil && converted["status"] == nil {
		status.SetZero()
	}
	if d := differ(t, want, got); d != nil {
		problem := notProved(d.path, "%s would be %s, but Cluster API's converter gives %s", d.path, show(d.got), show(d.want))
		problem.Fix = cmp.Or(d.advice(), problem.Fix)
		return append(problems, problem)
	}
	return problems
}

func notProved(path rules.Path, format string, args ...any) Problem {
	problem := Problem{catalog.NotProved.Findingf(format, args...), path}
	problem.Fix = "Correct that field, or convert this object by hand."
	return problem
}

// quoteArguments reads an argument of 4 or true as its author meant it.
func quoteArguments(value any, step *rules.Step) {
	fields, _ := value.(map[string]any)
	for key, child := range fields {
		if step.Rule == nil || step.Rule.Change != rules.Arguments {
			if next := step.Next(key); next != nil {
				quoteArguments(child, next)
			}
			continue
		}
		switch child.(type) {
		case bool, int64, float64:
			fields[key] = fmt.Sprint(child)
		}
	}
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
	}
	return strings.TrimSpace(fmt.Sprintf("%.*s", longestShown, fmt.Sprint(value)))
}
