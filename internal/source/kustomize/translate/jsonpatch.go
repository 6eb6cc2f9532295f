package translate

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
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// jsonPatch rewrites each operation for the object as it then stands, and adds operations for
// whatever difference remains.
func (t *translator) jsonPatch() {
	list, old, current := t.Root, t.Old, t.Before
	for _, op := range slices.Clone(list.Content) {
		var reached capi.Object
		if old != nil {
			old, _ = values.ApplyOperations(old, op)
			reached, _ = t.Converter.Convert(old)
			if yamledit.Index(op, "value") >= 0 {
				reached = t.Class.MoveHalfway(reached)
			}
		}
		operations := t.operation(op, current, reached)
		if current != nil && len(operations) > 0 {
			addParents(op, current)
			if next, err := values.ApplyOperations(current, operations...); err == nil {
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
	if current != nil && !t.LeavesGap {
		list.Content = append(list.Content, Difference(current, t.Goal, t.Options).Content...)
	}
}

// operation returns what takes an operation's place, which ends in the operation itself unless it
// is dropped. Reached is the conversion of what it made of the old object, if there is one.
func (t *translator) operation(op *yaml.Node, current, reached capi.Object) []*yaml.Node {
	path, value := fieldpath.ParsePointer(yamledit.Text(op, "path")), yamledit.Get(op, "value")
	target := t.Migration.Map(path)
	if target.Path == nil || len(target.Path) < len(path) && path.HasPrefix(target.Path) {
		t.convertValue(path, value) // It notes what is lost.
		return nil
	}
	if from := yamledit.Get(op, "from"); from != nil {
		source := t.Migration.Map(fieldpath.ParsePointer(from.Value))
		if source.Path == nil || isInsideNewList(source) || isInsideNewList(target) {
			t.NeedsObject = true
			return nil
		}
		from.Value = source.Path.Pointer()
	}
	if isInsideNewList(target) {
		return t.argumentOperation(op, target, current)
	}
	if !slices.Equal(path, target.Path) {
		setPath(op, target.Path)
	}
	if yamledit.Text(op, "op") == "remove" {
		t.widenRemoval(op, target.Path, current)
		return []*yaml.Node{op}
	}
	t.convertValue(path, value)
	if value == nil || reached == nil || len(path) == 0 || slices.Contains(values.HeaderFields, path[0]) {
		return []*yaml.Node{op}
	}
	at := target.Path
	if parent := at[:len(at)-1]; at.Last() == "-" {
		at = parent.Child(strconv.Itoa(len(reached.List(parent)) - 1))
	}
	_, isThere := current.Lookup(at)
	_, isWanted := t.Want.Lookup(at)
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

// isInsideNewList reports whether a path leads into a map that becomes a list.
func isInsideNewList(target rules.Target) bool {
	return target.Rule != nil && len(target.Rest) > 0 && target.Rule.Change.MakesList
}

// convertValue rewrites a value in place, inside a skeleton of its path.
func (t *translator) convertValue(path fieldpath.Path, value *yaml.Node) {
	if value == nil {
		return
	}
	root := yamledit.Nest(path, value)
	yamledit.Walk(root, func(n *yaml.Node) {
		if n.Line == 0 {
			n.Line, n.Column = value.Line, value.Column // Findings about a key of the path go there.
		}
	})
	t.applyRules(root)
}

// argumentOperation addresses an argument by its index. A test comes first where the wrong index
// would change another argument, so that the build fails if the base's list ever shifts.
func (t *translator) argumentOperation(op *yaml.Node, target rules.Target, current capi.Object) []*yaml.Node {
	t.NeedsObject = true
	listPath, name := target.Path[:len(target.Path)-len(target.Rest)], target.Rest[0]
	if !target.Rule.Change.IsArgumentList || values.HasPath(t.Omit, listPath) {
		return nil
	}
	list, verb, value := current.List(listPath), yamledit.Get(op, "op"), yamledit.Get(op, "value")
	if value != nil && value.Kind == yaml.ScalarNode && value.ShortTag() != "!!str" && verb.Value != "remove" {
		value.Tag, value.Style = "!!str", yaml.DoubleQuotedStyle
	}
	i := values.IndexOf(list, name)
	item := listPath.Child(strconv.Itoa(i))
	switch {
	case i >= 0 && verb.Value == "remove":
		setPath(op, item)
		if t.widenRemoval(op, item, current) {
			return []*yaml.Node{op}
		}
	case i >= 0:
		setPath(op, item.Child(changes.ValueKey))
		if verb.Value == "test" {
			return []*yaml.Node{op}
		}
		verb.Value = "replace"
	case value == nil || verb.Value == "test":
		return nil
	default:
		verb.Value = "add"
		setPath(op, listPath.Child(t.insertionIndex(list, name)))
		op.Content[yamledit.Index(op, "value")+1] = yamledit.Mapping(
			yamledit.String(changes.NameKey), newNodes(name), yamledit.String(changes.ValueKey), onSameLine(value))
		return []*yaml.Node{op}
	}
	return []*yaml.Node{testName(item, name), op}
}

// onSameLine lets a scalar that stood on a line of its own join its new key or dash.
func onSameLine(value *yaml.Node) *yaml.Node {
	isBlock := value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	if value.Kind == yaml.ScalarNode && !isBlock && !yamledit.HasComments(value) && !placeholder.In(value.Value) {
		return yamledit.Copy(value)
	}
	return value
}

func (t *translator) insertionIndex(list []any, name string) string {
	i := slices.IndexFunc(list, func(item any) bool { return changes.ItemName(item) > name })
	if i < 0 || t.Appends || !slices.IsSortedFunc(list, changes.ByName) {
		return "-"
	}
	return strconv.Itoa(i)
}

// widenRemoval also removes the parents that would be left empty, which the new schema refuses.
func (t *translator) widenRemoval(op *yaml.Node, path fieldpath.Path, current capi.Object) (widened bool) {
	for len(path) > 1 && path[0] != "metadata" {
		_, isThere := current.Lookup(path)
		path = path[:len(path)-1]
		parent, _ := current.Lookup(path)
		if _, isWanted := t.Want.Lookup(path); !isThere || isWanted || reflect.ValueOf(parent).Len() != 1 {
			break
		}
		setPath(op, path)
		widened = true
	}
	return widened
}

// addParents has an operation add the parents that the converted object lacks.
func addParents(op *yaml.Node, current capi.Object) {
	verb, i := yamledit.Get(op, "op"), yamledit.Index(op, "value")
	if verb == nil || i < 0 || verb.Value != "add" && verb.Value != "replace" {
		return
	}
	for path := fieldpath.ParsePointer(yamledit.Text(op, "path")); len(path) > 1; path = path[:len(path)-1] {
		if _, found := current.Lookup(path[:len(path)-1]); found {
			return
		}
		value := onSameLine(op.Content[i+1])
		op.Content[i+1] = yamledit.Mapping(yamledit.String(path.Last()), value)
		if startsList(path) {
			op.Content[i+1] = yamledit.Sequence(value)
		}
		verb.Value = "add"
		setPath(op, path[:len(path)-1])
	}
}

func setPath(op *yaml.Node, path fieldpath.Path) { yamledit.Get(op, "path").Value = path.Pointer() }

// startsList reports whether adding at a path could give an empty list its first item.
func startsList(path fieldpath.Path) bool { return path.Last() == "-" || path.Last() == "0" }

// MissingParents returns the operations that add the empty lists and maps without which a JSON patch
// fails on an object, and the object that they make. It returns none if that would not help.
func MissingParents(patch *yaml.Node, o capi.Object) (additions []*yaml.Node, prepared capi.Object) {
	prepared = o
	for _, op := range yamledit.Items(patch) {
		path := fieldpath.ParsePointer(yamledit.Text(op, "path"))
		if _, err := values.ApplyOperations(o, op); err != nil && len(path) > 1 && yamledit.Text(op, "op") == "add" {
			parent := path[:len(path)-1]
			if _, isThere := prepared.Lookup(parent); isThere {
				return nil, nil
			}
			addition := Operation("add", parent, map[string]any{})
			if startsList(path) {
				addition = Operation("add", parent, []any{})
			}
			addParents(addition, prepared)
			additions = append(additions, addition)
			prepared, _ = values.ApplyOperations(prepared, addition)
			o, _ = values.ApplyOperations(o, addition)
		}
		o, _ = values.ApplyOperations(o, op)
		if o == nil || prepared == nil {
			return nil, nil
		}
	}
	return additions, prepared
}
