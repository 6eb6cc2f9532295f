package manifest

import (
	"cmp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// Object is a Kubernetes object in a document: its root, or an item of a list.
type Object struct {
	report.Object
	Node *yaml.Node
	// Status is what the run makes of its apiVersion and kind.
	Status rules.Status
	// Migration converts the object. It is nil unless the object is old.
	Migration *rules.Migration
	// path leads to it from the document's root.
	path fieldpath.Path
	// typedList is the enclosing list, if its kind names that of its items.
	typedList *yaml.Node
}

// Objects returns the objects under a document's root, which may be nil.
func Objects(migrations *rules.Set, root *yaml.Node) []Object {
	items := yamledit.Items(root)
	if items == nil {
		return objectsAt(migrations, Object{Node: root})
	}
	// An array, as `jq .items` prints it, is a list. Items without metadata are references, or something else.
	var objects []Object
	for i, item := range items {
		if yamledit.Get(item, "metadata") != nil || yamledit.Get(item, "items") != nil {
			path := fieldpath.Path{strconv.Itoa(i)}
			objects = append(objects, objectsAt(migrations, Object{Node: item, path: path})...)
		}
	}
	return objects
}

// objectsAt fills in an object of which only the node and its place are known. For a list it returns the items.
func objectsAt(migrations *rules.Set, o Object) []Object {
	if o.Node != nil && o.Node.Kind == yaml.AliasNode {
		o.Node = o.Node.Alias
	}
	itemKind, isList := strings.CutSuffix(yamledit.Text(o.Node, "kind"), "List")
	if items := yamledit.Get(o.Node, "items"); isList && items != nil {
		var objects []Object
		for i, node := range yamledit.Items(items) {
			item := Object{Node: node, path: o.path.Child("items", strconv.Itoa(i))}
			if itemKind != "" {
				item.typedList = o.Node
			}
			objects = append(objects, objectsAt(migrations, item)...)
		}
		return objects
	}
	text := func(n *yaml.Node, path ...string) string { return placeholder.Restore(yamledit.Text(n, path...)) }
	o.APIVersion = cmp.Or(text(o.Node, "apiVersion"), text(o.typedList, "apiVersion"))
	o.Kind = cmp.Or(text(o.Node, "kind"), strings.TrimSuffix(text(o.typedList, "kind"), "List"))
	if !yamledit.IsMapping(o.Node) || o.APIVersion == "" || o.Kind == "" {
		return nil
	}
	o.Name, o.Namespace = text(o.Node, "metadata", "name"), text(o.Node, "metadata", "namespace")
	o.Status, _ = migrations.Classify(o.APIVersion, o.Kind)
	o.Migration = migrations.For(o.APIVersion, o.Kind)
	return []Object{o}
}

// Group returns the group in the object's apiVersion.
func (o Object) Group() string {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	return group
}

// head is the node that a finding about the whole object points to.
func (o Object) head() *yaml.Node {
	if i := yamledit.Index(o.Node, "apiVersion"); i >= 0 {
		return o.Node.Content[i]
	}
	return o.Node
}

// NodeAt returns the node that a finding about a path points to: the deepest key or item on the
// path that has a line in the source.
func NodeAt(root *yaml.Node, path fieldpath.Path) *yaml.Node {
	found, n := root, root
	for _, step := range path {
		at := yamledit.Child(n, step)
		if i := yamledit.Index(n, step); i >= 0 {
			at, n = n.Content[i], n.Content[i+1]
		} else {
			n = at
		}
		if at == nil {
			break
		}
		if at.Line > 0 {
			found = at
		}
	}
	return found
}
