package translate

import (
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
)

// fromVariable converts an operation's valueFrom.variable. A value that changes needs a template instead.
func (m *translation) fromVariable(c *opChange) {
	c.value, c.content = &value{variable: c.Variable}, unknownContent()
	old, path := c.Target(), fieldpath.Parse(c.Variable)
	switch step := stepAt(m.Migration, old); {
	case c.isArgument:
		c.content = known(c.value)
	case step.Change().IsArgumentList:
		m.fromMap(c, lookup(c.Variable))
	case step.Change().ChangesValue():
		m.fromTemplate(c, "{{ "+lookup(c.Variable)+" }}")
	case holdsOldFields(step, m.class.Schema(path)):
		m.fromTemplate(c, expandVariable(step, m.class.Schema(path), path, ""))
	default:
		c.content.values = []possibleValue{{logic.True, c.value}}
	}
}

// fromMap sets an argument list to the map that an expression gives.
func (m *translation) fromMap(c *opChange, expression string) {
	c.value, c.content = &value{template: rangeText(expression)}, unknownContent()
	c.content.values = []possibleValue{{logic.True, &value{statements: copyEntries(expression)}}}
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
		next := step.Next(key)
		if next != nil && (next.Rule != nil || holdsOldFields(next, schema.Child("properties", key))) {
			return true
		}
	}
	return isOpen(schema)
}

func isOpen(schema capi.Object) bool {
	return schema.Child("properties") == nil || schema["x-kubernetes-preserve-unknown-fields"] == true
}

// expandVariable writes a template that gives a variable's value field by field, at the old version.
func expandVariable(step *rules.Step, schema capi.Object, variable fieldpath.Path, indent string) string {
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
			b.WriteString("\n" + expandVariable(next, property, path, indent+"  "))
		} else {
			b.WriteString(" {{ " + expr.Lookup(path) + " | toJson }}\n")
		}
		b.WriteString(indent + "{{- end }}\n")
	}
	return b.String()
}
