package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// field is a position in an object, as both versions know it.
type field struct {
	migration *rules.Migration
	// from is its old path, and to its new one, which is nil for a removed field.
	from, to fieldpath.Path
	// step is nil where no rule is about the field or anything inside it.
	step *rules.Step
	// nonEmpty lists the pipelines that an enclosing if or with has tested.
	nonEmpty []string
	// siblings are the keys that are written out around the branch that is being read.
	siblings []string
	// column is where its key, or its dash, is written.
	column int
	// followsField is set where a sibling may be written before the branch, and specFollows where spec comes after.
	followsField, specFollows bool
	// into is the new mapping that a branch is written in, where that is not the field itself.
	into fieldpath.Path
	// patched is [Options.Patched].
	patched bool
}

func (f field) next(key string) field {
	below := field{migration: f.migration, nonEmpty: f.nonEmpty, patched: f.patched}
	below.from, below.to, below.step = f.from.Child(key), f.to.Child(key), f.step.Next(key)
	if below.step != nil {
		below.to = below.step.To
	}
	return below
}

func (f field) change() *changes.Change { return f.step.Change() }

// chart is how a chart makes the field's change. It is empty if a chart cannot.
func (f field) chart() *changes.Chart { return cmp.Or(f.change().Chart, &changes.Chart{}) }

// changesInside reports whether fields inside this one move or change form.
func (f field) changesInside() bool { return len(f.step.Below()) > 0 }

// convertsInside is also true where a value inside is dropped or gets a default.
func (f field) convertsInside() bool { return f.changesInside() || len(f.newRules().Below()) > 0 }

// nodeSuffices reports whether a masked scalar can be converted without touching its actions.
func (f field) nodeSuffices(scalar string) bool {
	suffices := f.chart().NodeSuffices
	return suffices != nil && suffices(strings.Trim(scalar, `"'`))
}

// shape is that of the new field, or nil.
func (f field) shape() *crd.Shape {
	if f.to == nil {
		return nil
	}
	return f.migration.NewShape().At(f.to)
}

func (f field) is(form crd.Form) bool { return f.shape() != nil && f.shape().Form == form }

func (f field) isCollection() bool { return f.is(crd.List) || f.is(crd.Map) || f.is(crd.Struct) }

func (f field) isList() bool {
	return f.step.Next(fieldpath.Item) != nil || f.is(crd.List) && f.change() == changes.Move
}

// newRules holds the rules that have no old path, such as defaults, for the field and those inside it.
func (f field) newRules() *rules.Step {
	step := f.migration.Current()
	for _, key := range f.to {
		step = step.Next(key)
	}
	return step
}

func (f field) omitsZero() bool {
	return f.newRules().Change() == changes.OmitZero || f.is(crd.Boolean) && f.shape().OmitsEmpty
}

// defaults returns the keys that are filled in when the mapping lacks them.
func (f field) defaults() []string {
	var keys []string
	for _, rule := range f.newRules().Below() {
		if rule.Change == changes.Default && len(rule.To) == len(f.to)+1 {
			keys = append(keys, rule.To.Last())
		}
	}
	return keys
}

// replacesDefault reports whether an old key gives one of the [field.defaults], under its own name or a new one.
func (f field) replacesDefault(key string) bool {
	to := f.next(key).to
	return slices.ContainsFunc(f.defaults(), func(name string) bool { return slices.Equal(to, f.to.Child(name)) })
}

// dropsEmpty reports whether the webhook dropped {} or [] here, which the new version would refuse or store.
func (f field) dropsEmpty() bool { return isDroppedIfEmpty(f.shape()) || f.omitsZero() }

func isDroppedIfEmpty(shape *crd.Shape) bool {
	return shape != nil && shape.OmitsEmpty && slices.Contains([]crd.Form{crd.List, crd.Map, crd.Struct}, shape.Form)
}

// dropsEmptyInside reports whether that holds for a list or a map somewhere in a value.
func dropsEmptyInside(shape *crd.Shape) bool {
	if shape == nil || shape.Schema == nil {
		return false
	}
	for _, inner := range shape.Fields {
		if inner.Form != crd.Struct && isDroppedIfEmpty(inner) || dropsEmptyInside(inner) {
			return true
		}
	}
	return dropsEmptyInside(shape.Elem)
}

// requires reports whether the old version refuses this mapping without a key.
func (f field) requires(key string) bool {
	return slices.Contains(f.migration.OldShape().At(f.from).Limits().Required, key)
}

// inside returns the field as it is within a branch.
func (f field) inside(opener *line) field {
	for _, a := range opener.control {
		words := strings.Fields(a.Keyword + " " + a.Body)
		if words[0] == "else" {
			words = words[1:]
		}
		switch {
		case len(words) == 0:
		case words[0] == "range":
			f.nonEmpty = withoutDot(f.nonEmpty)
		case words[0] == "with":
			f.nonEmpty = append(withoutDot(slices.Concat(f.nonEmpty, []string{strings.Join(words[1:], " ")})), ".")
		case len(words) > 1 && words[1] == "and" && !strings.Contains(a.Body, "("):
			f.nonEmpty = slices.Concat(f.nonEmpty, words[2:])
		default:
			f.nonEmpty = slices.Concat(f.nonEmpty, []string{strings.Join(words[1:], " ")})
		}
	}
	return f
}

// rooted spells a path from the root of the chart as it is spelt under any dot.
func rooted(pipeline string) string {
	if strings.HasPrefix(pipeline, ".Values.") {
		return "$" + pipeline
	}
	return pipeline
}

// withoutDot returns the pipelines that keep their meaning when the dot changes.
func withoutDot(pipelines []string) []string {
	return slices.DeleteFunc(slices.Clone(pipelines), func(p string) bool {
		return !strings.HasPrefix(rooted(p), "$") || strings.Contains(p, " ")
	})
}

// isTested reports whether an enclosing if or with has found a pipeline not to be empty.
func (f field) isTested(pipeline string) bool {
	return slices.ContainsFunc(f.nonEmpty, func(p string) bool { return rooted(p) == rooted(pipeline) })
}

// target is a new path that a part of a template writes to. It has moved if the old path was another.
type target struct {
	path  fieldpath.Path
	moved bool
}

// possibleTargets lists where the fields of a mapping go when it is not known which it has.
func (f field) possibleTargets() []target {
	var targets []target
	for _, rule := range f.step.Below() {
		key := rule.From[len(f.from)]
		if slices.Contains(f.siblings, key) && f.step.Next(key).Rule == nil {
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

// topFields returns the fields of this mapping that some targets lie in, and whether all lie in it.
func (f field) topFields(targets []target) (tops []target, allInside bool) {
	for _, t := range targets {
		if !t.path.HasPrefix(f.to) {
			return nil, false
		}
		if len(t.path) > len(f.to) {
			tops = append(tops, target{t.path[:len(f.to)+1], t.moved})
		}
	}
	return tops, true
}

// overlap reports whether a target lies in a field that another part writes, because of a move.
func overlap(fields, targets []target) bool {
	return slices.ContainsFunc(fields, func(f target) bool {
		isInside := func(t target) bool { return (t.moved || f.moved) && t.path.HasPrefix(f.path) }
		return slices.ContainsFunc(targets, isInside)
	})
}
