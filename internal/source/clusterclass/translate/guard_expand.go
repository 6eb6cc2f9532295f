package translate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// A guard goes around whole lines. This file gives a line of its own to each field that may need one.

// eachValue visits the nodes of a value, parents first, with the key that each stands under, if any.
func eachValue(key, n *yaml.Node, to destination, visit func(key, n *yaml.Node, to destination)) {
	visit(key, n, to)
	for _, item := range yamledit.Items(n) {
		eachValue(nil, item, to.child(fieldpath.Item), visit)
	}
	for key, content := range yamledit.Entries(n) {
		eachValue(key, content, to.child(key.Value), visit)
	}
}

// isFlowOfStructs holds for a flow collection whose fields the YAML parser has told apart.
func isFlowOfStructs(n *yaml.Node) bool {
	return len(n.Content) > 0 && (yamledit.IsMapping(n) || !slices.ContainsFunc(n.Content, isExpression))
}

// toBlockStyle rewrites the flow collections in which a field may be empty.
func toBlockStyle(document *yamledit.Document, to destination) (string, bool) {
	changed := false
	eachValue(nil, document.Root, to, func(_, collection *yaml.Node, to destination) {
		if collection.Style&yaml.FlowStyle == 0 || !to.holdsOmissions() {
			return
		}
		mayBeEmpty := false
		eachValue(nil, collection, to, func(_, n *yaml.Node, to destination) {
			isOpen := isExpression(n) || len(n.Content) == 0 && !hasContent(n.Value, to.form(), 0)
			mayBeEmpty = mayBeEmpty || n != collection && isOpen && (to.mustOmit || to.holdsOmissions())
		})
		if mayBeEmpty {
			collection.Style, changed = 0, true
		}
	})
	if !changed {
		return "", false
	}
	text, err := printScript(document, "")
	if err == nil {
		_, err = readScript(text)
	}
	return text, err == nil
}

// expandValues replaces each value that is given as JSON, and may hold an empty field, by its fields.
func (g *guarder) expandValues(to destination) bool {
	changed := false
	eachValue(nil, g.root, to, func(key, n *yaml.Node, to destination) {
		action, l := g.script.actions[n.Value], &g.script.lines[n.Line-1]
		if action == nil || !yamledit.IsBare(n) || l.branches || !to.holdsOmissions() {
			return
		}
		pieces := g.trace.lines[n.Line-1].pieces
		printed := slices.IndexFunc(pieces, func(p piece) bool { return p.expression != "" })
		if printed < 0 {
			return
		}
		traced := readOutput(pieces[printed].expression)
		f := g.trace.factsOf(traced.source)
		if !traced.isJSON || traced.quoted || !needsExpanding(f, to) {
			return
		}
		before, after, _ := strings.Cut(l.text, n.Value)
		indent := len(before)
		if key != nil && key.Line == n.Line {
			indent = key.Column + 1
		}
		lines := indented(expand(readOutput(action.Body).source, f, to), indent)
		if head := strings.TrimRight(before+after, " "); head != "" {
			lines = append([]string{placeholder.Restore(head)}, lines...)
		}
		if n == g.root && n.Line == len(g.script.lines) {
			lines = append(lines, "")
		}
		l.text, changed = placeholder.Token(strings.Join(lines, "\n")), true
	})
	return changed
}

// keysOf returns the fields that a value may have.
func keysOf(f facts, to destination) []string {
	keys := sortedKeys(f.schema.Child("properties"))
	if isOpen(f.schema) {
		keys = slices.AppendSeq(keys, maps.Keys(to.shape.Fields))
		slices.Sort(keys)
	}
	return slices.Compact(keys)
}

// needsExpanding reports whether a field inside a value may be empty where it must be omitted.
func needsExpanding(f facts, to destination) bool {
	switch to.form() {
	case crd.List:
		return needsExpanding(f.element(), to.child(fieldpath.Item))
	case crd.Struct:
		return slices.ContainsFunc(keysOf(f, to), func(key string) bool {
			field, child := f.field(key), to.child(key)
			return child.mustOmit && !field.neverEmpty || needsExpanding(field, child)
		})
	}
	return false
}

// expand returns the lines of a template that gives a list or an object field by field.
func expand(expression string, f facts, to destination) []string {
	if to.form() == crd.List {
		item := indented(expand(".", f.element(), to.child(fieldpath.Item)), 2)
		if strings.HasPrefix(item[0], "  {{") {
			item = append([]string{"-"}, item...)
		} else {
			item[0] = "- " + item[0][2:]
		}
		return slices.Concat([]string{"{{- range " + expression + " }}"}, item, []string{"{{- end }}"})
	}
	f.mayBeUnset = false
	var always, optional []string
	for _, key := range keysOf(f, to) {
		field, child := f.field(key), to.child(key)
		source := fieldOf(expression, key)
		lines := []string{key + ": {{ " + source + " | toJson }}"}
		if needsExpanding(field, child) {
			lines = append([]string{key + ":"}, indented(expand(source, field, child), 2)...)
		}
		test := "hasKey " + expr.Operand(expression) + " " + strconv.Quote(key)
		switch {
		case child.required, !field.mayBeUnset && (field.neverEmpty || !child.mustOmit):
			always = append(always, lines...)
			continue
		case child.mustOmit:
			test = source
		}
		optional = slices.Concat(optional, []string{"{{- if " + test + " }}"}, lines, []string{"{{- end }}"})
	}
	return append(always, optional...)
}

func fieldOf(expression, key string) string {
	if chain := expr.Lookup([]string{key}); expr.IsField(chain) {
		return expr.Chain{Root: expr.Operand(expression), Fields: []string{key}}.String()
	}
	return "index " + expr.Operand(expression) + " " + strconv.Quote(key)
}

func indented(lines []string, by int) []string {
	shifted := make([]string, len(lines))
	for i, l := range lines {
		shifted[i] = strings.Repeat(" ", by) + l
	}
	return shifted
}
