package patching

import (
	"reflect"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/proof"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// Problem is a finding about a class. Its path is in the class as it was before, named as in
// v1beta2. An error means that the conversion must not be kept.
type Problem = proof.Problem

// Trial is a class before its conversion, against which conversions are held.
type Trial struct {
	*Class
	clusters []capi.Object
	renderer renderer
	runs     map[string][]run
	// failures holds, by slot, why the first scenario failed that did.
	failures map[string]error
}

// NewTrial takes a class at either version, and Clusters, of which those that use it count.
func NewTrial(class capi.Object, clusters []capi.Object) *Trial {
	return &Trial{Class: Read(class), clusters: clusters, renderer: renderer{}, runs: map[string][]run{}, failures: map[string]error{}}
}

// Values returns the values that an operation was seen to write to a slot's template.
func (t *Trial) Values(slot Slot, operation rules.Path) []any {
	var values []any
	seen := map[string]bool{}
	for _, r := range t.runsFor(slot) {
		for _, s := range r.steps {
			var value any
			if slices.Equal(s.Path, operation) && !seen[string(s.value)] && kjson.Unmarshal(s.value, &value) == nil {
				values, seen[string(s.value)] = append(values, value), true
			}
		}
	}
	return values
}

// Check compares what the two classes make of one slot's template, which is given at either
// version, as it was and as it is now. Where the template is not known both are nil.
func (t *Trial) Check(slot Slot, converted *Class, oldTemplate, newTemplate capi.Object) []Problem {
	now := converted.SlotAt(slot.Path)
	if now.Path == nil {
		return []Problem{notProved(slot.Path, "the reference to %s %s is gone", slot.Kind, slot.Name)}
	}
	c := &comparison{Trial: t, slot: slot, table: slot.Table(), before: t.Operations(slot), after: converted.Operations(now)}
	if c.table == nil || now.APIVersion == slot.APIVersion {
		if !slices.EqualFunc(c.before, c.after, sameOperation) {
			return []Problem{notProved(slot.Path, "%s %s keeps its version, but its patches change", slot.Kind, slot.Name)}
		}
		return nil
	}
	if len(c.before)+len(c.after) == 0 {
		return nil
	}
	if err := c.readTemplates(oldTemplate, newTemplate); err != nil {
		return []Problem{notProved(slot.Path, "%s %s cannot be read: %v", slot.Kind, slot.Name, err)}
	}
	return c.run()
}

func sameOperation(a, b *Operation) bool {
	return a.Op == b.Op && a.Pointer == b.Pointer && a.Variable == b.Variable && a.Template == b.Template &&
		a.Definition.Patch.EnabledIf == b.Definition.Patch.EnabledIf && reflect.DeepEqual(a.Value, b.Value)
}
