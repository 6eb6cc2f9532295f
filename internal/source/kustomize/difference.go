package kustomize

import (
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

func newOperation(verb string, path fieldpath.Path, more ...*yaml.Node) *yaml.Node {
	op := yamledit.Mapping(yamledit.String("op"), yamledit.String(verb), yamledit.String("path"), yamledit.String(path.Pointer()))
	op.Content = append(op.Content, more...)
	return op
}

func withValue(verb string, path fieldpath.Path, value any) *yaml.Node {
	return newOperation(verb, path, yamledit.String("value"), written(value))
}

// guard makes a patch fail unless an item is the argument that it is meant for.
func guard(item fieldpath.Path, name string) *yaml.Node {
	return withValue("test", item.Child(changes.NameKey), name)
}

// difference returns the operations that turn an object into the wanted one.
func (t *translation) difference(got capi.Object) []*yaml.Node {
	return t.differenceAt(nil, body(got), body(t.want))
}

func (t *translation) differenceAt(path fieldpath.Path, got, want any) (operations []*yaml.Node) {
	gotFields, gotMapping := got.(map[string]any)
	wantFields, wantsMapping := want.(map[string]any)
	gotItems, _ := got.([]any)
	wantItems, _ := want.([]any)
	switch {
	case reflect.DeepEqual(got, want):
	case gotMapping && wantsMapping:
		for _, key := range sortedKeys(gotFields) {
			if _, isWanted := wantFields[key]; !isWanted && !isAmong(path.Child(key), t.omit) {
				operations = append(operations, newOperation("remove", path.Child(key)))
			}
		}
		for _, key := range sortedKeys(wantFields) {
			switch value, isThere := gotFields[key]; {
			case isAmong(path.Child(key), t.omit):
			case isThere:
				operations = append(operations, t.differenceAt(path.Child(key), value, wantFields[key])...)
			default:
				operations = append(operations, withValue("add", path.Child(key), wantFields[key]))
			}
		}
	case gotItems != nil && isAmong(path, argumentPaths(t.want)):
		return t.argumentDifference(path, slices.Clone(gotItems), wantItems)
	case gotItems != nil && wantItems != nil:
		return t.listDifference(path, gotItems, wantItems)
	default:
		return []*yaml.Node{withValue("replace", path, want)}
	}
	return operations
}

// listDifference adds or removes items where one list has more than the other, and else edits them.
func (t *translation) listDifference(path fieldpath.Path, got, want []any) (operations []*yaml.Node) {
	for i, item := range want {
		at := path.Child(strconv.Itoa(i))
		for len(got) > len(want)-i && !resembles(got[0], item) {
			operations, got = append(operations, newOperation("remove", at)), got[1:]
		}
		if len(got) == 0 || len(got) < len(want)-i && !resembles(got[0], item) {
			operations = append(operations, withValue("add", at, item))
			continue
		}
		operations, got = append(operations, t.differenceAt(at, got[0], item)...), got[1:]
	}
	for range got {
		operations = append(operations, newOperation("remove", path.Child(strconv.Itoa(len(want)))))
	}
	return operations
}

// resembles reports whether two items may be one: equal, or alike in what names a list's items.
func resembles(a, b any) bool {
	first, _ := a.(map[string]any)
	second, _ := b.(map[string]any)
	return reflect.DeepEqual(a, b) || slices.ContainsFunc([]string{"name", "selector"}, func(key string) bool {
		return first[key] != nil && reflect.DeepEqual(first[key], second[key])
	})
}

func (t *translation) argumentDifference(path fieldpath.Path, got, want []any) (operations []*yaml.Node) {
	item := func(i int) fieldpath.Path { return path.Child(strconv.Itoa(i)) }
	for i := len(got) - 1; i >= 0; i-- {
		name := changes.ItemName(got[i])
		if at := indexOf(want, name); at < 0 || indexOf(got, name) < i {
			operations, got = append(operations, guard(item(i), name), newOperation("remove", item(i))), slices.Delete(got, i, i+1)
		} else if edits := t.differenceAt(item(i), got[i], want[at]); len(edits) > 0 {
			operations = slices.Concat(operations, []*yaml.Node{guard(item(i), name)}, edits)
		}
	}
	for i, argument := range want {
		switch at := indexOf(got, changes.ItemName(argument)); {
		case at < 0 && (t.appends || i == len(got)):
			operations, got = append(operations, withValue("add", path.Child("-"), argument)), append(got, argument)
		case at < 0:
			operations, got = append(operations, withValue("add", item(i), argument)), slices.Insert(got, i, argument)
		case at != i && !t.appends:
			move := newOperation("move", item(i), yamledit.String("from"), yamledit.String(item(at).Pointer()))
			operations, got = append(operations, guard(item(at), changes.ItemName(argument)), move), slices.Insert(slices.Delete(got, at, at+1), i, argument)
		}
	}
	return operations
}
