package halfmigrated

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

// validate checks an object whose fields are in their places against the new schema.
func (e *examination) validate(root *yaml.Node, migration *rules.Migration) {
	rendered, err := verify.Samples(root, migration.NewShape())[0].Render(root)
	if err != nil {
		return
	}
	var empty []fieldpath.Path
	var emptyFaults []int
	filled := map[*yaml.Node]bool{}
	for _, violation := range migration.NewSchema.Violations(rendered) {
		path := fieldpath.Parse(violation.Field)
		value, at := yamledit.At(root, path), manifest.NodeAt(root, path)
		switch {
		case len(path) == 0 || e.patched[path.Last()] || slices.ContainsFunc(empty, path.HasPrefix):
		case violation.Type == field.ErrorTypeRequired:
			if e.fillIn(root, migration, path) {
				filled[yamledit.At(root, path[:len(path)-1])] = true
			}
		case value == nil || filled[value] || hasExpression(value):
		case isBlank(value) && isOptional(migration, path):
			e.fault(at, "Take it out, and any parent that is then empty.",
				"%s refuses an empty %s", migration.To, path.General())
			empty = append(empty, path)
			emptyFaults = append(emptyFaults, len(e.faults)-1)
		case oldVersionRefuses(migration, path, value):
			e.note(at, "Correct the value.", "both versions refuse %s", verify.Complaint(violation))
		default:
			e.refuse(at, "Correct the value.", "%s refuses %s", migration.To, verify.Complaint(violation))
		}
	}
	for i, path := range empty {
		e.dropEmpty(root, migration, path, emptyFaults[i])
	}
}

// dropEmpty takes out an empty field, and the parents that hold nothing else.
func (e *examination) dropEmpty(root *yaml.Node, migration *rules.Migration, path fieldpath.Path, fault int) {
	if !isBlank(yamledit.At(root, path)) {
		return
	}
	top := path
	for above := path; len(above) > 0 && migration.NewShape().At(above).OmitsEmpty; above = above[:len(above)-1] {
		if len(above) < len(path) && countSet(yamledit.At(root, above)) > 1 {
			break
		}
		shape := migration.NewShape().At(above)
		if strings.HasSuffix(migration.Kind, "Template") && e.patchedBelow(e.subject.Name, above, shape) {
			e.faults[fault].Fix += " A ClusterClass patch writes below " + above.Last() +
				", and must then add the whole of it."
			e.needsPerson = true
			return
		}
		if isOptional(migration, above) {
			top = above
		}
	}
	parent := yamledit.At(root, top[:len(top)-1])
	yamledit.Remove(parent, yamledit.Index(parent, top.Last()))
}

// fillIn supplies only the fields that the migration asks for, since an object may be
// completed by a webhook or another tool.
func (e *examination) fillIn(root *yaml.Node, migration *rules.Migration, path fieldpath.Path) bool {
	parent := yamledit.At(root, path[:len(path)-1])
	i := slices.IndexFunc(migration.Rules, func(r *rules.Rule) bool {
		return r.Change == changes.Default && slices.Equal(r.To, path.General())
	})
	if i < 0 || !yamledit.IsMapping(parent) || yamledit.Get(parent, path.Last()) != nil {
		return false
	}
	rule := migration.Rules[i]
	e.fault(manifest.NodeAt(root, path), "Add `"+path.Last()+": "+rule.Value+"`.",
		"%s requires %s", migration.To, rule.To)
	second := min(2, len(parent.Content))
	parent.Content = slices.Insert(parent.Content, second, yamledit.String(path.Last()), rule.DefaultNode())
	return true
}

func hasExpression(n *yaml.Node) bool {
	return skim.IsExpression(n.Value) || slices.ContainsFunc(n.Content, hasExpression)
}

// isBlank reports whether the API server is left with an empty value once it has dropped nulls.
func isBlank(n *yaml.Node) bool {
	switch {
	case n == nil:
		return false
	case n.Kind == yaml.ScalarNode:
		return n.Value == "" || yamledit.Scalar(n) == int64(0)
	}
	return countSet(n) == 0
}

func countSet(collection *yaml.Node) int {
	count := len(yamledit.Items(collection))
	for _, value := range yamledit.Entries(collection) {
		if !yamledit.IsNull(value) {
			count++
		}
	}
	return count
}

// isOptional reports whether an empty value means the same as none, and none is allowed.
func isOptional(migration *rules.Migration, path fieldpath.Path) bool {
	parent := migration.NewShape().At(path[:len(path)-1])
	shape := parent.Field(path.Last())
	return shape != nil && shape.OmitsEmpty && !slices.Contains(parent.Limits().Required, path.Last())
}

// oldVersionRefuses tries a value alone, in the place that it had in the old version.
func oldVersionRefuses(migration *rules.Migration, path fieldpath.Path, value *yaml.Node) bool {
	general, longest := path.General(), 0
	old := general
	for _, rule := range migration.Rules {
		if rule.From != nil && len(rule.To) > longest && general.HasPrefix(rule.To) {
			candidate := slices.Concat(rule.From, general[len(rule.To):])
			if migration.OldShape().At(candidate) != nil {
				if rule.Change != changes.Move {
					return false
				}
				old, longest = candidate, len(rule.To)
			}
		}
	}
	object, err := yamledit.Decode(yamledit.Nest(old, value))
	fields, _ := object.(map[string]any)
	return err == nil && slices.ContainsFunc(migration.OldSchema.Violations(fields), func(violation *field.Error) bool {
		return strings.HasPrefix(fieldpath.Parse(violation.Field).General().String(), old.String())
	})
}
