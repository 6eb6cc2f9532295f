// Package rewrite runs a migration's rules on the YAML nodes of one object.
//
// Nodes are edited in place and carried to their new places with their comments. Aliases must
// have been expanded. A value that is a placeholder is never looked into.
package rewrite

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// Options adapt the rewrite to sources other than a whole, plain object.
type Options struct {
	// Partial is for a patch: nulls and empty values mean something and stay, and no default
	// is filled in.
	Partial bool
	// Keep may protect an empty field from being dropped.
	Keep func(key, value *yaml.Node) bool
	// Defer is offered each value that holds a placeholder and has to change form, or has fields
	// inside that have to. It returns true if it has dealt with the value, which then only moves.
	Defer func(step *rules.Step, key, value *yaml.Node) bool
}

// Result is what a rewrite has to tell. Lines are those of the nodes.
type Result struct {
	Findings []report.Finding
	Dropped  []Dropped
}

// Dropped is a removed field that held something.
type Dropped struct {
	Rule       *rules.Rule
	Key, Value *yaml.Node
}

// Stuck reports whether the object could not be converted. Its nodes are then half rewritten,
// and must be thrown away.
func (r Result) Stuck() bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Severity == report.Error })
}

type rewriter struct {
	Options
	Result
	migration *rules.Migration
	moves     []move
	// slots mark where the entries that come out of a key are put.
	slots map[*yaml.Node]*yaml.Node
	// shrunk holds the mappings that lost an entry.
	shrunk map[*yaml.Node]bool
}

// Object converts an object, or a part of one that begins at its root.
func Object(root *yaml.Node, migration *rules.Migration, opts Options) Result {
	r := &rewriter{Options: opts, migration: migration, slots: map[*yaml.Node]*yaml.Node{},
		shrunk: map[*yaml.Node]bool{}}
	if version := yamledit.Get(root, "apiVersion"); version != nil && !r.refuseSetter(version, "apiVersion") {
		for key, value := range yamledit.Entries(root) {
			if key.Value == "apiVersion" { // It may be there twice.
				value.Value = migration.NewAPIVersion()
			}
		}
	}
	RaiseOwners(migration.Set(), root)
	r.walk(root, migration.Old(), nil)
	r.attachAll()
	r.copyLabels(root, migration)
	r.tidy(root, migration.NewShape(), migration.Current())
	return r.Result
}

// RaiseOwners moves any object's ownerReferences, and its other [capi.VersionedReferences], to the new
// versions. It reports whether it had to.
func RaiseOwners(migrations *rules.Set, root *yaml.Node) (raised bool) {
	for _, path := range capi.VersionedReferences {
		raised = raise(migrations, root, path) || raised
	}
	return raised
}

func raise(migrations *rules.Set, n *yaml.Node, path fieldpath.Path) (raised bool) {
	switch {
	case n == nil:
	case len(path) == 0:
		if migration := migrations.For(yamledit.Text(n, "apiVersion"), yamledit.Text(n, "kind")); migration != nil {
			yamledit.Get(n, "apiVersion").Value, raised = migration.NewAPIVersion(), true
		}
	case path[0] == fieldpath.Item:
		for _, item := range yamledit.Items(n) {
			raised = raise(migrations, item, path[1:]) || raised
		}
	default:
		return raise(migrations, yamledit.Get(n, path[0]), path[1:])
	}
	return raised
}

// frame is a mapping on the way down, and the key through which it was left.
type frame struct {
	node *yaml.Node
	step *rules.Step
	via  *yaml.Node
}

func (r *rewriter) walk(n *yaml.Node, step *rules.Step, above []frame) {
	if item := step.Next(fieldpath.Item); item != nil {
		for _, child := range yamledit.Items(n) {
			r.descend(child, child, item, above)
		}
		return
	}
	if !yamledit.IsMapping(n) {
		return
	}
	superseded := r.superseded(n, step)
	for key, value := range yamledit.Entries(yamledit.Mapping(slices.Clone(n.Content)...)) {
		next := step.Next(key.Value)
		if next == nil {
			if placeholder.In(key.Value) && !r.deferred(step, key, value) {
				r.refuse(catalog.VariableValue, key, "Write the field's name out.",
					"a variable names a field of %s, so its new name is not known", describe(step.Path))
			}
			continue
		}
		if r.isShadowed(n, key, value, next) {
			continue
		}
		frames := append(slices.Clip(above), frame{n, step, key})
		switch rule := next.Rule; {
		case rule == nil:
			r.descend(key, value, next, frames)
		case rule.Change == changes.Remove, slices.Contains(superseded, key):
			r.drop(n, key, value, rule)
		case rule.Wraps() && yamledit.IsMapping(value):
			r.refuse(catalog.InvalidValue, key, "Write a single value, or change the apiVersion by hand. Then convert again.",
				"%s is a mapping, as in %s, but the object is at %s", rule.From, r.migration.To, r.migration.From)
		default:
			r.changeValue(next, key, value)
			r.detach(rule, key, value, frames)
			if rule.Change == changes.Move {
				r.descend(key, value, next, frames)
			}
		}
	}
}

// foreignExpression matches what Terraform, kro, Ansible and the like replace, also by a mapping.
var foreignExpression = regexp.MustCompile(`\$[{(]|\{\{|<%`)

func (r *rewriter) descend(key, value *yaml.Node, step *rules.Step, above []frame) {
	if value.Kind != yaml.ScalarNode {
		r.walk(value, step, above)
		return
	}
	if !placeholder.In(value.Value) && !foreignExpression.MatchString(value.Value) {
		return
	}
	if below := step.Below(); len(below) > 0 && (!placeholder.In(value.Value) || !r.deferred(step, key, value)) {
		r.refuse(catalog.VariableValue, value, "Write the fields out, with variables for their values only.",
			"%s is a variable, and fields inside it change, such as %s", step.Path, below[0].From[len(step.Path):])
	}
}

// isShadowed drops a key that a later one of the same name overrides, as kubectl does.
func (r *rewriter) isShadowed(n, key, value *yaml.Node, step *rules.Step) bool {
	last := yamledit.Index(n, key.Value)
	if last < 0 || n.Content[last] == key {
		return false
	}
	if !yamledit.Equal(value, n.Content[last+1]) {
		r.refuse(catalog.InvalidValue, key, "Keep one of them. kubectl uses the last.",
			"%s is set twice, to different values", step.Path)
	}
	yamledit.Remove(n, slices.Index(n.Content, key))
	return true
}

func (r *rewriter) drop(parent, key, value *yaml.Node, rule *rules.Rule) {
	if !isEmpty(value) {
		r.Dropped = append(r.Dropped, Dropped{rule, key, value})
	}
	yamledit.Remove(parent, slices.Index(parent.Content, key))
	r.shrunk[parent] = true
}

func (r *rewriter) deferred(step *rules.Step, key, value *yaml.Node) bool {
	return r.Defer != nil && r.Defer(step, key, value)
}

func (r *rewriter) keeps(key, value *yaml.Node) bool { return r.Keep != nil && r.Keep(key, value) }

// refuse records why the object cannot be converted.
func (r *rewriter) refuse(rule *catalog.Rule, at *yaml.Node, fix, format string, args ...any) {
	finding := rule.Findingf(format, args...)
	finding.Severity, finding.Fix, finding.Line, finding.Column = report.Error, fix, at.Line, at.Column
	r.Findings = append(r.Findings, finding)
}

func describe(path fieldpath.Path) string {
	if len(path) == 0 {
		return "the object"
	}
	return path.String()
}
