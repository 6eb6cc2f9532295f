package patching

import (
	"cmp"
	"reflect"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/expr"
)

// Problem is a finding about a class. Its path is in the class as it was before, named as in
// v1beta2. An error means that the conversion must not be kept.
type Problem = verify.Problem

// Trial is a class before its conversion, with which conversions are compared. It is not safe for
// concurrent use.
type Trial struct {
	*Class
	clusters []*clusterv1.Cluster
	// unreadable has an error for each Cluster of the class that could not be decoded.
	unreadable []error
	schemas    *schemas
	cache      *Cache
	programs   map[source]*program
	// slots is by path.
	slots map[string]*slotTrial
}

// NewTrial takes a class at either version, and objects, of which its Clusters count.
func NewTrial(class capi.Object, objects []capi.Object, cache *Cache) *Trial {
	t := &Trial{Class: Read(class), cache: cache, programs: map[source]*program{}, slots: map[string]*slotTrial{}}
	t.schemas = newSchemas(t.Class)
	for _, o := range objects {
		if !uses(o, t.Class) {
			continue
		}
		if cluster, err := readCluster(o); err != nil {
			t.unreadable = append(t.unreadable, err)
		} else {
			t.clusters = append(t.clusters, cluster)
		}
	}
	return t
}

func (t *Trial) program(s source) *program {
	if t.programs[s] == nil {
		t.programs[s] = newProgram(s)
	}
	return t.programs[s]
}

func (p *Patch) source() source {
	return source{template: cmp.Or(p.EnabledIf, expr.Always), isCondition: true}
}

func (o *Operation) source() source { return source{template: o.Template, variable: o.Variable} }

func (o *Operation) isComputed() bool { return o.Op != Remove && o.source() != source{} }

// slotTrial holds the scenarios for one slot of the old class.
type slotTrial struct {
	*Trial
	slot       Slot
	operations []*Operation
	// builtin is the schema of the built-in variable.
	builtin   capi.Object
	defaults  *scenario
	scenarios []*scenario
	// fallbacks are the bases to try where the old class fails with its defaults.
	fallbacks []*base
	// closed holds the names of the fields of which every possible value is tried.
	closed map[string]bool
	// stopped is why the slot cannot be proved at all, or nil.
	stopped *Problem
}

func (t *Trial) forSlot(slot Slot) *slotTrial {
	key := slot.Path.String()
	if t.slots[key] == nil {
		p := &slotTrial{Trial: t, slot: slot, operations: t.Operations(slot), closed: map[string]bool{"class": true}}
		if err := p.addRealScenarios(); err != nil {
			p.stopped = new(notProved(slot.Path, "the variables cannot be worked out: %v", err))
		} else {
			p.search()
		}
		t.slots[key] = p
	}
	return t.slots[key]
}

// addRealScenarios adds the default variables, and those of each Cluster. A required variable that
// has no value is given a made-up one.
func (p *slotTrial) addRealScenarios() error {
	sampled, err := p.variablesOf(sampleCluster(p.Class, p.slot), p.slot)
	if err != nil {
		return err
	}
	defaults := sampled[0]
	var builtin any
	if err := kjson.Unmarshal([]byte(defaults[builtinName]), &builtin); err != nil {
		return err
	}
	p.builtin = builtinSchema(builtinName, builtin)
	for name, schema := range p.schemas.byName {
		value := ""
		if p.schemas.required[name] && schema["default"] == nil {
			value = toJSON(filler{schemas: p.schemas}.value(name, schema))
		}
		defaults[name] = p.schemas.defaulted(name, value)
	}
	p.defaults = (&base{name: defaultsName, values: defaults, real: true}).scenario()
	p.scenarios = []*scenario{p.defaults}

	for _, cluster := range p.clusters {
		uses, err := p.variablesOf(cluster, p.slot)
		if err != nil {
			return err
		}
		for _, values := range uses {
			b := &base{name: "the variables of Cluster " + cluster.Name, values: merged(defaults, values), real: true}
			p.scenarios = append(p.scenarios, b.scenario())
			if len(p.fallbacks) == 0 {
				p.fallbacks = []*base{b}
			}
		}
	}
	return nil
}

// schemaOf returns nil for a name that is no variable's.
func (p *slotTrial) schemaOf(name string) capi.Object {
	if name == builtinName {
		return p.builtin
	}
	return p.schemas.byName[name]
}

// Unprovable returns the error that keeps any conversion of a slot from being proved, such as a
// template that does not finish, or nil.
func (t *Trial) Unprovable(slot Slot) []Problem {
	if len(t.Operations(slot)) == 0 {
		return nil
	}
	if stopped := t.forSlot(slot).stopped; stopped != nil {
		return []Problem{*stopped}
	}
	return nil
}

// Check compares what the two classes make of one slot's template, which is given at either
// version, as it was and as it is now. Where the template is not known both are nil.
func (t *Trial) Check(slot Slot, converted *Class, oldTemplate, newTemplate capi.Object) []Problem {
	now := converted.SlotAt(slot.Path)
	if now.Path == nil {
		return []Problem{notProved(slot.Path, "the reference to %s %s is gone", slot.Kind, slot.Name)}
	}
	before, after := t.Operations(slot), converted.Operations(now)
	if slot.Migration() == nil || now.APIVersion == slot.APIVersion {
		if !slices.EqualFunc(before, after, sameOperation) {
			return []Problem{notProved(slot.Path, "%s %s keeps its version, but its patches change", slot.Kind, slot.Name)}
		}
		return nil
	}
	if len(before)+len(after) == 0 {
		return nil
	}
	if problems := t.Unprovable(slot); problems != nil {
		return problems
	}
	c := newComparison(t.forSlot(slot), slot, after)
	if err := c.readTemplates(oldTemplate, newTemplate); err != nil {
		return []Problem{notProved(slot.Path, "%s %s cannot be read: %v", slot.Kind, slot.Name, err)}
	}
	return c.compareAll()
}

func sameOperation(a, b *Operation) bool {
	return a.Op == b.Op && a.Pointer == b.Pointer && a.source() == b.source() &&
		a.Definition.Patch.EnabledIf == b.Definition.Patch.EnabledIf && reflect.DeepEqual(a.Value, b.Value)
}
