package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// typed converts a variable's value to its type, as far as that changes which resources there are: a list
// that is given for a set has its strings as keys, and an object gets the defaults of its optional attributes.
func (s scope) typed(v *value, constraint hcl.Expression) *value {
	call, problems := hcl.ExprCall(constraint)
	if problems.HasErrors() || len(call.Arguments) == 0 {
		return v
	}
	result := &value{texts: v.texts, reads: v.reads, hasFields: v.hasFields, isObject: v.isObject, isChoice: v.isChoice}
	inner := call.Arguments[0]
	switch call.Name {
	case "optional":
		return s.typed(v, inner)
	case "object":
		result.items = s.typedAttributes(v, inner)
	case "list", "map", "set":
		for _, it := range v.items {
			result.items = append(result.items, item{it.key, lazy(func() *value { return s.typed(it.value(), inner) })})
		}
		if call.Name == "set" {
			result.items = setOf(result.items).items
		}
	default:
		return v
	}
	return result
}

func (s scope) typedAttributes(v *value, attributes hcl.Expression) []item {
	items := slices.Clone(v.items)
	pairs, _ := hcl.ExprMap(attributes) // Terraform refuses anything else.
	for _, pair := range pairs {
		name := hcl.ExprAsKeyword(pair.Key)
		isGiven := func(it item) bool { return it.key == name }
		for i, it := range items {
			if isGiven(it) {
				items[i].value = lazy(func() *value { return s.typed(it.value(), pair.Value) })
			}
		}
		optional, isCall := pair.Value.(*hclsyntax.FunctionCallExpr)
		if !isCall || optional.Name != "optional" || len(optional.Args) != 2 {
			continue
		}
		// A value may stand for several objects, of which only some set the attribute.
		items = append(items, item{name, lazy(func() *value {
			if i := slices.IndexFunc(v.items, isGiven); i >= 0 && !v.isChoice && !v.items[i].value().isEmpty() {
				return &value{}
			}
			return s.typed(s.eval(optional.Args[1]), pair.Value)
		})})
	}
	return items
}
