package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Remove takes the entry that begins at Content[i] out of a mapping or list. If the entry has
// comments it stays as a comment itself, so that they are not read as being about its neighbour.
func Remove(collection *yaml.Node, i int) {
	RemoveLeaving(collection, i, Remains(collection, i))
}

// Remains returns the lines that [Remove] would leave of an entry as it now stands.
func Remains(collection *yaml.Node, i int) string {
	owner, value := collection.Content[i], collection.Content[i+entryWidth(collection)-1]
	if !HasComments(owner) && !HasComments(value) {
		return owner.HeadComment
	}
	var b strings.Builder
	commentOut(&b, owner, value, "")
	return b.String()
}

// RemoveLeaving is [Remove] with the lines to leave given.
func RemoveLeaving(collection *yaml.Node, i int, lines string) {
	collection.Content = slices.Delete(collection.Content, i, i+entryWidth(collection))
	KeepLines(collection, i, lines)
}

// KeepLines puts comment and blank lines above the entry at Content[i], or below the last one.
func KeepLines(collection *yaml.Node, i int, lines string) {
	onlyBlank := strings.TrimSpace(lines) == ""
	switch {
	case i >= len(collection.Content):
		if !onlyBlank {
			collection.FootComment = lines + collection.FootComment
		}
	case !onlyBlank || !strings.HasPrefix(collection.Content[i].HeadComment, "\n"):
		collection.Content[i].HeadComment = lines + collection.Content[i].HeadComment
	}
}

// HasComments reports whether a node or anything in it has a comment.
func HasComments(n *yaml.Node) bool {
	return strings.Contains(n.HeadComment, "#") || n.LineComment != "" || n.FootComment != "" ||
		slices.ContainsFunc(n.Content, HasComments)
}

func commentOut(b *strings.Builder, owner, value *yaml.Node, indent string) {
	b.WriteString(owner.HeadComment)
	label := "-"
	if owner != value {
		label = oneLine(owner) + ":"
	}
	if len(value.Content) == 0 {
		label += " " + oneLine(value)
	}
	b.WriteString(strings.TrimSpace("# "+indent+strings.TrimSpace(label)+" "+value.LineComment) + "\n")
	width := entryWidth(value)
	for i := 0; i < len(value.Content); i += width {
		commentOut(b, value.Content[i], value.Content[i+width-1], indent+"  ")
	}
	b.WriteString(value.FootComment)
}

func oneLine(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.AliasNode:
		return "*" + n.Value
	case n.Kind != yaml.ScalarNode:
		if n.FootComment != "" {
			return ""
		}
		open, closing := brackets(n)
		return string([]byte{open, closing})
	case n.Style == 0 && isPrintable(n.Value, ""):
		return n.Value
	}
	return doubleQuoted(n.Value)
}
