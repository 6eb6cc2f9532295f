package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// This file writes new entries, and puts them into a kustomization's lists.

// targetOf selects objects of one name. A variable becomes .* unless that picks others too.
func targetOf(demands []demand) *yaml.Node {
	o := demands[0].after
	name := placeholder.Replace(o.Name(), func(string) string { return ".*" })
	loose := newPattern(name)
	for _, d := range demands {
		if slices.ContainsFunc(d.among, func(other *object) bool {
			return other.Name() != d.step.before.Name() && other.Kind() == o.Kind() && slices.ContainsFunc(other.names, loose.matches)
		}) {
			name = regexp.QuoteMeta(placeholder.Restore(o.Name()))
		}
	}
	target := map[string]any{"group": o.Group(), "kind": o.Kind(), "name": name}
	if namespace := demands[0].namespace(); namespace != "" {
		target["namespace"] = regexp.QuoteMeta(placeholder.Restore(namespace))
	}
	return yamledit.Encode(target)
}

// namespace is the object's if it takes that to tell it from another of its name, and else "".
func (s *step) namespace() string {
	o := s.before
	if slices.ContainsFunc(s.among, func(other *object) bool { return other != o && other.Kind() == o.Kind() && other.Name() == o.Name() }) {
		return o.Namespace()
	}
	return ""
}

func literal(text string) *yaml.Node {
	n := yamledit.String(text)
	n.Style = yaml.LiteralStyle
	return n
}

// inlineEntry is an entry of patches, whose target names no version.
func inlineEntry(target *yaml.Node, text string) *yaml.Node {
	if i := yamledit.Index(target, "version"); i >= 0 {
		yamledit.Remove(target, i)
	}
	return yamledit.Mapping(yamledit.String("target"), target, yamledit.String("patch"), literal(text))
}

// insertion puts an item into a list, at an offset from another. An equal item is put there once.
func insertion(doc *document, list, beside *yaml.Node, offset int, item *yaml.Node, comment string) edit {
	return edit{doc: doc, apply: func(twin func(*yaml.Node) *yaml.Node) {
		items := twin(list).Content
		if at := slices.Index(items, twin(beside)) + offset; offset > 0 || at == 0 || !yamledit.Equal(items[at-1], item) {
			insertItem(doc, twin(list), at, item, comment)
		}
	}}
}

func insertItem(doc *document, list *yaml.Node, at int, item *yaml.Node, comment string) {
	added := yamledit.Copy(item)
	if doc.root.Style&yaml.FlowStyle == 0 && list.Style&yaml.FlowStyle == 0 {
		added.HeadComment = comment
	}
	list.Content = slices.Insert(list.Content, at, added)
}

// removal takes an item out of a list.
func removal(doc *document, list, item *yaml.Node) edit {
	return edit{doc: doc, apply: func(twin func(*yaml.Node) *yaml.Node) {
		if i := slices.Index(twin(list).Content, twin(item)); i >= 0 {
			yamledit.Remove(twin(list), i)
		}
	}}
}

// end is one of a list's two.
type end int

const (
	atStart end = iota
	atEnd
)

// addPatch puts an entry at one end of a list, which it makes if there is none.
func (k *kustomization) addPatch(name string, at end, item *yaml.Node, comment string) edit {
	return edit{doc: k.doc, apply: func(twin func(*yaml.Node) *yaml.Node) {
		settings := twin(k.node)
		list := field(settings, name)
		if list == nil {
			list = yamledit.Sequence()
			settings.Content = append(settings.Content, yamledit.String(name), list)
		} else if len(list.Content) == 0 {
			yamledit.Become(list, yamledit.Sequence())
		}
		i := 0
		if at == atEnd {
			i = len(list.Content)
		}
		insertItem(k.doc, list, i, item, comment)
	}}
}

// endedLike gives a new text the line ending of a model.
func endedLike(model, text string) string {
	if strings.Contains(model, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// printNew writes new nodes in the layout of a document.
func printNew(root *yaml.Node, like *document) (string, error) {
	seed := "a: b\n"
	if root.Kind == yaml.SequenceNode {
		seed = "- a\n"
	}
	d, err := yamledit.Parse(seed, like.layout) // The seed's LF overrides the layout's line ending.
	if err != nil {
		return "", err
	}
	d.Root.Content = root.Content
	text, _, err := d.Print()
	return strings.TrimSuffix(text, "\n"), err
}
