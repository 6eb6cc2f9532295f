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

// unknownFields warns of the fields that neither version has. One that only v1beta2 lacks means
// that a rule is missing.
func unknownFields(m *rules.Migration, old, converted capi.Object) []Problem {
	var problems []Problem
	inherited := map[string]bool{}
	for i, path := range unknown(map[string]any(converted), m.NewShape(), make(fieldpath.Path, 0, pathRoom)) {
		if i == 0 {
			for _, was := range unknown(map[string]any(old), m.OldShape(), nil) {
				inherited[pathKey(m.Map(was).Path)] = true
			}
		}
		if !inherited[pathKey(path)] {
			problems = append(problems, notProved(path, "v1beta2 has no field %s", path))
			continue
		}
		// Under the new label it would be taken for a half-migrated field, and come to take effect.
		if meant := m.Misplaced(path[:len(path)-1], path.Last()); meant.Rule != nil {
			problem := notProved(path, "%s is ignored today, and looks like a misspelling of %s", path, meant.Rule.From)
			problem.Fix = "Write it as that v1beta1 field, or take it out, and convert again."
			if meant.Rule.From == nil {
				problem.Message = path.String() + " is a v1beta2 field, which is ignored today"
			}
			problems = append(problems, problem)
			continue
		}
		problem := Problem{Finding: catalog.UnknownField.Findingf("neither version has the field %s, which was kept", path), Path: path}
		problem.Fix = "Check its spelling and indentation, or take it out."
		problems = append(problems, problem)
	}
	return problems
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

// violations tells those that the conversion adds, which block it, from those that it inherits.
func violations(m *rules.Migration, old, converted capi.Object, madeUp func(any) bool) []Problem {
	var problems []Problem
	var inherited []fieldpath.Path
	for i, violation := range m.NewSchema.Violations(converted) {
		if i == 0 {
			for _, was := range m.OldSchema.Violations(old) {
				inherited = append(inherited, m.Map(fieldpath.Parse(was.Field)).Path)
			}
		}
		if madeUp != nil && madeUp(violation.BadValue) {
			continue
		}
		path := fieldpath.Parse(violation.Field)
		problem := Problem{Finding: catalog.InvalidResult.Findingf("v1beta2 would refuse %s", Complaint(violation)), Path: path}
		problem.Fix = "Correct the value, or take the field out, and convert again."
		if violation.Type == field.ErrorTypeRequired {
			problem.Fix = "Add it, with a value that is not empty, and convert again."
		}
		if strings.Contains(violation.Detail, "should have at least 1") || strings.Contains(violation.Detail, "at least 1 chars") {
			problem.Fix = "Take it out, or give it a value, and convert again. Unknown fields count as none. " +
				"If a variable's default leaves it empty, make that default null."
		}
		if text, _ := violation.BadValue.(string); strings.HasPrefix(text, "(") || strings.Contains(text, "{{") {
			problem.Fix = "If another tool fills the value in, pipe a rendering through `capi-migrate convert --diff -`, and carry the difference over."
		}
		if slices.ContainsFunc(inherited, func(was fieldpath.Path) bool { return was != nil && related(was, path, violation) }) {
			problem = Problem{Finding: catalog.InvalidOriginal.Findingf("both versions refuse %s", Complaint(violation)), Path: path}
			problem.Fix = "Nothing, if a webhook or another tool completes the object. Otherwise correct it."
		}
		problems = append(problems, problem)
	}
	return problems
}

// related also holds where a field that the original lacked has left its parent empty or missing.
func related(was, now fieldpath.Path, violation *field.Error) bool {
	lacksFields := violation.Type == field.ErrorTypeRequired || strings.Contains(violation.Detail, "properties")
	return now.HasPrefix(was) || lacksFields && was.HasPrefix(now)
}

// Complaint words a violation to follow "refuses".
func Complaint(violation *field.Error) string {
	if violation.Type == field.ErrorTypeRequired {
		return "an object without " + violation.Field
	}
	if _, detail, ok := strings.Cut(violation.Detail, " in body "); ok {
		return violation.Field + ", which " + detail
	}
	return violation.Error()
}
