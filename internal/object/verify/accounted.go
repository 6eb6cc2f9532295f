package verify

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// account stands in for a converter. It follows each value of an old spec, and each default that the
// old schema would add, to the result. A value must be there, or a rule must say that it goes.
//
// The rules tell it where to look, so it cannot find a rule that sends a value to another valid place.
type account struct {
	migration *rules.Migration
	old       capi.Object
	// written is the result, and stored is the same with the new schema's defaults.
	written, stored capi.Object
	problems        []Problem
}

// unaccounted returns a problem for each old value that the result has lost. Both objects are pruned.
func unaccounted(m *rules.Migration, old, converted capi.Object) []Problem {
	a := &account{migration: m, old: old, written: converted, stored: m.NewSchema.WithDefaults(converted)}
	a.follow(fieldpath.Path{"spec"}, old["spec"], m.OldShape().Field("spec"))
	return a.problems
}

func (a *account) follow(path fieldpath.Path, value any, shape *crd.Shape) {
	target := a.migration.Map(path)
	rule := target.Rule
	if len(target.Rest) > 0 {
		rule = nil
	}
	if value == nil || target.Path == nil || a.isSuperseded(path, rule) {
		return
	}
	got, _ := a.stored.Lookup(target.Path)
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	switch {
	case isZero(value) && a.mayBeLeftOut(target.Path):
	case rule != nil && rule.Change.ChangesValue():
		if !isOtherFormOf(value, got, rule.Change) && !a.isZeroTime(value, target.Path) {
			a.lost(path, target.Path, value, got)
		}
	case len(fields) > 0:
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			a.follow(path.Child(key), fields[key], shape.Field(key))
		}
		a.followDefaults(path, fields, shape)
	case len(items) > 0:
		for i, item := range items {
			a.follow(path.Child(strconv.Itoa(i)), item, shape.Field(fieldpath.Item))
		}
	case fields != nil && reflect.TypeOf(got) == reflect.TypeOf(value): // It may have gained defaults.
	case !reflect.DeepEqual(value, got):
		a.lost(path, target.Path, value, got)
	}
}

// followDefaults finds the fields that are not set, and would mean something else in the new version.
func (a *account) followDefaults(path fieldpath.Path, fields map[string]any, shape *crd.Shape) {
	if _, isKept := a.written.Lookup(a.migration.Map(path).Path); !isKept || shape == nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(shape.Fields)) {
		schema, target := shape.Fields[key].Schema, a.migration.Map(path.Child(key))
		if schema == nil || schema.Default.Object == nil || fields[key] != nil || target.Path == nil ||
			target.Rule != nil && target.Rule.Change.ChangesValue() {
			continue
		}
		was := schema.Default.Object
		got, _ := a.stored.Lookup(target.Path)
		if holds(got, was) {
			continue
		}
		problem := notProved(target.Path, "%s is not set, which means %s in %s and %s in %s",
			path.Child(key), show(was), a.migration.From, show(got), a.migration.To)
		problem.Fix, problem.isDifference = "Write the value that you mean, and convert again.", true
		a.problems = append(a.problems, problem)
	}
}

// holds reports whether a value has all that another says.
func holds(got, want any) bool {
	wanted, isMapping := want.(map[string]any)
	if !isMapping {
		return reflect.DeepEqual(got, want) || isZero(got) && isZero(want)
	}
	fields, _ := got.(map[string]any)
	for key, value := range wanted {
		if !holds(fields[key], value) {
			return false
		}
	}
	return true
}

func (a *account) isSuperseded(path fieldpath.Path, rule *rules.Rule) bool {
	if rule == nil || rule.Unless == nil {
		return false
	}
	rival, _ := a.old.Lookup(path[:len(path)-1].Child(rule.Rival()...))
	return rival != nil && rival != ""
}

// mayBeLeftOut reports whether the result lacks a field whose empty value means the same as none.
func (a *account) mayBeLeftOut(path fieldpath.Path) bool {
	if _, isWritten := a.written.Lookup(path); isWritten {
		return false
	}
	shape, step := a.migration.NewShape(), a.migration.Current()
	for _, key := range path {
		if shape.IsSelector() {
			return true
		}
		if shape != nil && shape.Form == crd.List {
			key = fieldpath.Item
		}
		shape, step = shape.Field(key), step.Next(key)
	}
	return shape != nil && shape.OmitsEmpty || step.Change() == changes.OmitZero
}

func (a *account) isZeroTime(value any, path fieldpath.Path) bool {
	return isOtherFormOf(value, int64(0), changes.Seconds) && a.mayBeLeftOut(path)
}

// isOtherFormOf checks the result of a change by the types of the two values, and without the change's own code.
func isOtherFormOf(old, got any, change *changes.Change) bool {
	switch old := old.(type) {
	case bool:
		if flag, isFlag := got.(bool); isFlag {
			return flag != old
		}
	case string:
		duration, err := time.ParseDuration(old)
		if seconds, isNumber := got.(int64); isNumber && err == nil {
			return seconds == min(int64(duration.Seconds()), 1<<31-1)
		}
		if text, isText := got.(string); isText && change == changes.Group {
			return strings.HasPrefix(old+"/", text+"/")
		}
	case map[string]any:
		if items, isList := got.([]any); isList {
			return listsEntries(items, old)
		}
	}
	return got != nil
}

func listsEntries(items []any, entries map[string]any) bool {
	for name, value := range entries {
		isEntry := func(item any) bool {
			fields, _ := item.(map[string]any)
			return changes.ItemName(item) == name && (holds(item, value) || holds(fields[changes.ValueKey], value))
		}
		if !slices.ContainsFunc(items, isEntry) {
			return false
		}
	}
	return true
}

func (a *account) lost(from, to fieldpath.Path, value, got any) {
	problem := notProved(to, "%s is %s, but %s would be %s", from, show(value), to, show(got))
	problem.isDifference = true
	a.problems = append(a.problems, problem)
}
