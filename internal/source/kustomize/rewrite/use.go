package rewrite

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/translate"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// patchUse is one application of a patch, and what the rewritten patch must do there.
type patchUse struct {
	step *trace.Step
	translate.Goal
}

// useOf converts a step's objects. It first rewrites the patches that come before the step, since
// the object that the new patch gets depends on them. If an object does not convert, the change fails.
func (r *rewriter) useOf(s *trace.Step, c *Change) patchUse {
	u := patchUse{s, translate.Goal{Old: s.Before.Object, Migration: s.Before.Migration, Converter: r.converter}}
	var failedBefore, failedAfter *report.Finding
	u.Before, failedBefore = r.converter.Convert(u.Old)
	u.Want, failedAfter = r.converter.Convert(s.After)
	if failure := cmp.Or(failedBefore, failedAfter); failure != nil {
		c.fail(c.Locate(*failure))
		c.IsSilent = failedBefore != nil // What came before has the finding.
		return u
	}
	u.Class = r.classes[s.Before.Origin]
	u.Before, _ = u.Class.Move(u.Before)
	u.Want, _ = u.Class.Move(u.Want)
	r.ideal[s] = u.Want

	previous := s.Before.Last
	switch {
	case previous == nil:
	case previous.FixupIn != nil:
		r.addFixups(previous.FixupIn)
	default:
		r.rewritePatch(previous.Patch)
	}
	ideal, actual := u.Before, r.actual[previous]
	switch {
	case actual == nil:
		return u
	case u.Class != nil:
		u.Before = actual
		return u
	case values.SameBody(ideal, r.ideal[previous]):
		u.Before = maps.Clone(actual)
		for _, name := range values.HeaderFields {
			u.Before[name] = ideal[name]
		}
	default: // A replacement came in between.
		u.Before = r.replayArguments(r.ideal[previous], ideal, actual)
	}
	u.Want = r.replayArguments(ideal, u.Want, u.Before)
	r.setResult(s, u.Want)
	return u
}

// setResult records what the new tree has after a step.
func (r *rewriter) setResult(s *trace.Step, result capi.Object) {
	if values.SameBody(result, r.ideal[s]) {
		result = nil
	}
	r.actual[s] = result
}

// replayArguments takes a step from one object to another. It returns the latter, with the argument
// lists that result if the same step starts from those of a third.
func (r *rewriter) replayArguments(from, to, start capi.Object) capi.Object {
	for _, path := range r.converter.ArgumentPaths(to) {
		before, after, list := from.List(path), to.List(path), slices.Clone(start.List(path))
		if len(after) == 0 && len(before) > 0 || reflect.DeepEqual(before, list) {
			continue
		}
		isSorted := slices.IsSortedFunc(list, changes.ByName)
		list = slices.DeleteFunc(list, func(item any) bool {
			name := changes.ItemName(item)
			return values.IndexOf(before, name) >= 0 && values.IndexOf(after, name) < 0
		})
		for _, item := range after {
			switch i := values.IndexOf(list, changes.ItemName(item)); {
			case slices.ContainsFunc(before, func(other any) bool { return reflect.DeepEqual(item, other) }):
			case i >= 0:
				list[i] = item
			default:
				list = append(list, item)
			}
		}
		if isSorted {
			slices.SortStableFunc(list, changes.ByName)
		}
		to = values.WithList(to, path, list)
	}
	return to
}

// sorted returns an object with its arguments in order.
func (u patchUse) sorted(o capi.Object) capi.Object {
	for _, path := range u.Converter.ArgumentPaths(o) {
		if list := o.List(path); !slices.IsSortedFunc(list, changes.ByName) {
			o = values.WithList(o, path, slices.SortedStableFunc(slices.Values(list), changes.ByName))
		}
	}
	return o
}

// namespace is the object's if that is needed to tell it from another of its name, and else "".
func (u patchUse) namespace() string {
	o := u.step.Before
	isNamesake := func(other *trace.Object) bool {
		return other != o && other.Kind() == o.Kind() && other.Name() == o.Name()
	}
	if slices.ContainsFunc(u.step.Among, isNamesake) {
		return o.Namespace()
	}
	return ""
}

// byObjectName groups the uses that one target selects.
func byObjectName(uses []patchUse) (groups [][]patchUse) {
	index := map[string]int{}
	for _, u := range uses {
		key := u.step.After.Kind() + "/" + u.namespace() + "/" + u.step.After.Name()
		if _, known := index[key]; !known {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], u)
	}
	return groups
}

// targetOf selects the objects of one such group. A variable becomes .* unless that picks others too.
func targetOf(uses ...patchUse) *yaml.Node {
	o := uses[0].step.After
	name := placeholder.Replace(o.Name(), func(string) string { return ".*" })
	loose := tree.NewPattern(name)
	for _, u := range uses {
		for _, other := range u.step.Among {
			isOther := other.Name() != u.step.Before.Name() && other.Kind() == o.Kind()
			if isOther && slices.ContainsFunc(other.Names, loose.Matches) {
				name = exactly(o.Name())
			}
		}
	}
	target := map[string]any{"group": o.Group(), "kind": o.Kind(), "name": name}
	if namespace := uses[0].namespace(); namespace != "" {
		target["namespace"] = exactly(namespace)
	}
	return yamledit.Encode(target)
}

// exactly returns the regular expression for one name.
func exactly(name string) string { return regexp.QuoteMeta(placeholder.Restore(name)) }

// newEntry returns an item of `patches`. Its target names no version.
func newEntry(target *yaml.Node, patch string) *yaml.Node {
	if i := yamledit.Index(target, "version"); i >= 0 {
		yamledit.Remove(target, i)
	}
	return yamledit.Mapping(yamledit.String("target"), target, yamledit.String("patch"), literal(patch))
}

func literal(text string) *yaml.Node {
	n := yamledit.String(text)
	n.Style = yaml.LiteralStyle
	return n
}

// withLineEndingOf gives a new text the line ending of a model.
func withLineEndingOf(model, text string) string {
	if strings.Contains(model, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
