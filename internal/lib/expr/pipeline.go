package expr

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// Chain is a reference such as .a.b or $item.a. Its root is "." or the name of a variable.
type Chain struct {
	Root   string
	Fields []string
}

func (c Chain) String() string {
	if len(c.Fields) == 0 {
		return c.Root
	}
	return strings.TrimSuffix(c.Root, ".") + "." + strings.Join(c.Fields, ".")
}

func chainOf(n parse.Node) (Chain, bool) {
	switch n := n.(type) {
	case *parse.DotNode:
		return Chain{Root: "."}, true
	case *parse.FieldNode:
		return Chain{".", n.Ident}, true
	case *parse.VariableNode:
		return Chain{n.Ident[0], n.Ident[1:]}, true
	}
	return Chain{}, false
}

// pipeline parses an expression, without the parentheses around it. It returns nil if it cannot.
func pipeline(expression string) *parse.PipeNode {
	actions := Actions("{{ " + expression + " }}")
	if len(actions) != 1 {
		return nil
	}
	pipe := actions[0].Pipe
	for pipe != nil && len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) == 1 {
		inner, ok := pipe.Cmds[0].Args[0].(*parse.PipeNode)
		if !ok {
			break
		}
		pipe = inner
	}
	return pipe
}

// AsChain returns the chain that an expression consists of, if it is one.
func AsChain(expression string) (Chain, bool) {
	pipe := pipeline(expression)
	if pipe == nil || len(pipe.Cmds) != 1 || len(pipe.Cmds[0].Args) != 1 {
		return Chain{}, false
	}
	return chainOf(pipe.Cmds[0].Args[0])
}

// Call returns the function that an expression calls last, or "", and its arguments. What is piped
// into the function is its last argument.
func Call(expression string) (function string, arguments []string) {
	pipe := pipeline(expression)
	if pipe == nil {
		return "", nil
	}
	last := pipe.Cmds[len(pipe.Cmds)-1]
	for _, argument := range last.Args[1:] {
		arguments = append(arguments, argument.String())
	}
	if pipe.Cmds = pipe.Cmds[:len(pipe.Cmds)-1]; len(pipe.Cmds) > 0 {
		arguments = append(arguments, pipe.String())
	}
	return gotemplate.Function(last), arguments
}

// Substitute returns an expression with each chain replaced, and without the variables that it declares.
func Substitute(expression string, replace func(Chain) string) string {
	pipe := pipeline(expression)
	if pipe == nil {
		return expression
	}
	return SubstituteIn(pipe, replace)
}

// SubstituteIn is [Substitute] for a parsed expression, which it does not change.
func SubstituteIn(pipe *parse.PipeNode, replace func(Chain) string) string {
	pipe = pipe.CopyPipe()
	pipe.Decl = nil
	gotemplate.Walk(pipe, func(n parse.Node) {
		command, ok := n.(*parse.CommandNode)
		if !ok {
			return
		}
		for i, argument := range command.Args {
			if chain, ok := chainOf(argument); ok {
				command.Args[i] = parse.NewIdentifier(replace(chain))
			}
		}
	})
	return pipe.String()
}

// IsComparison reports whether a function gives a boolean.
func IsComparison(function string) bool { return slices.Contains(comparisons, function) }
