package variant

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// place is a value, or the lack of one, with what the templates and the schema say of it.
type place struct {
	path  []string
	value any
	// use is never nil. isRead is false where the templates are not known to read the value.
	use    *use
	isRead bool
	schema *schema
	// isRequired is set where the schema of the mapping around it demands it.
	isRequired bool
}

func (s *Search) root(values map[string]any) place {
	return place{value: values, use: s.Reads.values, schema: s.schema}
}

// below returns the places inside one: those that have a value, and those that the templates read.
func (s *Search) below(p place) (places []place) {
	keys, values := entries(p.value)
	if fields, isMap := p.value.(map[string]any); isMap {
		for _, key := range slices.Sorted(maps.Keys(p.use.fields)) {
			if _, has := fields[key]; !has && key != anyKey {
				keys, values = append(keys, key), append(values, nil)
			}
		}
	}
	for i, key := range keys {
		places = append(places, s.at(p, key, values[i]))
	}
	return places
}

func (s *Search) at(p place, key string, value any) place {
	known := cmp.Or(p.use.fields[key], p.use.fields[anyKey])
	inner := place{path: append(slices.Clip(p.path), key), value: value, schema: p.schema.field(key, s.schema)}
	inner.use = cmp.Or(known, &use{isPrinted: p.use.isPrinted, shape: p.use.shape.Field(key)})
	inner.isRead = known != nil || p.use.isPrinted || s.Reads.names[key]
	inner.isRequired = p.schema != nil && slices.Contains(p.schema.Required, key)
	return inner
}

// walk visits the places inside one, and goes further in where visit says so.
func (s *Search) walk(p place, visit func(place) bool) {
	for _, inner := range s.below(p) {
		if visit(inner) {
			s.walk(inner, visit)
		}
	}
}

// fill sets each value that is read and is empty, unless a change that led to the state did that.
func (s *Search) fill(from state) (changes []change) {
	s.walk(s.root(from.values), func(p place) bool {
		if p.isRead && isEmpty(p.value) && !isChanged(from.changes, p.path) {
			changes = append(changes, change{p.path, s.sample(p, 0)})
			return false
		}
		return true
	})
	return changes
}

func isChanged(changes []change, path []string) bool {
	return slices.ContainsFunc(changes, func(c change) bool { return slices.Equal(c.path, path) })
}

// emptying is one sort of change that leaves values empty.
type emptying struct {
	// withNull takes values out, where otherwise they become "", 0, false, [] or {}.
	withNull bool
	// collections has it change whole lists and mappings, and not the scalars in them.
	collections bool
	// tested includes the values that a branch tests. Emptying those may hide the others.
	tested bool
}

var emptyings = []emptying{
	{}, {withNull: true}, {collections: true}, {collections: true, tested: true, withNull: true}, {tested: true},
}

// empty leaves alone what a whole object depends on, and what was changed to reach a branch.
func (s *Search) empty(values map[string]any, sort emptying, aimed []change) (changes []change) {
	s.walk(s.root(values), func(p place) bool {
		zero := zeroOf(p.value)
		_, isMap := p.value.(map[string]any)
		_, isList := p.value.([]any)
		isKept := p.use.isGate || p.use.isRequired || p.use.isTested && !sort.tested || isChanged(aimed, p.path)
		if !p.isRead || isKept || isEmpty(p.value) || sort.collections != (isMap || isList) || p.use.readsFields() {
			return true
		}
		switch {
		case sort.withNull && !p.isRequired:
			changes = append(changes, change{p.path, nil})
		case !sort.withNull && p.schema.allows(zero):
			changes = append(changes, change{p.path, zero})
		default:
			return true
		}
		return false
	})
	return changes
}

func zeroOf(value any) any {
	switch value.(type) {
	case nil:
		return nil
	case map[string]any:
		return map[string]any{}
	case []any:
		return []any{}
	}
	return reflect.Zero(reflect.TypeOf(value)).Interface()
}

// aim returns changes that lead to as many of the goals as agree with one another, and the goals that do not.
func (s *Search) aim(values map[string]any, goals []goal) (changes []change, rest []goal) {
	agreed := map[string]need{}
	for _, g := range goals {
		disagrees := slices.ContainsFunc(g.needs, func(n need) bool {
			other, has := agreed[n.key()]
			return has && !n.agreesWith(other)
		})
		switch {
		case s.Ran(g.Branch):
		case disagrees:
			rest = append(rest, g)
		default:
			for _, n := range g.needs {
				if _, has := agreed[n.key()]; !has || n.equals != nil && !n.isFalse {
					agreed[n.key()] = n
				}
			}
		}
	}
	// A mapping sorts before its fields, which are then set in its sample.
	for _, key := range slices.Sorted(maps.Keys(agreed)) {
		met := s.meet(s.root(values), agreed[key].path, agreed[key])
		for _, c := range met {
			values = put(copyAlong(values, c.path), c.path, c.value).(map[string]any)
		}
		changes = append(changes, met...)
	}
	if len(changes) == 0 && len(rest) > 0 {
		return s.aim(values, rest)
	}
	return changes, rest
}

// copyAlong copies the mappings and lists on a path, so that what it leads to can be replaced.
func copyAlong(node any, path []string) any {
	if len(path) == 0 {
		return node
	}
	switch node := node.(type) {
	case map[string]any:
		copied := maps.Clone(node)
		copied[path[0]] = copyAlong(node[path[0]], path[1:])
		return copied
	case []any:
		copied := slices.Clone(node)
		for i := range copied {
			copied[i] = copyAlong(node[i], path[1:])
		}
		return copied
	}
	return node
}

// meet returns the changes that meet a need, whose path goes on with rest from a place.
func (s *Search) meet(p place, rest []string, n need) (changes []change) {
	fields, _ := p.value.(map[string]any)
	switch {
	case len(rest) > 0 && rest[0] != anyKey:
		return s.meet(s.at(p, rest[0], fields[rest[0]]), rest[1:], n)
	case len(rest) > 0:
		keys, values := entries(p.value)
		for i, key := range keys {
			changes = append(changes, s.meet(s.at(p, key, values[i]), rest[1:], n)...)
		}
		return changes
	case n.isMetBy(p.value):
		return nil
	case n.equals != nil && !n.isFalse:
		return []change{{p.path, n.equals}}
	case n.equals != nil:
		return []change{{p.path, p.schema.other(n.equals)}}
	case n.isFalse:
		return []change{{p.path, zeroOf(p.value)}}
	}
	return []change{{p.path, s.sample(p, 0)}}
}

// need is what a branch demands of a value: that it is not empty, or equals a constant, or the opposite.
type need struct {
	path    []string
	equals  any
	isFalse bool
}

func (n need) key() string { return strings.Join(n.path, "\x00") }

func (n need) isMetBy(value any) bool {
	if n.equals != nil {
		return reflect.DeepEqual(value, n.equals) != n.isFalse
	}
	return isEmpty(value) == n.isFalse
}

func (n need) agreesWith(other need) bool {
	switch {
	case n.equals != nil && !n.isFalse:
		return other.isMetBy(n.equals)
	case other.equals != nil && !other.isFalse:
		return n.isMetBy(other.equals)
	}
	return n.equals != nil || other.equals != nil || n.isFalse == other.isFalse
}
