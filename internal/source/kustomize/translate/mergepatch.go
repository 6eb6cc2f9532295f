package translate

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

const (
	directiveKey = "$patch"
	// inheritedNote marks an argument that a patch repeats only because it replaces the list.
	inheritedNote = "# from the base"
)

// mergePatch rewrites a merge patch by the rules, and then makes it give what is wanted.
func (t *translator) mergePatch() {
	t.dropDirectives(t.Root, t.Migration.Old())
	version := yamledit.Text(t.Root, "apiVersion")
	t.applyRules(t.Root)
	if version != "" && !t.Migration.Set().Mentions(version) {
		yamledit.Get(t.Root, "apiVersion").Value = version // With a target, any will do.
	}
	if t.Before != nil && t.Want != nil && values.FirstError(t.Findings) == nil {
		t.fitMerge(t.Root, nil, t.Before, t.Want)
	}
}

// MergeDifference returns the merge patch that turns an object into the wanted one. It names its
// object as another merge patch does.
func MergeDifference(got capi.Object, goal Goal, like *yaml.Node) *yaml.Node {
	t := &translator{Goal: goal, Result: Result{Root: yamledit.Mapping()}}
	for _, name := range values.HeaderFields {
		if value := yamledit.Get(like, name); value != nil {
			t.Root.Content = append(t.Root.Content, yamledit.String(name), yamledit.Copy(value))
		}
	}
	t.fitMerge(t.Root, nil, got, t.Want)
	return t.Root
}

// dropDirectives takes $patch out of the maps that become lists, which are always replaced.
func (t *translator) dropDirectives(n *yaml.Node, step *rules.Step) {
	if step == nil {
		return
	}
	if step.Rule != nil && step.Rule.Change.MakesList {
		t.NeedsObject = true
		if i := yamledit.Index(n, directiveKey); i >= 0 {
			yamledit.Remove(n, i)
		}
		return
	}
	for key, value := range yamledit.Entries(n) {
		t.dropDirectives(value, step.Next(key.Value))
	}
}

func isDeletion(n *yaml.Node) bool {
	return yamledit.IsNull(n) || yamledit.Text(n, directiveKey) == "delete"
}

// fitMerge changes a mapping as little as it takes for merging it into before to give want.
func (t *translator) fitMerge(n *yaml.Node, path fieldpath.Path, before, want map[string]any) {
	if yamledit.Text(n, directiveKey) == "replace" && len(path) > 0 {
		t.fitValue(n, path, want)
		return
	}
	isSkipped := func(key string) bool {
		return key == directiveKey || len(path) == 0 && slices.Contains(values.HeaderFields, key)
	}
	for _, key := range append(sortedKeys(want), sortedKeys(before)...) {
		if !isSkipped(key) && yamledit.Index(n, key) < 0 && !reflect.DeepEqual(before[key], want[key]) {
			n.Content = append(n.Content, yamledit.String(key), yamledit.Mapping())
		}
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		key, value := n.Content[i].Value, n.Content[i+1]
		wanted, isWanted := want[key]
		_, wasThere := before[key]
		wantedFields, wantsMapping := wanted.(map[string]any)
		switch {
		case isSkipped(key), !isWanted && isDeletion(value):
		case values.HasPath(t.Omit, path.Child(key)), !isWanted && !wasThere:
			yamledit.Remove(n, i)
		case !isWanted:
			liftComments(n.Content[i], value)
			yamledit.Become(value, yamledit.Plain("null"))
		case wantsMapping:
			if isDeletion(value) || !yamledit.IsMapping(value) {
				yamledit.Become(value, yamledit.Mapping())
			}
			fieldsBefore, _ := before[key].(map[string]any)
			t.fitMerge(value, path.Child(key), fieldsBefore, wantedFields)
			if len(value.Content) == 0 && len(wantedFields) > 0 {
				yamledit.Remove(n, i)
			}
		default:
			t.fitValue(value, path.Child(key), wanted)
		}
	}
}

// liftComments keeps the comments inside a value that is about to be replaced, above its key.
func liftComments(key, value *yaml.Node) {
	for _, child := range value.Content {
		yamledit.Walk(child, func(n *yaml.Node) {
			for line := range strings.Lines(n.HeadComment + n.LineComment + "\n" + n.FootComment) {
				if comment := strings.TrimSpace(line); comment != "" {
					key.HeadComment += comment + "\n"
				}
			}
		})
	}
	key.HeadComment, value.FootComment = key.HeadComment+value.FootComment, ""
}

// fitValue makes a node hold exactly what is wanted, and keeps the parts that do.
func (t *translator) fitValue(n *yaml.Node, path fieldpath.Path, want any) {
	fields, wantsMapping := want.(map[string]any)
	items, wantsList := want.([]any)
	switch {
	case reflect.DeepEqual(values.Decode(n), want):
	case wantsMapping && yamledit.IsMapping(n):
		for i := len(n.Content) - 2; i >= 0; i -= 2 {
			if _, isWanted := fields[n.Content[i].Value]; !isWanted && n.Content[i].Value != directiveKey {
				yamledit.Remove(n, i)
			}
		}
		for _, key := range sortedKeys(fields) {
			if yamledit.Index(n, key) < 0 {
				n.Content = append(n.Content, yamledit.String(key), newNodes(fields[key]))
			}
			t.fitValue(yamledit.Get(n, key), path.Child(key), fields[key])
		}
	case wantsList && n.Kind == yaml.SequenceNode && t.isArgumentList(path):
		t.fitArguments(n, path, items)
	case wantsList && n.Kind == yaml.SequenceNode && len(items) == len(n.Content):
		for i, item := range n.Content {
			t.fitValue(item, path.Child(fieldpath.Item), items[i])
		}
	case wantsList && n.Kind == yaml.SequenceNode:
		own := n.Content
		n.Content = nil
		for _, item := range items {
			node := newNodes(item)
			i := slices.IndexFunc(own, func(n *yaml.Node) bool { return maybeSame(values.Decode(n), item) })
			if i >= 0 {
				node, own = own[i], own[i+1:]
			}
			t.fitValue(node, path.Child(fieldpath.Item), item)
			n.Content = append(n.Content, node)
		}
	default:
		yamledit.Become(n, newNodes(want))
	}
}

// fitArguments writes a whole list out, since a merge patch merges a map but replaces a list.
func (t *translator) fitArguments(list *yaml.Node, path fieldpath.Path, want []any) {
	for i := len(list.Content) - 1; i >= 0; i-- {
		if values.IndexOf(want, yamledit.Text(list.Content[i], changes.NameKey)) < 0 {
			yamledit.Remove(list, i)
		}
	}
	if len(list.Content) == 0 {
		list.Style = 0
	}
	own := map[string]*yaml.Node{}
	for _, item := range list.Content {
		own[yamledit.Text(item, changes.NameKey)] = item
	}
	list.Content = nil
	for _, argument := range want {
		item := own[changes.ItemName(argument)]
		if item == nil {
			item = newNodes(argument)
			t.Repeats = true
			if list.Style&yaml.FlowStyle == 0 && t.Root.Style&yaml.FlowStyle == 0 {
				yamledit.Get(item, changes.NameKey).LineComment = inheritedNote
			}
		}
		t.fitValue(item, path.Child(fieldpath.Item), argument)
		list.Content = append(list.Content, item)
	}
}
