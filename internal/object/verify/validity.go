package verify

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// unknownFields reports the fields of the result that the new version does not have.
func unknownFields(m *rules.Migration, old, converted capi.Object) (problems []Problem) {
	paths := unknown(map[string]any(converted), m.NewShape(), make(fieldpath.Path, 0, pathRoom))
	if len(paths) == 0 {
		return nil
	}
	wasUnknown := map[string]bool{}
	for _, path := range unknown(map[string]any(old), m.OldShape(), nil) {
		wasUnknown[pathKey(m.Map(path).Path)] = true
	}
	for _, path := range paths {
		switch {
		case wasUnknown[pathKey(path)]:
			problems = append(problems, unknownToBoth(m, path))
		case m.Provider != "":
			problems = append(problems, otherRelease(m, path))
		default:
			problems = append(problems, notProved(path, "%s has no field %s", m.To, path)) // A rule is missing.
		}
	}
	return problems
}

// otherRelease is about an old field that has neither a rule nor a place in the user's new schema.
func otherRelease(m *rules.Migration, path fieldpath.Path) Problem {
	problem := notProved(path, "your CRD's %s has no field %s, and no rule says what became of it: "+
		"the rules are for another release of %s", m.To, path, m.Provider)
	problem.Fix = "Convert this object by hand, with the provider's release notes."
	return problem
}

// unknownToBoth is a warning, unless the field would be taken for a half-migrated one and come to take effect.
func unknownToBoth(m *rules.Migration, path fieldpath.Path) Problem {
	meant := m.Misplaced(path[:len(path)-1], path.Last()).Rule
	if meant == nil {
		finding := catalog.UnknownField.Findingf("neither version has the field %s, which was kept", path)
		finding.Fix = "Check its spelling and indentation, or take it out."
		return Problem{Finding: finding, Path: path}
	}
	problem := notProved(path, "%s is ignored today, and looks like a misspelling of %s", path, meant.From)
	if meant.From == nil {
		problem = notProved(path, "%s is a %s field, which is ignored today", path, m.To)
	}
	problem.Fix = "Write it as that " + m.From + " field, or take it out, and convert again."
	return problem
}

// pathKey tells paths apart even where a key holds a dot.
func pathKey(path fieldpath.Path) string { return strings.Join(path, "\x00") }

// pathRoom spares a walk from growing its path.
const pathRoom = 16

func unknown(value any, shape *crd.Shape, path fieldpath.Path) []fieldpath.Path {
	if shape == nil || shape.Form != crd.Struct && shape.Elem == nil {
		return nil
	}
	var found []fieldpath.Path
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if field := shape.Field(key); field != nil {
				found = append(found, unknown(child, field, append(path, key))...)
			} else {
				found = append(found, path.Child(key))
			}
		}
		slices.SortFunc(found, slices.Compare)
	case []any:
		for i, item := range value {
			found = append(found, unknown(item, shape.Elem, append(path, strconv.Itoa(i)))...)
		}
	}
	return found
}

// violations validates the result. A fault that the conversion adds is an error, and one that the
// original had too is a warning.
func violations(m *rules.Migration, old, converted capi.Object, madeUp func(any) bool) (problems []Problem) {
	found := m.NewSchema.Violations(converted)
	if len(found) == 0 {
		return nil
	}
	var oldFaults, oldBroken []fieldpath.Path
	// Another fault of the original may keep an API server from running the CEL rules.
	broken := m.OldSchema.BrokenRules(m.OldSchema.WithDefaults(old))
	for _, violation := range append(m.OldSchema.Violations(old), broken...) {
		switch path := m.Map(fieldpath.Parse(violation.Field)).Path; {
		case path == nil:
		case crd.IsCEL(violation):
			oldBroken = append(oldBroken, path)
		case m.Converter != nil || !isMadeUp(violation, old, madeUp):
			oldFaults = append(oldFaults, path)
		}
	}
	for _, violation := range found {
		if isMadeUp(violation, converted, madeUp) {
			continue
		}
		path := fieldpath.Parse(violation.Field)
		value, _ := converted.Lookup(path)
		_, isStruct := value.(map[string]any)
		// A field that the original lacked may have left its new parent empty or missing.
		lacksFields := violation.Type == field.ErrorTypeRequired || isStruct
		isInherited := slices.ContainsFunc(oldFaults, func(fault fieldpath.Path) bool {
			return path.HasPrefix(fault) || lacksFields && fault.HasPrefix(path)
		})
		// A CEL rule is about a whole struct, so it excuses only another such rule, or a field missing in it.
		isInherited = isInherited || slices.ContainsFunc(oldBroken, func(fault fieldpath.Path) bool {
			if crd.IsCEL(violation) {
				return slices.Equal(path, fault)
			}
			return lacksFields && path.HasPrefix(fault)
		})
		finding := catalog.InvalidResult.Findingf("%s would refuse %s", m.To, Complaint(violation))
		finding.Fix = fixFor(violation, value)
		if isInherited {
			finding = catalog.InvalidOriginal.Findingf("both versions refuse %s", Complaint(violation))
			finding.Fix = "Nothing, if a webhook or another tool completes the object. Otherwise correct it."
		}
		problems = append(problems, Problem{Finding: finding, Path: path})
	}
	return problems
}

// isMadeUp reports whether a violation is the fault of a sample value. That of a CEL rule does not hold the value.
func isMadeUp(violation *field.Error, object capi.Object, madeUp func(any) bool) bool {
	value := violation.BadValue
	if crd.IsCEL(violation) {
		value, _ = object.Lookup(fieldpath.Parse(violation.Field))
	}
	return madeUp != nil && madeUp(value)
}

func fixFor(violation *field.Error, value any) string {
	switch text, _ := value.(string); {
	case strings.HasPrefix(text, "(") || strings.Contains(text, "{{"):
		return "If another tool fills the value in, pipe a rendering through `capi-migrate convert --diff -`, " +
			"and carry the difference over."
	case violation.Type == field.ErrorTypeRequired:
		return "Add it, with a value that is not empty, and convert again."
	case isEmpty(value):
		return "Take it out, or give it a value, and convert again. Unknown fields count as none. " +
			"If a variable's default leaves it empty, make that default null."
	}
	return "Correct the value, or take the field out, and convert again."
}

// Complaint words a violation to follow "refuses".
func Complaint(violation *field.Error) string {
	if violation.Type == field.ErrorTypeRequired {
		return "an object without " + violation.Field
	}
	if crd.IsCEL(violation) {
		return violation.Field + ": " + violation.Detail
	}
	if _, detail, ok := strings.Cut(violation.Detail, " in body "); ok {
		return violation.Field + ", which " + detail
	}
	return violation.Error()
}
