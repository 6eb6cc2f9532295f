package kustomize

import (
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
)

// jsonPatch rewrites each operation for the object as it then stands, and adds operations for
// whatever difference remains.
func (t *translation) jsonPatch(list *yaml.Node) {
	if t.migration == nil {
		return
	}
	old, current := t.old, t.before
	for _, op := range slices.Clone(list.Content) {
		var reached capi.Object
		if old != nil {
			old, _ = applyOperations(old, op)
			reached, _ = converted(old)
			if yamledit.Index(op, "value") >= 0 {
				reached = t.class.move(reached).object
			}
		}
		operations := t.operation(op, current, reached)
		if current != nil && len(operations) > 0 {
			addParents(op, current)
			if next, err := applyOperations(current, operations...); err == nil {
				current = next
			} else {
				operations = nil
			}
		}
		i := slices.Index(list.Content, op)
		if len(operations) == 0 {
			yamledit.Remove(list, i)
			continue
		}
		operations[0].HeadComment, op.HeadComment = op.HeadComment, operations[0].HeadComment
		for _, other := range operations {
			other.Style = op.Style
		}
		list.Content = slices.Replace(list.Content, i, i+1, operations...)
	}
	if current != nil && !t.isLoose {
		list.Content = append(list.Content, t.difference(current)...)
	}
}

// operation returns what takes an operation's place, which ends in the operation itself unless it
// is dropped. Reached is the conversion of what it made of the old object, if there is one.
func (t *translation) operation(op *yaml.Node, current, reached capi.Object) []*yaml.Node {
	path, value := fieldpath.ParsePointer(yamledit.Text(op, "path")), yamledit.Get(op, "value")
	target := t.migration.Map(path)
	if target.Path == nil || len(target.Path) < len(path) && path.HasPrefix(target.Path) {
		t.convertValue(path, value) // It notes what is lost.
		return nil
	}
	if from := yamledit.Get(op, "from"); from != nil {
		source := t.migration.Map(fieldpath.ParsePointer(from.Value))
		if source.Path == nil || isEntry(source) || isEntry(target) {
			t.needsBase = true
			return nil
		}
		from.Value = source.Path.Pointer()
	}
	if isEntry(target) {
		return t.argumentOperation(op, target, current)
	}
	if !slices.Equal(path, target.Path) {
		yamledit.Get(op, "path").Value = target.Path.Pointer()
	}
	if yamledit.Text(op, "op") == "remove" {
		t.widenRemoval(op, target.Path, current)
		return []*yaml.Node{op}
	}
	t.convertValue(path, value)
	if value == nil || reached == nil || len(path) == 0 || slices.Contains(headerFields, path[0]) {
		return []*yaml.Node{op}
	}
	at := target.Path
	if parent := at[:len(at)-1]; at.Last() == "-" {
		at = parent.Child(strconv.Itoa(len(reached.List(parent)) - 1))
	}
	_, isThere := current.Lookup(at)
	_, isWanted := t.want.Lookup(at)
	switch want, survives := reached.Lookup(at); {
	case survives:
		t.fitValue(value, at, want)
	case isWanted && len(value.Content) == 0 && value.Kind != yaml.ScalarNode && !yamledit.IsNull(value):
		// Later operations fill it.
	case isThere && yamledit.Text(op, "op") != "test":
		yamledit.Get(op, "op").Value = "remove"
		yamledit.Remove(op, yamledit.Index(op, "value"))
		t.widenRemoval(op, at, current)
	default:
		return nil
	}
	return []*yaml.Node{op}
}

// isEntry reports whether a path leads into a map that becomes a list.
func isEntry(target rules.Target) bool {
	return target.Rule != nil && len(target.Rest) > 0 && target.Rule.Change.MakesList
}

// convertValue rewrites a value in place, inside a skeleton of its path.
func (t *translation) convertValue(path fieldpath.Path, value *yaml.Node) {
	if value == nil {
		return
	}
	var wrap func(step *rules.Step, rest fieldpath.Path) *yaml.Node
	wrap = func(step *rules.Step, rest fieldpath.Path) *yaml.Node {
		switch {
		case len(rest) == 0:
			return value
		case step.Next(fieldpath.Item) != nil:
			return yamledit.Sequence(wrap(step.Next(fieldpath.Item), rest[1:]))
		}
		key := yamledit.String(rest[0])
		key.Line, key.Column = value.Line, value.Column
		return yamledit.Mapping(key, wrap(step.Next(rest[0]), rest[1:]))
	}
	t.note(rewrite.Object(wrap(t.migration.Old(), path), t.migration, rewrite.Options{Partial: true}))
}

