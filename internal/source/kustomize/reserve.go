package kustomize

import (
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// A replacement can only append the argument that it creates. So a patch before it reserves the
// argument's sorted place, and the replacement fills that in.

const reserveNote = "# Keeps the sorted place of an argument that a replacement sets.\n"

// creation is one object as a replacement that may create fields found it, and as it left it.
type creation struct {
	owner  *kustomization
	before *object
	after  capi.Object
}

// reserve adds a patch for each object that needs the same one in every build.
func reserve(creations []creation) (edits []edit) {
	type key struct {
		owner             *kustomization
		group, kind, name string
	}
	var keys []key
	texts := map[key][]string{}
	for _, c := range creations {
		// Patches run before a kustomization renames anything, and match an object's first name too.
		k := key{c.owner, c.before.Group(), c.before.Kind(), c.before.names[0]}
		if texts[k] == nil {
			keys = append(keys, k)
		}
		texts[k] = slices.Compact(append(texts[k], c.reservation()))
	}
	for _, k := range keys {
		if len(texts[k]) > 1 || texts[k][0] == "" || k.owner.doc.file.writable == nil {
			continue
		}
		list := "patches"
		if yamledit.Items(field(k.owner.node, "patchesJson6902")) != nil {
			list = "patchesJson6902"
		}
		target := yamledit.Encode(map[string]any{"group": k.group, "kind": k.kind, "name": regexp.QuoteMeta(placeholder.Restore(k.name))})
		edits = append(edits, k.owner.addPatch(list, atEnd, inlineEntry(target, texts[k][0]), reserveNote))
	}
	return edits
}

// reservation returns the patch's text, or "" if appending keeps the arguments sorted.
func (c creation) reservation() string {
	before, _ := converted(c.before.Object)
	after, _ := converted(c.after)
	var operations []*yaml.Node
	for _, path := range argumentPaths(after) {
		old, now := before.List(path), after.List(path)
		if len(old) == 0 || len(now) == len(old)+1 && indexOf(old, changes.ItemName(now[len(old)])) < 0 {
			continue
		}
		for i, item := range now {
			if name := changes.ItemName(item); indexOf(old, name) < 0 {
				empty := map[string]any{changes.NameKey: name, changes.ValueKey: ""}
				operations = append(operations, withValue("add", path.Child(strconv.Itoa(i)), empty))
			}
		}
	}
	text, err := printNew(yamledit.Sequence(operations...), c.owner.doc)
	if operations == nil || err != nil {
		return ""
	}
	return text
}
