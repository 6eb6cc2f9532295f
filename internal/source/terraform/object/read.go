package object

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
	"github.com/capi-migrate/capi-migrate/report"
)

// node is an expression as the view has it.
type node struct {
	kind yaml.Kind
	// scalar is the YAML of what is no collection.
	scalar  string
	entries []entry
	// at is the expression's range. isStandIn is set if the view has something else in its place.
	at        hcl.Range
	isStandIn bool
	// frame is 0 for a list with each item on its own lines, and else counts into [reader.frames] from 1.
	frame int
	// hasLoop is set if a for expression is in it.
	hasLoop bool
}

// entry has no key in a list.
type entry struct{ key, value *node }

// frame is the text around a list's items: that of a for expression, or brackets that share their lines.
type frame struct{ opening, closing string }

type reader struct {
	file string
	// migration is nil unless the object is old.
	migration   *rules.Migration
	expressions view.Expressions
	frames      []frame
	loops       int
	// argumentLists holds the variables that stand for a whole list of arguments.
	argumentLists map[string]bool
	warnings      []report.Finding
}

func newReader(file string, migration *rules.Migration) *reader {
	return &reader{file: file, migration: migration, expressions: view.Expressions{}, argumentLists: map[string]bool{}}
}

func (r *reader) source(at hcl.Range) string { return r.file[at.Start.Byte:at.End.Byte] }

// variable is the same for an expression however it is spaced.
func (r *reader) variable(expression string) string {
	formatted := hclwrite.Format([]byte(strings.ReplaceAll(expression, "\r\n", "\n")))
	return r.expressions.Variable("${" + string(formatted) + "}")
}

func (r *reader) read(expr hclsyntax.Expression, path fieldpath.Path) *node {
	if n := r.standIn(expr, path); n != nil {
		n.at, n.isStandIn = expr.Range(), true
		return n
	}
	n := &node{kind: yaml.ScalarNode, at: expr.Range()}
	add := func(key *node, value hclsyntax.Expression, step string) {
		n.entries = append(n.entries, entry{key, r.read(value, path.Child(step))})
		n.hasLoop = n.hasLoop || n.entries[len(n.entries)-1].value.hasLoop
	}
	switch e := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		n.kind = yaml.MappingNode
		for _, item := range e.Items {
			add(r.key(item.KeyExpr), item.ValueExpr, literalString(item.KeyExpr))
		}
	case *hclsyntax.TupleConsExpr:
		n.kind = yaml.SequenceNode
		for _, item := range e.Exprs {
			add(nil, item, fieldpath.Item)
		}
		if len(e.Exprs) > 0 && e.Exprs[0].Range().Start.Line == n.at.Start.Line && r.isOnlyItems(n) {
			n.frame = r.addFrame(frame{"[", "]"})
		}
	case *hclsyntax.ForExpr:
		// What is right for its one item is right for each that it makes.
		body, isObject := e.ValExpr.(*hclsyntax.ObjectConsExpr)
		if isObject && e.KeyExpr == nil && !r.argumentLists[r.variable(r.source(n.at))] {
			opening := r.file[n.at.Start.Byte:body.Range().Start.Byte]
			closing := r.file[body.Range().End.Byte:n.at.End.Byte]
			n.kind, n.hasLoop, n.frame = yaml.SequenceNode, true, r.addFrame(frame{opening, closing})
			r.loops++
			r.warnOfEmptyLoop(e, path)
			add(nil, body, fieldpath.Item)
		}
	}
	if n.kind == yaml.ScalarNode {
		n.scalar = r.scalar(expr)
	}
	return n
}

func (r *reader) addFrame(f frame) int {
	r.frames = append(r.frames, f)
	return len(r.frames)
}

// isOnlyItems reports whether a list has no comment and no line break between its items.
func (r *reader) isOnlyItems(list *node) bool {
	for i := range len(list.entries) + 1 {
		if strings.Trim(r.gap(list, i), ", \t") != "" {
			return false
		}
	}
	return true
}

// gap returns the text before an entry, or before the closing bracket.
func (r *reader) gap(n *node, i int) string {
	start, end := n.at.Start.Byte+1, n.at.End.Byte-1
	if i > 0 {
		start = n.entries[i-1].value.at.End.Byte
	}
	if i < len(n.entries) {
		end = n.entries[i].first().at.Start.Byte
	}
	return r.file[start:end]
}

func (e entry) first() *node {
	if e.key != nil {
		return e.key
	}
	return e.value
}

func (r *reader) key(expr hclsyntax.Expression) *node {
	n := &node{kind: yaml.ScalarNode, at: expr.Range()}
	if name := literalString(expr); name != "" {
		n.scalar = strconv.Quote(name)
	} else {
		n.scalar = r.scalar(expr.(*hclsyntax.ObjectConsKeyExpr).Wrapped)
	}
	return n
}

// scalar has no quotes round a variable that may be of any type.
func (r *reader) scalar(expr hclsyntax.Expression) string {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return string(hclwrite.TokensForValue(e.Val).Bytes())
	case *hclsyntax.TemplateWrapExpr:
		return r.variable(r.source(e.Wrapped.Range()))
	case *hclsyntax.TemplateExpr:
		if text, ok := r.template(e); ok {
			return strconv.Quote(text)
		}
	}
	return r.variable(r.source(expr.Range()))
}

// template fails for one with a directive.
func (r *reader) template(e *hclsyntax.TemplateExpr) (string, bool) {
	var b strings.Builder
	for _, part := range e.Parts {
		literal, isLiteral := part.(*hclsyntax.LiteralValueExpr)
		switch source := r.source(part.Range()); {
		case isLiteral && literal.Val.Type() == cty.String:
			b.WriteString(literal.Val.AsString())
		case strings.HasPrefix(source, "%{"):
			return "", false
		default:
			b.WriteString(r.variable(source))
		}
	}
	return b.String(), true
}

// literalString returns "" for an expression that is nil, is no string, or needs a context.
func literalString(expr hclsyntax.Expression) string {
	if expr == nil {
		return ""
	}
	v, problems := expr.Value(nil)
	if problems.HasErrors() || !v.IsKnown() || v.IsNull() || v.Type() != cty.String {
		return ""
	}
	return v.AsString()
}
