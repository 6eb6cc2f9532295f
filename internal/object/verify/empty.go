package verify

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// This file finds the variables that could be empty before, and no longer may be. It tries
// them all at once, and traces each problem back to the variables in its field.

// neverEmpty are the fields that nobody leaves empty, even where the old schema allows it.
var neverEmpty = []string{"apiVersion", "kind", "namespace", "clusterName", "class", "version", "replicas"}

func isNeverEmpty(parent *crd.Shape, key string) bool {
	switch {
	case parent != nil && parent.Form == crd.Map:
		return false
	case key == "name":
		// A Node's name is optional, unlike that of an object, a reference or a list's item.
		return parent.Field(key) == nil || parent.Field("kind") != nil || slices.Contains(parent.Limits().Required, key)
	}
	return slices.Contains(neverEmpty, key)
}

// zeros are how a bare variable spells the empty value of its field.
var zeros = map[crd.Form]string{crd.List: "[]", crd.Map: "{}", crd.Struct: "{}", crd.Boolean: "false", crd.Integer: "0"}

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

func (s emptySearch) walk(n *yaml.Node, shape *crd.Shape, isNeeded bool) {
	for key, value := range yamledit.Entries(n) {
		s.walk(key, nil, true)
		s.walk(value, shape.Field(key.Value), isNeverEmpty(shape, key.Value))
	}
	items := yamledit.Items(n)
	for _, item := range items {
		leavesComma := n.Style&yaml.FlowStyle != 0 && len(items) > 1 && yamledit.IsBare(item)
		s.walk(item, shape.Field(fieldpath.Item), leavesComma)
	}
	for _, token := range placeholder.Tokens(n.Value) {
		if isNeeded {
			s.needed[token] = true
		}
		if shape == nil || placeholder.Replace(n.Value, func(string) string { return "" }) != "" {
			continue
		}
		if placeholder.Evaluate(token, "", false) == "" {
			s.unset[token] = ""
		}
		zero := zeros[shape.Form]
		isWhole := token == n.Value && yamledit.IsBare(n)
		if zero != "" && isWhole && placeholder.Evaluate(token, zero, false) == zero {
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
		for _, token := range s.emptiedIn(field) {
			// Whoever overrides a default with an empty value is told at once if that is refused.
			isFarFetched := placeholder.HasDefault(token) && problem.Rule == catalog.InvalidResult.Name
			warning := s.noLongerEmpty(token, subject.Migration, problem)
			if !isFarFetched && !reported[warning.Message] && !reported[warning.key()] {
				reported[warning.Message] = true
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// emptiedIn returns the tokens below a node that the sample made empty.
func (s *Sample) emptiedIn(field *yaml.Node) (tokens []string) {
	yamledit.Walk(field, func(n *yaml.Node) {
		for _, token := range placeholder.Tokens(n.Value) {
			if _, isEmptied := s.emptied[token]; isEmptied {
				tokens = append(tokens, token)
			}
		}
	})
	return tokens
}

// excuseEmptyDefault makes a warning of a difference that is no more than a variable's empty
// default. No rewrite avoids it, since server-side apply refuses the null that could take its place.
func excuseEmptyDefault(subject Subject, converted *yaml.Node, difference Problem) Problem {
	field := nodeAt(converted, slices.Concat(subject.Path, difference.Path))
	if items := yamledit.Items(field); len(items) == 1 {
		field = items[0] // as in [${KEYS:=}]
	}
	if !difference.addsEmpty || field == nil || !placeholder.Is(field.Value) || !placeholder.HasDefault(field.Value) {
		return difference
	}
	finding := catalog.VariableNotEmpty.Findingf("the default of %s is empty: %s stores that as a change to %s",
		placeholder.Restore(field.Value), subject.Migration.To, difference.Path)
	finding.Fix = "Before you apply this to objects that exist, take the field out wherever the variable is not set."
	finding.Rolls = !capi.IsCoreGroup(subject.Migration.Group)
	return Problem{Finding: finding, Path: difference.Path}
}

func (s *Sample) noLongerEmpty(token string, m *rules.Migration, cause Problem) Problem {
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
	finding := catalog.VariableNotEmpty.Findingf("%s may no longer be %s: %s would %s %s", variable, value, m.To,
		effect, cause.Path)
	finding.Fix = "Nothing, if it never is. Where it is, take the field out."
	finding.Rolls = !isRefused && !capi.IsCoreGroup(m.Group)
	return Problem{Finding: finding, Path: cause.Path}
}
