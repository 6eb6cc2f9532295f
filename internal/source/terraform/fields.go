package terraform

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// fieldUses returns a use for each expression that reads a field of a manifest, or of a resource's object.
// They are searched for apart from the evaluation, which skips conditions and harmless blocks.
func (in *instance) fieldUses() (uses []use) {
	search := func(s scope, expressions map[string][]hcl.Expression) {
		for _, name := range slices.Sorted(maps.Keys(expressions)) {
			for _, expr := range expressions[name] {
				if native, ok := expr.(hclsyntax.Node); ok {
					w := &fieldSearch{scopes: []scope{s}}
					_ = hclsyntax.Walk(native, w) // The walker has none to return.
					uses = append(uses, w.uses...)
				}
			}
		}
	}
	search(scope{instance: in}, in.locals)
	for _, b := range in.blocksOf() {
		for _, child := range in.called(b) {
			uses = append(uses, child.fieldUses()...)
		}
		if slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(b.arguments))...), readsField) {
			for _, r := range in.repetitions(b) {
				search(r.scope, b.arguments)
			}
		}
	}
	return uses
}

// fieldSearch walks an expression.
type fieldSearch struct {
	// scopes has one for each for expression around the node.
	scopes []scope
	// reported is the outermost expression of the last use, whose parts read the same field.
	reported hcl.Range
	uses     []use
}

func (w *fieldSearch) Enter(n hclsyntax.Node) hcl.Diagnostics {
	s := w.scopes[len(w.scopes)-1]
	if loop, ok := n.(*hclsyntax.ForExpr); ok {
		element := unknown()
		if readsField(loop) {
			element = s.eval(loop.CollExpr).index(wildcard)
		}
		w.scopes = append(w.scopes, s.with(loop.KeyVar, unknown()).with(loop.ValVar, element))
	}
	expr, ok := n.(hclsyntax.Expression)
	if !ok || n.Range().Start == w.reported.Start {
		return nil
	}
	source, steps := stepsOf(expr)
	i := slices.IndexFunc(steps, isTopField)
	if i < 0 || i == 0 && source == nil {
		return nil
	}
	holder := slices.Clone(steps[:i])
	if i > 0 && holder[i-1] == "object" {
		holder[i-1] = "manifest" // It is what the server has made of it.
	}
	for _, r := range s.follow(source, holder).reads {
		if r.share != enclosed && r.kind != mentioned {
			w.uses = append(w.uses, use{read: r, scope: s, place: n.Range(), field: steps[i:]})
			w.reported = n.Range()
		}
	}
	return nil
}

func (w *fieldSearch) Exit(n hclsyntax.Node) hcl.Diagnostics {
	if _, ok := n.(*hclsyntax.ForExpr); ok {
		w.scopes = w.scopes[:len(w.scopes)-1]
	}
	return nil
}

func isTopField(step string) bool { return step == "spec" || step == "status" }

func readsField(expr hcl.Expression) (found bool) {
	n, isNative := expr.(hclsyntax.Node)
	if !isNative {
		return false
	}
	_ = hclsyntax.VisitAll(n, func(n hclsyntax.Node) hcl.Diagnostics { // The function has none to return.
		if inner, ok := n.(hclsyntax.Expression); ok && !found {
			_, steps := stepsOf(inner)
			found = slices.ContainsFunc(steps, isTopField)
		}
		return nil
	})
	return found
}

// stepsOf takes an expression such as f(x).a[i].b apart. The source is nil if it begins with a name.
func stepsOf(expr hclsyntax.Expression) (source hclsyntax.Expression, steps fieldpath.Path) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return nil, append(fieldpath.Path{e.Traversal.RootName()}, keysOf(e.Traversal[1:])...)
	case *hclsyntax.RelativeTraversalExpr:
		source, steps = stepsOf(e.Source)
		return source, steps.Child(keysOf(e.Traversal)...)
	case *hclsyntax.IndexExpr:
		source, steps = stepsOf(e.Collection)
		return source, steps.Child(writtenValue(e.Key))
	case *hclsyntax.SplatExpr:
		source, steps = stepsOf(e.Source)
		_, each := stepsOf(e.Each)
		return source, steps.Child(wildcard).Child(each...)
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "lookup" && len(e.Args) > 1 {
			source, steps = stepsOf(e.Args[0])
			return source, steps.Child(writtenValue(e.Args[1]))
		}
	}
	return expr, nil
}

// follow evaluates what [stepsOf] has taken apart.
func (s scope) follow(source hclsyntax.Expression, steps []string) *value {
	v, used := unknown(), 0
	if source == nil {
		v, used = s.resolve(steps)
	} else if _, isElement := source.(*hclsyntax.AnonSymbolExpr); !isElement {
		v = s.eval(source)
	}
	for _, step := range steps[used:] {
		v = v.index(step)
	}
	return v
}
