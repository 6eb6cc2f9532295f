// Package fieldpath names the fields of an object, as dotted paths and as JSON pointers.
package fieldpath

import (
	"cmp"
	"slices"
	"strings"
)

// Item is the step of a path that stands for every item of a list.
const Item = "[]"

// Path names a field by the keys that lead to it.
type Path []string

// Parse reads a path written like spec.files[].path or spec.files[0].path. An index is
// returned as a step of its own, without brackets.
func Parse(text string) Path {
	var path Path
	for part := range strings.SplitSeq(text, ".") {
		steps := strings.Split(part, "[")
		if steps[0] != "" {
			path = append(path, steps[0])
		}
		for _, index := range steps[1:] {
			path = append(path, cmp.Or(strings.TrimSuffix(index, "]"), Item))
		}
	}
	return path
}

// String is the reverse of [Parse].
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step == Item:
		case step != "" && strings.Trim(step, "0123456789") == "":
			step = "[" + step + "]"
		case i > 0:
			b.WriteByte('.')
		}
		b.WriteString(step)
	}
	return b.String()
}

// HasPrefix reports whether a path is another, or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Last returns the field's own key.
func (p Path) Last() string { return p[len(p)-1] }

// IsItem reports whether a step stands for list items: [Item], an index, "-", "*" or a selector
// such as [name=a].
func IsItem(step string) bool {
	return step != "" && (step[0] == '[' || step == "*" || strings.Trim(step, "-0123456789") == "")
}

// General returns the path with [Item] for each step that stands for list items.
func (p Path) General() Path {
	general := slices.Clone(p)
	for i, step := range general {
		if IsItem(step) {
			general[i] = Item
		}
	}
	return general
}

// Child returns a new path that goes on with some steps.
func (p Path) Child(steps ...string) Path { return slices.Concat(p, steps) }

var (
	escapeStep   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")
)

// ParsePointer reads a JSON pointer. As in JSON patch libraries, it begins at the first slash.
func ParsePointer(pointer string) Path {
	path := Path(strings.Split(pointer, "/")[1:])
	for i, step := range path {
		path[i] = unescapeStep.Replace(step)
	}
	return path
}

// Pointer is the reverse of [ParsePointer].
func (p Path) Pointer() string {
	var b strings.Builder
	for _, step := range p {
		b.WriteString("/" + escapeStep.Replace(step))
	}
	return b.String()
}
