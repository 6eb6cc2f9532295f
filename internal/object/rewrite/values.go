package rewrite

import (
	"math"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// setter matches the comments with which kpt and Flux write to a value.
var setter = regexp.MustCompile(`kpt-set\b|"\$(imagepolicy|openapi|ref)"`)

func (r *rewriter) changeValue(step *rules.Step, key, value *yaml.Node) {
	rule := step.Rule
	if rule.Change == rules.Move || yamledit.IsNull(value) || r.hasSetter(value, rule.From.String()) {
		return
	}
	if value.Kind == yaml.ScalarNode && placeholder.In(value.Value) && r.deferred(step, key, value) {
		return
	}
	switch rule.Change {
	case rules.Seconds:
		r.toSeconds(rule, value)
	case rules.Group:
		r.toGroup(rule, value)
	default:
		r.toList(step, key, value)
	}
}

// HasSetter reports whether a comment lets kpt or Flux write to a value.
func HasSetter(value *yaml.Node) bool {
	return value.LineComment != "" && setter.MatchString(value.LineComment)
}

func (r *rewriter) hasSetter(value *yaml.Node, field string) bool {
	found := HasSetter(value)
	if found {
		r.leave(catalog.SetterComment, value, "Take the comment off, convert, and put back a setter that holds the new form.",
			"a setter writes %s, whose form changes", field)
	}
	return found
}

// ParseSeconds converts a duration as the webhook does, and reports whether nothing was cut off.
func ParseSeconds(text string) (seconds int64, exact bool, err error) {
	duration, err := time.ParseDuration(text)
	seconds = min(int64(duration/time.Second), math.MaxInt32)
	return seconds, time.Duration(seconds)*time.Second == duration, err
}

// countsSeconds reports whether a text is one expression, whose default, if any, is a whole number.
func countsSeconds(text string) bool {
	if !placeholder.Is(text) || !placeholder.HasDefault(text) {
		return placeholder.Is(text)
	}
	return strings.Trim(placeholder.Evaluate(text, "1", true), "0123456789") == ""
}

func (r *rewriter) toSeconds(rule *rules.Rule, value *yaml.Node) {
	if number, ok := strings.CutSuffix(value.Value, "s"); ok && countsSeconds(number) {
		yamledit.Become(value, yamledit.Plain(number))
		return
	}
	if placeholder.In(value.Value) {
		r.leave(catalog.VariableValue, value, "Use a new variable that counts seconds, as in `"+rule.From.Last()+": ${SECONDS}s`, and convert again.",
			"%s is %s, and %s needs a number of seconds", rule.From, value.Value, rule.To.Last())
		return
	}
	seconds, exact, err := ParseSeconds(value.Value)
	if err != nil || yamledit.Scalar(value) != value.Value {
		r.leave(catalog.InvalidValue, value, "Write a duration with its unit, such as 90s, 10m or 1h.", "%s is not a duration", rule.From)
		return
	}
	if !exact {
		finding := catalog.DurationTruncated.Findingf("%s was %s, and is now %ds", rule.From, value.Value, seconds)
		finding.Line, finding.Column = value.Line, value.Column
		r.Findings = append(r.Findings, finding)
	}
	yamledit.SetInt(value, seconds)
}

func (r *rewriter) toGroup(rule *rules.Rule, value *yaml.Node) {
	switch group, _, ok := strings.Cut(value.Value, "/"); {
	case ok:
		value.Value = group
	case placeholder.In(value.Value):
		r.leave(catalog.VariableValue, value, "Write the group out, as in `apiVersion: infrastructure.cluster.x-k8s.io/${VERSION}`, and convert again.",
			"%s is %s, and %s needs its group alone", rule.From, value.Value, rule.To.Last())
	case value.Value != "":
		r.leave(catalog.InvalidValue, value, "Write it as group/version.", "%s names no group", rule.From)
	}
}
