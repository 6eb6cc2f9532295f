package translate

import (
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

func newOperation(verb string, path fieldpath.Path, more ...*yaml.Node) *yaml.Node {
	op := yamledit.Mapping(yamledit.String("op"), yamledit.String(verb))
	op.Content = append(op.Content, yamledit.String("path"), yamledit.String(path.Pointer()))
	op.Content = append(op.Content, more...)
	return op
}

// Operation returns a JSON patch operation with a value.
func Operation(verb string, path fieldpath.Path, value any) *yaml.Node {
	return newOperation(verb, path, yamledit.String("value"), newNodes(value))
}

// testName makes a patch fail unless an item is the argument that it is meant for.
func testName(item fieldpath.Path, name string) *yaml.Node {
	return Operation("test", item.Child(changes.NameKey), name)
}

// Difference returns the JSON patch that turns an object into the wanted one.
func Difference(got capi.Object, goal Goal, options Options) *yaml.Node {
	t := &translator{Goal: goal, Options: options}
	return yamledit.Sequence(t.differenceAt(nil, values.Body(got), values.Body(t.Want))...)
}

func (t *translator) differenceAt(path fieldpath.Path, got, want any) (operations []*yaml.Node) {
	gotFields, gotMapping := got.(map[string]any)
	wantFields, wantsMapping := want.(map[string]any)
	gotItems, _ := got.([]any)
	wantItems, _ := want.([]any)
	switch {
	case reflect.DeepEqual(got, want):
	case gotMapping && wantsMapping:
		for _, key := range sortedKeys(gotFields) {
			if _, isWanted := wantFields[key]; !isWanted && !values.HasPath(t.Omit, path.Child(key)) {
				operations = append(operations, newOperation("remove", path.Child(key)))
			}
		}
		for _, key := range sortedKeys(wantFields) {
			switch value, isThere := gotFields[key]; {
			case values.HasPath(t.Omit, path.Child(key)):
			case isThere:
				operations = append(operations, t.differenceAt(path.Child(key), value, wantFields[key])...)
			default:
				operations = append(operations, Operation("add", path.Child(key), wantFields[key]))
			}
		}
	case gotItems != nil && t.isArgumentList(path):
		return t.argumentDifference(path, slices.Clone(gotItems), wantItems)
	case gotItems != nil && wantItems != nil:
		return t.listDifference(path, gotItems, wantItems)
	default:
		return []*yaml.Node{Operation("replace", path, want)}
	}
	return operations
}

// listDifference adds or removes items where one list has more than the other, and else edits them.
func (t *translator) listDifference(path fieldpath.Path, got, want []any) (operations []*yaml.Node) {
	for i, item := range want {
		at := path.Child(strconv.Itoa(i))
		for len(got) > len(want)-i && !maybeSame(got[0], item) {
			operations = append(operations, newOperation("remove", at))
			got = got[1:]
		}
		if len(got) == 0 || len(got) < len(want)-i && !maybeSame(got[0], item) {
			operations = append(operations, Operation("add", at, item))
			continue
		}
		operations = append(operations, t.differenceAt(at, got[0], item)...)
		got = got[1:]
	}
	for range got {
		operations = append(operations, newOperation("remove", path.Child(strconv.Itoa(len(want)))))
	}
	return operations
}

// maybeSame reports whether two items may be one: equal, or alike in what names a list's items.
func maybeSame(a, b any) bool {
	first, _ := a.(map[string]any)
	second, _ := b.(map[string]any)
	return reflect.DeepEqual(a, b) || slices.ContainsFunc([]string{"name", "selector"}, func(key string) bool {
		return first[key] != nil && reflect.DeepEqual(first[key], second[key])
	})
}

func (t *translator) argumentDifference(path fieldpath.Path, got, want []any) (operations []*yaml.Node) {
	item := func(i int) fieldpath.Path { return path.Child(strconv.Itoa(i)) }
	for i := len(got) - 1; i >= 0; i-- {
		name := changes.ItemName(got[i])
		if at := values.IndexOf(want, name); at < 0 || values.IndexOf(got, name) < i {
			operations = append(operations, testName(item(i), name), newOperation("remove", item(i)))
			got = slices.Delete(got, i, i+1)
		} else if edits := t.differenceAt(item(i), got[i], want[at]); len(edits) > 0 {
			operations = slices.Concat(operations, []*yaml.Node{testName(item(i), name)}, edits)
		}
	}
	for i, argument := range want {
		switch at := values.IndexOf(got, changes.ItemName(argument)); {
		case at < 0 && (t.Appends || i == len(got)):
			operations = append(operations, Operation("add", path.Child("-"), argument))
			got = append(got, argument)
		case at < 0:
			operations = append(operations, Operation("add", item(i), argument))
			got = slices.Insert(got, i, argument)
		case at != i && !t.Appends:
			move := newOperation("move", item(i), yamledit.String("from"), yamledit.String(item(at).Pointer()))
			operations = append(operations, testName(item(at), changes.ItemName(argument)), move)
			got = slices.Insert(slices.Delete(got, at, at+1), i, argument)
		}
	}
	return operations
}