// argumentOperation addresses an argument by its index. A test comes first where the wrong index
// would change another argument, so that the build fails if the base's list ever shifts.
func (t *translation) argumentOperation(op *yaml.Node, target rules.Target, current capi.Object) []*yaml.Node {
	t.needsBase = true
	listPath, name := target.Path[:len(target.Path)-len(target.Rest)], target.Rest[0]
	if target.Rule.Change != changes.Arguments || isAmong(listPath, t.omit) {
		return nil
	}
	list, verb, value := current.List(listPath), yamledit.Get(op, "op"), yamledit.Get(op, "value")
	if value != nil && value.Kind == yaml.ScalarNode && value.ShortTag() != "!!str" && verb.Value != "remove" {
		value.Tag, value.Style = "!!str", yaml.DoubleQuotedStyle
	}
	i := indexOf(list, name)
	item := listPath.Child(strconv.Itoa(i))
	switch {
	case i >= 0 && verb.Value == "remove":
		if yamledit.Get(op, "path").Value = item.Pointer(); t.widenRemoval(op, item, current) {
			return []*yaml.Node{op}
		}
	case i >= 0:
		if yamledit.Get(op, "path").Value = item.Child(changes.ValueKey).Pointer(); verb.Value == "test" {
			return []*yaml.Node{op}
		}
		verb.Value = "replace"
	case value == nil || verb.Value == "test":
		return nil
	default:
		verb.Value, yamledit.Get(op, "path").Value = "add", listPath.Child(t.insertionIndex(list, name)).Pointer()
		op.Content[yamledit.Index(op, "value")+1] = yamledit.Mapping(
			yamledit.String(changes.NameKey), written(name), yamledit.String(changes.ValueKey), rehoused(value))
		return []*yaml.Node{op}
	}
	return []*yaml.Node{guard(item, name), op}
}

// rehoused lets a scalar that stood on a line of its own join its new key or dash.
func rehoused(value *yaml.Node) *yaml.Node {
	if value.Kind == yaml.ScalarNode && value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 && !yamledit.HasComments(value) && !placeholder.In(value.Value) {
		return yamledit.Copy(value)
	}
	return value
}

func (t *translation) insertionIndex(list []any, name string) string {
	i := slices.IndexFunc(list, func(item any) bool { return changes.ItemName(item) > name })
	if i < 0 || t.appends || !slices.IsSortedFunc(list, changes.ByName) {
		return "-"
	}
	return strconv.Itoa(i)
}

// widenRemoval also removes the parents that would be left empty, which v1beta2 refuses.
func (t *translation) widenRemoval(op *yaml.Node, path fieldpath.Path, current capi.Object) (widened bool) {
	for len(path) > 1 && path[0] != "metadata" {
		_, isThere := current.Lookup(path)
		path = path[:len(path)-1]
		parent, _ := current.Lookup(path)
		if _, isWanted := t.want.Lookup(path); !isThere || isWanted || reflect.ValueOf(parent).Len() != 1 {
			break
		}
		yamledit.Get(op, "path").Value, widened = path.Pointer(), true
	}
	return widened
}

// addParents has an operation add the parents that the v1beta2 object lacks.
func addParents(op *yaml.Node, current capi.Object) {
	verb, i := yamledit.Get(op, "op"), yamledit.Index(op, "value")
	if verb == nil || i < 0 || verb.Value != "add" && verb.Value != "replace" {
		return
	}
	for path := fieldpath.ParsePointer(yamledit.Text(op, "path")); len(path) > 1; path = path[:len(path)-1] {
		if _, found := current.Lookup(path[:len(path)-1]); found {
			return
		}
		value := rehoused(op.Content[i+1])
		if op.Content[i+1] = yamledit.Mapping(yamledit.String(path.Last()), value); path.Last() == "-" || path.Last() == "0" {
			op.Content[i+1] = yamledit.Sequence(value)
		}
		verb.Value, yamledit.Get(op, "path").Value = "add", path[:len(path)-1].Pointer()
	}
}
