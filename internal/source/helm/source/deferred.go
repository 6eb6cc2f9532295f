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
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
)

// deferValue converts a duration or an apiVersion that an action gives, inside that action.
func (c *converter) deferValue(step *rules.Step, key, value *yaml.Node) bool {
	if c.holeAt(key.Value) != nil || c.holeAt(value.Value) != nil {
		return true
	}
	change := step.Change()
	if !change.ChangesValue() || change.MakesList || value.Kind != yaml.ScalarNode || placeholder.In(key.Value) {
		return false
	}
	part := change.Chart
	switch {
	case part != nil && part.NodeSuffices != nil && part.NodeSuffices(value.Value):
		return false
	case part == nil || part.Pipe == "":
		return c.fail(fmt.Errorf("%s can only be converted by a helper", step.Path))
	}
	pipeline := pipelineOf(value.Value)
	pipeline = cmp.Or(unwrap(inline, pipeline), unwrap(encoded, pipeline), pipeline) // They write "null" for no value.
	converted := placeholder.Token("{{ " + pipeline + " | " + helpers.Expand(part.Pipe, c.names.Chart, c.Migration) + " }}")
	delete(c.durations, converted)
	if part.PipeKeepsEmpty && slices.ContainsFunc(c.written, func(n *node) bool {
		return n.at.step != nil && n.at.step.Rule == step.Rule && strings.Trim(n.value, `"'`) == value.Value && mayBeEmpty(value.Value, n.at)
	}) {
		if c.durations[converted] = pipeline; value.Style != 0 || isQuoted(value.Value) {
			c.durations[converted] += " | quote" // The number 0 is not empty once it is quoted.
		}
	}
	yamledit.Become(value, yamledit.Plain(converted))
	c.NeedsHelpers = c.NeedsHelpers || part.Define != ""
	return true
}

// guardParents puts an if round each new mapping that holds only durations which may be empty.
// It also turns the stand-in for a block of arguments from a name and value into a bare item.
func (c *converter) guardParents(n *yaml.Node, isItem bool) {
	for _, item := range yamledit.Items(n) {
		if token := yamledit.Text(item, changes.ValueKey); c.holeAt(token) != nil && c.holeAt(token).stands == forItems {
			yamledit.Become(item, yamledit.Plain(token))
		}
		c.guardParents(item, true)
	}
	for i := len(n.Content) - 2; i >= 0 && yamledit.IsMapping(n); i -= 2 {
		key, value := n.Content[i], n.Content[i+1]
		tests := c.testsOf(value)
		if key.Line > 0 || !yamledit.IsMapping(value) || tests == nil || isItem && i == 0 {
			c.guardParents(value, false)
			continue
		}
		condition := tests[0]
		if len(tests) > 1 {
			condition = "or"
			for _, test := range tests {
				condition += " " + operand(test)
			}
		}
		control := func(action string) []*yaml.Node {
			return []*yaml.Node{yamledit.Plain(c.newHole(hole{text: placeholder.Token(action) + c.file.newline, stands: forControl})), yamledit.Plain("x")}
		}
		n.Content = slices.Concat(n.Content[:i], control("{{- if "+condition+" }}"), n.Content[i:i+2], control("{{- end }}"), n.Content[i+2:])
	}
}

// testsOf returns nil unless all values in a node are durations that may be empty.
func (c *converter) testsOf(n *yaml.Node) []string {
	if test, ok := c.durations[n.Value]; ok {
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
