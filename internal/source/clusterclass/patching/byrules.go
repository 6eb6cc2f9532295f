package patching

import (
	"maps"
	"slices"
	"strconv"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

// byRules stands in for the converter of a migration that has none.
type byRules struct{ *rules.Migration }

func converterOf(m *rules.Migration) rules.Converter {
	if m.Converter != nil {
		return m.Converter
	}
	return byRules{m}
}

func (byRules) Normalize(o capi.Object) (capi.Object, error)    { return o, nil }
func (byRules) NormalizeNew(o capi.Object) (capi.Object, error) { return o, nil }

// Up applies the rules.
func (r byRules) Up(old capi.Object) (capi.Object, error) { return rewrite.Decoded(r.Migration, old) }

// Down returns an old template with the same fields. A scalar whose form changed gets a made-up value.
func (r byRules) Down(current capi.Object) (capi.Object, error) {
	old := current.Clone()
	old["apiVersion"] = r.OldAPIVersion()
	old["spec"] = r.oldValue(old, fieldpath.Path{"spec"})
	r.OldSchema.Prune(old)
	return old, nil
}

// oldValue returns what a template had at an old path, or nil.
func (r byRules) oldValue(current capi.Object, path fieldpath.Path) any {
	target, shape := r.Map(path), r.OldShape().At(path)
	if target.Path == nil {
		return nil
	}
	if rule := target.Rule; rule != nil && rule.Unless != nil && len(target.Rest) == 0 &&
		r.oldValue(current, path[:len(path)-1].Child(rule.Rival()...)) != nil {
		return nil
	}
	value, _ := current.Lookup(target.Path)
	switch {
	case value != nil && target.Rule != nil && target.Rule.Change.MakesList:
		return asMap(current.List(target.Path), target.Rule.Change)
	case value != nil && target.Rule != nil && target.Rule.Change.ChangesValue():
		return r.madeUpValue(path, shape)
	case len(target.Below) == 0:
		return value
	case shape.Form == crd.List:
		items := []any{}
		for i := range current.List(target.Path) {
			items = append(items, r.oldValue(current, path.Child(strconv.Itoa(i))))
		}
		if value == nil {
			return nil
		}
		return items
	}
	fields := map[string]any{}
	for key := range shape.Fields {
		if field := r.oldValue(current, path.Child(key)); field != nil {
			fields[key] = field
		}
	}
	if value == nil && len(fields) == 0 {
		return nil
	}
	return fields
}

// asMap turns a list of named items back into the map that a change made it from.
func asMap(items []any, change *changes.Change) map[string]any {
	entries := map[string]any{}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		entries[changes.ItemName(item)] = maps.Clone(fields) // Pruning takes the name out.
		if change != changes.NamedList {
			entries[changes.ItemName(item)] = fields[changes.ValueKey]
		}
	}
	return entries
}

// madeUpValue returns a value that the rules accept at an old path, or nil.
func (r byRules) madeUpValue(path fieldpath.Path, shape *crd.Shape) any {
	sample := verify.SampleValue(path.Last(), shape, verify.Seed{Text: madeUp + "value", Number: "3"})
	for _, text := range append([]string{sample}, formattedTexts...) {
		n, err := yamledit.Read(text)
		if err != nil || n == nil {
			continue
		}
		value, _ := yamledit.Decode(n) // It holds no aliases.
		if !rewrite.Object(yamledit.Nest(path, n), r.Migration, rewrite.Options{}).Stuck() {
			return value
		}
	}
	return nil
}

// useDeprecatedTwins changes a view that [byRules.Down] made, where the patches write a deprecated field
// whose successor is also the field that takes precedence. A webhook refused an object in which the
// two disagreed, so the template cannot have had the successor.
func (c *comparison) useDeprecatedTwins() (err error) {
	for _, rule := range c.migration.Rules {
		isWritten := func(op *Operation) bool { return slices.Equal(op.Target(), rule.From) }
		if rule.Unless == nil || !slices.Equal(rule.Unless, rule.To) || !slices.ContainsFunc(c.operations, isWritten) {
			continue
		}
		if parent := c.oldTemplate.Child(rule.From[:len(rule.From)-1]...); parent != nil {
			delete(parent, rule.To.Last())
			parent[rule.From.Last()] = byRules{c.migration}.madeUpValue(rule.From, c.migration.OldShape().At(rule.From))
			if c.newTemplate, err = newView(c.oldTemplate, c.migration); err != nil {
				return err
			}
		}
	}
	return nil
}

// addUnseenDefaults gives the result for a template that is not known the defaults which its own conversion fills in.
func (c *comparison) addUnseenDefaults(patched capi.Object) {
	spec := fieldpath.Path{"spec", "template", "spec"}
	fields := patched.Child(spec...)
	for _, rule := range c.migration.Rules {
		if rule.Change == changes.Default && slices.Equal(rule.To[:len(rule.To)-1], spec) && len(fields) > 0 &&
			fields[rule.To.Last()] == nil {
			fields[rule.To.Last()] = yamledit.Scalar(rule.DefaultNode())
		}
	}
}
