package object

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// A computed value whose form changes is converted in HCL. The view then has a stand-in: a value of the
// old form around the new expression, from which the rule leaves just that expression.

// standIn returns nil for a value that needs none, or that has no conversion. The rule refuses the latter.
func (r *reader) standIn(expr hclsyntax.Expression, path fieldpath.Path) *node {
	if _, isLiteral := expr.(*hclsyntax.LiteralValueExpr); isLiteral || r.migration == nil {
		return nil
	}
	target := r.migration.Map(path)
	if target.Rule == nil || len(target.Rest) > 0 {
		return nil
	}
	scalar := func(expression, suffix string) *node {
		return &node{kind: yaml.ScalarNode, scalar: strconv.Quote(r.variable(expression) + suffix)}
	}
	switch target.Rule.Change {
	case changes.Seconds:
		if seconds := r.seconds(expr); seconds != "" {
			return scalar(seconds, "s")
		}
	case changes.Group:
		if !hasWrittenSlash(expr) {
			return scalar(fmt.Sprintf(`split("/", %s)[0]`, r.source(expr.Range())), "/"+r.migration.From)
		}
	case changes.Arguments:
		if !hasFixedEntries(expr) {
			list := r.arguments(expr, path)
			r.argumentLists[r.variable(list)] = true
			name := scalar(list, "")
			name.at, name.isStandIn = expr.Range(), true
			return &node{kind: yaml.MappingNode, entries: []entry{{name, name}}}
		}
	}
	return nil
}

// seconds converts a number with a unit that is written out, such as "${var.minutes}m".
func (r *reader) seconds(expr hclsyntax.Expression) string {
	template, ok := expr.(*hclsyntax.TemplateExpr)
	if !ok || len(template.Parts) != 2 {
		return ""
	}
	number := r.source(template.Parts[0].Range())
	_, isLiteral := template.Parts[0].(*hclsyntax.LiteralValueExpr)
	factor, isUnit := map[string]string{"s": "", "m": " * 60", "h": " * 3600"}[literalString(template.Parts[1])]
	if !isUnit || isLiteral || strings.HasPrefix(number, "%{") {
		return ""
	}
	return "tonumber(" + number + ")" + factor
}

func hasWrittenSlash(expr hclsyntax.Expression) bool {
	template, ok := expr.(*hclsyntax.TemplateExpr)
	return ok && (template.IsStringLiteral() || slices.ContainsFunc(template.Parts, func(e hclsyntax.Expression) bool {
		return strings.Contains(literalString(e), "/")
	}))
}

// hasFixedEntries is false for a map with a computed key, or with a value that chooses to be null.
func hasFixedEntries(expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.TemplateExpr:
		return true // It is no map, which the rule reports.
	case *hclsyntax.ObjectConsExpr:
		return !slices.ContainsFunc(e.Items, func(item hclsyntax.ObjectConsItem) bool {
			return literalString(item.KeyExpr) == "" || choosesNull(item.ValueExpr)
		})
	}
	return false
}

func choosesNull(expr hclsyntax.Expression) (found bool) {
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics { // The function has none to return.
		inner, ok := n.(hclsyntax.Expression)
		found = found || ok && isNull(inner) && n != expr
		return nil
	})
	return found
}

func isNull(expr hclsyntax.Expression) bool {
	literal, ok := expr.(*hclsyntax.LiteralValueExpr)
	return ok && literal.Val.IsNull()
}

// isNothing is true of null and of {}.
func isNothing(expr hclsyntax.Expression) bool {
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	return ok && len(object.Items) == 0 || isNull(expr)
}

// arguments relies on a for expression going through a map in the order of its keys, as the webhook does.
func (r *reader) arguments(expr hclsyntax.Expression, path fieldpath.Path) string {
	if isNothing(expr) {
		return "null"
	}
	// A loop fails on null, and v1beta2 refuses an empty list.
	if e, ok := expr.(*hclsyntax.ConditionalExpr); ok && isNothing(e.TrueResult) != isNothing(e.FalseResult) {
		return fmt.Sprintf("%s ? %s : %s",
			r.source(e.Condition.Range()), r.arguments(e.TrueResult, path), r.arguments(e.FalseResult, path))
	}
	source := r.source(expr.Range())
	list := fmt.Sprintf("[for name, value in %s : { %s = name, %s = tostring(value) } if value != null]",
		source, changes.NameKey, changes.ValueKey)
	if _, isName := expr.(*hclsyntax.ScopeTraversalExpr); !isName {
		r.warn(expr, "%s may no longer be empty: %s would refuse it", path, r.migration.To)
		if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && slices.ContainsFunc(call.Args, isNull) {
			return source + " == null ? null : " + list
		}
		return list
	}
	r.warn(expr, "%s may no longer be null, nor empty if %s has no other field", source, path[:len(path)-1])
	return fmt.Sprintf("length(%s) == 0 ? null : %s", source, list)
}

func (r *reader) warnOfEmptyLoop(e *hclsyntax.ForExpr, path fieldpath.Path) {
	if r.migration == nil {
		return
	}
	newPath := r.migration.Map(path).Path
	if shape := r.migration.NewShape().At(newPath); newPath != nil && shape != nil && shape.RefusesEmpty() {
		r.warn(e, "%s may no longer be empty: %s would refuse it", path, r.migration.To)
	}
}

func (r *reader) warn(at hclsyntax.Expression, format string, args ...any) {
	finding := catalog.VariableNotEmpty.Findingf(format, args...)
	finding.Line, finding.Fix = at.Range().Start.Line, "Nothing, if it never is. Where it is, take the field out."
	r.warnings = append(r.warnings, finding)
}

// foldArguments puts each computed list in the place of its stand-in.
func (r *reader) foldArguments(root *yaml.Node) {
	yamledit.Walk(root, func(n *yaml.Node) {
		if items := yamledit.Items(n); len(items) == 1 {
			if name := yamledit.Text(items[0], changes.NameKey); r.argumentLists[name] {
				yamledit.Become(n, yamledit.String(name))
			}
		}
	})
}
