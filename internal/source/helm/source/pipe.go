package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// pipeValue converts a scalar that an action gives, by adding its change's [changes.Chart.Pipe] to the
// action. It reports whether the rules should leave the value alone.
func (c *converter) pipeValue(step *rules.Step, key, value *yaml.Node) bool {
	if c.standInAt(key.Value) != nil || c.standInAt(value.Value) != nil {
		return true
	}
	at := field{step: step}
	isScalarChange := at.change().ChangesValue() && !at.change().MakesList && value.Kind == yaml.ScalarNode
	if !isScalarChange || placeholder.In(key.Value) || at.nodeSuffices(value.Value) {
		return false
	}
	part := at.chart()
	if part.Pipe == "" {
		return c.fail(fmt.Errorf("%s can only be converted by a helper", step.Path))
	}
	pipeline := pipelineOf(value.Value)
	// toJson and toYaml would print "null" for no value.
	pipeline = cmp.Or(captured(toJSONCall, pipeline), captured(toYAMLCall, pipeline), pipeline)
	pipe := c.helpers.Pipe(part)
	converted := placeholder.Token("{{ " + pipeline + " | " + pipe + " }}")
	mayBeNull := part.PipeKeepsEmpty && slices.ContainsFunc(c.written, func(n *node) bool {
		return n.at.step != nil && n.at.step.Rule == step.Rule && strings.Trim(n.value, `"'`) == value.Value &&
			mayBeEmpty(n)
	})
	switch {
	case !mayBeNull:
		delete(c.emptyTests, converted)
	case value.Style != 0 || isQuoted(value.Value):
		c.emptyTests[converted] = pipeline + " | quote" // The number 0 is not empty once it is quoted.
	default:
		c.emptyTests[converted] = pipeline
	}
	yamledit.Become(value, yamledit.Plain(converted))
	return true
}

// guardParents puts an if around each new mapping that holds only piped values which may be empty.
// It also turns the stand-in for a block of arguments from a name and value into a bare item.
func (c *converter) guardParents(n *yaml.Node, isItem bool) {
	for _, item := range yamledit.Items(n) {
		token := yamledit.Text(item, changes.ValueKey)
		if s := c.standInAt(token); s != nil && s.role == forItems {
			yamledit.Become(item, yamledit.Plain(token))
		}
		c.guardParents(item, true)
	}
	for i := len(n.Content) - 2; i >= 0 && yamledit.IsMapping(n); i -= 2 {
		key, value := n.Content[i], n.Content[i+1]
		tests, isNew := c.testsOf(value), key.Line == 0
		if !isNew || !yamledit.IsMapping(value) || tests == nil || isItem && i == 0 {
			c.guardParents(value, false)
			continue
		}
		condition := anyOf(tests)
		c.dropEqualGuards(value, condition)
		for _, inner := range yamledit.Entries(value) {
			// A mapping further in needs a guard of its own if it may be empty while this one is not.
			if anyOf(c.testsOf(inner)) != condition && yamledit.IsMapping(inner) {
				c.guardParents(value, false)
				break
			}
		}
		n.Content = slices.Insert(n.Content, i+2, c.controlEntry("{{- end }}")...)
		n.Content = slices.Insert(n.Content, i, c.controlEntry("{{- if "+condition+" }}")...)
	}
}

// dropEqualGuards takes the if off each field in a mapping that has the same condition as the mapping's guard.
func (c *converter) dropEqualGuards(mapping *yaml.Node, condition string) {
	yamledit.Walk(mapping, func(n *yaml.Node) {
		if s := c.standInAt(n.Value); s != nil && s.role == forGuardedField && c.emptyTests[n.Value] == condition {
			lines := slices.Collect(strings.Lines(s.text))
			s.text, s.role = strings.Join(lines[1:len(lines)-1], ""), forField
		}
	})
}

// controlEntry returns the key and value that stand in for an action on a line of its own.
func (c *converter) controlEntry(action string) []*yaml.Node {
	token := c.newStandIn(standIn{text: placeholder.Token(action) + c.file.newline, role: forControl})
	return []*yaml.Node{yamledit.Plain(token), yamledit.Plain("x")}
}

// testsOf returns nil unless all values in a node are piped ones that may be empty.
func (c *converter) testsOf(n *yaml.Node) []string {
	if test, ok := c.emptyTests[n.Value]; ok {
		return []string{test}
	}
	var tests []string
	for _, value := range yamledit.Entries(n) {
		inner := c.testsOf(value)
		if inner == nil {
			return nil
		}
		tests = append(tests, inner...)
	}
	return tests
}
