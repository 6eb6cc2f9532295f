package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// The keys of an item that was a map's entry.
const (
	NameKey  = "name"
	ValueKey = "value"
)

// ItemName returns the name of such an item once it is decoded, or "".
func ItemName(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields[NameKey].(string)
	return name
}

// ByName is the order of decoded items that a conversion gives.
func ByName(a, b any) int { return strings.Compare(ItemName(a), ItemName(b)) }

// toList turns a map into a list that is sorted by name.
func (r *rewriter) toList(step *rules.Step, key, n *yaml.Node) {
	rule := step.Rule
	if placeholder.In(n.Value) {
		r.leave(catalog.VariableValue, n, "Write the entries out, with variables for their values only.",
			"%s is a variable that holds a map, and v1beta2 needs a list", rule.From)
		return
	}
	if !yamledit.IsMapping(n) {
		r.leave(catalog.InvalidValue, n, "Write it as a map, and convert again.", "%s must be a map in v1beta1", rule.From)
		return
	}
	if rule.Change == rules.Arguments && !r.Partial {
		r.dropNullArguments(step, n)
	}
	var items []*yaml.Node
	for name, value := range yamledit.Entries(n) {
		items = append(items, r.toItem(rule, name, value))
	}
	slices.SortStableFunc(items, func(a, b *yaml.Node) int { return strings.Compare(nameOf(a).Value, nameOf(b).Value) })
	r.checkOrder(step, key, n, items)
	if len(items) > 0 {
		items[0].HeadComment = strings.TrimLeft(items[0].HeadComment, "\n")
	}
	list := yamledit.Sequence(items...)
	list.Style = n.Style & yaml.FlowStyle
	yamledit.Become(n, list)
}

// dropNullArguments does what the API server did before any webhook saw them.
func (r *rewriter) dropNullArguments(step *rules.Step, n *yaml.Node) {
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		key, value := n.Content[i], n.Content[i+1]
		if !yamledit.IsNull(value) || HasSetter(value) || isRepeated(n, key) || r.Keep != nil && r.Keep(key, value) {
			continue
		}
		finding := catalog.FieldRemoved.Findingf("the argument %s in %s has no value, so it was never passed, and was dropped", key.Value, step.Path)
		finding.Severity, finding.Line, finding.Column = report.Warning, key.Line, key.Column
		finding.Fix = `Nothing, unless you meant to pass it. Then add it with the value "", and expect Machines to roll.`
		r.Findings = append(r.Findings, finding)
		yamledit.RemoveLeaving(n, i, yamledit.Remains(n, i))
	}
}

func isRepeated(mapping, key *yaml.Node) bool {
	for other := range yamledit.Entries(mapping) {
		if other != key && other.Value == key.Value {
			return true
		}
	}
	return false
}

func nameOf(item *yaml.Node) *yaml.Node { return item.Content[1] }

func (r *rewriter) toItem(rule *rules.Rule, key, value *yaml.Node) *yaml.Node {
	name := yamledit.Copy(key)
	r.makeString(name, "a name in "+rule.From.String())
	item := yamledit.Mapping(yamledit.String(NameKey), name)
	item.HeadComment, item.Line, item.Column = key.HeadComment, key.Line, key.Column
	switch {
	case rule.Change == rules.Arguments:
		if !r.Partial || !yamledit.IsNull(value) {
			r.makeString(value, "the argument "+key.Value)
		}
		item.Content = append(item.Content, yamledit.String(ValueKey), value)
	case yamledit.IsMapping(value), yamledit.IsNull(value) && !r.Partial:
		item.Content = append(item.Content, value.Content...)
		name.LineComment, item.FootComment = value.LineComment, value.FootComment
	default:
		r.leave(catalog.InvalidValue, value, "Write it out as a mapping.", "%s in %s is not a mapping", key.Value, rule.From)
	}
	return item
}

// makeString quotes a scalar that would otherwise be, or be substituted to, something else.
func (r *rewriter) makeString(n *yaml.Node, what string) {
	switch {
	case n.Kind != yaml.ScalarNode:
		r.leave(catalog.InvalidValue, n, "Write it as a string.", "%s is not a string", what)
	case yamledit.IsNull(n):
		r.leave(catalog.InvalidValue, n, `Write "" for an empty value, or take the line out.`, "%s has no value", what)
	case placeholder.In(n.Value):
		if yamledit.IsBare(n) {
			r.quoteDefault(n, what)
		}
	case fmt.Sprint(yamledit.Scalar(n)) != n.Value:
		r.leave(catalog.InvalidValue, n, "Put the value that you mean in quotes.", "%s is written %s, which YAML reads as %v", what, n.Value, yamledit.Scalar(n))
	case n.ShortTag() != "!!str" || yamledit.IsBare(n) && !yamledit.IsString(n.Value):
		n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
	}
}

// quoteDefault quotes a bare value only if its variables' defaults do not give a string. Any other
// stays bare: whoever sets it to a number has been giving it quotes of their own.
func (r *rewriter) quoteDefault(n *yaml.Node, what string) {
	text := placeholder.Replace(n.Value, func(token string) string { return placeholder.Evaluate(token, "set", true) })
	switch value := yamledit.Plain(text); {
	case yamledit.IsNull(value):
		// The API server drops such an entry from a map, and a list item cannot vanish in that way.
		r.leave(catalog.VariableValue, n, "Give the variable a default that the program accepts, or take the line out.",
			"%s is left out while %s gives nothing, and v1beta2 cannot leave it out", what, n.Value)
	case !yamledit.IsString(text):
		n.Style = yaml.DoubleQuotedStyle
	}
}

// checkOrder refuses names that repeat, or whose order depends on a variable.
func (r *rewriter) checkOrder(step *rules.Step, key, n *yaml.Node, sorted []*yaml.Node) {
	for i := 1; i < len(sorted); i++ {
		before, name := nameOf(sorted[i-1]), nameOf(sorted[i])
		switch {
		case before.Value == name.Value:
			r.leave(catalog.DuplicateArgument, name, "Keep the one that you mean. kubectl uses the last.", "%s sets %s twice", step.Path, name.Value)
		case mayPass(before.Value, name.Value) || mayPass(name.Value, before.Value):
			if !r.deferred(step, key, n) {
				r.leave(catalog.VariableValue, name, "Write the names out, with variables for the values only.",
					"the order of %s and %s in %s depends on a variable, and another order than v1beta1's rolls Machines", before.Value, name.Value, step.Path)
			}
			return
		}
	}
}

// mayPass reports whether a name's variable can put it on either side of another name.
func mayPass(name, other string) bool {
	return placeholder.In(name) && strings.HasPrefix(other, placeholder.Prefix(name))
}
