package variant

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

const (
	// anyKey stands for each entry of a mapping or list that a range goes over.
	anyKey = "*"
	// maxCalls is how often a named template is read, each time with another argument.
	maxCalls = 8
)

// use is what the templates do with a value.
type use struct {
	fields map[string]*use
	// shape and around are those of a [Field] that the value is printed into.
	shape, around *crd.Shape
	// isGate is set if it decides whether there is an object at all, and hasKeys if a range reads its keys.
	isPrinted, isTested, isRequired, isGate, hasKeys bool
}

func (u *use) readsFields() bool {
	return len(u.fields) > 1 || len(u.fields) == 1 && u.fields[anyKey] == nil
}

// Field is the place in an object that a pipeline is printed into.
type Field struct {
	// Around is set for a list where a mapping would end the list, and add to the mapping around it.
	Shape, Around *crd.Shape
}

// Branch is the body of an if, with, range or else, by the pipeline of the action that began the chain.
type Branch struct {
	Pipe   *parse.PipeNode
	IsElse bool
}

// goal is a branch and what leads to it.
type goal struct {
	Branch
	needs []need
	// isGate is set if it holds a whole object.
	isGate bool
}

// Reads is what some templates read of the values. It is a guess, which only decides what is tried.
type Reads struct {
	values *use
	// names holds the fields that are read of something that is not known.
	names map[string]bool
	goals []goal

	named  map[string]*parse.Tree
	shapes map[*parse.PipeNode]Field
	// calls holds, for each named template and argument that was read, whether it writes an object.
	calls map[string]map[string]bool
	// objects counts the objects that were passed.
	objects int
}

// Read starts with nothing read. shapes holds the field that each pipeline is printed into.
func Read(named map[string]*parse.Tree, shapes map[*parse.PipeNode]Field) *Reads {
	return &Reads{
		values: &use{}, names: map[string]bool{}, named: named, shapes: shapes, calls: map[string]map[string]bool{},
	}
}

// Add reads a template, whose .Values lie at a path in those of the outermost chart.
func (r *Reads) Add(tree *parse.Tree, values []string) {
	top := term{parts: map[string]term{"Values": {path: append([]string{}, values...)}}}
	r.list(tree.Root, scope{dot: top, variables: map[string]term{"$": top}})
}

// term is what a pipeline gives: one of the values, a dict or list that the template built, or else something unknown.
type term struct {
	path  []string
	parts map[string]term
}

type scope struct {
	dot       term
	variables map[string]term
	needs     []need
}

func (r *Reads) use(t term) *use {
	if t.path == nil {
		return &use{}
	}
	u := r.values
	for _, key := range t.path {
		if u.fields == nil {
			u.fields = map[string]*use{}
		}
		if u.fields[key] == nil {
			u.fields[key] = &use{}
		}
		u = u.fields[key]
	}
	return u
}

func (r *Reads) field(t term, keys ...string) term {
	for _, key := range keys {
		if t.path != nil {
			t = term{path: append(slices.Clip(t.path), key)}
			continue
		}
		inner, isKnown := t.parts[key]
		t, r.names[key] = inner, r.names[key] || !isKnown
	}
	r.use(t)
	return t
}

func (r *Reads) list(list *parse.ListNode, s scope) {
	for _, n := range list.Nodes {
		switch n := n.(type) {
		case *parse.TextNode:
			r.objects += strings.Count("\n"+string(n.Text), "\nkind:")
		case *parse.TemplateNode:
			if n.Pipe != nil {
				r.call(n.Name, r.pipe(n.Pipe, s), s)
			}
		case *parse.ActionNode:
			result := r.pipe(n.Pipe, s)
			if u := r.use(result); len(n.Pipe.Decl) == 0 {
				field := r.shapes[n.Pipe]
				u.isPrinted, u.shape, u.around = true, cmp.Or(u.shape, field.Shape), cmp.Or(u.around, field.Around)
			} else {
				s.variables[n.Pipe.Decl[0].Ident[0]] = result
			}
		default:
			if branch := gotemplate.Branch(n); branch != nil {
				r.branch(branch, s)
			}
		}
	}
}

func (r *Reads) branch(b *parse.BranchNode, outer scope) {
	subject := r.pipe(b.Pipe, outer)
	for i, list := range []*parse.ListNode{b.List, b.ElseList} {
		if list == nil {
			continue
		}
		s, isElse := outer, i == 1
		own := r.needs(b.Pipe, outer, isElse)
		s.variables, s.needs = maps.Clone(outer.variables), slices.Concat(outer.needs, own)
		bound := subject
		if b.NodeType == parse.NodeRange && !isElse {
			bound = r.field(term{path: subject.path}, anyKey)
			r.use(subject).hasKeys = r.use(subject).hasKeys || len(b.Pipe.Decl) == 2
		}
		if b.NodeType != parse.NodeIf && !isElse {
			s.dot = bound
		}
		for _, variable := range b.Pipe.Decl {
			s.variables[variable.Ident[0]] = term{}
		}
		if count := len(b.Pipe.Decl); count > 0 {
			s.variables[b.Pipe.Decl[count-1].Ident[0]] = bound
		}
		objects := r.objects
		r.list(list, s)
		if !callsFail(list) {
			r.goals = append(r.goals, goal{Branch{b.Pipe, isElse}, s.needs, r.objects > objects})
		}
		for _, n := range own {
			u := r.use(term{path: n.path})
			u.isTested = u.isTested || b.NodeType != parse.NodeRange
			u.isGate = u.isGate || r.objects > objects
			u.isRequired = u.isRequired || n.isFalse && callsFail(list)
		}
	}
}

