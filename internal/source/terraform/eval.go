package terraform

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func (s scope) eval(expr hcl.Expression) *value {
	v := s.evalBare(expr)
	if n, isNative := expr.(hclsyntax.Node); isNative && isManifest(n) {
		return asManifest(v, &read{kind: inline, at: expr.Range(), writtenIn: &s})
	}
	return v
}

// asManifest also follows the apiVersion, since the conversion changes it wherever it is copied to: in
// another manifest, or in the key of a resource.
func asManifest(v *value, own *read) *value {
	m := &value{texts: v.texts, items: slices.Clone(v.items), reads: allAs(enclosed, v.reads), isObject: true}
	for i, it := range m.items {
		if it.key == "apiVersion" {
			m.reads = append(m.reads, allAs(altered, it.value().everyRead())...)
			m.items[i].value = known(&value{texts: []string{objectAPIVersion}, reads: []*read{own.as(altered)}})
		}
	}
	m.reads = append(m.reads, own)
	return m
}

func (s scope) evalBare(expr hcl.Expression) *value {
	s.root.steps++
	if s.root.isExhausted() {
		return unknown()
	}
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return literal(e.Val)
	case *hclsyntax.ParenthesesExpr:
		return s.eval(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.eval(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return concatenated(s.evalNative(e.Parts)...)
	case *hclsyntax.TemplateJoinExpr:
		return computedFrom(s.eval(e.Tuple))
	case *hclsyntax.ConditionalExpr:
		return either(s.eval(e.TrueResult), s.eval(e.FalseResult))
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(s.eval(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return s.eval(e.Collection).index(s.eval(e.Key).strings()...)
	case *hclsyntax.SplatExpr:
		return s.splat(e)
	case *hclsyntax.AnonSymbolExpr:
		return s.names[splatElement]
	case *hclsyntax.ForExpr:
		return s.loop(e)
	case *hclsyntax.FunctionCallExpr:
		return s.call(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return text(name)
		}
		return s.eval(e.Wrapped)
	case *hclsyntax.BinaryOpExpr:
		return s.arithmetic(e)
	case *hclsyntax.UnaryOpExpr:
		return unknown()
	}
	return s.collectionOrJSON(expr)
}

// arithmetic is for names such as "worker-${count.index + 1}".
func (s scope) arithmetic(e *hclsyntax.BinaryOpExpr) *value {
	left, leftErr := cty.ParseNumberVal(s.eval(e.LHS).single())
	right, rightErr := cty.ParseNumberVal(s.eval(e.RHS).single())
	if leftErr != nil || rightErr != nil || e.Op != hclsyntax.OpAdd && e.Op != hclsyntax.OpSubtract {
		return unknown()
	}
	result, err := e.Op.Impl.Call([]cty.Value{left, right})
	if err != nil {
		return unknown()
	}
	return literal(result)
}

func (s scope) evalNative(exprs []hclsyntax.Expression) []*value {
	values := make([]*value, len(exprs))
	for i, expr := range exprs {
		values[i] = s.eval(expr)
	}
	return values
}

// collectionOrJSON is for lists and objects in either syntax, and for JSON's scalars.
func (s scope) collectionOrJSON(expr hcl.Expression) *value {
	result := &value{}
	if elements, problems := hcl.ExprList(expr); !problems.HasErrors() {
		for i, element := range elements {
			result.items = append(result.items, item{strconv.Itoa(i), lazy(func() *value { return s.eval(element) })})
		}
		return result
	}
	if pairs, problems := hcl.ExprMap(expr); !problems.HasErrors() {
		for _, pair := range pairs {
			compute := func() *value { return s.eval(pair.Value) }
			result.items = append(result.items, item{s.eval(pair.Key).single(), lazy(compute)})
		}
		return result
	}
	scalar, _ := expr.Value(nil) // Without a context, a JSON string is returned as it is written.
	if scalar.Type() == cty.String {
		return s.template(literal(scalar).single())
	}
	return literal(scalar)
}

func (s scope) template(source string) *value {
	expr, problems := hclsyntax.ParseTemplate([]byte(source), "", hcl.InitialPos)
	if problems.HasErrors() {
		return unknown()
	}
	return s.eval(expr)
}

func literal(v cty.Value) *value {
	if v.IsNull() {
		return &value{}
	}
	asString, err := convert.Convert(v, cty.String)
	if err != nil || !asString.IsKnown() {
		return unknown()
	}
	return text(asString.AsString())
}

func (s scope) reference(traversal hcl.Traversal) *value {
	v, used := s.resolve(append([]string{traversal.RootName()}, keysOf(traversal[1:])...))
	return traverse(v, traversal[used:])
}

func traverse(v *value, traversal hcl.Traversal) *value {
	for _, step := range traversal {
		v = v.index(keyOf(step))
	}
	return v
}

func keysOf(traversal hcl.Traversal) (keys []string) {
	for _, step := range traversal {
		keys = append(keys, keyOf(step))
	}
	return keys
}

func keyOf(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return literal(step.Key).single()
	}
	return wildcard
}

// splatElement names the element of the innermost a[*].b. No variable can have that name.
const splatElement = "[*]"

func (s scope) splat(e *hclsyntax.SplatExpr) *value {
	source := s.eval(e.Source)
	result := &value{}
	for _, it := range source.elements() {
		result.items = append(result.items, item{it.key, known(s.with(splatElement, it.value()).eval(e.Each))})
	}
	// What is no list counts as a list of one.
	if _, isList := source.length(); !isList {
		result.items = append(result.items, item{wildcard, known(s.with(splatElement, source).eval(e.Each))})
	}
	return result
}

// length is known for a list whose order is.
func (v *value) length() (n int, isKnown bool) {
	for i, it := range v.items {
		if it.key != strconv.Itoa(i) {
			return 0, false
		}
	}
	return len(v.items), len(v.texts) == 0
}

// loop ignores the condition of a for expression, and so may have more elements than the real one.
func (s scope) loop(e *hclsyntax.ForExpr) *value {
	result := &value{}
	collection := s.eval(e.CollExpr)
	_, isOrdered := collection.length()
	for _, it := range collection.elements() {
		if s.root.isExhausted() {
			return unknown()
		}
		inner := s.with(e.KeyVar, text(it.key)).with(e.ValVar, it.value())
		element := item{wildcard, lazy(func() *value { return inner.eval(e.ValExpr) })}
		switch {
		case e.KeyExpr != nil:
			element.key = inner.eval(e.KeyExpr).single()
		case isOrdered && e.CondExpr == nil:
			element.key = it.key
		}
		if e.Group {
			element.value = known(listOf([]item{element}))
		}
		result.items = append(result.items, element)
		s.root.steps++
	}
	return result
}
