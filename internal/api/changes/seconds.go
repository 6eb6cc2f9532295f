package changes

import (
	"fmt"
	"math"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Seconds turns a duration such as "5m" into a whole number of seconds.
var Seconds = &Change{
	Name:     "seconds",
	Form:     "a whole number of seconds",
	OldType:  "string",
	HandEdit: "Write the number alone, as in 300 for 5m.",
	Loss:     lostFraction,
	Node:     toSeconds,
	IsOld:    isDuration,
	Chart: &Chart{
		Statements: `{{- $value = include "PREFIX.seconds" $value }}
{{- if $value }}{{ $value = int64 $value }}{{ end }}`,
		Define: `{{/* A duration such as 5m as a number of seconds. */}}
{{- define "PREFIX.seconds" }}
{{- if or . (eq (toString .) "0") }}
{{- $end := toDate "2006-01-02Z07:00" "1970-01-01Z" | mustDateModify (toString . | trim | trimAll "\"'") }}
{{- min (unixEpoch $end) 2147483647 }}
{{- end }}
{{- end }}`,
		Pipe:           `include "PREFIX.seconds"`,
		PipeKeepsEmpty: true,
		NodeSuffices:   isActionInSeconds,
	},

	ClassTemplate: secondsInClass,
}

// ParseSeconds converts a duration as the webhook does, and reports whether nothing was cut off.
func ParseSeconds(text string) (seconds int64, exact bool, err error) {
	duration, err := time.ParseDuration(text)
	seconds = min(int64(duration/time.Second), math.MaxInt32)
	return seconds, time.Duration(seconds)*time.Second == duration, err
}

func lostFraction(text string) (loss, fix string) {
	seconds, exact, err := ParseSeconds(text)
	if err != nil || exact {
		return "", ""
	}
	const wholeSeconds = "set it to whole seconds; for several timeouts 0 means no limit"
	return fmt.Sprintf("will be cut from %s to %ds", text, seconds), wholeSeconds
}

func toSeconds(e *Edit) {
	text := e.Value.Value
	if number, ok := strings.CutSuffix(text, "s"); ok && isWholeNumberVariable(number) {
		yamledit.Become(e.Value, yamledit.Plain(number))
		return
	}
	if placeholder.In(text) {
		fix := "Use a new variable that counts seconds, as in `" + e.From.Last() + ": ${SECONDS}s`, and convert again."
		e.Refuse(catalog.VariableValue, e.Value, fix, "%s is %s, and %s needs a number of seconds", e.From, text, e.To.Last())
		return
	}
	seconds, exact, err := ParseSeconds(text)
	if err != nil || yamledit.Scalar(e.Value) != text {
		const fix = "Write a duration with its unit, such as 90s, 10m or 1h."
		e.Refuse(catalog.InvalidValue, e.Value, fix, "%s is not a duration", e.From)
		return
	}
	if !exact {
		e.Warn(catalog.DurationTruncated, e.Value, "", "%s was %s, and is now %ds", e.From, text, seconds)
	}
	yamledit.SetInt(e.Value, seconds)
}

func secondsInClass(text, operand string) string {
	unit := text[len(text)-1:]
	number := strings.TrimSuffix(text, unit)
	switch count, factor := expr.Only(number), map[string]string{"m": "60", "h": "3600"}[unit]; {
	case count != "" && unit == "s":
		return number
	case count != "" && factor != "":
		return "{{ mulf " + expr.Operand(count) + " " + factor + " | int }}"
	}
	// Sprig has no other way to read a duration than to add it to a date.
	return `{{ toDate "2006Z07" "1970Z" | mustDateModify ` + operand + " | unixEpoch }}"
}

// isWholeNumberVariable reports whether a text is one variable, whose default, if any, is a whole number.
func isWholeNumberVariable(text string) bool {
	if !placeholder.Is(text) {
		return false
	}
	return !placeholder.HasDefault(text) || strings.Trim(withDefaults(text, "1"), "0123456789") == ""
}

// isActionInSeconds recognises {{ .Values.x | int }}s. Any other action may print 1.5, or 030, which YAML
// would read as an octal number.
func isActionInSeconds(scalar string) bool {
	number, ok := strings.CutSuffix(scalar, "s")
	action := strings.Join(strings.Fields(placeholder.Restore(number)), "")
	return ok && placeholder.Is(number) && strings.Count(action, "{{") == 1 &&
		(strings.HasSuffix(action, "|int}}") || strings.HasSuffix(action, "|int64}}"))
}

func isDuration(value *yaml.Node, hasOldName bool) bool {
	if value.Kind != yaml.ScalarNode {
		return false
	}
	// A variable shows its form by its default, or by a unit behind it.
	text := strings.Trim(withDefaults(value.Value, "1"), `"'`)
	_, _, err := ParseSeconds(text)
	return hasOldName || err == nil && text != "0"
}

// withDefaults substitutes each variable by its default, or by a sample if it has none.
func withDefaults(text, sample string) string {
	return placeholder.Replace(text, func(token string) string { return placeholder.Evaluate(token, sample, true) })
}
