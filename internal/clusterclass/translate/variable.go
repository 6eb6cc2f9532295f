package translate

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass/expr"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

func (m *move) fromVariable(c *change) {
	c.value, c.content = &value{variable: c.Variable}, opaque()
	old, path := c.Target(), rules.ParsePath(c.Variable)
	switch step := stepAt(m.Table, old); {
	case c.isArgument:
		c.content = known(c.value)
	case m.isArguments(old):
		m.fromMap(c, lookup(c.Variable))
	case step != nil && step.Rule != nil && step.Rule.Change != rules.Move:
		m.fromTemplate(c, "{{ "+lookup(c.Variable)+" }}")
	case holdsOldFields(step, m.class.Schema(path)):
		m.fromTemplate(c, spellOut(step, m.class.Schema(path), path, ""))
	default:
		c.content.sources = []source{{logic.True, c.value}}
	}
}

// fromMap sets an argument list to the map that an expression gives.
func (m *move) fromMap(c *change, expression string) {
	c.value, c.content = &value{template: rangeText(expression)}, opaque()
	c.content.sources = []source{{logic.True, &value{statements: copyMap + expression + " | default dict | deepCopy }}\n"}}}
	// A patch that tests the map itself, or builds one, is only guarded if it is seen to be empty.
	if (c.Variable != "" || expr.IsField(expression)) && !slices.Contains(expr.Fields(c.Definition.Patch.EnabledIf), expression) {
		c.guard = m.conditions.test(expression)
	}
}

func stepAt(table *rules.Table, old rules.Path) *rules.Step {
	step := table.Old()
	for _, key := range old {
		if step.Next(rules.Item) != nil {
			key = rules.Item
		}
		step = step.Next(key)
	}
	return step
}

// holdsOldFields reports whether a variable's schema lets it hold a field that changes.
func holdsOldFields(step *rules.Step, schema capi.Object) bool {
	if len(step.Below()) == 0 {
		return false
	}
	if items := schema.Child("items"); items != nil {
		return holdsOldFields(step.Next(rules.Item), items)
	}
	for key := range schema.Child("properties") {
		if next := step.Next(key); next != nil && (next.Rule != nil || holdsOldFields(next, schema.Child("properties", key))) {
			return true
		}
	}
	return isOpen(schema)
}

func isOpen(schema capi.Object) bool {
	return schema.Child("properties") == nil || schema["x-kubernetes-preserve-unknown-fields"] == true
}

// spellOut writes a v1beta1 template that gives a variable's value field by field.
func spellOut(step *rules.Step, schema capi.Object, variable rules.Path, indent string) string {
	if isOpen(schema) {
		return indent + "{{ " + expr.Lookup(variable) + " | toJson }}\n"
	}
	var b strings.Builder
	for _, key := range sortedKeys(schema.Child("properties")) {
		next, property, path := step.Next(key), schema.Child("properties", key), variable.Child(key)
		test := expr.Lookup(path)
		if kind := property.Text("type"); kind == "boolean" || kind == "integer" {
			test = "hasKey " + expr.Operand(expr.Lookup(variable)) + ` "` + key + `"`
		}
		b.WriteString(indent + "{{- if " + test + " }}\n" + indent + key + ":")
		if holdsOldFields(next, property) {
			b.WriteString("\n" + spellOut(next, property, path, indent+"  "))
		} else {
			b.WriteString(" {{ " + expr.Lookup(path) + " | toJson }}\n")
		}
		b.WriteString(indent + "{{- end }}\n")
	}
	return b.String()
}

// wasSeen reports whether an old operation gave such a value under any of the variables tried.
func (m *move) wasSeen(c *change, such func(any) bool) bool {
	return slices.ContainsFunc(m.Targets, func(t Target) bool {
		return slices.ContainsFunc(m.trial.Values(m.trial.SlotAt(t.Path), c.Path), such)
	})
}

// eachSeen visits the fields of the values that an old operation gave, each with its v1beta1 path
// and the whole value.
func (m *move) eachSeen(c *change, visit func(path rules.Path, field, whole any)) {
	var walk func(path rules.Path, field, whole any)
	walk = func(path rules.Path, field, whole any) {
		visit(path, field, whole)
		items, _ := field.([]any)
		for _, item := range items {
			walk(path.Child(rules.Item), item, whole)
		}
		fields, _ := field.(map[string]any)
		for _, key := range sortedKeys(fields) {
			walk(path.Child(key), fields[key], whole)
		}
	}
	m.wasSeen(c, func(whole any) bool { walk(c.Target(), whole, whole); return false })
}

// vanishes reports whether nothing is left of an operation's value in v1beta2.
func (m *move) vanishes(c *change, seen any) bool {
	object := nest(c.Target(), 0, yamledit.Encode(seen))
	rewrite.Object(object, m.Table, rewrite.Options{})
	return nodeAt(object, c.path) == nil
}

// guardIfEverEmpty makes an operation depend on its variables, if they were seen to leave it empty.
func (m *move) guardIfEverEmpty(c *change) {
	if !m.wasSeen(c, func(seen any) bool { return m.vanishes(c, seen) }) {
		return
	}
	guard := logic.False
	if c.Variable != "" {
		guard = m.conditions.test(lookup(c.Variable))
	}
	fields := expr.Fields(c.Template)
	for _, field := range fields {
		isParent := slices.ContainsFunc(fields, func(other string) bool { return strings.HasPrefix(other, field+".") })
		if !isParent && m.class.Schema(rules.ParsePath(field)) != nil {
			guard = guard.Or(m.conditions.test(field))
		}
	}
	if guard != logic.False {
		c.guard = guard
	}
}
