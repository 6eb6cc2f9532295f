package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Literals returns what is written out in a configuration as YAML nodes with its lines, for the checks
// that search objects. A block is a mapping under its type. It returns nil for any other file.
func Literals(name, source string) *yaml.Node {
	if !IsConfig(name) {
		return nil
	}
	file, problems := hclsyntax.ParseConfig([]byte(source), name, hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	return literalsIn(file.Body.(*hclsyntax.Body))
}

func literalsIn(node hclsyntax.Node) *yaml.Node {
	n := yamledit.Mapping()
	add := func(key string, at hcl.Range, value hclsyntax.Node) {
		n.Content = append(n.Content, yamledit.String(key), literalsIn(value))
		n.Content[len(n.Content)-2].Line = at.Start.Line
	}
	list := func(exprs ...hclsyntax.Expression) {
		n = yamledit.Sequence()
		for _, expr := range exprs {
			n.Content = append(n.Content, literalsIn(expr))
		}
	}
	switch e := node.(type) {
	case *hclsyntax.Body:
		for _, name := range slices.Sorted(maps.Keys(e.Attributes)) {
			add(name, e.Attributes[name].NameRange, e.Attributes[name].Expr)
		}
		for _, b := range e.Blocks {
			add(b.Type, b.TypeRange, b.Body)
		}
	case *hclsyntax.ObjectConsExpr:
		for _, it := range e.Items {
			add(writtenText(it.KeyExpr), it.KeyExpr.Range(), it.ValueExpr)
		}
	case *hclsyntax.TupleConsExpr:
		list(e.Exprs...)
	case *hclsyntax.ConditionalExpr:
		list(e.TrueResult, e.FalseResult)
	case *hclsyntax.ForExpr:
		list(e.ValExpr)
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) == 1 {
			return literalsIn(e.Args[0]) // It is most often yamlencode or jsonencode.
		}
		list(e.Args...)
	case hclsyntax.Expression:
		n = yamledit.String(writtenText(e))
		if e.Range().End.Line > e.Range().Start.Line {
			n.Style = yaml.LiteralStyle // A heredoc.
		}
	}
	n.Line = node.Range().Start.Line
	return n
}

// writtenText has a variable in the place of what is computed.
func writtenText(expr hclsyntax.Expression) string {
	parts := []hclsyntax.Expression{expr}
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok {
		parts = template.Parts
	}
	var written strings.Builder
	for _, part := range parts {
		v, _ := part.Value(nil) // What needs a context is unknown.
		written.WriteString(strings.ReplaceAll(literal(v).single(), wildcard, "${computed}"))
	}
	return written.String()
}
