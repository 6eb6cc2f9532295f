package source

import (
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// place is a field of an object, as both versions know it.
type place struct {
	migration *rules.Migration
	// from is its old path, and to its new one, which is nil for a removed field.
	from, to fieldpath.Path
	step     *rules.Step
	// holds lists the pipelines that are known not to be empty here.
	holds []string
	// siblings are the keys that are written out around the branch that is being read.
	siblings []string
	// column is where its key, or its dash, is written.
	column int
	// patched is that of the [Document].
	patched bool
}

func (d *Document) root() place {
	return place{migration: d.Migration, from: fieldpath.Path{}, to: fieldpath.Path{}, step: d.Migration.Old(), patched: d.Patched}
}

func (p place) next(key string) place {
	below := place{migration: p.migration, from: p.from.Child(key), step: p.step.Next(key), holds: p.holds, patched: p.patched}
	if below.to = p.to.Child(key); below.step != nil {
		below.to = below.step.To
	}
	return below
}

func (p place) change() *changes.Change { return p.step.Change() }

// chart is how a chart makes the field's change. It is empty if a chart cannot.
func (p place) chart() changes.Chart {
	if part := p.change().Chart; part != nil {
		return *part
	}
	return changes.Chart{}
}

// changesInside reports whether fields inside this one move or change form.
func (p place) changesInside() bool { return len(p.step.Below()) > 0 }

// convertsInside also holds where a false or 0 inside has to go.
func (p place) convertsInside() bool { return p.changesInside() || len(p.current().Below()) > 0 }

// shape is that of the v1beta2 field, or nil.
func (p place) shape() *crd.Shape {
	if p.to == nil {
		return nil
	}
	return p.migration.NewShape().At(p.to)
}

func (p place) is(form crd.Form) bool { return p.shape() != nil && p.shape().Form == form }

func (p place) isCollection() bool { return p.is(crd.List) || p.is(crd.Map) || p.is(crd.Struct) }

func (p place) isList() bool {
	return p.step.Next(fieldpath.Item) != nil || p.is(crd.List) && p.change() == changes.Move
}

// current holds the rules about the v1beta2 field alone.
func (p place) current() *rules.Step {
	step := p.migration.Current()
	for _, key := range p.to {
		step = step.Next(key)
	}
	return step
}

func (p place) omitsZero() bool {
	step := p.current()
	return step != nil && step.Rule != nil && step.Rule.Change == changes.OmitZero || p.is(crd.Boolean) && p.shape().OmitsEmpty
}

// defaults returns the keys that are filled in when the mapping lacks them.
func (p place) defaults() []string {
	var keys []string
	for _, rule := range p.current().Below() {
		if rule.Change == changes.Default && len(rule.To) == len(p.to)+1 {
			keys = append(keys, rule.To.Last())
		}
	}
	return keys
}

// dropsEmpty reports whether the webhook dropped {} or [] here, which v1beta2 would refuse or store.
func (p place) dropsEmpty() bool { return isDroppedIfEmpty(p.shape()) || p.omitsZero() }

func isDroppedIfEmpty(shape *crd.Shape) bool {
	return shape != nil && shape.OmitsEmpty && slices.Contains([]crd.Form{crd.List, crd.Map, crd.Struct}, shape.Form)
}

// dropsEmptyInside reports whether that holds for a list or a map somewhere in a value.
func dropsEmptyInside(shape *crd.Shape) bool {
	if shape == nil || shape.Schema == nil {
		return false
	}
	for _, field := range shape.Fields {
		if field.Form != crd.Struct && isDroppedIfEmpty(field) || dropsEmptyInside(field) {
			return true
		}
	}
	return dropsEmptyInside(shape.Elem)
}

func limitsOf(shape *crd.Shape) schema.ValueValidation {
	if shape == nil || shape.Schema == nil || shape.Schema.ValueValidation == nil {
		return schema.ValueValidation{}
	}
	return *shape.Schema.ValueValidation
}

// requires reports whether v1beta1 refuses this mapping without a key.
func (p place) requires(key string) bool {
	return slices.Contains(limitsOf(p.migration.OldShape().At(p.from)).Required, key)
}

// inside returns the place as it is within a branch.
func (p place) inside(opener *line) place {
	for _, a := range opener.control {
		words := strings.Fields(a.Keyword + " " + a.Body)
		if words[0] == "else" {
			words = words[1:]
		}
		switch {
		case len(words) == 0:
		case words[0] == "range":
			p.holds = nil
		case words[0] == "with":
			p.holds = []string{"."}
		case len(words) > 1 && words[1] == "and" && !strings.Contains(a.Body, "("):
			p.holds = slices.Concat(p.holds, words[2:])
		default:
			p.holds = slices.Concat(p.holds, []string{strings.Join(words[1:], " ")})
		}
	}
	return p
}

// target is a v1beta2 path that a part of a template writes to.
type target struct {
	path  fieldpath.Path
	moved bool
}

// anyTarget lists where the fields of a mapping go when it is not known which it has.
func (p place) anyTarget() []target {
	var targets []target
	for _, rule := range p.step.Below() {
		key := rule.From[len(p.from)]
		if slices.Contains(p.siblings, key) && p.step.Next(key).Rule == nil {
			continue
		}
		for _, path := range []fieldpath.Path{rule.To, rule.Also} {
			if path != nil {
				targets = append(targets, target{path, true})
			}
		}
	}
	return targets
}

// tops returns the fields of this mapping that some targets lie in, and whether all lie in it.
func (p place) tops(targets []target) (tops []target, closed bool) {
	for _, t := range targets {
		if !t.path.HasPrefix(p.to) {
			return nil, false
		}
		if len(t.path) > len(p.to) {
			tops = append(tops, target{t.path[:len(p.to)+1], t.moved})
		}
	}
	return tops, true
}

// overlap reports whether a target lies in a field that another part writes, because of a move.
func overlap(fields, targets []target) bool {
	return slices.ContainsFunc(fields, func(field target) bool {
		return slices.ContainsFunc(targets, func(t target) bool { return (t.moved || field.moved) && t.path.HasPrefix(field.path) })
	})
}
