package rewrite

import (
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

func (r *rewriter) changeValue(step *rules.Step, key, value *yaml.Node) {
	rule := step.Rule
	if !rule.Change.ChangesValue() || yamledit.IsNull(value) || r.refuseSetter(value, rule.From.String()) {
		return
	}
	if value.Kind == yaml.ScalarNode && placeholder.In(value.Value) && r.deferred(step, key, value) {
		return
	}
	edit := &changes.Edit{
		From:       rule.From,
		To:         rule.To,
		OldVersion: r.migration.From,
		NewVersion: r.migration.To,
		Value:      value,
		Partial:    r.Partial,
		Keep:       func(key, value *yaml.Node) bool { return HasSetter(value) || r.keeps(key, value) },
		Defer:      func() bool { return r.deferred(step, key, value) },
	}
	rule.Change.Node(edit)
	r.Findings = append(r.Findings, edit.Findings...)
}

// setter matches the comments with which kpt and Flux write to a value.
var setter = regexp.MustCompile(`kpt-set\b|"\$(imagepolicy|openapi|ref)"`)

// HasSetter reports whether a comment lets kpt or Flux write to a value.
func HasSetter(value *yaml.Node) bool {
	return value.LineComment != "" && setter.MatchString(value.LineComment)
}

// refuseSetter reports whether a setter would write the old form into a field that changes.
func (r *rewriter) refuseSetter(value *yaml.Node, field string) bool {
	found := HasSetter(value)
	if found {
		const fix = "Take the comment off, convert, and put back a setter that holds the new form."
		r.refuse(catalog.SetterComment, value, fix, "a setter writes %s, whose form changes", field)
	}
	return found
}
