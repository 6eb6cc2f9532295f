package source

import (
	"cmp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// This file finds the conditions for a guard: a new if around a field that may come out empty, which the old
// version accepted and the new one refuses or stores. A guard is false only where the field says nothing.

// anyOf joins conditions with or.
func anyOf(conditions []string) string {
	var operands []string
	for _, condition := range conditions {
		if !slices.Contains(operands, operand(condition)) {
			operands = append(operands, operand(condition))
		}
	}
	if len(operands) == 1 {
		return conditions[0]
	}
	return "or " + strings.Join(operands, " ")
}

// condition returns the pipeline without which a block prints nothing, or "".
func (n *node) condition() string {
	if len(n.branches) != 1 || len(n.first.actions) != 1 {
		return ""
	}
	switch a := n.first.actions[0]; {
	case a.Pipe == nil, a.Keyword == "block":
		return ""
	case len(a.Pipe.Decl) == 0:
		return a.Body
	case a.Keyword == "range" && !a.Pipe.IsAssign:
		_, pipeline, _ := strings.Cut(a.Body, ":=")
		return strings.TrimSpace(pipeline)
	}
	return ""
}

// isPlainIf reports whether a block is an if alone on its lines, which an equal guard can replace.
func (n *node) isPlainIf() bool {
	return n.kind == block && n.condition() != "" && n.first.actions[0].Keyword == "if" &&
		n.first.literal == "" && n.last.literal == "" && len(n.last.actions) == 1
}

// valueAction returns the one action that prints all of an entry's scalar, or nil.
func valueAction(n *node) *gotemplate.Action {
	token := strings.Trim(n.value, `"'`)
	if len(n.children) > 0 || !placeholder.Is(token) || strings.Count(placeholder.Restore(token), "{{") > 1 {
		return nil
	}
	for _, a := range slices.Backward(n.first.actions) {
		if a.Role == gotemplate.Output && a.Keyword == "" && a.Body == bodyOf(token) {
			return a
		}
	}
	return nil
}

// printedValue returns the action that prints all the lines below an entry, or nil.
func printedValue(n *node) *node {
	if n.value != "" || len(n.children) != 1 || n.children[0].action == nil || len(n.children[0].children) > 0 {
		return nil
	}
	return n.children[0]
}

// encodedSource returns X for an entry whose value is X as YAML or JSON, also where that goes through tpl.
func encodedSource(n *node) string {
	lines := printedValue(n)
	if lines == nil {
		return inlineValue(n)
	}
	if commands := lines.action.Pipe.Cmds; len(commands) == 2 && gotemplate.Function(commands[0]) == "tpl" &&
		len(commands[0].Args) == 3 {
		return captured(toYAMLCall, commands[0].Args[1].String())
	}
	return lines.encodedValue()
}

// valueCondition returns the guard for an entry whose value one action gives, or "".
func valueCondition(n *node, at field) string {
	// Where an empty value means something, only a null may be left out.
	keepsEmpty := at.shape() != nil && !at.shape().OmitsEmpty && !at.shape().RefusesEmpty() && !at.omitsZero()
	switch source, lines := encodedSource(n), printedValue(n); {
	case source != "" && keepsEmpty && at.isCollection():
		return `not (kindIs "invalid" ` + operand(source) + ")"
	case source != "" && at.isCollection():
		return source
	case lines != nil:
		return lines.pipeline + " | trim"
	case valueAction(n) == nil:
		return ""
	}
	value := pipelineOf(strings.Trim(n.value, `"'`))
	value = cmp.Or(captured(toJSONCall, value), captured(toYAMLCall, value), value)
	isBare := placeholder.Is(n.value) && !isQuoted(n.value)
	dropsZero := at.omitsZero() || at.is(crd.Integer) && at.shape().OmitsEmpty
	switch {
	case keepsEmpty && at.is(crd.String) && isQuoted(n.value):
		return value + " | quote"
	case keepsEmpty && at.is(crd.String) && !isBare:
		return ""
	case dropsZero, isBare && (at.is(crd.String) || at.is(crd.Time) || at.isCollection() && !keepsEmpty):
		return value
	}
	return "cat " + operand(value) // Unlike the value itself, this is true for 0 and false.
}

// givesText holds functions that never return an empty value. Some return a number, which prints as text.
var givesText = []string{
	"required", "int", "int64", "float64", "atoi", "add", "add1", "sub", "mul", "div", "max", "min", "len", "not",
	"eq", "ne", "sha256sum",
}

// mayGiveNil holds functions that may return nil, besides those that pass on their last argument.
var mayGiveNil = []string{"index", "get", "dig", "coalesce", "first", "last", "default", "ternary", "or", "and"}

// mayPrintNothing reports whether a pipeline may leave a bare YAML value null. With onlyNil it asks instead
// whether the pipeline may give nil, for which even quote prints nothing.
func mayPrintNothing(commands []*parse.CommandNode, onlyNil bool) bool {
	last, before := commands[len(commands)-1], commands[:len(commands)-1]
	isText := func(n parse.Node) bool {
		return !mayPrintNothing([]*parse.CommandNode{{Args: []parse.Node{n}}}, onlyNil)
	}
	switch function := gotemplate.Function(last); {
	case function == "":
		return operandMayPrintNothing(last.Args[0], onlyNil)
	case slices.Contains(givesText, function), function == "default" && len(last.Args) > 1 && isText(last.Args[1]),
		function == "ternary" && len(last.Args) > 2 && isText(last.Args[1]) && isText(last.Args[2]):
		return false
	case slices.Contains([]string{"quote", "squote", "toJson", "toYaml"}, function):
		if len(last.Args) > 1 {
			before = []*parse.CommandNode{{Args: last.Args[1:2]}}
		}
		return !onlyNil && len(before) > 0 && mayPrintNothing(before, true)
	case function == "printf" && len(last.Args) > 1:
		format, ok := last.Args[1].(*parse.StringNode)
		return !onlyNil && (!ok || strings.Trim(format.Text, "%sv ") == "")
	default:
		return !onlyNil || slices.Contains(mayGiveNil, function)
	}
}

func operandMayPrintNothing(operand parse.Node, onlyNil bool) bool {
	switch operand := operand.(type) {
	case *parse.PipeNode:
		return mayPrintNothing(operand.Cmds, onlyNil)
	case *parse.StringNode:
		return !onlyNil && strings.TrimSpace(operand.Text) == ""
	case *parse.NumberNode, *parse.BoolNode:
		return false
	}
	return !builtIn.MatchString(operand.String())
}

// putUnderGuard guards an entry with the condition of its value, and reports whether it could.
func (e *effect) putUnderGuard(parent field, n *node) bool {
	isInside := len(n.at.to) > len(parent.to) && n.at.to.HasPrefix(parent.to)
	if e.condition() == "" || n.sharesLine || !isInside || parent.replacesDefault(n.key) {
		return false
	}
	n.guard = e.condition()
	e.presence, e.when, e.hasGuards = optional, []string{n.guard}, true
	if inner := content(n.children); n.descend && len(inner) == 1 && inner[0].isPlainIf() {
		inner[0].unwrapped = inner[0].condition() == n.guard
	}
	for _, inner := range n.children {
		if n.descend && inner.guard == n.guard && inner.into == nil {
			inner.guard = ""
		}
	}
	return true
}
