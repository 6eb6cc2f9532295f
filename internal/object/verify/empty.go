package verify

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// This file finds the variables that could be empty at v1beta1, and no longer may be. It tries
// them all at once, and traces each problem back to the variables in its field.

// neverEmpty are the fields that nobody leaves empty, even where the v1beta1 schema allows it.
var neverEmpty = []string{"apiVersion", "kind", "namespace", "name", "clusterName", "class", "version", "replicas"}

// zeros are how a bare variable spells the empty value of its field.
var zeros = map[capi.Form]string{capi.List: "[]", capi.Map: "{}", capi.Struct: "{}", capi.Boolean: "false", capi.Integer: "0"}

// emptySamples returns up to two variations of a sample: with variables unset, and at their fields' zeros.
func emptySamples(usual *Sample, parts []part) (samples []*Sample) {
	if len(usual.values) == 0 {
		return nil
	}
	search := emptySearch{unset: map[string]string{}, zero: map[string]string{}, needed: map[string]bool{}}
	for _, p := range parts {
		search.walk(p.root, p.shape, false)
	}
	for _, emptied := range []map[string]string{search.unset, search.zero} {
		maps.DeleteFunc(emptied, func(token, _ string) bool { return search.needed[token] })
		if len(emptied) > 0 {
			sample := &Sample{values: maps.Clone(usual.values), emptied: emptied}
			maps.Copy(sample.values, emptied)
			samples = append(samples, sample)
		}
	}
	return samples
}

type emptySearch struct {
	// unset and zero hold the text of each token that can give an empty value.
	unset, zero map[string]string
	// needed holds the tokens without which the original is of no use, or is no YAML.
	needed map[string]bool
}

func (s emptySearch) walk(n *yaml.Node, shape *capi.Shape, isNeeded bool) {
	for key, value := range yamledit.Entries(n) {
		s.walk(key, nil, true)
		isNeverEmpty := slices.Contains(neverEmpty, key.Value) && (shape == nil || shape.Form != capi.Map)
		s.walk(value, shape.Field(key.Value), isNeverEmpty)
	}
	items := yamledit.Items(n)
	for _, item := range items {
		leavesComma := n.Style&yaml.FlowStyle != 0 && len(items) > 1 && yamledit.IsBare(item)
		s.walk(item, shape.Field(rules.Item), leavesComma)
	}
	for _, token := range placeholder.Tokens(n.Value) {
		if isNeeded {
			s.needed[token] = true
		}
		if token != n.Value || shape == nil {
			continue
		}
		if placeholder.Evaluate(token, "", false) == "" {
			s.unset[token] = ""
		}
		if zero := zeros[shape.Form]; zero != "" && yamledit.IsBare(n) && placeholder.Evaluate(token, zero, false) == zero {
			s.zero[token] = zero
		}
	}
}

// nameVariables turns the errors under empty values into one warning for each variable that causes any.
func (s *Sample) nameVariables(subject Subject, converted *yaml.Node, found, known []Problem) (warnings []Problem) {
	reported := map[string]bool{}
	for _, p := range known {
		reported[p.Message], reported[p.key()] = true, true
	}
	for _, problem := range found {
		field := nodeAt(converted, slices.Concat(subject.Path, problem.Path))
		if !problem.blocks() || len(problem.Path) == 0 || field == nil {
			continue
		}
		yamledit.Walk(field, func(n *yaml.Node) {
			if _, isEmptied := s.emptied[n.Value]; !isEmptied {
				return
			}
			// Whoever overrides a default with an empty value is told at once if that is refused.
			isFarFetched := placeholder.HasDefault(n.Value) && problem.Rule == catalog.InvalidResult.Name
			warning := s.noLongerEmpty(n.Value, subject.Type, problem)
			if !isFarFetched && !reported[warning.Message] && !reported[warning.key()] {
				reported[warning.Message] = true
				warnings = append(warnings, warning)
			}
		})
	}
	return warnings
}

// excuseEmptyDefault makes a warning of a difference that is no more than a variable's empty
// default. No rewrite avoids it, since server-side apply refuses the null that could take its place.
func excuseEmptyDefault(subject Subject, converted *yaml.Node, difference Problem) Problem {
	field := nodeAt(converted, slices.Concat(subject.Path, difference.Path))
	if !difference.addsEmpty || field == nil || !placeholder.Is(field.Value) || !placeholder.HasDefault(field.Value) {
		return difference
	}
	finding := catalog.VariableNotEmpty.Findingf("the default of %s is empty: v1beta2 stores that as a change to %s",
		placeholder.Restore(field.Value), difference.Path)
	finding.Fix = "Before you apply this to objects that exist, take the field out wherever the variable is not set."
	finding.Rolls = subject.Type.IsProviderKind()
	return Problem{Finding: finding, Path: difference.Path}
}

func (s *Sample) noLongerEmpty(token string, t *capi.Type, cause Problem) Problem {
	value := "empty"
	if zero := s.emptied[token]; zero == "false" || zero == "0" {
		value = zero
	}
	isRefused := cause.Rule == catalog.InvalidResult.Name
	effect := "store that as a change to"
	if isRefused {
		effect = "refuse"
	}
	variable := placeholder.Restore(token)
	finding := catalog.VariableNotEmpty.Findingf("%s may no longer be %s: v1beta2 would %s %s", variable, value, effect, cause.Path)
	finding.Fix = "Nothing, if it never is. Where it is, take the field out."
	finding.Rolls = !isRefused && t.IsProviderKind()
	return Problem{Finding: finding, Path: cause.Path}
}
