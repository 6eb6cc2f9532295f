package patching

import (
	"maps"
	"reflect"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

// rewritten runs the rules on a copy of an object. It stands in for a converter where there is none.
func rewritten(o capi.Object, table *rules.Table) capi.Object {
	root := yamledit.Encode(map[string]any(o))
	rewrite.Object(root, table, rewrite.Options{})
	value, _ := yamledit.Decode(root) // It holds no aliases.
	fields, _ := value.(map[string]any)
	return fields
}

// newView returns a template as the controller reads it through a v1beta2 reference.
func newView(template capi.Object, table *rules.Table) (view capi.Object, err error) {
	t, isOld := table.Type(), template.APIVersion() == table.OldAPIVersion()
	switch {
	case t == nil && isOld:
		return rewritten(template, table), nil
	case t == nil:
		return template, nil
	case isOld:
		if template, err = t.Up(template.Clone()); err != nil {
			return nil, err
		}
	}
	return t.Current.Normalize(template)
}

// oldView returns a template as the controller reads it through a v1beta1 reference.
func oldView(template capi.Object, table *rules.Table) (capi.Object, error) {
	if t := table.Type(); t != nil {
		current, err := newView(template, table)
		if err != nil {
			return nil, err
		}
		view, err := t.Down(current)
		// The annotation never reaches the objects that are made from the template.
		delete(view.Child("metadata", "annotations"), capi.ConversionData)
		return view, err
	}
	view := template.Clone()
	view["apiVersion"] = table.OldAPIVersion()
	for _, rule := range table.Rules {
		if rule.Change != rules.NamedList || len(view.Children(rule.To...)) == 0 {
			continue
		}
		byName := map[string]any{}
		for _, item := range view.Children(rule.To...) {
			fields := maps.Clone(item)
			delete(fields, rewrite.NameKey)
			byName[item.Text(rewrite.NameKey)] = map[string]any(fields)
		}
		view.Child(rule.To[:len(rule.To)-1]...)[rule.To.Last()] = byName
	}
	return view, nil
}

// SeenThroughV1Beta1 returns what is left of a template that a class reads through a v1beta1
// reference, and whether that is all of it.
func SeenThroughV1Beta1(template capi.Object, table *rules.Table) (seen capi.Object, whole bool) {
	current, err := newView(template, table)
	if err != nil || table.Type() == nil {
		return template, true
	}
	if seen, err = oldView(current, table); err == nil {
		seen, err = newView(seen, table)
	}
	if err != nil {
		return template, true
	}
	return seen, reflect.DeepEqual(withoutEmpty(seen["spec"]), withoutEmpty(current["spec"]))
}

// sortArguments returns the paths of the lists that were out of order.
func sortArguments(o capi.Object, table *rules.Table) (unsorted []rules.Path) {
	for _, path := range table.ArgumentPaths() {
		if items := o.List(path); !slices.IsSortedFunc(items, rewrite.ByName) {
			slices.SortStableFunc(items, rewrite.ByName)
			unsorted = append(unsorted, path)
		}
	}
	return unsorted
}
