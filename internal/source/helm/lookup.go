package helm

import (
	"cmp"
	"slices"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// tracer follows the result of one lookup through a template. It stands for each value by the path
// of the looked-up object's field that it holds, or by nil if it does not come from the lookup.
type tracer struct {
	call      *parse.CommandNode
	migration *rules.Migration
	variables map[string]fieldpath.Path
	obstacle  string
}

// versionDependence says how a template depends on the version that a lookup returns, or returns "".
func versionDependence(tree *parse.Tree, call *parse.CommandNode, migration *rules.Migration) string {
	t := &tracer{call: call, migration: migration, variables: map[string]fieldpath.Path{}}
	// A loop can read in one iteration what it assigned in the one before.
	t.list(tree.Root, nil)
	t.list(tree.Root, nil)
	return t.obstacle
}

func (t *tracer) list(list *parse.ListNode, dot fieldpath.Path) {
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		switch n := n.(type) {
		case *parse.ActionNode:
			if value := t.pipe(n.Pipe, dot); len(n.Pipe.Decl) == 0 {
				t.passOn(value)
			} else {
				t.assign(n.Pipe, value)
			}
		case *parse.TemplateNode:
			t.passOn(t.pipe(n.Pipe, dot))
		default:
			if branch := gotemplate.Branch(n); branch != nil {
				t.branch(branch, dot)
			}
		}
	}
}

func (t *tracer) branch(n *parse.BranchNode, dot fieldpath.Path) {
	value, inner := t.pipe(n.Pipe, dot), dot
	if n.NodeType == parse.NodeRange && len(value) > 0 {
		value = t.field(value, fieldpath.Item)
	}
	t.assign(n.Pipe, value)
	if n.NodeType != parse.NodeIf {
		inner = value
	}
	t.list(n.List, inner)
	t.list(n.ElseList, dot)
}

func (t *tracer) assign(pipe *parse.PipeNode, value fieldpath.Path) {
	if value == nil || len(pipe.Decl) == 0 {
		return
	}
	name := pipe.Decl[len(pipe.Decl)-1].Ident[0]
	if was := t.variables[name]; was != nil && !slices.Equal(was, value) {
		t.passOn(was)
	}
	t.variables[name] = value
}

func (t *tracer) pipe(pipe *parse.PipeNode, dot fieldpath.Path) (value fieldpath.Path) {
	if pipe != nil {
		for _, command := range pipe.Cmds {
			value = t.command(command, dot, value)
		}
	}
	return value
}

func (t *tracer) command(command *parse.CommandNode, dot, piped fieldpath.Path) fieldpath.Path {
	if command == t.call {
		return fieldpath.Path{}
	}
	values, keys := []fieldpath.Path{piped}, []string{}
	for _, argument := range command.Args {
		values = append(values, t.operand(argument, dot))
		if text, ok := argument.(*parse.StringNode); ok {
			keys = append(keys, text.Text)
		}
	}
	values = slices.DeleteFunc(values, func(v fieldpath.Path) bool { return v == nil })
	if len(values) == 0 {
		return nil
	}
	hasConstantKeys := len(keys) == len(command.Args)-2
	switch function := gotemplate.Function(command); {
	case slices.Contains([]string{"not", "empty", "len", "eq", "ne", "lt", "le", "gt", "ge"}, function):
		return nil
	case len(values) == 1 && slices.Contains([]string{"", "default", "required", "and", "or"}, function):
		return values[0]
	case len(values) == 1 && slices.Contains([]string{"index", "get", "hasKey"}, function) && hasConstantKeys:
		return t.field(values[0], keys...)
	}
	for _, value := range values {
		t.passOn(value)
	}
	return nil
}

func (t *tracer) operand(n parse.Node, dot fieldpath.Path) fieldpath.Path {
	switch n := n.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return t.field(dot, n.Ident...)
	case *parse.VariableNode:
		return t.field(t.variables[n.Ident[0]], n.Ident[1:]...)
	case *parse.ChainNode:
		return t.field(t.operand(n.Node, dot), n.Field...)
	case *parse.PipeNode:
		value := t.pipe(n, dot)
		t.assign(n, value)
		return value
	}
	return nil
}

// field reads below a value. The items of a listing count as the object itself.
func (t *tracer) field(value fieldpath.Path, keys ...string) fieldpath.Path {
	if value == nil {
		return nil
	}
	if len(value) == 0 && len(keys) > 0 && keys[0] == "items" {
		keys = keys[1:]
	}
	path := append(slices.Clip(value), keys...)
	if t.migration.Map(path).Rule != nil || len(path) > 0 && path[0] == "apiVersion" {
		t.obstacle = cmp.Or(t.obstacle, "the template reads "+path.String()+", which changes")
	}
	return path
}

// passOn is for a value that is printed, or given to code that may read any part of it.
func (t *tracer) passOn(value fieldpath.Path) {
	if value != nil && (len(value) == 0 || len(t.migration.Map(value).Below) > 0) {
		what := cmp.Or(value.String(), "the result")
		t.obstacle = cmp.Or(t.obstacle, "the template passes on "+what+", in which fields change")
	}
}
