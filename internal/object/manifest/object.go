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
		return appendObjects(migrations, nil, root, nil, nil)
	}
	// An array, as `jq .items` prints it, is a list. Items without metadata are references, or something else.
	var objects []Object
	for i, item := range items {
		if yamledit.Get(item, "metadata") != nil || yamledit.Get(item, "items") != nil {
			objects = appendObjects(migrations, objects, item, fieldpath.Path{strconv.Itoa(i)}, nil)
		}
	}
	return objects
}

func appendObjects(migrations *rules.Set, objects []Object, n *yaml.Node, path fieldpath.Path, typedList *yaml.Node) []Object {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	itemKind, isList := strings.CutSuffix(yamledit.Text(n, "kind"), "List")
	if items := yamledit.Get(n, "items"); isList && items != nil {
		if typedList = nil; itemKind != "" {
			typedList = n
		}
		for i, item := range yamledit.Items(items) {
			objects = appendObjects(migrations, objects, item, path.Child("items", strconv.Itoa(i)), typedList)
		}
		return objects
	}
	o := Object{Node: n, path: path, typedList: typedList}
	o.APIVersion = placeholder.Restore(cmp.Or(yamledit.Text(n, "apiVersion"), yamledit.Text(typedList, "apiVersion")))
	o.Kind = placeholder.Restore(cmp.Or(yamledit.Text(n, "kind"), strings.TrimSuffix(yamledit.Text(typedList, "kind"), "List")))
	if !yamledit.IsMapping(n) || o.APIVersion == "" || o.Kind == "" {
		return objects
	}
	o.Status, _ = migrations.Classify(o.APIVersion, o.Kind)
	o.Migration = migrations.For(o.APIVersion, o.Kind)
	o.Name = placeholder.Restore(yamledit.Text(n, "metadata", "name"))
	o.Namespace = placeholder.Restore(yamledit.Text(n, "metadata", "namespace"))
	return append(objects, o)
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

// NodeAt returns the last node on the way along a path that was in the source.
func NodeAt(root *yaml.Node, path fieldpath.Path) *yaml.Node {
	found, n := root, root
	for _, step := range path {
		at := yamledit.Child(n, step)
		if i := yamledit.Index(n, step); i >= 0 {
			at, n = n.Content[i], n.Content[i+1]
		} else if n = at; n == nil {
			break
		}
		if at.Line > 0 {
			found = at
		}
	}
	return found
}
