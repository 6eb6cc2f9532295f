package patching

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
	hooks "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

const (
	builtinName  = hooks.BuiltinsName
	defaultsName = "the default variables"
)

// variables holds JSON by name. "" is a variable that is not set.
type variables struct {
	// base is shared between scenarios.
	base, changed map[string]string
}

func (v variables) get(name string) string {
	if value, ok := v.changed[name]; ok {
		return value
	}
	return v.base[name]
}

// settingKind says why a setting is tried. The search takes them in this order.
type settingKind int

const (
	// filled is a made-up value with all of its optional fields.
	filled settingKind = iota
	// ordinary is an enum's value, an example, or a constant that a template compares with.
	ordinary
	// fallback is only tried where the template fails.
	fallback
	// edge is a bound, or a string that YAML reads as something else.
	edge
	// empty is "", 0, false, [], {} or unset.
	empty
)

// setting gives a variable, or a field of one, a value.
type setting struct {
	path fieldpath.Path
	// value is nil to unset it.
	value   any
	purpose settingKind
}

// isEdge holds for a value that few Clusters use. False is not one: it turns patches off.
func (s setting) isEdge() bool { return s.purpose >= edge && s.value != false }

func (s setting) String() string {
	name := s.path.String()
	if len(s.path) > 1 && strings.HasPrefix(s.path.Last(), firstKey("")) {
		name = "an entry of " + s.path[:len(s.path)-1].String()
	}
	switch {
	case s.purpose == filled:
		return name + " set"
	case s.value == nil:
		return name + " unset"
	}
	return name + " set to " + toJSON(s.value)
}

// scenario is one way to fill in a class's variables: some settings on top of a base.
type scenario struct {
	variables
	base     *base
	settings []setting
	// forced is an enabledIf that no variables were found for, or nil.
	forced *forcedCondition
	// from is the scenario that this one varies, or nil.
	from *scenario
}

// base is the default variables, those of a Cluster, or made-up ones.
type base struct {
	name   string
	values map[string]string
	// real is set for the values that the class or a Cluster gives.
	real bool
	// ofCluster is set for a Cluster's, which no other class will be run with.
	ofCluster bool
	// isImplied is set if a finding need not name it beside a setting.
	isImplied bool
}

func (b *base) scenario() *scenario { return &scenario{variables: variables{base: b.values}, base: b} }

func (s *scenario) isReal() bool { return s.base.real && len(s.settings) == 0 && s.forced == nil }

func (s *scenario) hasEdge() bool { return slices.ContainsFunc(s.settings, setting.isEdge) }

func (s *scenario) String() string {
	var names, parts []string
	for _, set := range s.settings {
		if set.purpose == filled {
			names = append(names, set.path.String())
		} else {
			parts = append(parts, set.String())
		}
	}
	if len(names) == 1 {
		parts = slices.Insert(parts, 0, "the variable "+names[0]+" set")
	} else if len(names) > 1 {
		parts = slices.Insert(parts, 0, "the variables "+strings.Join(sortedSet(names), ", ")+" set")
	}
	if len(parts) == 0 || s.base.name != defaultsName && !s.base.isImplied {
		parts = slices.Insert(parts, 0, s.base.name)
	}
	if s.forced != nil {
		parts = append(parts, fmt.Sprintf("the enabledIf of patch %s taken as %t", s.forced.patch.Name, s.forced.value))
	}
	return strings.Join(parts, " and ")
}

// scenarioKey is the same for scenarios in which the patches are given the same.
type scenarioKey struct {
	base    *base
	forced  *forcedCondition
	changed string
}

func (s *scenario) key() scenarioKey {
	var changed strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.changed)) {
		changed.WriteString(name + "\x00" + s.changed[name] + "\x00")
	}
	return scenarioKey{s.base, s.forced, changed.String()}
}

// with returns a scenario with more settings, and with the defaults that the webhook adds to them.
func (p *refScenarios) with(s *scenario, settings ...setting) *scenario {
	next := &scenario{variables: s.variables, base: s.base, forced: s.forced, from: s}
	next.settings = slices.Clone(s.settings)
	next.changed = merged(s.changed)
	for _, set := range settings {
		name := set.path[0]
		var value any
		if len(set.path) > 1 {
			_ = kjson.Unmarshal([]byte(next.get(name)), &value) // It stays nil for a variable that is unset.
		}
		text := ""
		value = p.replaced(value, name, p.schemaOf(name), set.path[1:], set.value)
		if value != nil {
			text = toJSON(value)
		}
		next.changed[name] = p.schemas.defaulted(name, text)
		next.settings = slices.DeleteFunc(next.settings, func(earlier setting) bool {
			return earlier.path.HasPrefix(set.path)
		})
		next.settings = append(next.settings, set)
	}
	return next
}

// rebuilt returns a scenario with another base or other settings.
func (p *refScenarios) rebuilt(s *scenario, b *base, settings []setting) *scenario {
	next := p.with(b.scenario(), settings...)
	next.forced, next.from = s.forced, s.from
	return next
}

// replaced puts a value at a path, and makes up the parents that are missing. It changes parent.
func (p *refScenarios) replaced(parent any, name string, schema capi.Object, path fieldpath.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if parent == nil && value == nil {
		return nil
	}
	least := valueMaker{schemas: p.schemas}
	if schema.Text("type") == "array" {
		items, _ := parent.([]any)
		if len(items) == 0 {
			items = least.list(name, schema, 1)
		}
		items[0] = p.replaced(items[0], name, schema.Child("items"), path[1:], value)
		return items
	}
	fields, ok := parent.(map[string]any)
	if !ok {
		fields = least.object(name, schema)
	}
	key := path[0]
	fields[key] = p.replaced(fields[key], key, Property(schema, key), path[1:], value)
	maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	return fields
}

// forcedCondition takes an enabledIf as true or false, without evaluating it.
type forcedCondition struct {
	patch *Patch
	// expression is the form in which the conversion repeats it, if that can be told from other text.
	expression string
	value      bool
}

// applyTo may be called on nil.
func (f *forcedCondition) applyTo(s source) source {
	switch {
	case f == nil:
	case s.isCondition && s.template == f.patch.EnabledIf:
		s.template = strconv.FormatBool(f.value)
	case f.expression != "":
		s.template = strings.ReplaceAll(s.template, f.expression, strconv.FormatBool(f.value))
	}
	return s
}
