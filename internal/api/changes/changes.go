// Package changes defines what can happen to a field. Each kind of value change is one [Change], in
// a file of its own, which knows how to make it in every source and how to describe it. A source
// that finds its part of a Change missing does not convert the object.
package changes

import (
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/report"
)

// Change is one kind of change to a field. Compare changes by their address.
type Change struct {
	// Name is the change's word in the helpers that are generated for charts, which users keep.
	Name string
	// Form completes "the field must be ...". It is empty for a change that keeps the value's form.
	Form string
	// OldType is the old value's type in a schema, for where no CRD tells it. It may be empty.
	OldType string
	// Outcome, if set, is what `explain` shows in place of the field's new path. A %s stands for the rule's value.
	Outcome string
	// HandEdit tells a person how to bring a value into the new form.
	HandEdit string
	// Loss, if set, tells the audit what the webhook will cut off a stored string, or "". It follows the field's path.
	Loss func(value string) (loss, fix string)

	// Node rewrites a value in a YAML file. The value is never null.
	Node func(*Edit)
	// ClassTemplate returns the Go template for the new value, where a ClusterClass's patch computes the old
	// one, or "" if it cannot. text is that scalar as the patch writes it, such as `{{ .minutes }}m`, and
	// operand gives the same as a function's argument: `(printf "%vm" .minutes)`. A patch's variable
	// arrives as `{{ .name }}` and `.name`, and its literal value goes through Node. Sprig is available.
	ClassTemplate func(text, operand string) string
	// OperandType, if set, limits ClassTemplate to an operand that is sure to have this type.
	OperandType string
	// IsOld recognises the old form in an object that already has the new version. If the value
	// still stands under its old name, it may be taken for old where its form does not tell.
	IsOld func(value *yaml.Node, hasOldName bool) bool
	// Chart makes the change in a Helm chart. Without it, only a value that is written out is converted.
	Chart *Chart

	// MakesList is set if a map becomes a list of items, each with a [NameKey], sorted by it. Paths
	// into such a map no longer work, so patches need more than a new value.
	MakesList bool
	// IsArgumentList is set, with MakesList, if the map holds strings, which become each item's [ValueKey].
	IsArgumentList bool
}

// ChangesValue reports whether the field's value gets another form.
func (c *Change) ChangesValue() bool { return c != nil && c.Node != nil }

// The changes that keep a value's form. Package rewrite carries them out.
var (
	// Move leaves the value as it is. A mapping that moves onto its own parent is merged into it.
	Move = &Change{Name: "move"}
	// Remove drops the field.
	Remove = &Change{Name: "remove", Outcome: "removed"}
	// Default fills in the rule's value where the field's parent is there and the field is not.
	Default = &Change{Name: "default", Outcome: "%s where it was not set"}
	// OmitZero drops false, 0, "", {} and [], which the webhook drops too.
	OmitZero = &Change{Name: "omitzero", Outcome: "left out when empty, 0 or false"}
	// FromLabel copies the label that the rule's value names.
	FromLabel = &Change{Outcome: "taken from the label %s"}
)

// Edit is one value to change, and what came of it.
type Edit struct {
	// From and To are the field's old and new paths.
	From, To fieldpath.Path
	// OldVersion and NewVersion are for messages.
	OldVersion, NewVersion string
	// Value is edited in place. It may hold placeholder tokens.
	Value *yaml.Node
	// Partial is set in a patch, where nulls mean something and stay.
	Partial bool
	// Keep reports whether an entry that looks empty must stay.
	Keep func(key, value *yaml.Node) bool
	// Defer offers the value to a source that can convert it when it is rendered, and reports whether it did.
	Defer func() bool

	Findings []report.Finding
}

// Refuse records why the object cannot be converted.
func (e *Edit) Refuse(rule *catalog.Rule, at *yaml.Node, fix, format string, args ...any) {
	e.add(report.Error, rule, at, fix, format, args...)
}

// Warn records something about a value that was converted.
func (e *Edit) Warn(rule *catalog.Rule, at *yaml.Node, fix, format string, args ...any) {
	e.add(report.Warning, rule, at, fix, format, args...)
}

func (e *Edit) add(severity report.Severity, rule *catalog.Rule, at *yaml.Node, fix, format string, args ...any) {
	finding := rule.Findingf(format, args...)
	finding.Severity, finding.Fix = severity, fix
	finding.Line, finding.Column = at.Line, at.Column
	e.Findings = append(e.Findings, finding)
}
