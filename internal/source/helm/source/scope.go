package source

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// rebindsDot reports whether a with or range is still open after some actions.
func rebindsDot(actions []*gotemplate.Action) bool {
	var open []bool
	for _, a := range actions {
		switch a.Role {
		case gotemplate.Open:
			open = append(open, a.Keyword == "with" || a.Keyword == "range")
		case gotemplate.Else:
			open[len(open)-1] = strings.HasPrefix(a.Body, "with")
		case gotemplate.End:
			open = open[:max(len(open)-1, 0)]
		}
	}
	return slices.Contains(open, true)
}

// usage is what some actions need from the text around them.
type usage struct {
	// free are the outer variables that they use, and assigned those of them that they set.
	free, assigned []string
	// declared are their own variables that are still in scope afterwards.
	declared []string
	// dot is set if they read the outer dot.
	dot bool
}

// usageOf reads up to the end of the enclosing branch.
func usageOf(actions []*gotemplate.Action) usage {
	var u usage
	scopes := [][]string{nil}
	isKnown := func(name string) bool {
		return slices.ContainsFunc(scopes, func(scope []string) bool { return slices.Contains(scope, name) })
	}
	for i, a := range actions {
		if a.Role >= gotemplate.Else && len(scopes) == 1 {
			break
		}
		switch a.Role {
		case gotemplate.End:
			scopes = scopes[:len(scopes)-1]
		case gotemplate.Open:
			scopes = append(scopes, nil)
		}
		if a.Pipe == nil {
			continue
		}
		gotemplate.Walk(a.Pipe, func(n parse.Node) {
			switch n := n.(type) {
			case *parse.VariableNode:
				if !isKnown(n.Ident[0]) && !slices.Contains(u.free, n.Ident[0]) {
					u.free = append(u.free, n.Ident[0])
				}
			case *parse.DotNode, *parse.FieldNode:
				u.dot = u.dot || a.Role == gotemplate.Else || !rebindsDot(actions[:i])
			}
		})
		for _, variable := range a.Pipe.Decl {
			if name := variable.Ident[0]; !a.Pipe.IsAssign {
				scopes[len(scopes)-1] = append(scopes[len(scopes)-1], name)
			} else if !isKnown(name) {
				u.assigned, u.free = append(u.assigned, name), append(u.free, name)
			}
		}
	}
	u.declared = scopes[0]
	return u
}

// passScope returns the argument for a named template, and the lines around its body that give the
// dot and the variables their old meaning.
func (u usage) passScope(dotIsRoot bool) (argument, opening, closing string) {
	names := slices.Compact(slices.Sorted(slices.Values(u.free)))
	switch {
	case len(names) == 0 && u.dot && !dotIsRoot:
		return ".", "", ""
	case (len(names) == 0 || slices.Equal(names, []string{"$"})) && (dotIsRoot || !u.dot):
		return "$", "", ""
	}
	for i, name := range names {
		declare := ":="
		if name == "$" {
			declare = "="
		}
		opening += fmt.Sprintf("{{- %s %s index . %d }}\n", name, declare, i)
	}
	if u.dot {
		opening, closing = opening+"{{- range list (last .) }}\n", "{{- end }}\n"
		names = append(names, ".")
	}
	return "(list " + strings.Join(names, " ") + ")", opening, closing
}
