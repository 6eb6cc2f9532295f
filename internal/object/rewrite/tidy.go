package rewrite

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// tidy drops the empty values that the new version would refuse or store, and fills in what it newly requires.
func (r *rewriter) tidy(n *yaml.Node, shape *crd.Shape, step *rules.Step) {
	if shape != nil && shape.Form == crd.Opaque {
		return
	}
	for _, item := range yamledit.Items(n) {
		r.tidy(item, shape.Field(fieldpath.Item), step.Next(fieldpath.Item))
	}
	if !yamledit.IsMapping(n) {
		return
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		key, value := n.Content[i], n.Content[i+1]
		field, next := shape.Field(key.Value), step.Next(key.Value)
		var remains string
		if holdsNothing(value) {
			remains = yamledit.Remains(n, i) // Taken first, so that nested empties stay one block.
		}
		r.tidy(value, field, next)
		if field.IsSelector() && !r.Partial {
			r.tidySelector(value)
		}
		isMapValue := shape != nil && shape.Form == crd.Map
		if !isMapValue && r.isNeedless(value, shape, field, next) && !r.keeps(key, value) {
			r.removeEvery(n, i, remains)
			i = min(i, len(n.Content))
		}
	}
	if !r.Partial && step != nil {
		r.fillDefaults(n, step)
	}
}

// tidySelector drops {} and [] from a label selector, as the webhook does. The selector itself stays.
func (r *rewriter) tidySelector(n *yaml.Node) {
	for _, expression := range yamledit.Items(yamledit.Get(n, "matchExpressions")) {
		r.tidySelector(expression)
	}
	for i := len(n.Content) - 2; i >= 0 && yamledit.IsMapping(n); i -= 2 {
		if key, value := n.Content[i], n.Content[i+1]; value.Kind != yaml.ScalarNode && isEmpty(value) &&
			!r.keeps(key, value) {
			yamledit.RemoveLeaving(n, i, yamledit.Remains(n, i))
		}
	}
}

// removeEvery also removes an earlier key of the same name, which would otherwise come to count.
func (r *rewriter) removeEvery(n *yaml.Node, i int, remains string) {
	name := n.Content[i].Value
	overrides := yamledit.Index(n, name) == i
	yamledit.RemoveLeaving(n, i, remains)
	for i = yamledit.Index(n, name); overrides && i >= 0; i = yamledit.Index(n, name) {
		yamledit.Remove(n, i)
	}
	r.shrunk[n] = true
}

func (r *rewriter) isNeedless(value *yaml.Node, parent, field *crd.Shape, step *rules.Step) bool {
	emptied := r.shrunk[value] && len(value.Content) == 0
	switch {
	case r.Partial:
		return emptied
	case step != nil && step.Rule != nil && step.Rule.Change == changes.OmitZero:
		return isEmpty(value) || isZero(value)
	case field == nil && parent == nil:
		return false // Without a schema, an empty mapping may mean something.
	case field == nil:
		return emptied || yamledit.IsNull(value)
	case yamledit.IsNull(value):
		return field.Form != crd.Opaque
	}
	return field.OmitsEmpty && isEmpty(value) || field.OmitsZero() && isZero(value)
}

// holdsNothing is true of every value that tidying may drop.
func holdsNothing(n *yaml.Node) bool {
	for _, value := range yamledit.Entries(n) {
		if !holdsNothing(value) {
			return false
		}
	}
	return yamledit.IsMapping(n) || isEmpty(n) || isZero(n)
}

func isEmpty(n *yaml.Node) bool { return len(n.Content) == 0 && (n.Value == "" || yamledit.IsNull(n)) }

func isZero(n *yaml.Node) bool {
	if n.Kind != yaml.ScalarNode {
		return false
	}
	value := yamledit.Scalar(n)
	return value == false || value == int64(0)
}

// fillDefaults puts a default first, or after the name that opens a list item.
func (r *rewriter) fillDefaults(n *yaml.Node, step *rules.Step) {
	isItem := len(step.Path) > 0 && step.Path.Last() == fieldpath.Item
	for _, rule := range step.Below() {
		if rule.Change != changes.Default || len(rule.To) != len(step.Path)+1 ||
			yamledit.Get(n, rule.To.Last()) != nil {
			continue
		}
		value := rule.DefaultNode()
		switch name := rule.To.Last(); {
		case len(n.Content) > 0 && isItem:
			n.Content = slices.Insert(n.Content, 2, keyLike(n.Content[0], name), value)
		case len(n.Content) > 0:
			n.Content = slices.Insert(n.Content, 0, keyLike(n.Content[0], name), value)
		case rule.InEmpty:
			n.Content = append(n.Content, yamledit.String(name), value)
		default:
			continue
		}
		if rule.Caution != "" {
			finding := catalog.DependsOnRelease.Findingf("%s was not set, and is now %s. %s", rule.To, rule.Value, rule.Why)
			finding.Fix, finding.Line, finding.Column = rule.Caution, n.Line, n.Column
			r.Findings = append(r.Findings, finding)
		}
	}
}

func (r *rewriter) copyLabels(root *yaml.Node, migration *rules.Migration) {
	for _, rule := range migration.Rules {
		if rule.Change != changes.FromLabel {
			continue
		}
		label := yamledit.Get(root, "metadata", "labels", rule.Value)
		parent := yamledit.Get(root, rule.To[:len(rule.To)-1]...)
		if label != nil && yamledit.IsMapping(parent) && yamledit.Get(parent, rule.To.Last()) == nil {
			insert(parent, nil, yamledit.String(rule.To.Last()), yamledit.Copy(label))
		}
	}
}