func callsFail(list *parse.ListNode) bool {
	return slices.ContainsFunc(list.Nodes, func(n parse.Node) bool {
		action, ok := n.(*parse.ActionNode)
		return ok && gotemplate.Function(action.Pipe.Cmds[len(action.Pipe.Cmds)-1]) == "fail"
	})
}

// needs returns what makes a condition true, or false, as far as that can be told.
func (r *Reads) needs(condition parse.Node, s scope, isFalse bool) (needs []need) {
	function, arguments := "", []parse.Node(nil)
	if pipe, ok := condition.(*parse.PipeNode); ok && len(pipe.Cmds) == 1 {
		function, arguments = gotemplate.Function(pipe.Cmds[0]), pipe.Cmds[0].Args[1:]
	}
	switch {
	case len(arguments) == 0:
	case function == "not", function == "empty":
		return r.needs(arguments[0], s, !isFalse)
	case function == "and" && !isFalse, function == "or" && isFalse:
		for _, argument := range arguments {
			needs = append(needs, r.needs(argument, s, isFalse)...)
		}
		return needs
	case function == "and", function == "or":
		return r.needs(arguments[len(arguments)-1], s, isFalse)
	case (function == "eq" || function == "ne") && len(arguments) > 1:
		for i := range 2 {
			if path, value := r.operand(arguments[i], s).path, constant(arguments[1-i]); len(path) > 0 && value != nil {
				return []need{{path, value, isFalse == (function == "eq")}}
			}
		}
		return nil
	}
	if path := r.operand(condition, s).path; len(path) > 0 {
		return []need{{path: path, isFalse: isFalse}}
	}
	return nil
}

func constant(n parse.Node) any {
	switch n := n.(type) {
	case *parse.StringNode:
		return n.Text
	case *parse.BoolNode:
		return n.True
	case *parse.NumberNode:
		return n.Float64
	}
	return nil
}

func (r *Reads) pipe(pipe *parse.PipeNode, s scope) (result term) {
	for i, command := range pipe.Cmds {
		var arguments []term
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, r.operand(argument, s))
		}
		if i > 0 {
			arguments = append(arguments, result)
		}
		if function := gotemplate.Function(command); function != "" {
			result = r.apply(function, command.Args[1:], arguments, s)
		} else {
			result = r.operand(command.Args[0], s)
		}
	}
	return result
}

func (r *Reads) operand(n parse.Node, s scope) term {
	switch n := n.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return r.field(s.dot, n.Ident...)
	case *parse.VariableNode:
		return r.field(s.variables[n.Ident[0]], n.Ident[1:]...)
	case *parse.ChainNode:
		return r.field(r.operand(n.Node, s), n.Field...)
	case *parse.PipeNode:
		return r.pipe(n, s)
	}
	return term{}
}

// apply takes a function that it does not know to pass on the last of the values that it is given.
func (r *Reads) apply(function string, written []parse.Node, arguments []term, s scope) (result term) {
	var constants []string
	for _, n := range written {
		if value := constant(n); value != nil {
			constants = append(constants, fmt.Sprint(value))
		}
	}
	switch {
	case len(arguments) == 0:
		return term{}
	case function == "include" && len(constants) > 0:
		r.call(constants[0], arguments[len(arguments)-1], s)
		return term{}
	case function == "index", function == "get", function == "hasKey":
		if len(constants) != len(arguments)-1 {
			return r.field(term{path: arguments[0].path}, anyKey)
		}
		return r.field(arguments[0], constants...)
	case function == "dig":
		return r.field(arguments[len(arguments)-1], constants[:max(min(len(constants), len(arguments)-2), 0)]...)
	case function == "list", function == "dict":
		return built(function, written, arguments)
	case function == "required":
		r.use(arguments[len(arguments)-1]).isRequired = true
	case function == "join":
		r.field(term{path: arguments[len(arguments)-1].path}, anyKey)
	case function == "set":
		return term{path: arguments[0].path}
	}
	for _, argument := range arguments {
		if argument.path != nil || result.path == nil && function != "tpl" {
			result = argument
		}
	}
	return result
}

func built(function string, written []parse.Node, arguments []term) term {
	parts := map[string]term{}
	for i, argument := range arguments {
		if function == "list" {
			parts[strconv.Itoa(i)] = argument
		} else if i%2 == 1 {
			parts[fmt.Sprint(constant(written[i-1]))] = argument
		}
	}
	return term{parts: parts}
}

func (r *Reads) call(name string, argument term, s scope) {
	key := fmt.Sprint(argument)
	writesObject, isRead := r.calls[name][key]
	if writesObject {
		r.objects++
	}
	if isRead || r.named[name] == nil || len(r.calls[name]) == maxCalls {
		return
	}
	if r.calls[name] == nil {
		r.calls[name] = map[string]bool{}
	}
	objects := r.objects
	r.calls[name][key] = false
	r.list(r.named[name].Root, scope{dot: argument, variables: map[string]term{"$": argument}, needs: s.needs})
	r.calls[name][key] = r.objects > objects
}
