package translate

import (
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
)

func (m *move) fromVariable(c *change) {
	c.value, c.content = &value{variable: c.Variable}, opaque()
	old, path := c.Target(), fieldpath.Parse(c.Variable)
	switch step := stepAt(m.Migration, old); {
	case c.isArgument:
		c.content = known(c.value)
	case step.Change().IsArgumentList:
		m.fromMap(c, lookup(c.Variable))
	case step.Change().ChangesValue():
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
	c.content.sources = []source{{logic.True, &value{statements: copyEntries(expression)}}}
}

func stepAt(migration *rules.Migration, old fieldpath.Path) *rules.Step {
	step := migration.Old()
	for _, key := range old {
		if step.Next(fieldpath.Item) != nil {
			key = fieldpath.Item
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
		return holdsOldFields(step.Next(fieldpath.Item), items)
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
func spellOut(step *rules.Step, schema capi.Object, variable fieldpath.Path, indent string) string {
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
