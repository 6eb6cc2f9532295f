// Package gotemplate finds the actions of a Go template in its text, and masks them. It knows
// nothing of YAML.
package gotemplate

import (
	"regexp"
	"sort"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// Role is what an action does.
type Role int

// The roles of an action.
const (
	// Output prints something.
	Output Role = iota
	// Statement prints nothing: an assignment, a break or a continue.
	Statement
	Comment
	// Open is an if, with, range, define or block.
	Open
	Else
	End
)

// Action is one {{ … }}.
type Action struct {
	// Start and End are offsets in the text, with the braces.
	Start, End int
	Role       Role
	// Keyword is the word that begins a control action, and Body what follows it, without trim marks.
	Keyword, Body       string
	TrimLeft, TrimRight bool
	// Pipe is nil where the action has no pipeline.
	Pipe *parse.PipeNode
}

// Template is a parsed text.
type Template struct {
	Text    string
	Actions []*Action
	// Trees holds the text itself, under the name "", and the templates that it defines.
	Trees map[string]*parse.Tree
}

// literal matches a string or character constant, in which }} does not end an action.
const literal = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`"

var (
	// extent finds an action, which the parser does not locate. It is only used on text that parses.
	extent  = regexp.MustCompile(`(?s)\{\{(?:(?:-\s)?/\*.*?\*/(?:\s-)?|(?:` + literal + "|[^\"'`]" + `)*?)\}\}`)
	keyword = regexp.MustCompile(`^(?:if|with|range|define|block|else|end|break|continue|template)\b`)
	roles   = map[string]Role{
		"if": Open, "with": Open, "range": Open, "define": Open, "block": Open,
		"else": Else, "end": End, "break": Statement, "continue": Statement,
	}
)

// Parse reads a template. It accepts any function name.
func Parse(text string) (*Template, error) {
	t := &Template{Text: text, Trees: map[string]*parse.Tree{}}
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", t.Trees); err != nil {
		return nil, err
	}
	for _, at := range extent.FindAllStringIndex(text, -1) {
		t.Actions = append(t.Actions, newAction(text, at[0], at[1]))
	}
	for _, tree := range t.Trees {
		Walk(tree.Root, t.attach)
	}
	return t, nil
}

func newAction(text string, start, end int) *Action {
	a := &Action{Start: start, End: end}
	body := text[start+2 : end-2]
	if len(body) > 1 && body[0] == '-' && isSpace(body[1]) {
		a.TrimLeft, body = true, body[1:]
	}
	if n := len(body); n > 1 && body[n-1] == '-' && isSpace(body[n-2]) {
		a.TrimRight, body = true, body[:n-1]
	}
	body = strings.TrimSpace(body)
	a.Keyword = keyword.FindString(body)
	a.Role, a.Body = roles[a.Keyword], strings.TrimSpace(body[len(a.Keyword):])
	if strings.HasPrefix(body, "/*") {
		a.Role = Comment
	}
	return a
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// attach gives an action its outermost pipeline, which the walk meets first.
func (t *Template) attach(n parse.Node) {
	pipe, ok := n.(*parse.PipeNode)
	if !ok {
		return
	}
	if a := t.At(int(pipe.Pos)); a != nil && a.Pipe == nil {
		a.Pipe = pipe
		if a.Role == Output && len(pipe.Decl) > 0 {
			a.Role = Statement
		}
	}
}

// IndexFrom returns the index of the first action that ends after an offset.
func (t *Template) IndexFrom(offset int) int {
	return sort.Search(len(t.Actions), func(i int) bool { return t.Actions[i].End > offset })
}

// At returns the action that holds an offset, or nil.
func (t *Template) At(offset int) *Action {
	if i := t.IndexFrom(offset); i < len(t.Actions) && t.Actions[i].Start <= offset {
		return t.Actions[i]
	}
	return nil
}

// Source returns an action as it is written.
func (t *Template) Source(a *Action) string { return t.Text[a.Start:a.End] }

// Mask returns the text with a token for each action. [placeholder.Restore] undoes it.
func (t *Template) Mask() string {
	var b strings.Builder
	done := 0
	for _, a := range t.Actions {
		b.WriteString(placeholder.Literal(t.Text[done:a.Start]) + placeholder.Token(t.Source(a)))
		done = a.End
	}
	return b.String() + placeholder.Literal(t.Text[done:])
}

// Walk visits a node and everything in it, parents first.
func Walk(n parse.Node, visit func(parse.Node)) {
	visit(n)
	for _, child := range children(n) {
		Walk(child, visit)
	}
}

func children(n parse.Node) []parse.Node {
	var below []parse.Node
	switch n := n.(type) {
	case *parse.ListNode:
		return n.Nodes
	case *parse.ActionNode:
		return []parse.Node{n.Pipe}
	case *parse.CommandNode:
		return n.Args
	case *parse.ChainNode:
		return []parse.Node{n.Node}
	case *parse.TemplateNode:
		if n.Pipe != nil {
			below = append(below, n.Pipe)
		}
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			below = append(below, command)
		}
	}
	if branch := Branch(n); branch != nil {
		below = append(below, branch.Pipe, branch.List)
		if branch.ElseList != nil {
			below = append(below, branch.ElseList)
		}
	}
	return below
}

// Branch returns the parts of an if, with or range, and nil for any other node.
func Branch(n parse.Node) *parse.BranchNode {
	switch n := n.(type) {
	case *parse.IfNode:
		return &n.BranchNode
	case *parse.WithNode:
		return &n.BranchNode
	case *parse.RangeNode:
		return &n.BranchNode
	}
	return nil
}

// Function returns the name of the function that a command calls, or "".
func Function(command *parse.CommandNode) string {
	if name, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return name.Ident
	}
	return ""
}
