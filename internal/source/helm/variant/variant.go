// Package variant makes up values for a chart, so that its conversion is proved with more than those at hand.
//
// [Read] follows the templates to learn which values they read, and what each branch needs. [Search.Run]
// then starts from values with which the chart renders. It aims at the branches that have not run, sets what is not
// set, and makes values empty, zero, false and null, as far as values.schema.json allows.
//
// One rendering for each change would take time in the square of the chart's size. So all changes of one sort
// are made at once. If the original chart does not work with them, they are halved until it does, within a
// budget of renderings that does not grow with the chart.
package variant

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// maxAims is how many sets of values are made to reach new objects, and again for new branches.
	maxAims = 6
	// maxStarts is how many sets of values, the given one and those aimed ones, have their values varied.
	maxStarts = 4
	// The renderings that a search may take, in a large and in a small chart. Between those, the size of the
	// templates times the renderings is triedText.
	minTries, maxTries = 24, 300
	triedText          = 1_500_000
)

// Variant is a values file that was made up.
type Variant struct {
	// Name says what was changed.
	Name   string
	Values map[string]any
	// IsAimed is set if values were only changed to reach branches.
	IsAimed bool
}

// Search looks for variants with which the original chart works.
type Search struct {
	Reads *Reads
	// Defaults are the chart's values, and Schema the text of its values.schema.json, or "".
	Defaults map[string]any
	Schema   string
	// Size is the length of the chart's templates.
	Size int
	// Try renders the chart, and reports whether it works. Keep is called for each variant to prove with, which has
	// been tried.
	Try  func(Variant) bool
	Keep func(Variant)
	// Ran reports whether some values that were kept, or were at hand, reach a branch.
	Ran func(Branch) bool

	schema *schema
	// budget is how many renderings the search may take, and left how many it still may.
	budget, left int
	// failed holds the changes that the chart does not work with.
	failed map[string]bool
}

// change gives one value another content. Nil takes it out.
type change struct {
	path  []string
	value any
}

func (c change) String() string {
	switch value := c.value.(type) {
	case nil:
		return strings.Join(c.path, ".") + "=null"
	case map[string]any, []any:
		if !isEmpty(value) {
			return strings.Join(c.path, ".") + " filled"
		}
		return strings.Join(c.path, ".") + " empty"
	}
	return fmt.Sprintf("%s=%#v", strings.Join(c.path, "."), c.value)
}

// state is the chart's values after some changes.
type state struct {
	values  map[string]any
	changes []change
}

// Run starts from a values file with which the chart renders.
func (s *Search) Run(name string, given map[string]any) {
	s.schema, s.failed = readSchema(s.Schema), map[string]bool{}
	s.budget = min(max(triedText/(s.Size+1), minTries), maxTries)
	s.left = s.budget
	first := state{values: Merge(s.Defaults, given)}
	starts := []state{first}
	// Whole objects come first, so that a branch which the chart does not work with cannot hide one.
	gates := slices.DeleteFunc(slices.Clone(s.Reads.goals), func(g goal) bool { return !g.isGate })
	for _, pending := range [][]goal{gates, s.Reads.goals} {
		for range maxAims {
			var changes []change
			if changes, pending = s.aim(first.values, pending); len(changes) == 0 || s.left <= s.budget*2/3 {
				break
			}
			if aimed, ok := s.vary(name, first, changes, true); ok {
				starts = append(starts, aimed)
			}
		}
	}
	for _, start := range starts[:min(len(starts), maxStarts)] {
		filled, _ := s.vary(name, start, s.fill(start), false)
		for _, sort := range emptyings {
			s.vary(name, filled, s.empty(filled.values, sort, start.changes), false)
		}
	}
}

// vary makes as many of some changes as the chart works with, and keeps the result if there are any.
func (s *Search) vary(name string, from state, changes []change, isAimed bool) (state, bool) {
	variant := func(st state) Variant {
		return Variant{describe(name, st.changes), overrides(s.Defaults, st.values), isAimed}
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return s.failed[c.String()] })
	best, groups := from, [][]change{changes}
	for stop := max(s.left-s.budget/8, 0); s.left > stop && len(groups) > 0; {
		group := groups[0]
		if groups = groups[1:]; len(group) == 0 {
			continue
		}
		s.left--
		switch next := best.with(group); {
		case s.Try(variant(next)):
			best = next
		case len(group) == 1:
			s.failed[group[0].String()] = true
		default:
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		}
	}
	if len(best.changes) == len(from.changes) {
		return from, false
	}
	s.Keep(variant(best))
	return best, true
}

func (st state) with(changes []change) state {
	values := runtime.DeepCopyJSON(st.values)
	for _, c := range changes {
		put(values, c.path, runtime.DeepCopyJSONValue(c.value))
	}
	return state{values, slices.Concat(changes, st.changes)}
}

// put returns the node with a value at a path. It leaves the node as it is if a scalar is in the way.
func put(node any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	switch node := node.(type) {
	case nil:
		return put(map[string]any{}, path, value)
	case map[string]any:
		if node[path[0]] = put(node[path[0]], path[1:], value); node[path[0]] == nil {
			delete(node, path[0])
		}
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(node) {
			node[i] = put(node[i], path[1:], value)
		}
	}
	return node
}

func describe(name string, changes []change) string {
	const shown = 3
	var words []string
	for _, c := range changes[:min(len(changes), shown)] {
		words = append(words, c.String())
	}
	if len(changes) > shown {
		words = append(words, fmt.Sprintf("%d more changes", len(changes)-shown))
	}
	return name + " and " + strings.Join(words, ", ")
}

// Merge lays values over a chart's own, as Helm does: mappings are merged, and a null takes a key out.
func Merge(defaults, given map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, defaults)
	for key, value := range given {
		below, wasMap := merged[key].(map[string]any)
		above, isMap := value.(map[string]any)
		switch {
		case value == nil:
			delete(merged, key)
		case wasMap && isMap:
			merged[key] = Merge(below, above)
		default:
			merged[key] = value
		}
	}
	return merged
}

// overrides returns the values file that turns a chart's own values into the wanted ones.
func overrides(defaults, wanted map[string]any) map[string]any {
	file := map[string]any{}
	for key, value := range defaults {
		if wanted[key] == nil && value != nil {
			file[key] = nil
		}
	}
	for key, value := range wanted {
		below, wasMap := defaults[key].(map[string]any)
		above, isMap := value.(map[string]any)
		switch {
		case reflect.DeepEqual(defaults[key], value):
		case wasMap && isMap:
			file[key] = overrides(below, above)
		default:
			file[key] = value
		}
	}
	return file
}

// isEmpty is what an if takes for false.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

// entries returns a mapping's or a list's content, in order, with a list's indexes as keys.
func entries(value any) (keys []string, values []any) {
	switch value := value.(type) {
	case map[string]any:
		keys = slices.Sorted(maps.Keys(value))
		for _, key := range keys {
			values = append(values, value[key])
		}
	case []any:
		for i := range value {
			keys = append(keys, strconv.Itoa(i))
		}
		values = value
	}
	return keys, values
}
