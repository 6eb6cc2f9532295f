package kustomize

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
)

const (
	directiveKey = "$patch"
	// inheritedNote marks an argument that a patch repeats only because it replaces the list.
	inheritedNote = "# from the base"
)

// mergePatch rewrites a merge patch, and then makes it give what is wanted in this case.
func (t *translation) mergePatch(root *yaml.Node) {
	if t.migration != nil {
		t.dropDirectives(root, t.migration.Old())
		version := yamledit.Text(root, "apiVersion")
		t.note(rewrite.Object(root, t.migration, rewrite.Options{Partial: true}))
		if version != "" && !providers.Builtin().Mentions(version) {
			yamledit.Get(root, "apiVersion").Value = version // With a target, any will do.
		}
	}
	if t.before != nil && t.want != nil && t.migration != nil && firstError(t.findings) == nil {
		t.fitMerge(root, nil, t.before, t.want)
	}
}

// dropDirectives takes $patch out of the maps that become lists, which are always replaced.
func (t *translation) dropDirectives(n *yaml.Node, step *rules.Step) {
	if step == nil {
		return
	}
	if step.Rule != nil && step.Rule.Change.MakesList {
		t.needsBase = true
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
func (t *translation) fitMerge(n *yaml.Node, path fieldpath.Path, before, want map[string]any) {
	if yamledit.Text(n, directiveKey) == "replace" && len(path) > 0 {
		t.fitValue(n, path, want)
		return
	}
	leaves := func(key string) bool {
		return key == directiveKey || len(path) == 0 && slices.Contains(headerFields, key)
	}
	for _, key := range append(sortedKeys(want), sortedKeys(before)...) {
		if !leaves(key) && yamledit.Index(n, key) < 0 && !reflect.DeepEqual(before[key], want[key]) {
			n.Content = append(n.Content, yamledit.String(key), yamledit.Mapping())
		}
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		key, value := n.Content[i].Value, n.Content[i+1]
		wanted, isWanted := want[key]
		_, wasThere := before[key]
		wantedFields, wantsMapping := wanted.(map[string]any)
		switch {
		case leaves(key), !isWanted && isDeletion(value):
		case isAmong(path.Child(key), t.omit), !isWanted && !wasThere:
			yamledit.Remove(n, i)
		case !isWanted:
			liftComments(n.Content[i], value)
			yamledit.Become(value, yamledit.Plain("null"))
		case wantsMapping:
			if isDeletion(value) || !yamledit.IsMapping(value) {
				yamledit.Become(value, yamledit.Mapping())
			}
			fieldsBefore, _ := before[key].(map[string]any)
			if t.fitMerge(value, path.Child(key), fieldsBefore, wantedFields); len(value.Content) == 0 && len(wantedFields) > 0 {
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
				if line = strings.TrimSpace(line); line != "" {
					key.HeadComment += line + "\n"
				}
			}
		})
	}
	key.HeadComment, value.FootComment = key.HeadComment+value.FootComment, ""
}

// fitValue makes a node hold exactly what is wanted, and keeps the parts that do.
func (t *translation) fitValue(n *yaml.Node, path fieldpath.Path, want any) {
	fields, wantsMapping := want.(map[string]any)
	items, wantsList := want.([]any)
	switch {
	case reflect.DeepEqual(decode(n), want):
	case wantsMapping && yamledit.IsMapping(n):
		for i := len(n.Content) - 2; i >= 0; i -= 2 {
			if _, isWanted := fields[n.Content[i].Value]; !isWanted && n.Content[i].Value != directiveKey {
				yamledit.Remove(n, i)
			}
		}
		for _, key := range sortedKeys(fields) {
			if yamledit.Index(n, key) < 0 {
				n.Content = append(n.Content, yamledit.String(key), written(fields[key]))
			}
			t.fitValue(yamledit.Get(n, key), path.Child(key), fields[key])
		}
	case wantsList && n.Kind == yaml.SequenceNode && isAmong(path, argumentPaths(t.want)):
		t.fitArguments(n, path, items)
	case wantsList && n.Kind == yaml.SequenceNode && len(items) == len(n.Content):
		for i, item := range n.Content {
			t.fitValue(item, path.Child(fieldpath.Item), items[i])
		}
	case wantsList && n.Kind == yaml.SequenceNode:
		own := n.Content
		n.Content = nil
		for _, item := range items {
			node := written(item)
			if i := slices.IndexFunc(own, func(n *yaml.Node) bool { return resembles(decode(n), item) }); i >= 0 {
				node, own = own[i], own[i+1:]
			}
			t.fitValue(node, path.Child(fieldpath.Item), item)
			n.Content = append(n.Content, node)
		}
	default:
		yamledit.Become(n, written(want))
	}
}

// fitArguments writes a whole list out, since a merge patch merges a map but replaces a list.
func (t *translation) fitArguments(list *yaml.Node, path fieldpath.Path, want []any) {
	for i := len(list.Content) - 1; i >= 0; i-- {
		if indexOf(want, yamledit.Text(list.Content[i], changes.NameKey)) < 0 {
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
			item, t.repeats = written(argument), true
			if list.Style&yaml.FlowStyle == 0 && t.root.Style&yaml.FlowStyle == 0 {
				yamledit.Get(item, changes.NameKey).LineComment = inheritedNote
			}
		}
		t.fitValue(item, path.Child(fieldpath.Item), argument)
		list.Content = append(list.Content, item)
	}
}
