package source

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// Named holds a chart's named templates. It tells where an object ends in the output.
type Named map[string]*parse.Tree

// Sequel is what a template may print next. A greater one wins among branches.
type Sequel int

// The sequels.
const (
	// NewDocument always begins another document.
	NewDocument Sequel = iota
	// Nothing may reach the end of the template, and otherwise begins another document.
	Nothing
	// MoreFields may add to the object before it.
	MoreFields
)

// After returns what a template may print after an offset in its file.
func (t Named) After(tree *parse.Tree, offset int) Sequel {
	return (&sequelReader{named: t, acceptsHead: true}).list(tree.Root, offset)
}

// opensDocument reports whether a line prints only named templates that begin with a separator, if they
// print anything.
func (t Named) opensDocument(l *line) bool {
	r := &sequelReader{named: t}
	for _, a := range l.actions {
		if a.Role == gotemplate.Output && r.call(calledBy(a)) == MoreFields {
			return false
		}
	}
	isControl := func(a *gotemplate.Action) bool { return a.Role >= gotemplate.Open }
	return r.sawSeparator && l.literal == "" && !slices.ContainsFunc(l.actions, isControl)
}

// calledBy returns the named template that an action prints without moving its lines, or "".
func calledBy(a *gotemplate.Action) string {
	if a.Keyword == "template" {
		return strings.Trim(strings.Fields(a.Body)[0], "\"`")
	}
	return included(a.Pipe)
}

func included(pipe *parse.PipeNode) string {
	first := pipe.Cmds[0]
	movesLines := func(c *parse.CommandNode) bool {
		return !slices.Contains([]string{"trim", "indent 0", "nindent 0"}, c.String())
	}
	if gotemplate.Function(first) != "include" || len(first.Args) < 2 ||
		slices.ContainsFunc(pipe.Cmds[1:], movesLines) {
		return ""
	}
	if name, ok := first.Args[1].(*parse.StringNode); ok {
		return name.Text
	}
	return ""
}

type sequelReader struct {
	named Named
	// acceptsHead takes an apiVersion or a kind for the start of an object that excludes the one before.
	acceptsHead             bool
	inComment, sawSeparator bool
	// calls holds the named templates that are being read.
	calls []string
}

// list passes over what lies before an offset.
func (r *sequelReader) list(list *parse.ListNode, offset int) Sequel {
	if list == nil {
		return Nothing
	}
	for _, n := range list.Nodes {
		if sequel := r.node(n, offset); sequel != Nothing {
			return sequel
		}
	}
	return Nothing
}

func (r *sequelReader) node(n parse.Node, offset int) Sequel {
	isBefore := int(n.Position()) < offset
	if text, ok := n.(*parse.TextNode); ok {
		return r.text(string(text.Text[min(max(offset-int(text.Pos), 0), len(text.Text)):]))
	}
	switch branch := gotemplate.Branch(n); {
	case branch != nil && !isBefore:
		return max(r.list(branch.List, offset), r.list(branch.ElseList, offset))
	case branch != nil && branch.ElseList != nil && int(branch.ElseList.Pos) < offset:
		return r.list(branch.ElseList, offset)
	case branch != nil:
		return r.list(branch.List, offset)
	case isBefore, r.inComment:
		return Nothing
	}
	switch n := n.(type) {
	case *parse.TemplateNode:
		return r.call(n.Name)
	case *parse.ActionNode:
		if len(n.Pipe.Decl) == 0 && gotemplate.Function(n.Pipe.Cmds[len(n.Pipe.Cmds)-1]) != "fail" {
			return r.call(included(n.Pipe))
		}
	}
	return Nothing
}

func (r *sequelReader) call(name string) Sequel {
	if r.named[name] == nil || slices.Contains(r.calls, name) {
		return MoreFields
	}
	r.calls = append(r.calls, name)
	defer func() { r.calls = r.calls[:len(r.calls)-1] }()
	return r.list(r.named[name].Root, 0)
}

func (r *sequelReader) text(text string) Sequel {
	for line := range strings.Lines(text) {
		switch rest := strings.TrimSpace(line); {
		case r.inComment, strings.HasPrefix(rest, "#"):
			r.inComment = !strings.HasSuffix(line, "\n")
		case rest == "":
		case strings.HasPrefix(line, "---"):
			r.sawSeparator = true
			return NewDocument
		case r.acceptsHead && (strings.HasPrefix(line, "apiVersion:") || strings.HasPrefix(line, "kind:")):
			return NewDocument
		default:
			return MoreFields
		}
	}
	return Nothing
}
